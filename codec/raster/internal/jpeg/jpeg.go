package jpeg

import (
	"context"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Open reads the headers of a JPEG file.
func Open(data []byte) (*source.File, error) {
	h, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	space, profileMemory := h.colour()
	f := &source.File{
		Width: h.width, Height: h.height, Orientation: h.orientation, Colour: space,
		Memory: func(t canvas.Target) int64 { return h.forTarget(t).memory(h.sidesFor(t)) + profileMemory },
		Paint:  h.paint,
	}
	if h.index != nil {
		f.Later = h.later
	}
	return f, nil
}

// The fewest decoded samples along each output sample, in tenths. Where a sample
// straddles two outputs its detail is lost, so more are better. Smaller blocks
// save little until only their means are needed, which is several times faster.
const (
	oversampling      = 40
	meansOversampling = 25
)

// forTarget returns a copy of the header that says whether to keep only a line of each block.
// Otherwise a ribbon in several scans would take fifty times the memory of a square.
func (h *header) forTarget(t canvas.Target) *header {
	const ribbon = 128 // pixels along each output sample
	chosen := *h
	chosen.inLines = !h.oneScan && !t.Exacting && max(h.width, h.height) >= ribbon*max(t.Width, t.Height)
	return &chosen
}

// sidesFor returns the smallest blocks that serve the target.
func (h *header) sidesFor(t canvas.Target) (s sides) {
	t = t.Detail(h.width, h.height, h.orientation)
	serves := func(c sampling, step, side, tenths int) bool {
		return 10*h.width*c.h*side*step >= tenths*t.Width*8*h.maxH &&
			10*h.height*c.v*side*step >= tenths*t.Height*8*h.maxV
	}
	for i, c := range h.components {
		step := 1
		if i > 0 && h.space == ycc {
			step = t.ChromaStep
		}
		s[i] = 1
		if t.Exacting || h.space > ycc || !serves(c, step, 1, meansOversampling) {
			for s[i] < 8 && !serves(c, step, s[i], oversampling) {
				s[i] *= 2
			}
		}
	}
	if h.space > ycc {
		side := max(s[0], s[1], s[2], s[3]) // the components are converted together
		return sides{side, side, side, side}
	}
	return s
}

// axes places the samples of a component that has h by v blocks in each unit.
func (h *header) axes(across, down, side int) (x, y scale.Axis) {
	return scale.Subsampled(h.width, across*side, 8*h.maxH), scale.Subsampled(h.height, down*side, 8*h.maxV)
}

func (h *header) paint(c *canvas.Canvas) error {
	h = h.forTarget(c.Target())
	h.ctx = c.Context()
	sides := h.sidesFor(c.Target())
	if h.space > ycc {
		x, y := h.axes(h.maxH, h.maxV, sides[0])
		if h.space == rgb {
			return h.interleave(nil, sides[0], false, c.Packed(pixels.RGB, x, y).Write)
		}
		out := c.Inks(false, x, y)
		return h.interleave(nil, sides[0], h.space == ycck, func(row []uint8) {
			// Adobe inverts all four inks. In YCCK, the step to RGB has turned three back.
			if h.space == cmyk {
				pixels.Invert(row)
			}
			for i := 3; h.space == ycck && i < len(row); i += 4 {
				row[i] ^= 255
			}
			out.Write(row)
		})
	}
	if h.space == ycc {
		c.Planar(h.width, h.height)
	}
	var outs [3]func(row []uint8)
	for i, s := range h.components {
		if x, y := h.axes(s.h, s.v, sides[i]); h.space == grey {
			outs[i] = c.Packed(pixels.Grey, x, y).Write
		} else {
			outs[i] = c.Plane(i, x, y).Write
		}
	}
	return h.decode(nil, sides, func(planes []component) {
		for i := range planes {
			for y := range planes[i].v * planes[i].side {
				outs[i](planes[i].row(y))
			}
		}
	})
}

// interleave decodes to rows of pixels, including those that pad the last unit.
func (h *header) interleave(tables []byte, side int, toRGB bool, write func(row []uint8)) error {
	n, matrix := len(h.components), pixels.BT601(true)
	row := make([]uint8, ceilDiv(h.width*side, 8)*n)
	return h.decode(tables, sides{side, side, side, side}, func(planes []component) {
		for y := range h.maxV * side {
			for i := range planes {
				c := &planes[i]
				pixels.Spread(row[i:], c.row(y*c.v/h.maxV), n, c.h, h.maxH)
			}
			if toRGB {
				matrix.ToRGB(row, n)
			}
			write(row)
		}
	})
}

// DecodeTile decodes a JPEG stream inside a TIFF file into dst, whose rows are
// width pixels of the given channels. Tables is the file's shared tables. The
// samples are left as they are, unless toRGB converts them from YCbCr. Rows past the
// end of dst are not decoded.
func DecodeTile(ctx context.Context, dst, data, tables []byte, width, channels int, toRGB bool) error {
	h, err := readHeader(data)
	if err != nil {
		return err
	}
	if h.progressive || !h.oneScan {
		return fault.Unsupported("TIFF with JPEG in several scans")
	}
	if h.width != width || len(h.components) != channels || h.height*width*channels < len(dst) {
		return fault.Damaged("a JPEG tile has the wrong size")
	}
	rows := ceilDiv(len(dst), width*channels)
	h.ctx, h.height, h.cropped = ctx, rows, rows < h.height
	return h.interleave(tables, 8, toRGB, func(row []uint8) { dst = dst[copy(dst, row):] })
}
