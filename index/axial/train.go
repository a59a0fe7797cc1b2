package axial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Scheme is a way of choosing basis images.
type Scheme string

// The first three schemes choose where clustering starts, and the basis images
// are the centroids that it ends with.
const (
	// Random starts from images picked at random.
	Random Scheme = "random"
	// Splitting starts from one cluster, and splits clusters in two.
	Splitting Scheme = "splitting"
	// Pairwise starts from a cluster for each image, and merges the nearest pairs.
	Pairwise Scheme = "pairwise"
	// Blocking takes basis images that each cover one block of the frame. The
	// paper names this scheme without defining it.
	Blocking Scheme = "blocking"
	// PCA takes the principal components about the origin: the basis that leaves
	// out least of the images. It takes images of side at most 32.
	PCA Scheme = "pca"
)

// Schemes lists every scheme.
func Schemes() []Scheme { return []Scheme{Random, Splitting, Pairwise, Blocking, PCA} }

// The range of a trained basis's size.
const (
	MinSize = 16
	MaxSize = 256
)

// MaxSample is the most images that Train learns from. Given more, it picks that
// many at random.
const MaxSample = 8192

const defaultTolerance = 1e-3

// Errors in a Training.
var (
	ErrScheme    = errors.New("unknown scheme")
	ErrSize      = errors.New("invalid basis size")
	ErrTolerance = errors.New("invalid tolerance")
)

// A Training says how to choose a basis.
type Training struct {
	Scheme Scheme
	Size   int // the number of basis images, from MinSize to MaxSize

	// Seed makes training repeatable: equal seeds and images give an equal basis,
	// on one kind of CPU.
	Seed uint64

	// Tolerance ends clustering once a round changes the distortion by no more
	// than this share (equation 5), or after 100 rounds. 0 means 0.001.
	Tolerance float64

	// Progress, if not nil, is called by Train's own goroutine as done rises to total.
	Progress func(done, total int)
}

// Check reports whether the scheme, size and tolerance are valid.
func (t Training) Check() error {
	switch {
	case !slices.Contains(Schemes(), t.Scheme):
		return fmt.Errorf("%w %q: choose one of %v", ErrScheme, t.Scheme, Schemes())
	case t.Size < MinSize || t.Size > MaxSize:
		return fmt.Errorf("%w %d: choose from %d to %d", ErrSize, t.Size, MinSize, MaxSize)
	case !(t.Tolerance >= 0 && t.Tolerance < 1):
		return fmt.Errorf("%w %v: choose between 0 and 1, or 0 for the default", ErrTolerance, t.Tolerance)
	}
	return nil
}

// Train chooses a basis of t.Size images that suits the given ones, which are
// square, of one size, and row by row.
//
// As coefficients are cosines, only an image's direction counts: each is taken
// at unit length, and blank (all zero) ones are ignored. For coefficients that
// are correlations, subtract each image's mean first. If the images have too few
// independent directions, waves of the [Fixed] basis make up the size.
//
// Errors match those of [Training.Check], [ErrBasis] if the images are unusable,
// or ctx.Err().
func Train(ctx context.Context, images [][]float64, t Training) (*Basis, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	if t.Tolerance == 0 {
		t.Tolerance = defaultTolerance
	}
	tr := &trainer{Training: t, ctx: ctx, rng: rand.New(rand.NewPCG(t.Seed, 0))}
	if err := tr.draw(images); err != nil {
		return nil, err
	}
	choose := map[Scheme]func() ([]vector, error){
		Random: tr.random, Splitting: tr.splitting, Pairwise: tr.pairwise, Blocking: tr.blocking, PCA: tr.pca,
	}
	rows, err := choose[t.Scheme]()
	if err != nil {
		return nil, err
	}
	b, err := tr.complete(rows)
	if err != nil {
		return nil, err
	}
	tr.report(percent)
	return b, nil
}

// A trainer is one run of Train.
type trainer struct {
	Training
	ctx    context.Context
	rng    *rand.Rand
	side   int
	sample []vector // of unit length, in random order

	done, from, to int // percentages: reported so far, and the current stage's
}

// draw takes the sample.
func (t *trainer) draw(images [][]float64) error {
	if len(images) == 0 {
		return fmt.Errorf("%w: there is no image to train on", ErrBasis)
	}
	dim := len(images[0])
	if t.side = int(math.Sqrt(float64(dim))); dim == 0 || t.side*t.side != dim {
		return fmt.Errorf("%w: image 0 has %d values, which make no square", ErrBasis, dim)
	}
	if t.Size > dim {
		return fmt.Errorf("%w %d: images of side %d allow at most %d", ErrSize, t.Size, t.side, dim)
	}
	for _, i := range t.rng.Perm(len(images)) {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		length := floats.Norm(images[i], 2)
		if len(images[i]) != dim || math.IsNaN(length) || math.IsInf(length, 0) {
			return fmt.Errorf("%w: image %d is not %d finite values", ErrBasis, i, dim)
		}
		if length == 0 {
			continue
		}
		x := make(vector, dim)
		for j, v := range images[i] {
			x[j] = float32(v / length)
		}
		if t.sample = append(t.sample, x); len(t.sample) == MaxSample {
			break
		}
	}
	if len(t.sample) == 0 {
		return fmt.Errorf("%w: all %d images are blank", ErrBasis, len(images))
	}
	return nil
}

// complete makes a basis of the full size from the rows that a scheme chose.
func (t *trainer) complete(rows []vector) (*Basis, error) {
	images := make([][]float64, len(rows))
	for i, row := range rows {
		for _, v := range row {
			images[i] = append(images[i], float64(v))
		}
	}
	if b, err := NewBasis(images); err == nil && b.Size() == t.Size {
		return b, nil
	}
	waves, err := Fixed(t.side, t.Size)
	if err != nil {
		return nil, err
	}
	b, err := NewBasis(append(images, waves.Images()...))
	if err != nil {
		return nil, err
	}
	return NewBasis(b.Images()[:min(t.Size, b.Size())])
}

const percent = 100

// stage begins a part of the work that ends at the given percentage.
func (t *trainer) stage(to int) { t.from, t.to = t.to, to }

// step reports how much of the stage is done, and whether to go on.
func (t *trainer) step(done, total int) error {
	t.report(min(t.from+(t.to-t.from)*done/total, percent-1))
	return t.ctx.Err()
}

func (t *trainer) report(done int) {
	if t.Progress != nil && done > t.done {
		t.done = done
		t.Progress(done, percent)
	}
}
