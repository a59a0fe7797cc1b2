package imagetest

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// A canvas is a picture being drawn, with the source of its random content.
type canvas struct {
	img *image.RGBA
	rng *rand.Rand
}

func newCanvas(seed uint64, width, height int, paper color.Color) canvas {
	c := canvas{image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(seed, 4))}
	c.fill(c.img.Rect, paper)
	return c
}

func (c canvas) fill(box image.Rectangle, ink color.Color) {
	draw.Draw(c.img, box, image.NewUniform(ink), image.Point{}, draw.Over)
}

func (c canvas) paste(box image.Rectangle, img image.Image) {
	draw.Draw(c.img, box, img, img.Bounds().Min, draw.Over)
}

// photo fills a box with a new Scene.
func (c canvas) photo(box image.Rectangle) {
	c.paste(box, Scene(c.rng.Uint64(), box.Dx(), box.Dy()))
}

type point struct{ x, y float64 }

// polygon fills a shape, with smooth edges.
func (c canvas) polygon(ink color.Color, corners ...point) {
	var box image.Rectangle
	for _, p := range corners {
		box = box.Union(image.Rect(int(p.x)-1, int(p.y)-1, int(p.x)+1, int(p.y)+1))
	}
	box = box.Intersect(c.img.Rect)
	outline := vector.NewRasterizer(box.Dx(), box.Dy())
	for i, p := range corners {
		x, y := float32(p.x)-float32(box.Min.X), float32(p.y)-float32(box.Min.Y)
		if i == 0 {
			outline.MoveTo(x, y)
		} else {
			outline.LineTo(x, y)
		}
	}
	outline.ClosePath()
	outline.Draw(c.img, box, image.NewUniform(ink), image.Point{})
}

func (c canvas) line(from, to point, width float64, ink color.Color) {
	sin, cos := math.Sincos(math.Atan2(to.y-from.y, to.x-from.x))
	dx, dy := -sin*width/2, cos*width/2
	c.polygon(ink,
		point{from.x + dx, from.y + dy}, point{to.x + dx, to.y + dy},
		point{to.x - dx, to.y - dy}, point{from.x - dx, from.y - dy})
}

// rounded fills a box whose corners have the given radius.
func (c canvas) rounded(box image.Rectangle, radius int, ink color.Color) {
	const steps = 8 // to a quarter of a circle
	in := box.Inset(radius)
	var corners []point
	for quarter, centre := range []image.Point{in.Max, {in.Min.X, in.Max.Y}, in.Min, {in.Max.X, in.Min.Y}} {
		for step := range steps + 1 {
			sin, cos := math.Sincos((float64(quarter) + float64(step)/steps) * math.Pi / 2)
			corners = append(corners, point{float64(centre.X) + cos*float64(radius), float64(centre.Y) + sin*float64(radius)})
		}
	}
	c.polygon(ink, corners...)
}

// newFace returns one of the Go fonts at a size in pixels to the em.
func newFace(ttf []byte, size int) font.Face {
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		panic(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	if err != nil {
		panic(err)
	}
	return face
}

// write sets text on the baseline y.
func (c canvas) write(face font.Face, x, y int, text string, ink color.Color) {
	pen := font.Drawer{Dst: c.img, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(x, y)}
	pen.DrawString(text)
}

// between returns a random number from least to most.
func (c canvas) between(least, most int) int { return least + c.rng.IntN(most-least+1) }

// words returns as many random words as fit in a width.
func (c canvas) words(face font.Face, width int) string {
	const letters = "eeeeeetttttaaaaooooiiiinnnnsssshhhrrrddlllccuummwffggyppbvk" // about as common as in English
	var words []string
	left := fixed.I(width)
	for {
		word := make([]byte, c.between(2, 9))
		for i := range word {
			word[i] = letters[c.rng.IntN(len(letters))]
		}
		left -= font.MeasureString(face, string(word)+" ")
		if left < 0 && len(words) > 0 {
			return strings.Join(words, " ")
		}
		words = append(words, string(word))
	}
}
