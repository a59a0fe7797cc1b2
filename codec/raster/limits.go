package raster

import (
	"cmp"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// The default Limits. They admit 200-megapixel photos and long panoramas.
const (
	DefaultMaxPixels   = 500_000_000
	DefaultMaxFileSize = 1 << 30
	DefaultMaxMemory   = 4 << 30
)

// Limits bound the work that one file can cause. A file past them is refused from
// its headers, as is one with a side of more than 1,048,576 pixels. A zero field
// means its default.
type Limits struct {
	MaxPixels   int64 // width times height of the first frame
	MaxFileSize int64 // in bytes
	MaxMemory   int64 // in bytes, as Header.Memory estimates them
}

func (l Limits) checkFile(size int) error {
	if limit := cmp.Or(l.MaxFileSize, DefaultMaxFileSize); int64(size) > limit {
		return fault.TooLarge("%d bytes, but Limits.MaxFileSize is %d", size, limit)
	}
	return nil
}

func (l Limits) checkSize(width, height int, codedPixels int64) error {
	if max(width, height) > source.MaxSide {
		return fault.TooLarge("%dx%d pixels, but no side may exceed %d", width, height, source.MaxSide)
	}
	pixels := max(int64(width)*int64(height), codedPixels)
	if limit := cmp.Or(l.MaxPixels, DefaultMaxPixels); pixels > limit {
		return fault.TooLarge("%d pixels (%dx%d), but Limits.MaxPixels is %d", pixels, width, height, limit)
	}
	return nil
}

// admit checks a file and returns the memory that decoding it to t needs.
func (l Limits) admit(f *source.File, t canvas.Target) (memory int64, err error) {
	if f.Width < 1 || f.Height < 1 {
		return 0, fault.Damaged("the picture is %dx%d pixels", f.Width, f.Height)
	}
	if err := l.checkSize(f.Width, f.Height, f.CodedPixels); err != nil {
		return 0, err
	}
	memory = memoryFor(f, t)
	if t == rasterTarget {
		memory = max(memory, leastToCompare(f))
	}
	if limit := l.maxMemory(); memory > limit {
		return 0, fault.TooLarge("decoding may need %d bytes, but Limits.MaxMemory is %d", memory, limit)
	}
	return memory, nil
}

func (l Limits) maxMemory() int64 { return cmp.Or(l.MaxMemory, DefaultMaxMemory) }

func memoryFor(f *source.File, t canvas.Target) int64 {
	memory := f.Memory(t) + t.Memory(f.Width, f.Height)
	if f.Colour != nil {
		memory += colour.Memory
	}
	if f.Colour.Slow() {
		memory += canvas.ReducingMemory
	}
	return memory
}

// partMemory is room for the part of one picture that is kept while another is decoded.
const partMemory = 1 << 20

// leastToCompare returns the memory in which a picture can be compared with another at
// its own size, a small part at a time. Decode asks for no less, so that whatever it
// accepts can be confirmed under the same limits.
func leastToCompare(f *source.File) int64 {
	const side = 64
	width, height := f.Orientation.Size(f.Width, f.Height)
	part := image.Rect(0, 0, min(side, width), min(side, height))
	return partMemory + memoryFor(f, canvas.Target{Width: width, Height: height, ChromaStep: 1, Exacting: true, Part: part})
}
