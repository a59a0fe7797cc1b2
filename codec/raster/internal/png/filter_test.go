package png

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// predict is the filters as the PNG specification words them.
func predict(filter byte, a, b, c int) int {
	abs := func(v int) int { return max(v, -v) }
	nearest, p := c, a+b-c
	if abs(p-a) <= abs(p-b) && abs(p-a) <= abs(p-c) {
		nearest = a
	} else if abs(p-b) <= abs(p-c) {
		nearest = b
	}
	return [...]int{0, a, b, (a + b) / 2, nearest}[filter]
}

func TestUnfilterFollowsTheSpecification(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for trial := range 3000 {
		filter, step := byte(trial%5), []int{1, 2, 3, 4, 6, 8}[rng.IntN(6)]
		end := margin + step*(1+rng.IntN(600/step))
		row := func() []byte { return make([]byte, end+margin) }
		src, above, got, twin, want := row(), row(), row(), row(), row()
		levels, sparseness := 2<<rng.IntN(8), 1<<rng.IntN(10)
		for at := margin; at < end; at++ {
			if above[at] = byte(rng.IntN(levels)); rng.IntN(sparseness) == 0 {
				src[at] = byte(rng.IntN(levels))
			}
			want[at] = src[at] + byte(predict(filter, int(want[at-step]), int(above[at]), int(above[at-step])))
		}
		if !unfilter(filter, got, src, above, step) || !bytes.Equal(got[:end], want[:end]) {
			t.Fatalf("trial %d, filter %d, step %d:\n got %v\nwant %v", trial, filter, step, got, want)
		}
		if addPaethGo(twin, src, above, step); filter == paeth && !bytes.Equal(twin, want) {
			t.Fatalf("trial %d: the Go twin differs", trial)
		}
	}
}
