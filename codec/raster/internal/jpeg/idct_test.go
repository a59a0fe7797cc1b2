package jpeg

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIDCTEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for trial := range 600 {
		b, count := bases[2<<(trial%3)], 1+rng.IntN(5)
		span := 1 << (1 + rng.IntN(16)) // up to values that wrap
		var steps block
		for i := range steps {
			steps[i] = int16(1 + rng.IntN(1+trial%7*40))
		}
		blocks := make([]int16, 64*count)
		for range rng.IntN(len(blocks)) {
			blocks[rng.IntN(len(blocks))] = int16(rng.IntN(span) - span/2)
		}
		twin, width := slices.Clone(blocks), count*b.side
		stride := width + idctSlack
		got, want := make([]uint8, (b.side+1)*stride), make([]uint8, (b.side+1)*stride)
		idct(got, stride, blocks, &steps, b)
		idctGo(want, stride, twin, &steps, b)
		for y := range b.side {
			clear(got[y*stride+width:][:idctSlack])
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("trial %d, side %d:\n got %v\nwant %v", trial, b.side, got, want)
		}
		if zeros := make([]int16, len(blocks)); !slices.Equal(blocks, zeros) || !slices.Equal(twin, zeros) {
			t.Fatalf("trial %d: the blocks are not zeroed", trial)
		}
	}
}

func TestIDCTGivesMeansOfTheExactTransform(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	cosine := func(x, u int) float64 {
		if u == 0 {
			return math.Sqrt(0.125)
		}
		return math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2
	}
	for trial := range 90 {
		var coefficients, steps block
		for i := range coefficients {
			coefficients[i], steps[i] = int16(rng.IntN(41)-20), int16(1+rng.IntN(3))
		}
		side := 2 << (trial % 3)
		span := 8 / side
		want := make([]float64, side*side)
		for at := range 64 {
			for i, c := range coefficients {
				want[at/8/span*side+at%8/span] += float64(c*steps[i]) * cosine(at%8, i%8) * cosine(at/8, i/8) / float64(span*span)
			}
		}
		got := make([]uint8, 16*side)
		idct(got, 16, coefficients[:], &steps, bases[side])
		for i, w := range want {
			if g := got[i/side*16+i%side]; math.Abs(float64(g)-min(max(w+128, 0), 255)) > 0.6 {
				t.Fatalf("side %d, sample %d is %d, want %.2f", side, i, g, w+128)
			}
		}
	}
}
