package axial_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/axialdb/axialdb/index/axial"
)

// clustered returns n images of the given side, each near one of k centres.
func clustered(seed uint64, n, k, side int, noise float64) (images, centres [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range k {
		centres = append(centres, gaussian(rng, side*side))
	}
	for i := range n {
		x := gaussian(rng, side*side)
		images = append(images, floats.AddScaledTo(x, centres[i%k], noise, x))
	}
	return images, centres
}

// train checks that the basis has the size asked for, of finite unit images.
func train(t *testing.T, images [][]float64, training axial.Training) *axial.Basis {
	t.Helper()
	b, err := axial.Train(t.Context(), images, training)
	if err != nil {
		t.Fatalf("%+v: %v", training, err)
	}
	if b.Size() != training.Size {
		t.Fatalf("%+v: size %d", training, b.Size())
	}
	for i, row := range b.Images() {
		if length := floats.Norm(row, 2); !(math.Abs(length-1) < 1e-9) {
			t.Fatalf("%+v: image %d has length %v", training, i, length)
		}
	}
	return b
}

// leftOut is the mean share of an image's energy that is outside the basis.
func leftOut(b *axial.Basis, images [][]float64) (share float64) {
	for _, x := range images {
		_, r := b.Project(x)
		share += r * r / float64(len(images))
	}
	return share
}

var learning = []axial.Scheme{axial.Random, axial.Splitting, axial.Pairwise, axial.PCA}

func TestTrainingLearnsTheImages(t *testing.T) {
	images, _ := clustered(1, 800, 12, 16, 0.3)
	fixed, err := axial.Fixed(16, 24)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[axial.Scheme]float64{}
	for _, scheme := range learning {
		b := train(t, images[:400], axial.Training{Scheme: scheme, Size: 24})
		seen[scheme] = leftOut(b, images[:400])
		if got, untrained := leftOut(b, images[400:]), leftOut(fixed, images[400:]); got > untrained/4 {
			t.Errorf("%s leaves out %.3f of new images, and the fixed basis %.3f", scheme, got, untrained)
		}
	}
	for scheme, share := range seen {
		if share < seen[axial.PCA] {
			t.Errorf("%s leaves out %v, less than the optimum of %v", scheme, share, seen[axial.PCA])
		}
	}
}

func TestPairwiseFindsEveryCluster(t *testing.T) {
	images, centres := clustered(2, 600, 20, 8, 0.2)
	b := train(t, images, axial.Training{Scheme: axial.Pairwise, Size: 20})
	for i, centre := range centres {
		if best := slices.Max(b.Coefficients(centre)); best < 0.998 {
			t.Errorf("centre %d: best cosine %v", i, best)
		}
	}
}

func TestToleranceEndsRefinement(t *testing.T) {
	images, _ := clustered(3, 1000, 1000, 6, 0)
	fit := func(tolerance float64) (sum float64) {
		b := train(t, images, axial.Training{Scheme: axial.Random, Size: 16, Tolerance: tolerance})
		for _, x := range images {
			sum += slices.Max(b.Coefficients(x))
		}
		return sum
	}
	if loose, usual, tight := fit(0.5), fit(0), fit(1e-9); loose >= usual || usual >= tight {
		t.Errorf("the fit should rise as the tolerance falls: %v, %v, %v", loose, usual, tight)
	}
}

func TestTrainingIsRepeatable(t *testing.T) {
	images, _ := clustered(4, 300, 300, 16, 0)
	before, _ := clustered(4, 300, 300, 16, 0)
	sizes := []int{16, 37, 256}
	if testing.Short() {
		sizes = sizes[:2]
	}
	for _, scheme := range axial.Schemes() {
		for _, size := range sizes {
			training := axial.Training{Scheme: scheme, Size: size, Seed: 7}
			first := train(t, images, training).Images()
			if !reflect.DeepEqual(first, train(t, images, training).Images()) {
				t.Errorf("%+v gives two bases", training)
			}
			training.Seed++
			if scheme == axial.Random && reflect.DeepEqual(first, train(t, images, training).Images()) {
				t.Errorf("%+v ignores its seed", training)
			}
		}
	}
	if !reflect.DeepEqual(images, before) {
		t.Error("training changed the images")
	}
}

func TestTrainingOnLittle(t *testing.T) {
	few, _ := clustered(5, 5, 5, 8, 0)
	blank, opposite := make([]float64, 64), floats.ScaleTo(make([]float64, 64), -1, few[0])
	var plane [][]float64
	for i := range 200 {
		plane = append(plane, floats.AddScaledTo(make([]float64, 64), few[0], float64(i-100)/30, few[1]))
	}
	for name, images := range map[string][][]float64{
		"one":            few[:1],
		"fewer than 16":  few,
		"identical":      slices.Repeat(few[:1], 500),
		"empty clusters": append(slices.Repeat(few[:1], 500), few...),
		"mostly blank":   append(slices.Repeat([][]float64{blank}, 2*axial.MaxSample), few[0]),
		"dependent":      plane,
		"zero mean":      {few[0], opposite},
		"extreme":        {floats.ScaleTo(make([]float64, 64), 1e150, few[0]), floats.ScaleTo(make([]float64, 64), 1e-150, few[1])},
	} {
		for _, scheme := range axial.Schemes() {
			b := train(t, images, axial.Training{Scheme: scheme, Size: 16})
			if _, r := b.Project(images[len(images)-1]); scheme != axial.Blocking && !(r < 1e-3) {
				t.Errorf("%s, %s: the basis leaves out %v of an image that it has room for", name, scheme, r)
			}
		}
	}
}

func TestBlocksTileTheFrame(t *testing.T) {
	for _, side := range []int{5, 16, 17} {
		images, _ := clustered(6, 1, 1, side, 0)
		for size := axial.MinSize; size <= min(axial.MaxSize, side*side); size += 1 + size/16 {
			covers := make([]int, side*side)
			for _, row := range train(t, images, axial.Training{Scheme: axial.Blocking, Size: size}).Images() {
				for i, v := range row {
					if v != 0 {
						covers[i]++
					}
				}
			}
			if slices.Min(covers) != 1 || slices.Max(covers) != 1 {
				t.Fatalf("side %d, size %d: pixels are covered %v times", side, size, covers)
			}
		}
	}
}

func TestTrainingErrors(t *testing.T) {
	good, _ := clustered(7, 3, 3, 8, 0)
	large, _ := clustered(7, 1, 1, 33, 0)
	usual := axial.Training{Scheme: axial.PCA, Size: 16}
	with := func(v float64) [][]float64 { return [][]float64{good[0], append([]float64{v}, good[1][1:]...)} }
	for _, c := range []struct {
		images   [][]float64
		training axial.Training
		want     error
		says     string
	}{
		{good, axial.Training{Scheme: "best", Size: 16}, axial.ErrScheme, "random splitting pairwise blocking pca"},
		{good, axial.Training{Scheme: axial.PCA, Size: 15}, axial.ErrSize, "16 to 256"},
		{good, axial.Training{Scheme: axial.PCA, Size: 257}, axial.ErrSize, "16 to 256"},
		{good, axial.Training{Scheme: axial.PCA, Size: 65}, axial.ErrSize, "at most 64"},
		{good, axial.Training{Scheme: axial.PCA, Size: 16, Tolerance: math.NaN()}, axial.ErrTolerance, "between 0 and 1"},
		{nil, usual, axial.ErrBasis, "no image"},
		{[][]float64{{}}, usual, axial.ErrBasis, "no square"},
		{[][]float64{good[0][:63]}, usual, axial.ErrBasis, "no square"},
		{[][]float64{good[0], good[1][:49]}, usual, axial.ErrBasis, "image 1"},
		{with(math.NaN()), usual, axial.ErrBasis, "image 1"},
		{with(math.Inf(-1)), usual, axial.ErrBasis, "image 1"},
		{[][]float64{make([]float64, 64)}, usual, axial.ErrBasis, "blank"},
		{large, usual, axial.ErrBasis, "at most 32"},
	} {
		b, err := axial.Train(t.Context(), c.images, c.training)
		if b != nil || !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%+v: got %v, want %v with %q", c.training, err, c.want, c.says)
		}
	}
}

func TestProgressAndCancelling(t *testing.T) {
	images, _ := clustered(8, 500, 500, 8, 0)
	for _, scheme := range learning {
		var seen []int
		training := axial.Training{Scheme: scheme, Size: 20}
		training.Progress = func(done, total int) { seen = append(seen, total-done) }
		train(t, images, training)
		if slices.Reverse(seen); len(seen) < 3 || seen[0] != 0 || !slices.IsSorted(seen) {
			t.Errorf("%s: work left, latest first: %v", scheme, seen)
		}

		for _, last := range []int{1, len(seen) / 2, len(seen) - 1} {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			training.Progress = func(int, int) {
				if calls++; calls == last {
					cancel()
				}
			}
			if b, err := axial.Train(ctx, images, training); b != nil || !errors.Is(err, context.Canceled) || calls != last {
				t.Errorf("%s, cancelled at report %d: %v after %d", scheme, last, err, calls)
			}
			cancel()
		}
	}
}
