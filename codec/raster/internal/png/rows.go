package png

import (
	"bytes"
	"io"
	"slices"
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
	if !f.interlaced {
		write := f.writer(c, f.depth)
		return d.read(c, f, f.width, f.height, func(_ int, row []byte) { write(row) })
	}
	if f.whole == nil {
		if err := d.interlace(c, f); err != nil {
			return err
		}
	}
	write := f.writer(c, max(f.depth, 8))
	for row := range slices.Chunk(f.whole, f.width*f.pixelSize()) {
		if c.Err() != nil {
			break
		}
		write(row)
	}
	return c.Err()
}

// interlace fills f.whole from the passes, with a byte for each sample that is shorter.
func (d *decoder) interlace(c *canvas.Canvas, f *file) error {
	n := f.pixelSize()
	f.whole = make([]byte, f.width*f.height*n)
	unpacked := make([]byte, f.width)
	for _, p := range adam7 {
		width, height := (f.width-p.x+p.dx-1)/p.dx, (f.height-p.y+p.dy-1)/p.dy
		if width == 0 {
			continue
		}
		err := d.read(c, f, width, height, func(y int, row []byte) {
			if f.depth < 8 {
				pixels.Unpack(unpacked[:width], row, f.depth)
				row = unpacked[:width]
			}
			scatter(f.whole[((p.y+y*p.dy)*f.width+p.x)*n:], row, n, p.dx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scatter copies pixels of size bytes to every step-th place in dst.
func scatter(dst, src []byte, size, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	for i := range size {
		for from, to := i, i; from < len(src); from, to = from+size, to+size*step {
			dst[to] = src[from]
		}
	}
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
func (d *decoder) read(c *canvas.Canvas, f *file, width, height int, write func(y int, row []byte)) error {
	size, step := (width*f.channels*f.depth+7)/8, f.pixelSize()
	d.filtered = scale.Resize(d.filtered, margin+size+margin)
	d.current = scale.Zeroed(d.current, margin+size+margin)
	d.earlier = scale.Zeroed(d.earlier, margin+size+margin)
	for y := range height {
		if err := c.Err(); err != nil {
			return err
		}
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
