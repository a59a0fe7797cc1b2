package png

import (
	"bytes"
	"encoding/binary"
)

// margin is the padding on each side of a row. The left one is zero and stands
// for the pixel before the first; the right one lets a pixel be moved as a word.
const margin = 8

// Filters.
const (
	none = iota
	sub
	up
	average
	paeth
)

// span is the length of the stretches that unfilter tests for being unchanged.
// It is a whole number of words, and of pixels of every size.
const span = 8 * 24

var zeros [span]byte

// unfilter rebuilds a row in dst from src and the row above, all with margins.
// A pixel takes step bytes. It reports whether the filter is known.
func unfilter(filter byte, dst, src, above []byte, step int) bool {
	if filter == none {
		copy(dst[margin:], src[margin:])
		return true
	}
	for from, end := margin, len(dst)-margin; from < end; from += span {
		to := min(from+span, end)
		d, s, a := dst[from-margin:to+margin], src[from-margin:to+margin], above[from-margin:to+margin]
		// Most of a screenshot repeats the row above or the pixel before.
		flat := bytes.Equal(src[from:to], zeros[:to-from])
		switch {
		case flat && (filter == up || filter == paeth && bytes.Equal(dst[from-step:from], above[from-step:from])):
			copy(dst[from:to], above[from:to])
		case flat && filter == sub:
			for n := step; from-step+n < to; n *= 2 {
				copy(dst[from-step+n:to], dst[from-step:from-step+n])
			}
		case filter == sub:
			addLeft(d, s, step)
		case filter == up:
			addAbove(d, s, a)
		case filter == average:
			addAverage(d, s, a, step)
		case filter == paeth:
			addPaeth(d, s, a, step)
		default:
			return false
		}
	}
	return true
}

// The functions below treat the bytes of a word as separate lanes. Lanes past the
// pixel are scratch, which the next pixel overwrites.

const lowBits = 0x7f7f7f7f7f7f7f7f

func load(b []byte, at int) uint64     { return binary.LittleEndian.Uint64(b[at : at+8 : at+8]) }
func store(b []byte, at int, v uint64) { binary.LittleEndian.PutUint64(b[at:at+8:at+8], v) }
func add(a, b uint64) uint64           { return (a&lowBits + b&lowBits) ^ (a^b)&^lowBits }

func addLeft(dst, src []byte, step int) {
	left := load(dst, margin-step)
	for at := margin; at < len(dst)-margin; at += step {
		left = add(left, load(src, at))
		store(dst, at, left)
	}
}

func addAbove(dst, src, above []byte) {
	for at := margin; at < len(dst)-margin; at += 8 {
		store(dst, at, add(load(above, at), load(src, at)))
	}
}

func addAverage(dst, src, above []byte, step int) {
	left := load(dst, margin-step)
	for at := margin; at < len(dst)-margin; at += step {
		b := load(above, at)
		left = add(left&b+(left^b)>>1&lowBits, load(src, at))
		store(dst, at, left)
	}
}

// addPaethGo predicts by whichever of left, above and corner is nearest to
// left+above-corner. That is the corner only if it lies well between the others.
func addPaethGo(dst, src, above []byte, step int) {
	for at := margin; at < len(dst)-margin; at++ {
		a, b, c := int(dst[at-step]), int(above[at]), int(above[at-step])
		low, high, pivot := min(a, b), max(a, b), 3*c-a-b
		if pivot >= high {
			c = low
		}
		if pivot <= low {
			c = high
		}
		dst[at] = src[at] + byte(c)
	}
}
