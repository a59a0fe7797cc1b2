package main

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
)

// A change makes two files that differ. It returns none if it would not show
// on the picture.
type change struct {
	name string
	pair func(source) (a, b []byte)
}

var changes = []change{
	{"shifted 1 px", func(s source) (a, b []byte) { return burst(s.img, 1, 0, 100) }},
	{"shifted 1 px, other noise", func(s source) (a, b []byte) { return burst(s.img, 1, 3, 100) }},
	{"shifted 2 px, then half", func(s source) (a, b []byte) { return burst(s.img, 2, 0, 50) }},
	{"shifted 1 px, then half", func(s source) (a, b []byte) { return burst(s.img, 1, 0, 50) }},
	{"16 px square moved 3 px", visible(func(img *image.RGBA) {
		at := img.Rect.Max.Div(2)
		draw.Draw(img, image.Rect(0, 0, 16, 16).Add(at), img, at.Add(image.Pt(3, 3)), draw.Src)
	})},
	{"24x8 px mark, 25% opaque", visible(func(img *image.RGBA) {
		mark := image.Rect(-40, -20, -16, -12).Add(img.Rect.Max)
		draw.Draw(img, mark, image.NewUniform(color.NRGBA{255, 255, 255, 64}), image.Point{}, draw.Over)
	})},
	{"sharpened, radius 1, 50%", unsharp(1, 0.5)},
	{"sharpened, radius 0.6, 80%", unsharp(0.6, 0.8)},
	{"sharpened, radius 2, 30%", unsharp(2, 0.3)},
	{"blurred, radius 0.6", unsharp(0.6, -1)},
	{"blurred, radius 1", unsharp(1, -1)},
	{"greyscale", visible(eachPixel(func(rgb []uint8) {
		y, _, _ := color.RGBToYCbCr(rgb[0], rgb[1], rgb[2])
		rgb[0], rgb[1], rgb[2] = y, y, y
	}))},
	{"red and blue swapped", visible(eachPixel(func(rgb []uint8) { rgb[0], rgb[2] = rgb[2], rgb[0] }))},
}

// unsharp pairs a file with a JPEG of it that is sharpened, or blurred if amount is -1.
func unsharp(radius, amount float64) func(source) (a, b []byte) {
	return func(s source) (a, b []byte) {
		return s.file, imagetest.JPEG(unsharpMask(s.img, radius, amount), 90)
	}
}

func eachPixel(f func(rgb []uint8)) func(*image.RGBA) {
	return func(img *image.RGBA) {
		for i := 0; i < len(img.Pix); i += 4 {
			f(img.Pix[i : i+3])
		}
	}
}

// visible pairs a file with an edited JPEG of it, if the edit moves at least 30
// pixels by more than 24 levels of red, green or blue.
func visible(edit func(*image.RGBA)) func(source) (a, b []byte) {
	return func(s source) (a, b []byte) {
		before, after := imagetest.Flatten(s.img, color.White), imagetest.Flatten(s.img, color.White)
		edit(after)
		moved := 0
		for i := 0; i < len(after.Pix); i += 4 {
			for c := i; c < i+3; c++ {
				if d := int(after.Pix[c]) - int(before.Pix[c]); max(d, -d) > 24 {
					moved++
					break
				}
			}
		}
		if moved < 30 {
			return nil, nil
		}
		return s.file, imagetest.JPEG(after, 85)
	}
}

// burst makes two shots of a picture, the second shifted diagonally and scaled.
func burst(img image.Image, shift int, noise float64, percent int) (a, b []byte) {
	rng := rand.New(rand.NewPCG(1, 0))
	shot := func(shift, percent int) []byte {
		frame := image.NewRGBA(image.Rectangle{Max: img.Bounds().Size().Sub(image.Pt(2, 2))})
		draw.Draw(frame, frame.Rect, img, image.Pt(shift, shift), draw.Src)
		eachPixel(func(rgb []uint8) {
			e := rng.NormFloat64() * noise
			for c, v := range rgb {
				rgb[c] = uint8(min(max(float64(v)+e+0.5, 0), 255))
			}
		})(frame)
		return imagetest.JPEG(scaled(frame, draw.CatmullRom, percent), 85)
	}
	return shot(0, 100), shot(shift, percent)
}

// changeDigits compares a lossless document with copies of itself, and of one
// that differs in a digit. Every ordered pair of digits has its turn.
func changeDigits(n int, tuning bool, accepted, rejected *table) error {
	first := 1000
	if tuning {
		first = 0
	}
	for _, size := range []int{9, 11, 14, 20} {
		column := fmt.Sprintf("%d px", size)
		for i := range n {
			page := func(digit int) image.Image {
				d := imagetest.Document{Seed: uint64(first + i), Size: size, Digit: digit % 10}
				kind := d.Invoice
				if i%4 >= 2 {
					kind = d.Screenshot
				}
				img, _ := kind()
				return img
			}
			one, other := page(i), page(i+1+i/10%9)
			file, name := imagetest.PNG(one), fmt.Sprintf("document %d at %s", first+i, column)
			for _, c := range documentCopies {
				if err := accepted.expect(true, c.name, column, name, file, c.save(one)); err != nil {
					return err
				}
				if err := rejected.expect(false, c.name, column, name, file, c.save(other)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

var documentCopies = []struct {
	name string
	save func(image.Image) []byte
}{
	{"PNG", imagetest.PNG},
	{"JPEG 50", func(img image.Image) []byte { return imagetest.JPEG(img, 50) }},
	{"half", func(img image.Image) []byte { return imagetest.PNG(scaled(img, draw.CatmullRom, 50)) }},
	{"half, JPEG 75", func(img image.Image) []byte { return imagetest.JPEG(scaled(img, draw.CatmullRom, 50), 75) }},
}

// unsharpMask adds to a picture an amount of what a Gaussian blur takes from it.
func unsharpMask(img image.Image, radius, amount float64) *image.RGBA {
	out := imagetest.Flatten(img, color.White)
	soft := imagetest.Flatten(img, color.White)
	gaussian := draw.Kernel{Support: 3 * radius, At: func(d float64) float64 { return math.Exp(-d * d / (2 * radius * radius)) }}
	gaussian.Scale(soft, soft.Rect, out, out.Rect, draw.Src, nil)
	for i, v := range out.Pix {
		out.Pix[i] = uint8(min(max(float64(v)+amount*(float64(v)-float64(soft.Pix[i]))+0.5, 0), 255))
	}
	return out
}
