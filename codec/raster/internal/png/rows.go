package png

import (
	"bytes"
	"context"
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
//
// Each pass of an interlaced picture has an inflater of its own. That inflates the data
// about twice, and in return no more than a row is ever held.
type decoder struct {
	ctx        context.Context
	compressed []byte
	passes     [len(adam7)]pass
	filtered   []byte
	blocksLeft int // of deflate
}

// A pass gives the rows of a picture, or of one of its interlaced parts.
type pass struct {
	input            bytes.Reader
	inflater         io.ReadCloser
	width, height    int
	current, earlier []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// maxPooled is the longest file whose buffers are kept.
const maxPooled = 16 << 20

// inflaterMemory is what an inflater allocates, its tables included.
const inflaterMemory = 1 << 17

// memory returns the most that paint allocates.
func (f *file) memory() int64 {
	// A mask is painted twice.
	memory := 1<<19 + 2*inflaterMemory + int64(f.compressed) + 80*int64(f.width)
	if f.compressed > maxPooled {
		memory += int64(f.compressed)
	}
	if f.interlaced {
		memory += 2*int64(len(adam7))*inflaterMemory + 64*int64(f.width)
	}
	return memory
}

func (f *file) paint(c *canvas.Canvas) error {
	d := decoders.Get().(*decoder)
	d.ctx = c.Context()
	err := d.paint(c, f)
	d.ctx = nil
	if f.compressed <= maxPooled {
		decoders.Put(d)
	}
	return err
}

func (d *decoder) paint(c *canvas.Canvas, f *file) error {
	err := d.join(f)
	if err != nil {
		return err
	}
	if f.interlaced {
		return d.paintInterlaced(c, f)
	}
	p := &d.passes[0]
	err = d.start(p, f, f.width, f.height, 0)
	if err != nil {
		return err
	}
	write := f.writer(c, f.depth)
	for range f.height {
		row, err := d.next(p, f)
		if err != nil {
			return err
		}
		write(row)
	}
	return nil
}

// adam7 lists the first pixel and the spacing of each pass of an interlaced picture.
var adam7 = [...]struct{ x, y, dx, dy int }{
	{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2},
}

// paintInterlaced makes each row from the passes, with a byte for each sample that is shorter.
func (d *decoder) paintInterlaced(c *canvas.Canvas, f *file) error {
	var offset int64
	for i, a := range adam7 {
		p := &d.passes[i]
		err := d.start(p, f, (f.width-a.x+a.dx-1)/a.dx, (f.height-a.y+a.dy-1)/a.dy, offset)
		if err != nil {
			return err
		}
		if p.width > 0 {
			offset += int64(p.height) * int64(1+f.rowSize(p.width))
		}
	}
	n, write := f.pixelSize(), f.writer(c, max(f.depth, 8))
	whole, unpacked := make([]byte, f.width*n), make([]byte, f.width)
	for y := range f.height {
		for i, a := range adam7 {
			p := &d.passes[i]
			if y&(a.dy-1) != a.y || p.width == 0 {
				continue
			}
			row, err := d.next(p, f)
			if err != nil {
				return err
			}
			if f.depth < 8 {
				pixels.Unpack(unpacked[:p.width], row, f.depth)
				row = unpacked[:p.width]
			}
			scatter(whole[a.x*n:], row, n, a.dx)
		}
		write(whole)
	}
	return nil
}

// scatter copies pixels of size bytes to every step-th place in dst.
func scatter(dst, src []byte, size, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	from, to := 0, 0
	if size > 1 {
		// A word holds a pixel, and what follows it in dst.
		own := ^uint64(0) >> (64 - 8*size)
		for ; from+8 <= len(src) && to+8 <= len(dst); from, to = from+size, to+size*step {
			store(dst, to, load(src, from)&own|load(dst, to)&^own)
		}
	}
	for i := range size {
		for from, to := from+i, to+i; from < len(src); from, to = from+size, to+size*step {
			dst[to] = src[from]
		}
	}
}

// join joins the IDAT chunks, as the inflater is fastest on a bytes.Reader.
// Their checksums make that of zlib, which is slower, redundant.
func (d *decoder) join(f *file) error {
	z := scale.Resize(d.compressed, f.compressed)[:0]
	for c := range f.chunks.all {
		if c.kind() != "IDAT" {
			continue
		}
		if err := c.verify(); err != nil {
			return err
		}
		for piece := range slices.Chunk(c.body(), 1<<20) {
			if d.ctx.Err() != nil {
				return d.ctx.Err()
			}
			z = append(z, piece...)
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
	d.blocksLeft = freeBlocks + len(z)/bytesPerBlock
	if f.interlaced {
		d.blocksLeft += len(z) / bytesPerBlock
	}
	return nil
}

// A block of deflate can take a dozen bytes, and as long to start as a thousand take to read.
// So the blocks of all but small files are counted. An encoder that flushes makes two for
// each row, and zlib with the least memory one for every hundred bytes or so.
const (
	countedFrom   = 32 << 10
	freeBlocks    = 1 << 14
	bytesPerBlock = 96
)

// start readies a pass whose rows follow offset bytes of others.
func (d *decoder) start(p *pass, f *file, width, height int, offset int64) error {
	p.width, p.height = width, height
	p.input.Reset(d.compressed[2:])
	switch {
	case len(d.compressed) >= countedFrom:
		p.inflater = flate.NewReaderOpts(&p.input, flate.WithEobCallback(func(flate.InflateCheckpoint) {
			d.blocksLeft--
			if d.blocksLeft < 0 || d.ctx.Err() != nil {
				p.input.Reset(nil)
			}
		}))
	case p.inflater == nil:
		p.inflater = flate.NewReader(&p.input)
	default:
		_ = p.inflater.(flate.Resetter).Reset(&p.input, nil) // it never fails
	}
	size := margin + f.rowSize(width) + margin
	p.current, p.earlier = scale.Zeroed(p.current, size), scale.Zeroed(p.earlier, size)
	const piece = 1 << 15
	d.filtered = scale.Resize(d.filtered, max(piece, margin+f.rowSize(f.width)+margin))
	for ; offset > 0; offset -= piece {
		err := d.read(p, d.filtered[:min(offset, piece)])
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) read(p *pass, dst []byte) error {
	_, err := io.ReadFull(p.inflater, dst)
	switch {
	case d.ctx.Err() != nil:
		return d.ctx.Err()
	case err != nil && d.blocksLeft < 0:
		return fault.TooLarge("the data is compressed in far more blocks than a file of its size needs")
	}
	return err
}

// next returns the next unfiltered row of a pass.
func (d *decoder) next(p *pass, f *file) ([]byte, error) {
	end := len(p.current) - margin
	err := d.read(p, d.filtered[margin-1:end])
	if err != nil {
		return nil, err
	}
	p.current, p.earlier = p.earlier, p.current
	filter := d.filtered[margin-1]
	if !unfilter(filter, p.current, d.filtered[:end+margin], p.earlier, f.pixelSize()) {
		return nil, fault.Damaged("a row has the unknown filter %d", filter)
	}
	return p.current[margin:end], nil
}
