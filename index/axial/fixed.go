package axial

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Fixed returns a basis that needs no training, for square images of the given
// side: the size cosine waves (DCT-II) of lowest frequency. The constant image
// comes last, as mean-normalised images have none of it.
func Fixed(side, size int) (*Basis, error) {
	if side < 1 || size < 1 || size > side*side {
		return nil, fmt.Errorf("%w: images of side %d have no %d waves", ErrBasis, side, size)
	}
	type wave struct{ u, v int }
	var waves []wave
	for i := 1; i < side*side; i++ {
		waves = append(waves, wave{i % side, i / side})
	}
	slices.SortStableFunc(waves, func(a, b wave) int { return cmp.Compare(a.u*a.u+a.v*a.v, b.u*b.u+b.v*b.v) })
	waves = append(waves, wave{})

	cos := make([]float64, side*side) // by frequency, then position
	for i := range cos {
		cos[i] = math.Cos(math.Pi * float64(i/side) * (float64(i%side) + 0.5) / float64(side))
	}
	images := make([][]float64, size)
	for i, w := range waves[:size] {
		images[i] = make([]float64, side*side)
		for at := range images[i] {
			images[i][at] = cos[w.u*side+at%side] * cos[w.v*side+at/side]
		}
	}
	return NewBasis(images)
}
