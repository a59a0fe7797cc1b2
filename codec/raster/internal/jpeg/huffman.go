package jpeg

import (
	"bytes"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A symbol is a decoded Huffman code. Its lowest byte is the length of the code
// and of the number after it, the next byte is the run of zeros before the
// coefficient, and the upper half masks the number's bits.
type symbol uint32

// Runs that leave the block, so that one test finds every exit from a loop.
const (
	runInvalid = 64
	runEnd     = 128 // the end of the block, or of a run of blocks
	invalid    = symbol(runInvalid << 8)
)

func (s symbol) length() uint { return uint(s) & 63 }
func (s symbol) run() int     { return int(s >> 8 & 255) }
func (s symbol) mask() int32  { return int32(s >> 16) }

// number returns the bits after the code, which is at the top of window.
func (s symbol) number(window uint64) int32 { return int32(window>>(-uint(s)&63)) & s.mask() }

// value returns the signed coefficient after the code.
func (s symbol) value(window uint64) int32 {
	v := s.number(window)
	return v - s.mask()&((v-s.mask()>>1-1)>>31)
}

// A use says how a table's values are read.
type use int

const (
	forDC use = iota
	forSequentialAC
	forProgressiveAC
)

const (
	shortBits = 10
	skipBits  = 12
)

// A table decodes one Huffman code. It is rebuilt only when its definition
// changes, and most cameras use the same one.
type table struct {
	short    [1 << shortBits]symbol // by the next bits; 0 for a longer code
	long     []symbol               // by the next 16 bits, less longBase
	longBase uint64

	// skip passes over all the symbols whose codes lie in the next bits. The low
	// byte is their length and the high byte the coefficients that they cover,
	// plus runEnd if they end the block. It is runInvalid if there are none.
	skip    [1 << skipBits]uint16
	hasSkip bool

	definition []byte // 16 counts, then the values
	use        use
}

// lookup decodes the code at the top of window.
func (t *table) lookup(window uint64) symbol {
	if s := t.short[window>>(64-shortBits)]; s != 0 {
		return s
	}
	if i := window>>48 - t.longBase; i < uint64(len(t.long)) {
		return t.long[i]
	}
	return invalid
}

func (t *table) build(definition []byte, u use) error {
	if definition == nil {
		return fault.Damaged("a scan's Huffman table is missing")
	}
	if t.use == u && bytes.Equal(t.definition, definition) {
		return nil
	}
	t.definition, t.hasSkip, t.long = t.definition[:0], false, t.long[:0]
	values, code := definition[16:], 0 // the next code, padded to 16 bits
	for length := 1; length <= 16; length++ {
		count, span := int(definition[length-1]), 1<<(16-length)
		if code+count*span > 1<<16 {
			return fault.Damaged("bad Huffman table")
		}
		if length == shortBits+1 {
			t.longBase = uint64(code)
			clear(t.short[code>>(16-shortBits):])
		}
		for _, v := range values[:count] {
			var slots []symbol
			if length <= shortBits {
				slots = t.short[code>>(16-shortBits):][:span>>(16-shortBits)]
			} else {
				t.long = append(t.long, make([]symbol, span)...)
				slots = t.long[len(t.long)-span:]
			}
			s := newSymbol(length, int(v), u)
			for i := range slots {
				slots[i] = s
			}
			code += span
		}
		values = values[count:]
	}
	t.definition, t.use = append(t.definition, definition...), u
	return nil
}

// maxNumberBits is the longest coefficient or difference in 8-bit JPEG.
const maxNumberBits = 11

func newSymbol(length, value int, u use) symbol {
	run, size := value>>4, value&15
	switch {
	case size > maxNumberBits || u == forDC && run != 0:
		return invalid
	case u == forProgressiveAC && size == 0 && run < 15:
		run, size = runEnd, run
	case u == forSequentialAC && size == 0 && run < 15:
		run = runEnd
	}
	return symbol(length + size | run<<8 | (1<<size-1)<<16)
}

func (t *table) buildSkip() {
	if t.hasSkip {
		return
	}
	t.hasSkip = true
	for i := range t.skip {
		var length uint
		covered := 0
		for covered < runEnd {
			s := t.lookup(uint64(i) << (64 - skipBits) << length)
			codeLength := s.length() - uint(bits.Len32(uint32(s.mask())))
			if length+codeLength > skipBits || s.run() != runEnd && covered+s.run()+1 >= runInvalid {
				break
			}
			if length, covered = length+s.length(), covered+s.run(); covered < runEnd {
				covered++
			}
		}
		if length == 0 {
			covered = runInvalid
		}
		t.skip[i] = uint16(length) | uint16(covered)<<8
	}
}
