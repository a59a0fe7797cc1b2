package feature

import (
	"math/rand/v2"
	"testing"
)

func TestSoftenWeighsEachSampleWithItsNeighbours(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var src, got [side * side]uint8
	for i := range src {
		src[i] = uint8(min(rng.IntN(400), 255))
	}
	soften(&got, &src)
	weights := [3]int{1, 2, 1}
	for i := range got {
		total := 8
		for n := range 9 {
			x, y := min(max(i%side+n%3-1, 0), side-1), min(max(i/side+n/3-1, 0), side-1)
			total += weights[n%3] * weights[n/3] * int(src[y*side+x])
		}
		if int(got[i]) != total/16 {
			t.Fatalf("sample %d is %d, want %d", i, got[i], total/16)
		}
	}
}
