// Package canvas takes a picture from a decoder, row by row and in the colour
// model of its file, and gives back upright YCbCr planes of a chosen size.
//
// Samples are brought to sRGB before they are averaged. The step from RGB to YCbCr
// and the orientation are linear, so they are done afterwards, on few samples.
package canvas

import (
	"context"
	"encoding/binary"
	"image"
	"sync"

	"github.com/axialdb/axialdb/codec/raster/internal/colour"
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
	const perOutput, perWorking, perColumn, perRow = 14, 4, 192, 64
	size, working := t.Bounds().Size(), int64(0)
	if max(t.Width, t.Height) < carefulSide {
		longest := carefulSide + max(t.Width, t.Height)
		working = int64(min(max(width, t.Width, t.Height), longest)) * int64(min(max(height, t.Width, t.Height), longest))
	}
	return 1<<19 + perOutput*int64(size.X)*int64(size.Y) + perWorking*working +
		perColumn*int64(width+t.Width+t.Height) + perRow*int64(height)
}

// A Source says how to take a file's samples.
type Source struct {
	Orientation Orientation
	Colour      *colour.Space
	// Exact says that the samples carry no noise from compression, so that the least
	// difference between two of them may mean something.
	Exact bool
}

// A Canvas receives one picture. A decoder calls Rows, Packed, Inks, Samples or
// Planar, and writes every row to what it gets.
type Canvas struct {
	painting
	packed scale.Scaler
	planar [3]scale.Scaler
	planes [4][]uint8
}

// A painting is the state of a canvas that the next picture does not reuse.
type painting struct {
	ctx           context.Context
	target        Target
	source        Source
	width, height int // of the output, before it is turned upright
	model         pixels.Model
	planeTarget   Target
	matrix        *pixels.Matrix // of a planar picture
	viaRGB        bool
	straight      bool // the rows that are to be converted are not premultiplied
	tap           func(Layout, []uint32)

	// What the first pass finds out, and what the second does about it.
	mask       maskSurvey
	survey     bandSurvey
	labels     *[4][256]uint8
	band       *band
	outsideRGB bool
}

var pool = sync.Pool{New: func() any { return new(Canvas) }}

// New returns a canvas, which the caller must Release.
func New(ctx context.Context, t Target, s Source) *Canvas {
	c := pool.Get().(*Canvas)
	c.ctx, c.target, c.source = ctx, t, s
	c.width, c.height = s.Orientation.Size(t.Bounds().Dx(), t.Bounds().Dy())
	return c
}

// Tap has paint hand each row of a picture that is not planar to a function, as stored.
func Tap(ctx context.Context, paint func(*Canvas) error, take func(l Layout, row []uint32)) error {
	whole := Target{Width: 1, Height: 1, ChromaStep: 1}
	return paint(&Canvas{painting: painting{ctx: ctx, target: whole, tap: take}})
}

// Release gives the canvas up for reuse, unless it would keep much memory alive.
func (c *Canvas) Release() {
	small := c.width*c.height <= 1<<20
	c.painting = painting{}
	if small {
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

// Draw has a decoder paint the picture. If the samples turn out to need stretching
// or clipping, which is rare, it has the decoder paint them again.
func (c *Canvas) Draw(paint func(*Canvas) error) error {
	if err := paint(c); err != nil {
		return err
	}
	c.outsideRGB = c.model == planar && !c.viaRGB && c.clips()
	c.band = c.survey.band()
	if c.band == nil {
		c.labels = c.mask.labels()
	}
	if c.outsideRGB || c.Stretched() {
		return paint(c)
	}
	return nil
}

// Stretched reports whether Draw has spread the samples from black to white.
func (c *Canvas) Stretched() bool { return c.band != nil || c.labels != nil }

// start returns the scaler for premultiplied sRGB.
func (c *Canvas) start(m pixels.Model, x, y scale.Axis) *scale.Scaler {
	c.model = m
	t := c.target.stored(c.source.Orientation)
	c.packed.ResetPart(x, y, int(m), image.Pt(t.Width, t.Height), t.Part)
	return &c.packed
}

// Finish writes the upright planes. It returns the alpha plane in new memory,
// or nil if the picture is opaque.
func (c *Canvas) Finish(y, cb, cr []uint8) (alpha []uint8) {
	switch {
	case c.model != planar:
	case c.viaRGB:
		c.pack()
	case c.matrix == &limitedRange:
		c.widen()
	}
	planes := c.split(func(s *scale.Scaler) []uint8 { return s.Out })
	width, height := c.source.Orientation.Size(c.width, c.height)
	c.source.Orientation.apply(y, planes[0], width, height)
	for i, dst := range [][]uint8{cb, cr} {
		src := planes[i+1]
		if len(src) > len(dst) {
			halve(src, c.width, c.height)
		}
		c.source.Orientation.apply(dst, src, width/c.target.ChromaStep, height/c.target.ChromaStep)
	}
	for _, a := range planes[3] {
		if a != 255 {
			alpha = make([]uint8, len(y))
			c.source.Orientation.apply(alpha, planes[3], width, height)
			break
		}
	}
	return alpha
}

// halve averages each 2x2 block of the plane, in place.
func halve(plane []uint8, width, height int) {
	for y := range height / 2 {
		out, a, b := plane[y*width/2:][:width/2], plane[2*y*width:], plane[(2*y+1)*width:]
		x := 0
		for ; x+4 <= len(out); x += 4 {
			const even, twos = 0x00ff00ff00ff00ff, 0x0002000200020002
			upper, lower := binary.LittleEndian.Uint64(a[2*x:]), binary.LittleEndian.Uint64(b[2*x:])
			means := (upper&even + upper>>8&even + lower&even + lower>>8&even + twos) >> 2 & even
			means |= means >> 8
			binary.LittleEndian.PutUint32(out[x:], uint32(means&0xffff|means>>16&0xffff0000))
		}
		for ; x < len(out); x++ {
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
		pixels.ToPlanes(y, cb, cr, src, c.model)
	} else {
		for i := range y {
			y[i], cb[i], cr[i] = src[i*n], 128, 128
		}
	}
	if !c.model.HasAlpha() {
		return [4][]uint8{y, cb, cr}
	}
	for i := range alpha {
		alpha[i] = src[i*n+n-1]
		y[i] = min(y[i], alpha[i]) // interpolation can overshoot
	}
	return c.planes
}
