package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScanNibblesEqualsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for trial := range 200 {
		count := 1 + trial%3
		weights := (*[Nibbles]int8)(fill(rng, fenced(t, Nibbles, true), trial%2 == 0))
		shrink(rng, weights[:], 127, math.MaxInt16/15)
		tiles, dots := fencedAs[uint8](t, count*NibbleTileSize, trial%5 > 0), make([]int32, count*TileRows)
		for row := range dots {
			var values [Nibbles]uint8
			for i, w := range weights {
				v := rng.IntN(16)
				if row%8 == 0 && w > 0 { // toward the greatest sum
					v = 15
				}
				values[i] = uint8(v)
				dots[row] += int32(v) * int32(w)
			}
			SetNibbles((*[NibbleTileSize]uint8)(tiles[row/TileRows*NibbleTileSize:]), row%TileRows, &values)
		}
		floor := dots[rng.IntN(len(dots))] + int32(rng.IntN(2))
		if trial%7 == 0 {
			floor = slices.Max(dots)
		}
		want := make([]uint64, count)
		for row, dot := range dots {
			if dot >= floor {
				want[row/TileRows] |= 1 << (row % TileRows)
			}
		}
		for _, s := range supported() {
			got := fencedAs[uint64](t, count, true)
			got[0] = math.MaxUint64
			s.scanNibbles(got, tiles, weights, floor)
			if !slices.Equal(got, want) {
				t.Fatalf("%s, trial %d: got %x, want %x", s, trial, got, want)
			}
		}
	}
}
