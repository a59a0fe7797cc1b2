package hevc

import (
	"math/rand/v2"
	"testing"
)

func TestMultiplyIsItsPlainTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var a, got, want matrix
		var b woven
		for y := range maxBlock {
			for x := range maxBlock {
				a[y][x] = int16(rng.Int()) >> rng.IntN(16)
				*b.at(y, x) = int16(rng.IntN(181) - 90)
			}
		}
		rows, terms, columns, shift := 4<<rng.IntN(4), 1+rng.IntN(maxBlock), 1+rng.IntN(maxBlock), 7+rng.IntN(6)
		multiply(&got, &a, &b, rows, terms, columns, shift)
		multiplyGo(&want, &a, &b, rows, terms, columns, shift)
		if got != want {
			t.Fatalf("%d rows, %d terms, %d columns and a shift of %d differ", rows, terms, columns, shift)
		}
	}
}
