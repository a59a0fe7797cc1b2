package canvas

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// maxTiny is the most pixels in a picture that is too small for averaging to hide
// how its chroma is interpolated and its colours are clipped.
const maxTiny = 128 * 128

// PlaneTarget returns what the planes of a YCbCr picture of the given stored size
// are resized to, as stored. It also reports whether the picture then goes through
// RGB as in a viewer, which clips the colours that RGB lacks.
func (t Target) PlaneTarget(width, height int, o Orientation) (planes Target, viaRGB bool) {
	t = t.stored(o)
	if width*height <= maxTiny {
		return Target{Width: width, Height: height, ChromaStep: 1, Exacting: true}, true
	}
	if t.Width == width && t.Height == height {
		t.ChromaStep, t.Exacting = 1, true
		return t, true
	}
	return t, false
}

// Planar starts an opaque picture of the given size in full-range Y, Cb and Cr.
// The decoder then starts each of them with Plane.
func (c *Canvas) Planar(width, height int) {
	c.model = planar
	c.planeTarget, c.viaRGB = c.target.PlaneTarget(width, height, c.orientation)
}

// Plane starts plane i of a planar picture.
func (c *Canvas) Plane(i int, x, y scale.Axis) *scale.Scaler {
	t, step := c.planeTarget, 1
	if i > 0 {
		step = t.ChromaStep
	}
	part := image.Rectangle{Min: t.Bounds().Min.Div(step), Max: t.Bounds().Max.Div(step)}
	c.planar[i].ResetPart(x, y, 1, image.Pt(t.Width, t.Height).Div(step), part)
	return &c.planar[i]
}

// pack turns planes of the picture's own size into a packed picture.
func (c *Canvas) pack() {
	size, matrix := c.planeTarget.Bounds().Size(), pixels.BT601(true)
	width := size.X
	out, row := c.Rows(pixels.RGB, width, size.Y), make([]uint8, 3*width)
	if !c.planeTarget.Part.Empty() { // the planes are already the output
		out.Reset(scale.Pixels(width), scale.Pixels(size.Y), int(pixels.RGB), width, size.Y)
	}
	for at := 0; !out.Done(); at += width {
		y, cb, cr := c.planar[0].Out[at:][:width], c.planar[1].Out[at:][:width], c.planar[2].Out[at:][:width]
		for x := range y {
			p := row[3*x : 3*x+3 : 3*x+3]
			p[0], p[1], p[2] = y[x], cb[x], cr[x]
		}
		matrix.ToRGB(row, 3)
		out.Write(row)
	}
}
