// Package imagetest draws pictures and makes copies of them, for tests,
// benchmarks and samples. Equal seeds give equal pictures.
package imagetest

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
)

// Scene draws a stand-in for a photo: shaded ellipses and slabs of many sizes
// over a gradient. Different seeds give unrelated pictures, and one seed gives
// the same picture at every size.
func Scene(seed uint64, width, height int) *image.RGBA {
	rng := rand.New(rand.NewPCG(seed, 0))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	shape{x: 0.5, y: 0.5, rx: 1, ry: 1, cos: 1, slab: true, from: tint(rng), to: tint(rng)}.paint(img)
	for i := range 90 {
		size := 0.5 / math.Sqrt(float64(i+2))
		s := shape{
			x: rng.Float64(), y: rng.Float64(),
			rx: size * (0.3 + rng.Float64()), ry: size * (0.3 + rng.Float64()),
			slab: rng.IntN(3) == 0, from: tint(rng), to: tint(rng),
		}
		s.sin, s.cos = math.Sincos(rng.Float64() * 2 * math.Pi)
		s.paint(img)
	}
	return img
}

// tint picks a colour no more saturated than is usual in photos.
func tint(rng *rand.Rand) (c [3]float64) {
	grey := rng.Float64() * 175
	for i := range c {
		c[i] = grey + rng.Float64()*80
	}
	return c
}

// A shape is an ellipse or a rectangle in a frame of side 1, shaded along its
// first axis.
type shape struct {
	x, y, rx, ry, sin, cos float64
	slab                   bool
	from, to               [3]float64
}

func (s shape) paint(img *image.RGBA) {
	w, h := float64(img.Rect.Dx()), float64(img.Rect.Dy())
	reach := math.Hypot(s.rx, s.ry)
	box := image.Rect(int((s.x-reach)*w), int((s.y-reach)*h), int((s.x+reach)*w)+1, int((s.y+reach)*h)+1).Intersect(img.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			dx, dy := (float64(x)+0.5)/w-s.x, (float64(y)+0.5)/h-s.y
			u, v := (dx*s.cos+dy*s.sin)/s.rx, (dy*s.cos-dx*s.sin)/s.ry
			if u*u > 1 || v*v > 1 || !s.slab && u*u+v*v > 1 {
				continue
			}
			mix := func(c int) uint8 { return uint8(s.from[c] + (s.to[c]-s.from[c])*(u+1)/2) }
			img.SetRGBA(x, y, color.RGBA{mix(0), mix(1), mix(2), 255})
		}
	}
}

// Resize resamples img to the given size.
func Resize(img image.Image, width, height int) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, max(width, 1), max(height, 1)))
	draw.CatmullRom.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

// JPEG saves img as a JPEG file of the given quality.
func JPEG(img image.Image, quality int) []byte {
	return save(func(b *bytes.Buffer) error { return jpeg.Encode(b, img, &jpeg.Options{Quality: quality}) })
}

// PNG saves img as a PNG file.
func PNG(img image.Image) []byte {
	enc := png.Encoder{CompressionLevel: png.BestSpeed}
	return save(func(b *bytes.Buffer) error { return enc.Encode(b, img) })
}

// GIF saves img as a GIF file, dithered to 256 colours.
func GIF(img image.Image) []byte {
	return save(func(b *bytes.Buffer) error { return gif.Encode(b, img, nil) })
}

// save panics if the picture has a size that the format cannot hold.
func save(encode func(*bytes.Buffer) error) []byte {
	var b bytes.Buffer
	if err := encode(&b); err != nil {
		panic(err)
	}
	return b.Bytes()
}
