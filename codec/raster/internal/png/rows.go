package png

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// A decoder holds the buffers that one picture after another can reuse.
type decoder struct {
	compressed                 []byte
	input                      bytes.Reader
	inflater                   io.ReadCloser
	filtered, current, earlier []byte
}

var decoders = sync.Pool{New: func() any { return &decoder{inflater: flate.NewReader(new(bytes.Reader))} }}

// maxPooled is the longest file whose buffers are kept.
const maxPooled = 16 << 20

func (f *file) paint(c *canvas.Canvas) error {
	d := decoders.Get().(*decoder)
	if f.compressed <= maxPooled {
		defer decoders.Put(d)
	}
	if err := d.start(f); err != nil {
		return err
	}
	model, convert := f.converter()
	out := c.Rows(model, f.width, f.height)
	if !f.interlaced {
		return d.read(f, f.width, f.height, func(_ int, row []byte) { out.Write(convert(row, f.width)) })
	}
	n := int(model)
	whole := make([]byte, f.width*f.height*n)
	for _, p := range adam7 {
		width, height := (f.width-p.x+p.dx-1)/p.dx, (f.height-p.y+p.dy-1)/p.dy
		if width == 0 {
			continue
		}
		err := d.read(f, width, height, func(y int, row []byte) {
			src, dst := convert(row, width), whole[((p.y+y*p.dy)*f.width+p.x)*n:]
			for x := range width {
				for i := range n {
					dst[x*p.dx*n+i] = src[x*n+i]
				}
			}
		})
		if err != nil {
			return err
		}
	}
	out.WriteAll(whole, f.width*n)
	return nil
}

// adam7 lists the first pixel and the spacing of each pass of an interlaced picture.
var adam7 = [...]struct{ x, y, dx, dy int }{
	{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2},
}

// start joins the IDAT chunks, as the inflater is fastest on a bytes.Reader.
// Their checksums make that of zlib, which is slower, redundant.
func (d *decoder) start(f *file) error {
	z := scale.Resize(d.compressed, f.compressed)[:0]
	for c := range f.chunks.all {
		if c.kind() == "IDAT" {
			if err := c.verify(); err != nil {
				return err
			}
			z = append(z, c.body()...)
		}
	}
	d.compressed = z
	const deflate, maxRatio = 8, 1032
	if len(z) < 2 || int64(f.width)*int64(f.height)*int64(f.channels*f.depth)/8 > maxRatio*int64(len(z)) {
		return fault.ErrCutOff
	}
	if z[0]&15 != deflate {
		return fault.Damaged("unknown compression method")
	}
	d.input.Reset(z[2:])
	return d.inflater.(flate.Resetter).Reset(&d.input, nil)
}

// read passes on the unfiltered rows of a picture or of one of its passes.
func (d *decoder) read(f *file, width, height int, write func(y int, row []byte)) error {
	size, step := (width*f.channels*f.depth+7)/8, max(f.channels*f.depth/8, 1)
	d.filtered = scale.Resize(d.filtered, margin+size+margin)
	d.current = scale.Zeroed(d.current, margin+size+margin)
	d.earlier = scale.Zeroed(d.earlier, margin+size+margin)
	for y := range height {
		if _, err := io.ReadFull(d.inflater, d.filtered[margin-1:margin+size]); err != nil {
			return fault.Classify(err)
		}
		if filter := d.filtered[margin-1]; !unfilter(filter, d.current, d.filtered, d.earlier, step) {
			return fault.Damaged("row %d has the unknown filter %d", y, filter)
		}
		write(y, d.current[margin:margin+size])
		d.current, d.earlier = d.earlier, d.current
	}
	return nil
}

// converter returns the picture's model and a function that brings a row to it
// without changing the row.
func (f *file) converter() (pixels.Model, func(row []byte, width int) []byte) {
	buffer, model := make([]byte, 4*f.width), pixels.Model(f.channels)
	keyed := (f.colourType == grey || f.colourType == rgb) && len(f.transparency) == 2*f.channels
	switch {
	case f.colourType == indexed || f.depth < 8:
		palette := f.colours(keyed)
		model, indices := palette.Model(), make([]byte, f.width)
		return model, func(row []byte, width int) []byte {
			if f.depth < 8 {
				pixels.Unpack(indices[:width], row, f.depth)
				row = indices[:width]
			}
			return palette.Expand(buffer, row, model)
		}
	case keyed:
		key := f.transparency
		if f.depth == 8 {
			key = nil
			for i := range f.channels {
				key = append(key, f.transparency[2*i+1])
			}
		}
		return model + 1, func(row []byte, _ int) []byte { return applyKey(buffer[:0], row, key, f.depth/8) }
	}
	return model, func(row []byte, _ int) []byte {
		if f.depth == 16 {
			pixels.Narrow(buffer[:len(row)/2], row, true)
			row = buffer[:len(row)/2]
		}
		if model == pixels.GreyAlpha || model == pixels.RGBA {
			return pixels.Premultiply(buffer, row, model)
		}
		return row
	}
}

func (f *file) colours(keyed bool) *pixels.Palette {
	if f.colourType == grey {
		palette := pixels.Ramp(f.depth)
		if keyed {
			palette.Set(int(f.transparency[1]), 0, 0, 0, 0)
		}
		return palette
	}
	palette := pixels.NewPalette()
	for i := range len(f.palette) / 3 {
		alpha := byte(255)
		if i < len(f.transparency) {
			alpha = f.transparency[i]
		}
		palette.Set(i, f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], alpha)
	}
	return palette
}

// applyKey appends the row with an alpha channel that hides pixels equal to key.
func applyKey(dst, row, key []byte, sampleSize int) []byte {
	for ; len(row) > 0; row = row[len(key):] {
		alpha := byte(255)
		if bytes.HasPrefix(row, key) {
			alpha = 0
		}
		for i := 0; i < len(key); i += sampleSize {
			dst = append(dst, alpha&pixels.Round16(uint16(row[i])<<8|uint16(row[i+sampleSize-1])))
		}
		dst = append(dst, alpha)
	}
	return dst
}
