// Package webp reads the WebP container, animated or still, and draws its first frame.
package webp

import (
	"encoding/binary"
	"hash"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8l"
)

// The kinds of chunk that hold a picture.
const (
	lossy    = "VP8 "
	lossless = "VP8L"
)

// frameHeader is the size of an animation frame's place, size, delay and flags.
const frameHeader = 16

// walk visits each chunk, and checks that the last one is whole.
func walk(data []byte, visit func(kind string, body []byte)) error {
	for count := 0; len(data) >= 8; count++ {
		size := uint64(binary.LittleEndian.Uint32(data[4:]))
		if size > uint64(len(data)-8) {
			return fault.ErrCutOff
		}
		if count == source.MaxParts/4 { // each costs a string
			return source.ErrTooManyParts
		}
		visit(string(data[:4]), data[8:8+size])
		data = data[min(8+size+size%2, uint64(len(data))):]
	}
	return nil
}

type file struct {
	screen       image.Point
	bounds       image.Rectangle // of the first frame
	coding       string          // lossy or lossless
	coded, alpha []byte
	frames       int
}

// Open reads the headers of a WebP file.
func Open(data []byte) (*source.File, error) {
	declared := 8 + uint64(binary.LittleEndian.Uint32(data[4:]))
	chunks := data[12:max(min(declared, uint64(len(data))), 12)]
	f, out := new(file), new(source.File)
	var profile, exif []byte
	err := walk(chunks, func(kind string, body []byte) {
		switch {
		case kind == "VP8X" && len(body) >= 10:
			f.screen = point(body[4:]).Add(image.Pt(1, 1))
		case kind == "ICCP" && profile == nil:
			profile = body
		case kind == "EXIF":
			exif = body
		case kind == "ANMF" && len(body) >= frameHeader:
			f.frames++
			if f.frames == 1 {
				f.bounds.Min = point(body).Mul(2)
				_ = walk(body[frameHeader:], f.take) // what is cut off is found missing
			}
		default:
			f.take(kind, body)
		}
	})
	if err != nil {
		return nil, err
	}
	// Only the padding of the last chunk may be missing.
	if declared > uint64(len(data))+1 {
		return nil, fault.ErrCutOff
	}
	if err := f.measure(); err != nil {
		return nil, err
	}
	out.Orientation, out.Colour = ifd.EXIFOrientation(exif), colour.FromICC(profile, 3)
	out.Lossless = f.coding == lossless
	out.Width, out.Height, out.Paint, out.Memory = f.screen.X, f.screen.Y, f.paint, source.Fixed(f.memory())
	if f.frames > 1 {
		out.Later = func(h hash.Hash) (int, error) { return later(h, chunks) }
	}
	return out, nil
}

// memory counts a lossless picture twice, as a mask is painted twice.
func (f *file) memory() int64 {
	width, height, rows := f.bounds.Dx(), f.bounds.Dy(), 16*int64(f.screen.X)
	switch {
	case f.coding == lossless:
		return rows + 2*vp8l.Memory(f.coded, width, height)
	case f.alpha != nil:
		return rows + vp8.Memory(f.coded, width) + vp8l.Memory(f.alpha, width, height)
	}
	return rows + vp8.Memory(f.coded, width)
}

func point(b []byte) image.Point {
	return image.Pt(int(b[0])|int(b[1])<<8|int(b[2])<<16, int(b[3])|int(b[4])<<8|int(b[5])<<16)
}

// take notes a chunk of the first frame.
func (f *file) take(kind string, body []byte) {
	switch {
	case f.coded != nil:
	case kind == "ALPH":
		f.alpha = body
	case kind == lossy || kind == lossless:
		f.coding, f.coded = kind, body
	}
}

// measure takes the frame's size from its own header, which is what the decoder
// allocates for.
func (f *file) measure() error {
	if f.coded == nil {
		return fault.Damaged("the file has no picture")
	}
	size := vp8.Size
	if f.coding == lossless {
		size = vp8l.Size
	}
	width, height, err := size(f.coded)
	if err != nil {
		return err
	}
	f.bounds.Max = f.bounds.Min.Add(image.Pt(width, height))
	if f.screen == (image.Point{}) {
		f.screen = f.bounds.Max
	}
	if f.bounds.Empty() || !f.bounds.In(image.Rectangle{Max: f.screen}) {
		return fault.Damaged("the first frame does not fit the picture")
	}
	return nil
}

func later(h hash.Hash, chunks []byte) (int, error) {
	n := -1
	err := walk(chunks, func(kind string, body []byte) {
		if kind != "ANMF" || len(body) < frameHeader {
			return
		}
		h.Write(body[frameHeader-1 : frameHeader]) // blending and disposal, but not the delay
		n++
		if n > 0 {
			h.Write(body[:12])
			h.Write(body[frameHeader:])
		}
	})
	return n, err
}
