package bmp

import (
	"context"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

// What a run of length zero means.
const (
	endOfRow = iota
	endOfPicture
	jump
)

// readRuns passes on every row of a run-length coded picture, as one index for
// each pixel. Pixels that the file passes over get index 0.
func (f *file) readRuns(ctx context.Context, write func(indices []byte)) error {
	row, data := make([]byte, f.width), f.pixels
	x, y := 0, 0
	advance := func(rows int) {
		for ; rows > 0 && y < f.height && ctx.Err() == nil; rows, y = rows-1, y+1 {
			write(row)
			clear(row)
		}
	}
	// run returns the next n pixels, less any that pad the row.
	run := func(n int) []byte {
		from := x
		x = min(x+n, f.width)
		return row[from:x]
	}
	for y < f.height && ctx.Err() == nil {
		if len(data) < 2 {
			return fault.ErrCutOff
		}
		count, value := int(data[0]), data[1]
		switch data = data[2:]; {
		case count > 0:
			pair := [2]byte{value, value}
			if f.depth == 4 {
				pair = [2]byte{value >> 4, value & 15}
			}
			dst := run(count)
			for i := range dst {
				dst[i] = pair[i%2]
			}
		case value == endOfRow:
			x = 0
			advance(1)
		case value == endOfPicture:
			advance(f.height)
		case value == jump && len(data) >= 2:
			run(int(data[0]))
			advance(int(data[1]))
			data = data[2:]
		default:
			size := (int(value)*f.depth + 15) / 16 * 2
			if size > len(data) {
				return fault.ErrCutOff
			}
			if f.depth == 4 {
				pixels.Unpack(run(int(value)), data, 4)
			} else {
				copy(run(int(value)), data)
			}
			data = data[size:]
		}
	}
	return ctx.Err()
}
