package raster

import (
	"cmp"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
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
	memory = f.Memory(t) + t.Memory(f.Width, f.Height)
	if limit := cmp.Or(l.MaxMemory, DefaultMaxMemory); memory > limit {
		return 0, fault.TooLarge("decoding may need %d bytes, but Limits.MaxMemory is %d", memory, limit)
	}
	return memory, nil
}
