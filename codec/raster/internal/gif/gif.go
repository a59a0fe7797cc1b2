// Package gif decodes the first frame of a GIF file. Unlike image/gif it accepts
// what browsers accept, and it finds the later frames without decoding them.
package gif

import (
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"hash"
	"image"
	"io"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// The bytes that introduce blocks, and the label of the one extension that matters.
const (
	extension      = 0x21
	descriptor     = 0x2c
	trailer        = 0x3b
	graphicControl = 0xf9
)

type frame struct {
	bounds      image.Rectangle
	interlaced  bool
	palette     []byte
	transparent int // an index, or -1
	disposal    byte
	literalBits int
	head        []byte // the descriptor
	blocks      []byte // the pixels, in counted blocks
}

// A reader walks over a file. Past the end it sets cutOff and returns zeros.
type reader struct {
	data   []byte
	cutOff bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.cutOff = nil, true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) palette(flags byte) []byte {
	if flags&0x80 == 0 {
		return nil
	}
	return r.take(3 << (flags&7 + 1))
}

// blocks returns a series of counted blocks.
func (r *reader) blocks() []byte {
	start := r.data
	for n := r.take(1)[0]; n > 0; n = r.take(1)[0] {
		r.take(int(n))
	}
	return start[:len(start)-len(r.data)]
}

// frame returns the next frame, or false at the end. As in browsers, the trailer
// may be missing and stray bytes between blocks are ignored.
func (r *reader) frame(global []byte) (f frame, ok bool) {
	f.transparent = -1
	for len(r.data) > 0 {
		switch r.take(1)[0] {
		case trailer:
			return f, false
		case extension:
			if label, b := r.take(1)[0], r.blocks(); label == graphicControl && len(b) >= 5 {
				if f.disposal, f.transparent = b[1]>>2&7, -1; b[1]&1 != 0 {
					f.transparent = int(b[4])
				}
			}
		case descriptor:
			f.head = r.take(9)
			corner := point(f.head)
			f.bounds = image.Rectangle{Min: corner, Max: corner.Add(point(f.head[4:]))}
			f.interlaced = f.head[8]&0x40 != 0
			if f.palette = r.palette(f.head[8]); f.palette == nil {
				f.palette = global
			}
			f.literalBits = int(r.take(1)[0])
			f.blocks = r.blocks()
			return f, !r.cutOff
		}
	}
	return f, false
}

func point(b []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(b)), int(binary.LittleEndian.Uint16(b[2:])))
}

// Open reads the headers of a GIF file.
func Open(data []byte) (*source.File, error) {
	r := reader{data: data}
	head := r.take(13)
	global := r.palette(head[10])
	first, ok := r.frame(global)
	switch {
	case r.cutOff:
		return nil, fault.ErrCutOff
	case !ok || first.bounds.Empty() || first.palette == nil:
		return nil, fault.Damaged("the file has no picture")
	}
	// Browsers enlarge a screen that is too small for the first frame.
	screen := image.Rectangle{Max: point(head[6:])}.Union(first.bounds).Max
	return &source.File{
		Width: screen.X, Height: screen.Y, Indexed: true,
		Memory: source.Fixed(1<<19 + int64(len(first.blocks)) + int64(first.bounds.Dx())*int64(first.bounds.Dy())),
		Paint:  func(c *canvas.Canvas) error { return first.paint(c, screen) },
		Later:  func(h hash.Hash) (int, error) { return r.later(h, first, global) },
	}, nil
}

func (r *reader) later(h hash.Hash, first frame, global []byte) (n int, err error) {
	h.Write([]byte{first.disposal})
	for f, ok := r.frame(global); ok; f, ok = r.frame(global) {
		h.Write(f.head)
		h.Write([]byte{f.disposal, byte(f.transparent), byte(f.transparent >> 8), byte(f.literalBits)})
		h.Write(f.palette)
		h.Write(f.blocks)
		n++
	}
	if r.cutOff {
		return 0, fault.ErrCutOff
	}
	return n, nil
}

// paint draws the frame on a transparent screen.
func (f *frame) paint(c *canvas.Canvas, screen image.Point) error {
	indices, err := f.indices()
	if err != nil {
		return err
	}
	palette := pixels.NewPalette()
	for i := range len(f.palette) / 3 {
		palette.Set(i, f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], 255)
	}
	if f.transparent >= 0 {
		palette.Set(f.transparent, 0, 0, 0, 0)
	}
	out, row, width := c.Rows(pixels.RGBA, screen.X, screen.Y), make([]byte, 4*screen.X), f.bounds.Dx()
	for y := range screen.Y {
		if y == f.bounds.Max.Y {
			clear(row)
		} else if y >= f.bounds.Min.Y && y < f.bounds.Max.Y {
			palette.Expand(row[4*f.bounds.Min.X:], indices[f.stored(y-f.bounds.Min.Y)*width:][:width], pixels.RGBA)
		}
		out.Write(row)
	}
	return nil
}

func (f *frame) indices() ([]byte, error) {
	if f.literalBits < 2 || f.literalBits > 8 {
		return nil, fault.Damaged("bad LZW code size %d", f.literalBits)
	}
	codes := make([]byte, 0, len(f.blocks))
	for b := f.blocks; b[0] > 0; b = b[1+int(b[0]):] {
		codes = append(codes, b[1:1+int(b[0])]...)
	}
	const maxRatio = 4096 // no code stands for more pixels
	size := f.bounds.Dx() * f.bounds.Dy()
	if size/maxRatio > len(codes) {
		return nil, fault.ErrCutOff
	}
	indices := make([]byte, size)
	_, err := io.ReadFull(lzw.NewReader(bytes.NewReader(codes), lzw.LSB, f.literalBits), indices)
	return indices, err
}

// stored returns the place of row y in the file.
func (f *frame) stored(y int) int {
	height := f.bounds.Dy()
	switch {
	case !f.interlaced:
		return y
	case y%8 == 0:
		return y / 8
	case y%4 == 0:
		return (height+7)/8 + y/8
	case y%2 == 0:
		return (height+3)/4 + y/4
	}
	return (height+1)/2 + y/2
}
