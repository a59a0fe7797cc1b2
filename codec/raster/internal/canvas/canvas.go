// Package canvas takes a picture from a decoder, row by row and in the colour
// model of its file, and gives back upright YCbCr planes of a chosen size.
//
// Colour conversion and orientation are linear, so they are done after the
// averaging, on few samples.
package canvas

import (
	"context"
	"image"
	"sync"

	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// planar stands for separate planes of Y, Cb and Cr.
const planar pixels.Model = 0

// A Target is the output that a caller wants.
type Target struct {
	Width, Height int // upright
	ChromaStep    int // there is one chroma sample for every 1 or 2 each way
	// Exacting rules out the coarsest shortcuts in decoding at reduced size.
	Exacting bool
	// Part, unless empty, is all that is wanted of the output. It needs a ChromaStep of 1.
	Part image.Rectangle
}

// Bounds returns the part of the output that is wanted.
func (t Target) Bounds() image.Rectangle {
	if t.Part.Empty() {
		return image.Rect(0, 0, t.Width, t.Height)
	}
	return t.Part
}

// stored returns the target as it is before the picture is turned upright.
func (t Target) stored(o Orientation) Target {
	t.Part = o.stored(t.Bounds(), t.Width, t.Height)
	t.Width, t.Height = o.Size(t.Width, t.Height)
	return t
}

// Memory returns the most that a canvas allocates for a picture of the given
// stored size.
func (t Target) Memory(width, height int) int64 {
	const perOutput, perColumn, perRow = 14, 128, 64
	return 1<<19 + perOutput*int64(t.Bounds().Dx())*int64(t.Bounds().Dy()) +
		perColumn*int64(width+t.Width+t.Height) + perRow*int64(height)
}

// A Canvas receives one picture. A decoder calls Packed or Planar and writes
// every row to the scalers that it gets.
type Canvas struct {
	ctx           context.Context
	target        Target
	orientation   Orientation
	width, height int // of the output, before it is turned upright
	model         pixels.Model
	packed        scale.Scaler
	planar        [3]scale.Scaler
	planeTarget   Target
	viaRGB        bool
	planes        [4][]uint8
}

var pool = sync.Pool{New: func() any { return new(Canvas) }}

// New returns a canvas for a picture stored in the given orientation.
func New(ctx context.Context, t Target, o Orientation) *Canvas {
	c := pool.Get().(*Canvas)
	c.ctx, c.target, c.orientation = ctx, t, o
	c.width, c.height = o.Size(t.Bounds().Dx(), t.Bounds().Dy())
	return c
}

// Release gives the canvas up for reuse, unless it would keep much memory alive.
func (c *Canvas) Release() {
	c.ctx = nil
	if c.width*c.height <= 1<<20 {
		pool.Put(c)
	}
}

// Context returns the context of the decoding.
func (c *Canvas) Context() context.Context { return c.ctx }

// Err returns the context's error once the decoding is cancelled. It is cheap. A
// decoder calls it for every row or so, and returns what it gets.
func (c *Canvas) Err() error { return c.ctx.Err() }

// Target returns the output that the canvas makes.
func (c *Canvas) Target() Target { return c.target }

// Rows starts a picture with one sample of each channel for every pixel.
func (c *Canvas) Rows(m pixels.Model, width, height int) *scale.Scaler {
	return c.Packed(m, scale.Pixels(width), scale.Pixels(height))
}

// Packed starts a picture of interleaved channels.
func (c *Canvas) Packed(m pixels.Model, x, y scale.Axis) *scale.Scaler {
	c.model = m
	t := c.target.stored(c.orientation)
	c.packed.ResetPart(x, y, int(m), image.Pt(t.Width, t.Height), t.Part)
	return &c.packed
}

// Finish writes the upright planes. It returns the alpha plane in new memory,
// or nil if the picture is opaque.
func (c *Canvas) Finish(y, cb, cr []uint8) (alpha []uint8) {
	if c.model == planar && c.viaRGB {
		c.pack()
	}
	planes := c.split(func(s *scale.Scaler) []uint8 { return s.Out })
	width, height := c.orientation.Size(c.width, c.height)
	c.orientation.apply(y, planes[0], width, height)
	for i, dst := range [][]uint8{cb, cr} {
		src := planes[i+1]
		if len(src) > len(dst) {
			halve(src, c.width, c.height)
		}
		c.orientation.apply(dst, src, width/c.target.ChromaStep, height/c.target.ChromaStep)
	}
	for _, a := range planes[3] {
		if a != 255 {
			alpha = make([]uint8, len(y))
			c.orientation.apply(alpha, planes[3], width, height)
			break
		}
	}
	return alpha
}

// halve averages each 2x2 block of the plane, in place.
func halve(plane []uint8, width, height int) {
	for y := range height / 2 {
		out, a, b := plane[y*width/2:][:width/2], plane[2*y*width:], plane[(2*y+1)*width:]
		for x := range out {
			out[x] = uint8((uint(a[2*x]) + uint(a[2*x+1]) + uint(b[2*x]) + uint(b[2*x+1]) + 2) / 4)
		}
	}
}

// split returns Y, Cb, Cr and alpha (or nil) for what pick takes from a scaler.
// They are valid until the next call.
func (c *Canvas) split(pick func(*scale.Scaler) []uint8) [4][]uint8 {
	if c.model == planar {
		return [4][]uint8{pick(&c.planar[0]), pick(&c.planar[1]), pick(&c.planar[2])}
	}
	src := pick(&c.packed)
	n := int(c.model)
	for i := range c.planes {
		c.planes[i] = scale.Resize(c.planes[i], len(src)/n)
	}
	y, cb, cr, alpha := c.planes[0], c.planes[1][:len(src)/n], c.planes[2][:len(src)/n], c.planes[3]
	if c.model >= pixels.RGB {
		for i := range y[:len(cb)] {
			p := src[i*n : i*n+3 : i*n+3]
			r, g, b := int32(p[0]), int32(p[1]), int32(p[2])
			y[i] = uint8((19595*r + 38470*g + 7471*b + 1<<15) >> 16)
			cb[i] = uint8((32768*b - 11056*r - 21712*g + 257<<15 - 1) >> 16)
			cr[i] = uint8((32768*r - 27440*g - 5328*b + 257<<15 - 1) >> 16)
		}
	} else {
		for i := range y {
			y[i], cb[i], cr[i] = src[i*n], 128, 128
		}
	}
	if c.model == pixels.Grey || c.model == pixels.RGB {
		return [4][]uint8{y, cb, cr}
	}
	for i := range alpha {
		alpha[i] = src[i*n+n-1]
		y[i] = min(y[i], alpha[i]) // interpolation can overshoot
	}
	return c.planes
}
