package jpeg

import (
	"math/rand/v2"
	"testing"
)

// randomCode returns a table with codes of every length, some left undefined.
func randomCode(rng *rand.Rand) []byte {
	definition := make([]byte, 16)
	for length, free := 0, 2; length < 16; length, free = length+1, 2*free {
		count := rng.IntN(min(free, 12))
		definition[length], free = byte(count), free-count
		if length < 10 && free > 3 {
			definition[length], free = definition[length]+byte(free-3), 3
		}
		for range definition[length] {
			definition = append(definition, byte(rng.IntN(1+rng.IntN(16))<<4|rng.IntN(maxNumberBits+1)))
		}
	}
	return definition
}

func TestBlockReadersAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	valid := 0
	for trial := range 300 {
		var ac table
		if err := ac.build(randomCode(rng), forSequentialAC); err != nil {
			t.Fatal(err)
		}
		ac.buildSkip()
		data := make([]byte, 400)
		for i := range data {
			data[i] = byte(rng.Uint32() | rng.Uint32()&uint32(trial%2*255)) // ones lead to long codes
		}
		for start := range 100 {
			want := reader{data: data, size: len(data), cursor: cursor{next: start}}
			want.cursor = want.refill(data).drop(uint(rng.IntN(28)))
			got, skipped := want, want
			var gotBlock, wantBlock block
			ok := sequentialACGo(&want, &ac, &wantBlock)
			if sequentialAC(&got, &ac, &gotBlock) != ok || skipAC(&skipped, &ac) != ok || gotBlock != wantBlock ||
				got.left() != want.left() || skipped.left() != want.left() {
				t.Fatalf("trial %d at %d: the readers disagree", trial, start)
			}
			if ok {
				valid++
			}
		}
	}
	if valid < 1000 {
		t.Errorf("only %d blocks were valid", valid)
	}
}
