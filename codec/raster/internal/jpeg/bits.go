package jpeg

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// slack is how far past its data a reader can get within one coding unit: 64
// blocks of 64 symbols of under 4 bytes. The overrun is noticed after the unit.
const slack = 64*64*4 + 16

// A cursor is a position in a reader's data. Its methods take and return values
// so that hot loops keep it in registers.
type cursor struct {
	window uint64 // the next bits, from the top
	held   uint   // how many of them are counted as read from the data
	next   int
}

// refill tops the window up to at least 56 bits, without a branch.
func (c cursor) refill(data []byte) cursor {
	word := binary.BigEndian.Uint64(data[c.next : c.next+8 : c.next+8])
	return cursor{c.window | word>>(c.held&63), c.held | 56, c.next + int(c.held^63)>>3}
}

func (c cursor) drop(n uint) cursor { return cursor{c.window << (n & 63), c.held - n, c.next} }

// A reader holds the coded data between two markers, without its stuffed bytes.
type reader struct {
	cursor
	data []byte // followed by slack
	size int
}

// load takes the data up to the next marker, and returns the file from there on.
// Once the context ends it takes no more.
func (r *reader) load(ctx context.Context, file []byte) (rest []byte) {
	out := scale.Resize(r.data, len(file)+slack)[:0]
	for len(file) > 0 && rest == nil && ctx.Err() == nil {
		out, file, rest = unstuff(out, file)
	}
	if rest == nil {
		// An unfinished download can end in zeros, which decode as a pattern.
		out = out[:min(len(trimZeros(out))+8, len(out))]
	}
	r.cursor, r.size, r.data = cursor{}, len(out), out[:len(out)+slack]
	if len(rest) > 1 && standsAlone(rest[1]) {
		clear(r.data[r.size:][:16])
	} else {
		clear(r.data[r.size:]) // a scan that ends early goes on in zeros
	}
	return rest
}

// unstuff appends about a stretch of coded data to out. It returns the data that is
// left, or else the file from the next marker on.
func unstuff(out, file []byte) (longer, left, fromMarker []byte) {
	at, end := 0, min(len(file), stretch)
	for at < end {
		plain := bytes.IndexByte(file[at:end], 0xff)
		if plain < 0 {
			return append(out, file[at:end]...), file[end:], nil
		}
		out = append(out, file[at:at+plain]...)
		at += plain
		for at+1 < len(file) && file[at+1] == 0xff {
			at++
			if at >= end {
				return out, file[at:], nil
			}
		}
		if at+1 == len(file) || file[at+1] != 0 {
			return out, nil, file[at:]
		}
		out = append(out, 0xff)
		at += 2
	}
	return out, file[at:], nil
}

var zeros [256]byte

func trimZeros(data []byte) []byte {
	for bytes.HasSuffix(data, zeros[:]) {
		data = data[:len(data)-len(zeros)]
	}
	return bytes.TrimRight(data, "\x00")
}

// left returns the number of unread bits. It is negative after an overrun.
func (r *reader) left() int { return 8*(r.size-r.next) + int(r.held) }

// endsCleanly reports whether the data ends where decoding did. Damage mostly
// leaves valid codes but shifts the end. Stray bytes are accepted if they are
// zeros, or if the coded data before them ends in proper padding.
func (r *reader) endsCleanly() bool {
	left := r.left()
	if left < 8 {
		return true
	}
	stray := r.data[r.size-left/8 : r.size]
	padding := byte(1)<<(left%8) - 1
	return r.data[r.size-len(stray)-1]&padding == padding || len(trimZeros(stray)) == 0
}
