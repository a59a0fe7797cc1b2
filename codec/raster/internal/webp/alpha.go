package webp

import (
	"bytes"
	"context"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8l"
)

// The filters of an alpha chunk (RFC 9649, section 2.7.1.2).
const (
	unfiltered = iota
	fromLeft
	fromAbove
	fromGradient
)

// An alpha gives the rows of a lossy picture's opacity. Without a chunk they are opaque.
type alpha struct {
	plain      []byte
	coded      *vp8l.Decoder
	filter     byte
	row, above []uint8
	started    bool
}

func newAlpha(ctx context.Context, chunk []byte, width, height int) (a *alpha, err error) {
	const plain, coded = 0, 1
	a = &alpha{row: bytes.Repeat([]byte{255}, width), above: make([]uint8, width)}
	switch {
	case chunk == nil:
		return a, nil
	case len(chunk) == 0 || chunk[0]&3 == plain && len(chunk) <= width*height:
		return nil, fault.ErrCutOff
	case chunk[0]&3 == plain:
		a.plain = chunk[1:]
	case chunk[0]&3 == coded:
		a.coded, err = vp8l.NewDecoder(ctx, chunk[1:], width, height)
	default:
		return nil, fault.Damaged("unknown compression of alpha")
	}
	a.filter = chunk[0] >> 2 & 3
	return a, err
}

func (a *alpha) next() ([]uint8, error) {
	if a.plain == nil && a.coded == nil {
		return a.row, nil
	}
	a.row, a.above = a.above, a.row
	if a.coded == nil {
		a.plain = a.plain[copy(a.row, a.plain):]
	} else {
		words, err := a.coded.Next()
		if err != nil {
			return nil, err
		}
		for x, word := range words {
			a.row[x] = uint8(word >> 8) // green
		}
	}
	a.unfilter(a.row, a.above[:len(a.row)])
	a.started = true
	return a.row, nil
}

func (a *alpha) unfilter(row, above []uint8) {
	var left uint8
	if a.started {
		left = above[0]
	}
	switch {
	case a.filter == unfiltered:
	case a.filter == fromLeft || !a.started:
		for x := range row {
			left += row[x]
			row[x] = left
		}
	case a.filter == fromAbove:
		for x := range row {
			row[x] += above[x]
		}
	case a.filter == fromGradient:
		corner := left
		for x, top := range above {
			left = row[x] + pixels.Clamp(int32(left)+int32(top)-int32(corner))
			row[x], corner = left, top
		}
	}
}
