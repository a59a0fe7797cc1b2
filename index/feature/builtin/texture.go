package builtin

import (
	"encoding/binary"
	"math/bits"
)

// texture has a histogram of local binary patterns at each of three sizes.
func texture(p *picture, value []byte) {
	patterns(value[:32], p.full[:], full)
	patterns(value[32:64], p.half[0][:], half)
	patterns(value[64:], p.coarse[0][:], coarse)
}

// patterns counts, for each sample, which of its eight neighbours are lighter
// by more than noise. It compares eight samples at once, at 7 bits each.
func patterns(value, plane []uint8, side int) {
	const (
		ones  = 0x0101010101010101
		tops  = 0x80 * ones
		noise = 2 * ones
	)
	var counts [256]int32
	for y := 1; y < side-1; y++ {
		for x := 1; x < side-1; x += 8 {
			at := min(x, side-9) - 1 // the last group of a row overlaps the one before
			above := (*[10]uint8)(plane[(y-1)*side+at:])
			row := (*[10]uint8)(plane[y*side+at:])
			below := (*[10]uint8)(plane[(y+1)*side+at:])
			// With the centre at most 127, floor + neighbour stays within its byte.
			centre := binary.LittleEndian.Uint64(row[1:])>>1&^tops + noise
			over := centre & tops
			floor := tops - centre&^tops
			lighter := func(samples []uint8) uint64 {
				return (binary.LittleEndian.Uint64(samples)>>1&^tops + floor) & tops
			}
			codes := lighter(above[0:])>>7 | lighter(above[1:])>>6 | lighter(above[2:])>>5 | lighter(row[2:])>>4 |
				lighter(below[2:])>>3 | lighter(below[1:])>>2 | lighter(below[0:])>>1 | lighter(row[0:])
			codes &^= over >> 7 * 255
			counts[uint8(codes)]++
			counts[uint8(codes>>8)]++
			counts[uint8(codes>>16)]++
			counts[uint8(codes>>24)]++
			counts[uint8(codes>>32)]++
			counts[uint8(codes>>40)]++
			counts[uint8(codes>>48)]++
			counts[uint8(codes>>56)]++
		}
	}
	var classes [32]int32
	for code, n := range &counts {
		classes[patternClass[code]%32] += n
	}
	roots(value, classes[:], side*(side-2), 400)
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
