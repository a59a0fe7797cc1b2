package imagetest

import (
	"image"
	"image/color"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

func anyColour(rng *rand.Rand) color.RGBA {
	return color.RGBA{uint8(rng.Uint32()), uint8(rng.Uint32()), uint8(rng.Uint32()), 255}
}

// region returns the pixels of img between the given fractions of its width
// and height.
func region(img *image.RGBA, x0, y0, x1, y1 float64) image.Rectangle {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	return image.Rect(portion(w, x0), portion(h, y0), portion(w, x1), portion(h, y1))
}

// scribble fills box with a line of random words.
func scribble(img *image.RGBA, box image.Rectangle, ink color.Color, rng *rand.Rand) {
	if box.Empty() {
		return
	}
	face := inconsolata.Bold8x16
	text := make([]byte, max(2*box.Dx()/box.Dy(), 1))
	for i := range text {
		text[i] = "ABCDEFGHIKLMNOPRSTUVWY    "[rng.IntN(26)]
	}
	line := image.NewRGBA(image.Rect(0, 0, len(text)*face.Advance, face.Height))
	pen := font.Drawer{Dst: line, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(0, face.Ascent)}
	pen.DrawBytes(text)
	draw.BiLinear.Scale(img, box, line, line.Rect, draw.Over, nil)
}

// addCaption covers the bottom of the picture with white words on black.
func addCaption(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	draw.Draw(img, region(img, 0, 0.86, 1, 1), image.Black, image.Point{}, draw.Src)
	scribble(img, region(img, 0.05, 0.88, 0.95, 0.98), color.White, rng)
	return img
}

// addMemeBand puts two lines of words on a white band above the picture.
func addMemeBand(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	img = Pad(img, 0, img.Rect.Dy()/4, 0, 0, color.White)
	scribble(img, region(img, 0.04, 0.02, 0.96, 0.1), color.Black, rng)
	scribble(img, region(img, 0.04, 0.1, 0.7, 0.18), color.Black, rng)
	return img
}

// addScreen shows the picture in a post on a phone, between lines of writing.
func addScreen(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	paper, ink := color.Color(color.White), color.Color(color.Black)
	if rng.IntN(2) == 0 {
		paper, ink = color.Gray{20}, color.White
	}
	width, height := img.Rect.Dx(), img.Rect.Dy()
	spare := max(2*width-height, height/2)
	above := portion(spare, 0.3+0.3*rng.Float64())
	out := Pad(img, 0, above, 0, spare-above, paper)
	for _, top := range []int{width / 50, above - width/8, above + height + width/12} {
		scribble(out, image.Rect(width/20, top, width*3/4, top+width/20), ink, rng)
	}
	return out
}

// addMemeText writes large words across the top and the bottom.
func addMemeText(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	scribble(img, region(img, 0.05, 0.01, 0.95, 0.19), color.White, rng)
	scribble(img, region(img, 0.05, 0.81, 0.95, 0.99), color.White, rng)
	return img
}

// addWatermark writes three translucent lines across the picture.
func addWatermark(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	for _, y := range []float64{0.15, 0.43, 0.71} {
		scribble(img, region(img, 0.1, y, 0.9, y+0.14), color.NRGBA{255, 255, 255, 100}, rng)
	}
	return img
}

// addSticker puts an opaque square with a word on it anywhere on the picture.
// Its side is a fraction of the picture's width.
func addSticker(across float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		w, h := img.Rect.Dx(), img.Rect.Dy()
		side := min(portion(w, across), h)
		box := image.Rect(0, 0, side, side).Add(image.Pt(rng.IntN(w-side+1), rng.IntN(h-side+1)))
		draw.Draw(img, box, image.NewUniform(anyColour(rng)), image.Point{}, draw.Src)
		box.Min.Y, box.Max.Y = box.Min.Y+side/3, box.Max.Y-side/3
		scribble(img, box, anyColour(rng), rng)
		return img
	}
}
