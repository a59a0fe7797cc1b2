package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMultiplyEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(rng.NormFloat64())
		}
		return values
	}
	for columns := MatrixLanes; columns <= 20*MatrixLanes; columns += MatrixLanes {
		rows, inner := 6+rng.IntN(20), 1+rng.IntN(50)
		a, b := random(rows*inner), random(inner*columns)
		before := random((rows + 2) * columns) // a spare row at each end shows a stray write
		want := slices.Clone(before)
		multiplyGo(want[columns:], a, b, rows, inner, columns)
		for _, s := range supported() {
			got := slices.Clone(before)
			s.multiply(got[columns:], a, b, rows, inner, columns)
			if !slices.Equal(got, want) {
				t.Errorf("%s differs on %dx%d times %dx%d", s, rows, inner, inner, columns)
			}
		}
	}
}

func TestMultiply(t *testing.T) {
	got := make([]float32, 8)
	Multiply(got, []float32{1, 10}, []float32{1, 2, 3, 4, 5, 6, 7, 8, 8, 7, 6, 5, 4, 3, 2, 1}, 8)
	if want := []float32{81, 72, 63, 54, 45, 36, 27, 18}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
