package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRowDotsEqualTheirTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for width := RowLanes; width <= 2560; width += RowLanes {
		for _, count := range []int{1, 2, 7, 70} {
			atEnd := rng.IntN(2) == 0
			query, picks := fencedAs[int16](t, width, atEnd), fencedAs[uint16](t, count, true)
			for i := range query {
				query[i] = int16(rng.Uint32())
			}
			for i := 1; i < count; i++ {
				picks[i] = picks[i-1] + 1 + uint16(rng.IntN(2))
			}
			rows := fill(rng, fenced(t, (int(picks[count-1])+1)*width, atEnd), count == 7)
			want := make([]int32, count)
			rowDotsGo(want, query, rows, picks)
			for _, s := range supported() {
				got := fencedAs[int32](t, count, true)
				s.rowDots(got, query, rows, picks)
				if !slices.Equal(got, want) {
					t.Fatalf("%s, width %d: got %v, want %v", s, width, got, want)
				}
			}
		}
	}
}
