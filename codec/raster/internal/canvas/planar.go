package canvas

import (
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
	t.Width, t.Height = o.Size(t.Width, t.Height)
	if width*height <= maxTiny || t.Width == width && t.Height == height {
		return Target{Width: width, Height: height, ChromaStep: 1, Exacting: true}, true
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
	c.planar[i].Reset(x, y, 1, t.Width/step, t.Height/step)
	return &c.planar[i]
}

// pack turns planes of the picture's own size into a packed picture.
func (c *Canvas) pack() {
	width, matrix := c.planeTarget.Width, pixels.BT601(true)
	out, row := c.Rows(pixels.RGB, width, c.planeTarget.Height), make([]uint8, 3*width)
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
