package vp8l

import (
	"encoding/binary"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A reader takes bits from the bottom of each byte. Past the end it finds zeros, so
// callers check for that now and then, with overrun.
type reader struct {
	data []byte // followed by a word of zeros
	at   uint64 // in bits
}

// peek returns at least 57 bits.
func peek(data []byte, at uint64) uint64 {
	return binary.LittleEndian.Uint64(data[min(at/8, uint64(len(data)-8)):]) >> (at % 8)
}

func (r *reader) number(n int) int {
	v := peek(r.data, r.at) & (1<<n - 1)
	r.at += uint64(n)
	return int(v)
}

func (r *reader) flag() bool { return r.number(1) == 1 }

func (r *reader) overrun() bool { return r.at > 8*uint64(len(r.data)-8) }

const (
	shortBits = 8
	maxLength = 15
)

// A code decodes one prefix code. An entry has a length in its lowest four bits, below a
// symbol. In short, a length above shortBits is that of the longest code that starts so,
// and stands below the place of their entries in long.
type code struct {
	short [1 << shortBits]uint16
	long  []uint16
}

// only returns the symbol of a code that has just one, which takes no bits.
func (c *code) only() (symbol uint32, ok bool) { return uint32(c.short[0] >> 4), c.short[0]&15 == 0 }

// lookup decodes the code at the bottom of window.
func (c *code) lookup(window uint64) (symbol uint32, length uint64) {
	e := c.short[uint8(window)]
	if e&15 > shortBits {
		e = c.long[uint64(e>>4)+window&(1<<(e&15)-1)>>shortBits]
	}
	return uint32(e >> 4), uint64(e & 15)
}

var errBadCode = fault.Damaged("bad prefix code")

// build makes the canonical code in which each symbol has the given length, or none for zero.
func (c *code) build(lengths []uint8) error {
	var counts, next [maxLength + 2]int
	last := 0
	for symbol, length := range lengths {
		if length > 0 {
			counts[length]++
			last = symbol
		}
	}
	used := 0
	for length := 1; length <= maxLength; length++ {
		next[length+1] = 2 * (next[length] + counts[length])
		used += counts[length]
	}
	if used == 1 { // which takes no bits
		fill(c.short[:], 1, uint16(last<<4))
		return nil
	}
	if next[maxLength+1] != 2<<maxLength {
		return errBadCode
	}
	c.reserveLong(counts, next)
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		word, entry := reversed(next[length], int(length)), uint16(symbol<<4)|uint16(length)
		next[length]++
		if length <= shortBits {
			fill(c.short[word:], 1<<length, entry)
			continue
		}
		link := c.short[uint8(word)]
		fill(c.long[link>>4:][word>>shortBits:1<<(link&15-shortBits)], 1<<(length-shortBits), entry)
	}
	return nil
}

// reserveLong makes the entries in short that lead to long. First holds the first code of each length.
func (c *code) reserveLong(counts, first [maxLength + 2]int) {
	var longest [1 << shortBits]uint8
	for length := shortBits + 1; length <= maxLength; length++ {
		drop := length - shortBits
		for start := first[length] >> drop; counts[length] > 0 && start <= (first[length]+counts[length]-1)>>drop; start++ {
			longest[start] = uint8(length)
		}
	}
	size := 0
	for start := first[shortBits+1] / 2; start < len(longest); start++ {
		c.short[reversed(start, shortBits)] = uint16(size<<4) | uint16(longest[start])
		size += 1 << (longest[start] - shortBits)
	}
	c.long = make([]uint16, size)
}

func reversed(word, length int) int { return int(bits.Reverse16(uint16(word)) >> (16 - length)) }

func fill[T any](s []T, step int, v T) {
	for i := 0; i < len(s); i += step {
		s[i] = v
	}
}

// The sizes of the alphabets. That of green goes on with lengths of copies, and then with
// places in the cache.
const (
	literals      = 256
	lengthCodes   = 24
	distanceCodes = 40
	maxCacheBits  = 11
)

// readCode reads the code of an alphabet of the given size (RFC 9649, section 3.7.2.1).
func (d *Decoder) readCode(c *code, size int) error {
	var buffer [literals + lengthCodes + 1<<maxCacheBits]uint8
	lengths := buffer[:size]
	if d.flag() { // one or two symbols
		hasTwo := d.flag()
		buffer[d.number(1+7*d.number(1))] = 1
		if hasTwo {
			buffer[d.number(8)] = 1
		}
		lengths = lengths[:min(size, literals)]
	} else if !d.readLengths(lengths) {
		return errBadCode
	}
	err := c.build(lengths)
	d.allowance -= len(lengths) + len(c.short) + len(c.long)
	switch {
	case d.overrun():
		return fault.ErrCutOff
	case d.allowance < 0:
		return errTooManyCodes
	}
	return err
}

var errTooManyCodes = fault.TooLarge("the picture has far more prefix codes than a file of its size needs")

// lengthOrder is that in which the code of the lengths gives its own.
var lengthOrder = [19]uint8{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// runs describes the symbols after the lengths. The first repeats the last length that was not zero.
var runs = [3]struct{ bits, least int }{{2, 3}, {3, 3}, {7, 11}}

func (d *Decoder) readLengths(lengths []uint8) (ok bool) {
	var own [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+d.number(4)] {
		own[symbol] = uint8(d.number(3))
	}
	var c code
	symbols := len(lengths)
	if d.flag() {
		symbols = 2 + d.number(2+2*d.number(3))
	}
	if c.build(own[:]) != nil || symbols > len(lengths) {
		return false
	}
	for latest := uint8(8); len(lengths) > 0 && symbols > 0; symbols-- {
		symbol, length := c.lookup(peek(d.data, d.at))
		d.at += length
		count, value := 1, uint8(symbol)
		if symbol > maxLength {
			run := runs[symbol-maxLength-1]
			count, value = run.least+d.number(run.bits), 0
		}
		if symbol == maxLength+1 {
			value = latest
		}
		if count > len(lengths) {
			return false
		}
		if value != 0 {
			latest = value
			fill(lengths[:count], 1, value)
		}
		lengths = lengths[count:]
	}
	return true
}
