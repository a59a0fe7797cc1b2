package webp

import (
	"encoding/binary"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8l"
)

// roughFrom is how many pixels each output sample must cover, each way, for the edges
// of blocks to be left unsmoothed.
const roughFrom = 2

func (f *file) paint(c *canvas.Canvas) error {
	if f.coding == lossless {
		return f.paintLossless(c)
	}
	t := c.Target()
	rough := !t.Exacting && min(f.screen.X, f.screen.Y) >= roughFrom*max(t.Width, t.Height)
	d, err := vp8.NewDecoder(f.coded, !rough)
	if err != nil {
		return err
	}
	defer d.Release()
	if f.alpha == nil && f.bounds.Size() == f.screen {
		return f.paintPlanes(c, d)
	}
	return f.paintLossy(c, d)
}

// paintPlanes draws an opaque lossy picture.
func (f *file) paintPlanes(c *canvas.Canvas, d *vp8.Decoder) error {
	c.LimitedPlanar(f.screen.X, f.screen.Y)
	luma := c.Plane(0, scale.Pixels(f.screen.X), scale.Pixels(f.screen.Y))
	across, down := scale.Subsampled(f.screen.X, 1, 2), scale.Subsampled(f.screen.Y, 1, 2)
	cb, cr := c.Plane(1, across, down), c.Plane(2, across, down)
	for y := 0; y < f.screen.Y && c.Err() == nil; y++ {
		err := d.Reach(y)
		if err != nil {
			return err
		}
		luma.Write(d.Row(0, y))
		if y%2 == 0 {
			cb.Write(d.Row(1, y/2))
			cr.Write(d.Row(2, y/2))
		}
	}
	return c.Err()
}

// paintRows draws the frame on a transparent screen. Fill gives row y of the frame as RGBA.
func (f *file) paintRows(c *canvas.Canvas, fill func(dst []uint8, y int) error) error {
	out, row := c.Straight(pixels.RGBA, f.screen.X, f.screen.Y), make([]byte, 4*f.screen.X)
	inside := row[4*f.bounds.Min.X : 4*f.bounds.Max.X]
	for y := -f.bounds.Min.Y; !out.Done() && c.Err() == nil; y++ {
		if y == f.bounds.Dy() {
			clear(inside)
		}
		if 0 <= y && y < f.bounds.Dy() {
			err := fill(inside, y)
			if err != nil {
				return err
			}
		}
		out.Write(row)
	}
	return c.Err()
}

func (f *file) paintLossless(c *canvas.Canvas) error {
	d, err := vp8l.NewDecoder(c.Context(), f.coded[vp8l.HeadSize:], f.bounds.Dx(), f.bounds.Dy())
	if err != nil {
		return err
	}
	return f.paintRows(c, func(dst []uint8, _ int) error {
		row, err := d.Next()
		for x, pixel := range row {
			binary.BigEndian.PutUint32(dst[4*x:4*x+4:4*x+4], bits.RotateLeft32(pixel, 8))
		}
		return err
	})
}

func (f *file) paintLossy(c *canvas.Canvas, d *vp8.Decoder) error {
	width, height := f.bounds.Dx(), f.bounds.Dy()
	alpha, err := newAlpha(c.Context(), f.alpha, width, height)
	if err != nil {
		return err
	}
	matrix := pixels.BT601(false)
	cb, cr := make([]uint8, width+1), make([]uint8, width+1)
	return f.paintRows(c, func(dst []uint8, y int) error {
		err := d.Reach(y)
		if err != nil {
			return err
		}
		near, far := y/2, min(max(y/2+y%2*2-1, 0), (height-1)/2)
		interpolate(cb, d.Row(1, near)[:(width+1)/2], d.Row(1, far))
		interpolate(cr, d.Row(2, near)[:(width+1)/2], d.Row(2, far))
		opacities, err := alpha.next()
		if err != nil {
			return err
		}
		matrix.PlanesToRGBA(dst, d.Row(0, y)[:width], cb, cr, opacities)
		return nil
	})
}

// interpolate doubles the width of chroma, a quarter of the way from one row to another.
func interpolate(dst, near, far []uint8) {
	far = far[:len(near)]
	before := 3*uint(near[0]) + uint(far[0])
	dst[0] = uint8((before + 2) / 4)
	for x := 1; x < len(near); x++ {
		here, pair := 3*uint(near[x])+uint(far[x]), dst[2*x-1:2*x+1:2*x+1]
		pair[0], pair[1] = uint8((3*before+here+8)/16), uint8((before+3*here+8)/16)
		before = here
	}
	dst[2*len(near)-1] = uint8((before + 2) / 4)
}
