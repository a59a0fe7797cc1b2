// Package png decodes PNG row by row, so that memory does not grow with the
// height of the picture.
package png

import (
	"encoding/binary"
	"hash"
	"hash/crc32"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Signature starts every PNG file.
const Signature = "\x89PNG\r\n\x1a\n"

// Colour types.
const (
	grey      = 0
	rgb       = 2
	indexed   = 3
	greyAlpha = 4
	rgba      = 6
)

// layouts gives each colour type's channels, and the sum of its allowed depths.
var layouts = map[byte]struct{ channels, depths int }{
	grey: {1, 1 + 2 + 4 + 8 + 16}, rgb: {3, 8 + 16}, indexed: {1, 1 + 2 + 4 + 8},
	greyAlpha: {2, 8 + 16}, rgba: {4, 8 + 16},
}

// A chunk is its length, kind, body and checksum.
type chunk []byte

func (c chunk) kind() string { return string(c[4:8]) }
func (c chunk) body() []byte { return c[8 : len(c)-4] }

func (c chunk) verify() error {
	if crc32.ChecksumIEEE(c[4:len(c)-4]) != binary.BigEndian.Uint32(c[len(c)-4:]) {
		return fault.Damaged("the %q chunk has a wrong checksum", c[4:8])
	}
	return nil
}

// chunks is a sequence of chunks.
type chunks []byte

// all yields each whole chunk before the last one, IEND.
func (data chunks) all(yield func(chunk) bool) {
	for len(data) >= 12 {
		size := 12 + uint64(binary.BigEndian.Uint32(data))
		if size > uint64(len(data)) || chunk(data).kind() == "IEND" || !yield(chunk(data[:size])) {
			return
		}
		data = data[size:]
	}
}

type file struct {
	chunks                chunks
	width, height         int
	colourType            byte
	depth, channels       int
	interlaced            bool
	palette, transparency []byte
	compressed            int // bytes in all IDAT chunks
	frames                int // as an animation declares
	colour                colourChunks
}

// Open reads the headers of a file that starts like a PNG file.
func Open(data []byte) (*source.File, error) {
	if len(data) < len(Signature) || string(data[:len(Signature)]) != Signature {
		return nil, fault.Damaged("bad signature, as after a transfer in text mode")
	}
	f, out := &file{chunks: data[len(Signature):]}, new(source.File)
	var exif []byte
	count := 0
	for c := range f.chunks.all {
		var err error
		count++
		switch kind := c.kind(); {
		case count > source.MaxParts:
			err = source.ErrTooManyParts
		case kind == "CgBI":
			err = fault.Unsupported("Apple's CgBI variant of PNG")
		case f.channels == 0:
			err = f.readHeader(c)
		case kind == "IDAT":
			f.compressed += len(c.body())
		case kind == "PLTE":
			f.palette, err = c.body(), c.verify()
		case kind == "tRNS":
			f.transparency, err = c.body(), c.verify()
		case kind == "eXIf":
			exif = c.body()
		case kind == "acTL" && len(c.body()) == 8 && f.compressed == 0:
			f.frames, out.Later = int(binary.BigEndian.Uint32(c.body())), f.later
		case f.compressed == 0:
			f.colour.take(c)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.compressed == 0 {
		return nil, fault.Damaged("the file is cut off or has no picture")
	}
	if f.colourType == indexed && (len(f.palette) == 0 || len(f.palette) > 3*256 || len(f.palette)%3 != 0) {
		return nil, fault.Damaged("bad palette")
	}
	out.Colour = f.colour.space(f.colours())
	memory := f.memory() + f.colour.memory()
	out.Orientation = ifd.EXIFOrientation(exif)
	out.Lossless = true
	if f.colourType != indexed {
		out.Depth = f.depth
	}
	out.Width, out.Height, out.Memory, out.Paint = f.width, f.height, source.Fixed(memory), f.paint
	return out, nil
}

// colours returns 1 for a grey picture and otherwise 3.
func (f *file) colours() int {
	if f.colourType == grey || f.colourType == greyAlpha {
		return 1
	}
	return 3
}

// pixelSize returns the bytes in a pixel, or 1 if it has fewer.
func (f *file) pixelSize() int { return max(f.channels*f.depth/8, 1) }

// rowSize returns the bytes in a row of so many pixels.
func (f *file) rowSize(width int) int { return (width*f.channels*f.depth + 7) / 8 }

func (f *file) readHeader(c chunk) error {
	b := c.body()
	if c.kind() != "IHDR" || len(b) != 13 {
		return fault.Damaged("the header is missing")
	}
	f.width, f.height = int(binary.BigEndian.Uint32(b)), int(binary.BigEndian.Uint32(b[4:]))
	f.depth, f.colourType, f.interlaced = int(b[8]), b[9], b[12] == 1
	layout := layouts[f.colourType]
	if f.depth&(f.depth-1) != 0 || f.depth&layout.depths == 0 {
		return fault.Damaged("colour type %d with %d bits", f.colourType, f.depth)
	}
	if b[10] != 0 || b[11] != 0 || b[12] > 1 {
		return fault.Damaged("unknown compression, filter or interlace method")
	}
	f.channels = layout.channels
	return c.verify()
}

// later digests the frames that follow the still picture in an APNG file.
func (f *file) later(h hash.Hash) (int, error) {
	h.Write(f.palette)
	h.Write(f.transparency)
	controls, frames, awaitingData := 0, 0, false
	for c := range f.chunks.all {
		switch b := c.body(); {
		case c.kind() == "fcTL" && len(b) == 26:
			h.Write(b[4:20]) // the frame's place, but not its number or delay
			h.Write(b[24:])
			controls, awaitingData = controls+1, true
		case c.kind() == "IDAT":
			awaitingData = false
		case c.kind() == "fdAT" && len(b) >= 4:
			if err := c.verify(); err != nil {
				return 0, err
			}
			h.Write(b[4:])
			if awaitingData {
				frames, awaitingData = frames+1, false
			}
		}
	}
	if controls < f.frames || awaitingData {
		return 0, fault.ErrCutOff
	}
	return frames, nil
}
