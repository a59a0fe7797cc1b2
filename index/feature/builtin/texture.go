package builtin

import (
	"encoding/binary"
	"math/bits"
)

// texture has a histogram of local binary patterns at each of three sizes.
func texture(p *picture, value []byte) {
	patterns(value[:32], p.full[:], full, 2)
	patterns(value[32:64], p.half[0][:], half, 1)
	patterns(value[64:], p.coarse[0][:], coarse, 1)
}

// patterns counts the patterns along every step'th row of a plane.
func patterns(value, plane []uint8, side, step int) {
	var counts [256]int32
	var rows [3][full]uint8 // a fixed stride saves most bounds checks
	for y := 1; y < side-1; y += step {
		copy(rows[0][:], plane[(y-1)*side:y*side])
		copy(rows[1][:], plane[y*side:(y+1)*side])
		copy(rows[2][:], plane[(y+1)*side:(y+2)*side])
		for x := 0; x < side; x += 8 {
			countPatterns(&counts, &rows, uint(min(x, side-10))) // the last eight overlap those before
		}
	}
	var classes [32]int32
	for code, n := range &counts {
		classes[patternClass[code]%32] += n
	}
	roots(value, classes[:], side*(side-2)/step, 400)
}

// countPatterns counts, for the eight samples after x in the middle row, which of their
// neighbours are lighter by more than noise. It compares all eight at once, at 7
// bits each.
func countPatterns(counts *[256]int32, rows *[3][full]uint8, x uint) {
	x = min(x, full-10)
	above, row, below := (*[10]uint8)(rows[0][x:x+10]), (*[10]uint8)(rows[1][x:x+10]), (*[10]uint8)(rows[2][x:x+10])
	// Adding lift to a neighbour sets its top bit if it is lighter by 2, and
	// never carries. Nothing is lighter than 126 or 127, whose lift is 0.
	lift := ^binary.LittleEndian.Uint64(row[1:]) >> 1 &^ tops
	lift -= (lift + tops - ones) >> 7 & ones
	lighter := func(samples []uint8) uint64 {
		return (binary.LittleEndian.Uint64(samples)>>1&^tops + lift) & tops
	}
	codes := lighter(above[0:])>>7 | lighter(above[1:])>>6 | lighter(above[2:])>>5 | lighter(row[2:])>>4 |
		lighter(below[2:])>>3 | lighter(below[1:])>>2 | lighter(below[0:])>>1 | lighter(row[0:])
	counts[uint8(codes)]++
	counts[uint8(codes>>8)]++
	counts[uint8(codes>>16)]++
	counts[uint8(codes>>24)]++
	counts[uint8(codes>>32)]++
	counts[uint8(codes>>40)]++
	counts[uint8(codes>>48)]++
	counts[uint8(codes>>56)]++
}

// patternClass sorts patterns into 32 classes, which mirroring does not change.
// Bit 0 of a pattern is the neighbour above left, and the rest follow clockwise.
var patternClass = func() (class [256]uint8) {
	for code := range 256 {
		c := uint8(code)
		starts := c &^ bits.RotateLeft8(c, 1)
		lighter := bits.OnesCount8(c)
		switch bits.OnesCount8(starts) { // runs of lighter neighbours
		case 0:
			class[code] = uint8(lighter / 8)
		case 1:
			// The middle of the run, in sixteenths of a turn from straight up,
			// tells a horizontal edge from a slanting and a vertical one.
			middle := (2*bits.TrailingZeros8(starts) + lighter + 5) % 8
			class[code] = uint8(2 + (lighter-1)*3 + [8]int{0, 0, 1, 2, 2, 2, 1, 0}[middle])
		case 2:
			class[code] = uint8(23 + lighter - 2)
		case 3:
			class[code] = uint8(28 + lighter - 3)
		default:
			class[code] = 31
		}
	}
	return class
}()
