package axial_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/axialdb/axialdb/index/axial"
)

func gaussian(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func TestCoefficientsAreCosines(t *testing.T) {
	b, err := axial.NewBasis([][]float64{{2, 0, 0}, {0, 0, 0}, {1, 1, 0}, {3, 1, 0}})
	if err != nil {
		t.Fatal(err)
	}
	got, want := b.Coefficients([]float64{3, 0, 4}), []float64{0.6, 0.6 / math.Sqrt2}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v with the blank and the dependent image dropped", got, want)
	}
}

func TestProjectionBoundsTheCosine(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		// The basis images are nearly parallel in some trials.
		common, spread := gaussian(rng, 32), math.Pow(10, -float64(trial%8))
		images := make([][]float64, 1+rng.IntN(40))
		for i := range images {
			images[i] = floats.AddScaledTo(make([]float64, 32), common, spread, gaussian(rng, 32))
		}
		b, err := axial.NewBasis(images)
		if err != nil {
			t.Fatal(err)
		}
		x := gaussian(rng, 32)
		for _, y := range [][]float64{slices.Clone(x), gaussian(rng, 32), common} {
			px, rx := b.Project(x)
			py, ry := b.Project(y)
			bound, cos := floats.Dot(px, py)+rx*ry, floats.Dot(x, y)/floats.Norm(x, 2)/floats.Norm(y, 2)
			if bound < cos || b.Size() == 32 && bound > cos+1e-8 {
				t.Fatalf("trial %d, size %d: bound %v, cosine %v", trial, b.Size(), bound, cos)
			}
		}
	}
}

func TestInvalidBases(t *testing.T) {
	for _, images := range [][][]float64{nil, {{}}, {{0, 0}}, {{1, 0}, {1}}, {{math.NaN()}}, {{math.Inf(1)}}} {
		if _, err := axial.NewBasis(images); !errors.Is(err, axial.ErrBasis) {
			t.Errorf("%v: got %v", images, err)
		}
	}
	if _, err := axial.Fixed(4, 17); !errors.Is(err, axial.ErrBasis) {
		t.Errorf("too many waves: got %v", err)
	}
	if b, err := axial.Fixed(4, 16); err != nil || b.Size() != 16 {
		t.Errorf("all waves: got %v", err)
	}
}
