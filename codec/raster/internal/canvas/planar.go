package canvas

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// Planes of YCbCr are averaged as they are, which is fastest, when that gives what a
// viewer shows. Otherwise they are resized to a working size and go through RGB there,
// where colours are converted, and clipped if RGB lacks them.
const (
	// maxTiny is the most pixels in a picture that is too small for averaging to hide
	// how its chroma is interpolated and its colours are clipped.
	maxTiny = 128 * 128
	// The least side of the working size: for the raster of a picture in another
	// colour space, and for everything else.
	quickSide   = 192
	carefulSide = 384
)

// Detail returns the size, as stored, for which a decoder must supply the planes of a
// YCbCr picture of the given stored size.
func (t Target) Detail(width, height int, o Orientation) Target {
	if width*height <= maxTiny {
		return Target{Width: width, Height: height, ChromaStep: 1, Exacting: true}
	}
	return t.stored(o)
}

// Planar starts an opaque picture of the given size in full-range Y, Cb and Cr.
// The decoder then starts each of them with Plane.
func (c *Canvas) Planar(width, height int) {
	c.model, c.matrix = planar, &fullRange
	t := c.target.Detail(width, height, c.source.Orientation)
	c.viaRGB = t.Exacting || c.outsideRGB || c.source.Colour != nil
	side := quickSide
	if t.Exacting || c.outsideRGB {
		side = carefulSide
	}
	if c.viaRGB && max(t.Width, t.Height) < side {
		working := func(wanted, own int) int { return max(min((side+wanted-1)/wanted*wanted, own), wanted) }
		t = Target{Width: working(t.Width, width), Height: working(t.Height, height), ChromaStep: 1}
	}
	c.planeTarget = t
}

// LimitedPlanar is Planar for luma that runs from 16 to 235, and chroma to 240.
func (c *Canvas) LimitedPlanar(width, height int) {
	c.Planar(width, height)
	c.matrix = &limitedRange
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

var fullRange, limitedRange = pixels.BT601(true), pixels.BT601(false)

// fullLuma and fullChroma bring limited-range samples to full range.
var fullLuma, fullChroma = func() (luma, chroma [256]uint8) {
	for v := range int32(256) {
		luma[v] = pixels.Clamp(((v-16)*255 + 219/2) / 219)
		chroma[v] = pixels.Clamp(((v-128)*255 + 128*224 + 224/2) / 224)
	}
	return luma, chroma
}()

// widen brings limited-range planes to full range, once they are averaged.
func (c *Canvas) widen() {
	for i, table := range [...]*[256]uint8{&fullLuma, &fullChroma, &fullChroma} {
		s := &c.planar[i]
		pixels.Map(s.Out, s.Out, table, 1)
		pixels.Map(s.Probes, s.Probes, table, 1)
	}
}

// pack turns planes of the working size into a packed picture.
func (c *Canvas) pack() {
	size := c.planeTarget.Bounds().Size()
	x, y := scale.Pixels(size.X), scale.Pixels(size.Y)
	out := c.start(pixels.RGB, x, y)
	if !c.planeTarget.Part.Empty() { // the planes have the size of the output
		out.Reset(x, y, int(pixels.RGB), size.X, size.Y)
	}
	out.SkipProbes()
	converter, needed := c.converter()
	toRGB := func(dst, y, cb, cr []uint8) {
		c.matrix.PlanesToRGB(dst, y, cb, cr)
		if needed {
			converter.Convert(dst, dst, int(pixels.RGB))
		}
	}
	row := make([]uint8, 3*size.X)
	for at := 0; !out.Done() && c.Err() == nil; at += size.X {
		toRGB(row, c.planar[0].Out[at:][:size.X], c.planar[1].Out[at:], c.planar[2].Out[at:])
		out.Write(row)
	}
	// Colours are counted before any averaging.
	toRGB(out.Probes, c.planar[0].Probes, c.planar[1].Probes, c.planar[2].Probes)
}

// maxClipping is how much clipping to RGB may change luminance, as a mean square in
// levels, for it to be left out. From about twice this, some photos are not the same as
// their renderings.
const maxClipping = 0.5

// clips reports whether a viewer would clip enough of the planes to matter.
func (c *Canvas) clips() bool {
	return c.matrix.Clipping(c.planar[0].Probes, c.planar[1].Probes, c.planar[2].Probes) > maxClipping*probes
}
