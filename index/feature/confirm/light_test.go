package confirm_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
)

func withCurve(img image.Image, curve func(float64) float64) *image.Gray16 {
	out := image.NewGray16(img.Bounds())
	draw.Draw(out, out.Rect, img, image.Point{}, draw.Src)
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			out.SetGray16(x, y, color.Gray16{uint16(math.Round(0xffff * curve(float64(out.Gray16At(x, y).Y)/0xffff)))})
		}
	}
	return out
}

// A tool that keeps 16 bits between its passes clips what the first overshoots.
func TestTypeResizedInLinearLightOneAxisAtATime(t *testing.T) {
	lanczos := &draw.Kernel{Support: 3, At: func(d float64) float64 {
		d = math.Pi * max(d, 1e-9)
		return 3 * math.Sin(d) * math.Sin(d/3) / (d * d)
	}}
	toLight := func(v float64) float64 { return max(math.Pow((v+0.055)/1.055, 2.4), min(v, 0.04045)/12.92) }
	fromLight := func(v float64) float64 { return min(12.92*v, 1.055*math.Pow(max(v, 0.0031308), 1/2.4)-0.055) }
	page, _ := imagetest.Document{Seed: 1, Size: 14}.Invoice()
	original := withCurve(page, math.Round) // black on white, as a scanner leaves it
	whole := original.Rect.Max
	for _, between := range []image.Point{{whole.X, whole.Y / 2}, {whole.X / 2, whole.Y}} {
		light := withCurve(original, toLight)
		for _, size := range []image.Point{between, whole.Div(2)} {
			next := image.NewGray16(image.Rectangle{Max: size})
			lanczos.Scale(next, next.Rect, light, light.Rect, draw.Src, nil)
			light = next
		}
		if r := files(t, imagetest.PNG(original), imagetest.PNG(withCurve(light, fromLight))); !r.Same {
			t.Errorf("by way of %v: %+v", between, r)
		}
	}
}
