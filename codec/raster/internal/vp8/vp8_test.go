package vp8

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func randomStrip(rng *rand.Rand) (s strip) {
	for i := range s {
		s[i] = int16(rng.Uint32()) >> rng.IntN(16)
	}
	return s
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for trial := range 2000 {
		var samples surround
		for i := range samples {
			samples[i] = uint8(rng.Uint32())
		}
		coefficients := randomStrip(rng)
		got, want := coefficients, coefficients
		transform(&got)
		transformGo(&want)
		if got != want {
			t.Fatalf("transform of %v: got %v, want %v", coefficients, got, want)
		}
		for i := range coefficients {
			coefficients[i] >>= trial % 3 * 6
		}
		a, b, mode := samples, samples, uint8(trial%modes)
		subblock(&a, coefficients.block(trial%4), mode)
		subblockGo(&b, coefficients.block(trial%4), mode)
		if a != b {
			t.Fatalf("subblock in mode %d: got %v, want %v", mode, a, b)
		}
		got, want = coefficients, coefficients
		addStrip((*rows)(a[:]), &got)
		addStripGo((*rows)(b[:]), &want)
		if a != b || got != want {
			t.Fatalf("addStrip: got %v, want %v", a, b)
		}
	}
}

func TestReadBlockEqualsItsTwin(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	for trial := range 300 {
		var odds blockOdds
		for i := range 17 * 4 {
			_, _ = source.Read(odds[i/4][i%4][:]) // it never fails
			odds[i/4][i%4][0] >>= trial % 8
		}
		data := bytes.Repeat([]byte{byte(-(trial % 2))}, slack)
		_, _ = source.Read(data[:trial%100*10])
		a, b := newPartition(data, slack), newPartition(data, slack)
		for range 20 {
			var got, want block
			context, first, s := rng.IntN(3), rng.IntN(2), steps{int16(rng.IntN(300)), int16(rng.IntN(300))}
			end, wantEnd := readBlock(&a, &odds, context, first, s, &got), readBlockGo(&b, &odds, context, first, s, &want)
			if end != wantEnd || got != want || a.span != b.span || 8*a.next-a.held != 8*b.next-b.held {
				t.Fatalf("trial %d: got %v up to %d, want %v up to %d", trial, got, end, want, wantEnd)
			}
		}
	}
}
