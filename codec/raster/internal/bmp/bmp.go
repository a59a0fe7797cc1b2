// Package bmp decodes Windows and OS/2 bitmaps: 1 to 32 bits, with bit fields or
// run-length coding, which golang.org/x/image lacks.
package bmp

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Compression methods.
const (
	plain          = 0
	rle8           = 1
	rle4           = 2
	bitFields      = 3
	alphaBitFields = 6
)

// The sizes of the file header and of some of the headers that can follow it.
const (
	fileHeader  = 14
	coreHeader  = 12
	infoHeader  = 40
	alphaHeader = 56
	v5Header    = 124
)

var le = binary.LittleEndian

type file struct {
	width, height int
	depth         int
	compression   uint32
	masks         [4]uint32 // red, green, blue, alpha
	palette       []byte
	entrySize     int
	pixels        []byte
}

// Matches reports whether data starts like a bitmap. Two letters alone would
// claim many text files.
func Matches(data []byte) bool {
	if len(data) < fileHeader+4 || string(data[:2]) != "BM" {
		return false
	}
	size := le.Uint32(data[fileHeader:])
	return size >= coreHeader && size <= v5Header && size%4 == 0
}

// Open reads the headers of a file that Matches.
func Open(data []byte) (*source.File, error) {
	size, start := int(le.Uint32(data[fileHeader:])), uint64(le.Uint32(data[10:]))
	if start > uint64(len(data)) {
		return nil, fault.ErrCutOff
	}
	if start < uint64(fileHeader+size) {
		return nil, fault.Damaged("the pixels overlap the header")
	}
	f := &file{pixels: data[start:], palette: data[fileHeader+size : start], entrySize: 4}
	if err := f.readHeader(data[fileHeader:start], size); err != nil {
		return nil, err
	}
	// Rows are stored from the bottom up, unless the height is negative.
	out := &source.File{Orientation: canvas.Orientation{FlipY: f.height > 0}, Lossless: true, Paint: f.paint}
	out.Colour = colourOf(data[fileHeader:], size)
	if f.depth == 16 {
		out.Lossless = false // saving rounds each sample to five or six bits
	}
	f.height = max(f.height, -f.height)
	out.Width, out.Height, out.Memory = f.width, f.height, source.Fixed(1<<13+12*int64(f.width))
	return out, nil
}

// colourOf returns the space of the profile that a header of the last version embeds.
// Data starts with that header.
func colourOf(data []byte, headerSize int) *colour.Space {
	const kind, profileOffset, profileSize, embedded = 56, 112, 116, "DEBM"
	if headerSize < v5Header || string(data[kind:kind+4]) != embedded {
		return nil
	}
	start, size := uint64(le.Uint32(data[profileOffset:])), uint64(le.Uint32(data[profileSize:]))
	if start+size > uint64(len(data)) {
		return nil
	}
	return colour.FromICC(data[start:start+size], 3)
}

func (f *file) readHeader(data []byte, size int) error {
	var h [v5Header]byte // absent fields are zero
	copy(h[:], data[:size])
	if size == coreHeader {
		f.width, f.height, f.depth, f.entrySize = int(le.Uint16(h[4:])), int(le.Uint16(h[6:])), int(le.Uint16(h[10:])), 3
	} else {
		f.width, f.height = int(int32(le.Uint32(h[4:]))), int(int32(le.Uint32(h[8:])))
		f.depth, f.compression = int(le.Uint16(h[14:])), le.Uint32(h[16:])
	}
	switch c := f.compression; {
	case c == plain && f.depth == 16:
		f.masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case c == plain && f.depth == 32:
		// Strictly the fourth byte is unused, but programs that fill it mean alpha.
		f.masks = [4]uint32{0xff0000, 0xff00, 0xff, 0xff000000}
	case c == plain && (f.depth == 1 || f.depth == 2 || f.depth == 4 || f.depth == 8 || f.depth == 24):
	case c == rle8 && f.depth == 8, c == rle4 && f.depth == 4:
	case (c == bitFields || c == alphaBitFields) && (f.depth == 16 || f.depth == 32):
		count := 3
		if size >= alphaHeader || c == alphaBitFields {
			count = 4
		}
		if len(data) < infoHeader+4*count {
			return fault.Damaged("the bit fields are missing")
		}
		for i := range count {
			f.masks[i] = le.Uint32(data[infoHeader+4*i:])
		}
	default:
		return fault.Unsupported("BMP with %d bits and compression method %d", f.depth, c)
	}
	if f.depth <= 8 && len(f.palette) < f.entrySize {
		return fault.Damaged("the palette is missing")
	}
	return nil
}

func (f *file) stride() int { return (f.width*f.depth + 31) / 32 * 4 }

func (f *file) paint(c *canvas.Canvas) error {
	coded := f.compression == rle8 || f.compression == rle4
	if !coded && len(f.pixels) < (f.height-1)*f.stride()+(f.width*f.depth+7)/8 {
		return fault.ErrCutOff
	}
	model, convert := f.converter(c.Context(), coded)
	out := c.Rows(model, f.width, f.height)
	if coded {
		return f.readRuns(c.Context(), func(indices []byte) { out.Write(convert(indices)) })
	}
	for y := 0; y < f.height && c.Err() == nil; y++ {
		out.Write(convert(f.pixels[y*f.stride():]))
	}
	return c.Err()
}

// converter returns the picture's model and a function that brings a row to it.
func (f *file) converter(ctx context.Context, unpacked bool) (pixels.Model, func([]byte) []byte) {
	row := make([]byte, 4*f.width)
	switch f.depth {
	case 24:
		return pixels.RGB, func(src []byte) []byte {
			for i := 0; i < 3*f.width; i += 3 {
				d, s := row[i:i+3:i+3], src[i:i+3:i+3]
				d[0], d[1], d[2] = s[2], s[1], s[0]
			}
			return row
		}
	case 16, 32:
		fields := f.fields(f.usesAlpha(ctx))
		return pixels.RGBA, func(src []byte) []byte {
			for x := range f.width {
				p := f.pixel(src, x)
				le.PutUint32(row[4*x:], fields[0].of(p)|fields[1].of(p)<<8|fields[2].of(p)<<16|fields[3].of(p)<<24)
			}
			return pixels.Premultiply(row, row, pixels.RGBA)
		}
	}
	palette := pixels.NewPalette()
	for i := range min(len(f.palette)/f.entrySize, 1<<f.depth) {
		entry := f.palette[i*f.entrySize:]
		palette.Set(i, entry[2], entry[1], entry[0], 255)
	}
	model, indices := palette.Model(), make([]byte, f.width)
	return model, func(src []byte) []byte {
		if f.depth < 8 && !unpacked {
			pixels.Unpack(indices, src, f.depth)
			src = indices
		}
		return palette.Expand(row, src[:f.width], model)
	}
}

func (f *file) pixel(row []byte, x int) uint32 {
	if f.depth == 16 {
		return uint32(le.Uint16(row[2*x:]))
	}
	return le.Uint32(row[4*x:])
}

// A field extracts one channel from a pixel, by its highest eight bits at most.
type field struct {
	shift  uint8
	mask   uint8
	values [256]uint8
}

func (f *field) of(pixel uint32) uint32 { return uint32(f.values[uint8(pixel>>(f.shift&31))&f.mask]) }

func (f *file) fields(usesAlpha bool) *[4]field {
	fields := new([4]field)
	for i, mask := range f.masks {
		if i == 3 && !usesAlpha {
			fields[i].values[0] = 255
			break
		}
		shift := max(bits.TrailingZeros32(mask), bits.Len32(mask)-8)
		top := int(mask >> shift)
		fields[i].shift, fields[i].mask = uint8(shift), uint8(top)
		for v := 1; v <= top; v++ {
			fields[i].values[v] = uint8((v*255 + top/2) / top)
		}
	}
	return fields
}

// usesAlpha is false if alpha is zero throughout: many programs declare the
// channel and never fill it, and browsers then show the picture as opaque.
func (f *file) usesAlpha(ctx context.Context) bool {
	for y := 0; y < f.height && f.masks[3] != 0 && ctx.Err() == nil; y++ {
		row := f.pixels[y*f.stride():]
		for x := range f.width {
			if f.pixel(row, x)&f.masks[3] != 0 {
				return true
			}
		}
	}
	return false
}
