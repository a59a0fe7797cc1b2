package imagetest

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/fixed"
)

// A Document is a page of text. Two that differ only in Digit are the same but
// for one character.
type Document struct {
	Seed  uint64
	Size  int // of the type, in pixels to the em
	Digit int // 0 to 9
}

// Invoice draws the document in black on white, and returns where its Digit is.
func (d Document) Invoice() (*image.RGBA, image.Rectangle) {
	p := d.newPage(30, 36, color.White)
	p.fill(image.Rect(2, 1, 28, 3), color.Gray{225})
	p.write(3, 2, "INVOICE "+strconv.Itoa(p.rng.IntN(1e6)), color.Black)
	return p.img, p.table(image.Rect(2, 5, 28, 34), color.Black)
}

// Screenshot draws the document in a window with a light or dark theme, beside
// a photo, and returns where its Digit is.
func (d Document) Screenshot() (*image.RGBA, image.Rectangle) {
	paper, ink := color.RGBA{246, 247, 249, 255}, color.RGBA{60, 64, 72, 255}
	if d.Seed%2 == 1 {
		paper, ink = color.RGBA{32, 34, 40, 255}, color.RGBA{205, 208, 214, 255}
	}
	p := d.newPage(44, 28, paper)
	p.fill(image.Rect(0, 0, 44, 3), color.RGBA{uint8(p.rng.IntN(120)), 90, uint8(120 + p.rng.IntN(120)), 255})
	p.write(1, 2, "File   Edit   View   Orders   Help", color.White)
	photo := p.pixels(image.Rect(1, 4, 15, 16))
	draw.Draw(p.img, photo, Scene(d.Seed, photo.Dx(), photo.Dy()), image.Point{}, draw.Src)
	p.write(1, 18, "Payment overdue", color.RGBA{215, 50, 45, 255})
	return p.img, p.table(image.Rect(17, 5, 43, 27), ink)
}

// A page is laid out in ems.
type page struct {
	Document
	img  *image.RGBA
	face font.Face
	rng  *rand.Rand
}

func (d Document) newPage(width, height int, paper color.Color) page {
	fonts := [][]byte{goregular.TTF, gomono.TTF, gobold.TTF}
	face := newFace(fonts[d.Seed%uint64(len(fonts))], d.Size)
	p := page{d, image.NewRGBA(image.Rect(0, 0, width*d.Size, height*d.Size)), face, rand.New(rand.NewPCG(d.Seed, 1))}
	p.fill(image.Rect(0, 0, width, height), paper)
	return p
}

func (p page) pixels(ems image.Rectangle) image.Rectangle {
	return image.Rectangle{ems.Min.Mul(p.Size), ems.Max.Mul(p.Size)}
}

func (p page) fill(ems image.Rectangle, c color.Color) {
	draw.Draw(p.img, p.pixels(ems), image.NewUniform(c), image.Point{}, draw.Src)
}

// write sets text on the baseline y, and returns the pixels of its last character.
func (p page) write(x, y int, text string, ink color.Color) image.Rectangle {
	pen := font.Drawer{Dst: p.img, Src: image.NewUniform(ink), Face: p.face, Dot: fixed.P(x*p.Size, y*p.Size)}
	pen.DrawString(text[:len(text)-1])
	left := pen.Dot.X.Floor()
	pen.DrawString(text[len(text)-1:])
	return image.Rect(left, (y-1)*p.Size, pen.Dot.X.Ceil(), y*p.Size+1)
}

// table lists goods and prices, one of which ends in the Digit.
func (p page) table(ems image.Rectangle, ink color.Color) (digit image.Rectangle) {
	goods := []string{"Paper, A4", "Toner", "Delivery", "Desk lamp", "Cable, 2 m", "Repairs", "Coffee beans", "Envelopes"}
	rows := ems.Dy() / 2
	chosen := p.rng.IntN(rows)
	for row := range rows {
		y := ems.Min.Y + 2*row + 1
		p.write(ems.Min.X, y, fmt.Sprintf("%05d  %s", p.rng.IntN(1e5), goods[p.rng.IntN(len(goods))]), ink)
		p.write(ems.Max.X-11, y, fmt.Sprintf("x %d", 1+p.rng.IntN(40)), ink)
		price, last := fmt.Sprintf("%d.%d", p.rng.IntN(3000), p.rng.IntN(10)), p.rng.IntN(10)
		if row == chosen {
			digit = p.write(ems.Max.X-6, y, price+strconv.Itoa(p.Digit), ink)
		} else {
			p.write(ems.Max.X-6, y, price+strconv.Itoa(last), ink)
		}
		rule := p.pixels(image.Rect(ems.Min.X, y, ems.Max.X, y)).Add(image.Pt(0, p.Size/2))
		rule.Max.Y++
		draw.Draw(p.img, rule, image.NewUniform(color.NRGBA{128, 128, 128, 90}), image.Point{}, draw.Over)
	}
	return digit
}
