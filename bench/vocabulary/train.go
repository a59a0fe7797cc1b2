package main

import (
	"log"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/index/local/keypoint"
)

const (
	size = keypoint.DescriptorSize

	shrinkage     = 0.3 // is added to the variance that edits cause, as a share of its mean
	clusterRounds = 12
	mostClustered = 80_000 // descriptors
)

func train(descriptors []keypoint.Descriptor, pairs []pair) *keypoint.Vocabulary {
	rng := rand.New(rand.NewPCG(1, 1))
	v := new(keypoint.Vocabulary)
	rng.Shuffle(len(descriptors), func(i, j int) { descriptors[i], descriptors[j] = descriptors[j], descriptors[i] })
	rows := mat.NewDense(min(len(descriptors), mostClustered), size, nil)
	rows.Apply(func(i, j int, _ float64) float64 { return float64(descriptors[i][j]) }, rows)
	for j := range v.Mean {
		v.Mean[j] = float32(stat.Mean(mat.Col(nil, j, rows), nil))
	}
	rows.Apply(func(_, j int, value float64) float64 { return value - float64(v.Mean[j]) }, rows)
	moves := mat.NewDense(len(pairs), size, nil)
	moves.Apply(func(i, j int, _ float64) float64 { return float64(pairs[i][0][j]) - float64(pairs[i][1][j]) }, moves)

	projection := steadiestAxes(rows, moves)
	store(v.Projection[:], projection)
	var projected mat.Dense
	projected.Mul(rows, projection)
	residuals := mat.DenseCopyOf(projected.Slice(0, rows.RawMatrix().Rows, 0, keypoint.WordAxes))
	centres, nearest := cluster(residuals, false)
	store(v.Centres[:], centres)
	for i, centre := range nearest {
		floats.Sub(residuals.RawRowView(i), centres.RawRowView(centre))
		normalise(residuals.RawRowView(i))
	}
	bearings, _ := cluster(residuals, true)
	store(v.Bearings[:], bearings)

	random := mat.NewDense(keypoint.Axes, keypoint.Axes, nil)
	random.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, random)
	var factors mat.QR
	factors.Factorize(random)
	factors.QTo(random)
	store(v.Directions[:], random)
	return v
}

func store(dst []float32, m *mat.Dense) {
	for i, value := range m.RawMatrix().Data {
		dst[i] = float32(value)
	}
}

// steadiestAxes returns, as columns, the axes on which descriptors vary most for how
// far edits move them. The best are first.
func steadiestAxes(descriptors, moves *mat.Dense) *mat.Dense {
	var all, noise, whiten mat.SymDense
	stat.CovarianceMatrix(&all, descriptors, nil)
	stat.CovarianceMatrix(&noise, moves, nil)
	ridge := shrinkage * mat.Trace(&noise) / size
	for i := range size {
		noise.SetSym(i, i, noise.At(i, i)+ridge)
	}
	measure.Check(whiten.PowPSD(&noise, -0.5))
	var whitened, vectors mat.Dense
	whitened.Product(&whiten, &all, &whiten)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, whitened.RawMatrix().Data), true) {
		log.Fatal("the descriptors are too alike to train on")
	}
	eigen.VectorsTo(&vectors)
	vectors.Mul(&whiten, &vectors)
	axes := mat.NewDense(size, keypoint.Axes, nil)
	for rank := range keypoint.Axes {
		axes.SetCol(rank, mat.Col(nil, size-1-rank, &vectors))
	}
	return axes
}

func normalise(row []float64) { floats.Scale(1/max(floats.Norm(row, 2), 1e-9), row) }

// cluster returns the centres of the rows, which are in random order, and the one that
// is nearest to each row. It is k-means, with centres of length 1 if onSphere is true.
func cluster(rows *mat.Dense, onSphere bool) (centres *mat.Dense, nearest []int) {
	n, width := rows.Dims()
	centres = mat.DenseCopyOf(rows.Slice(n-keypoint.Entries, n, 0, width))
	for range clusterRounds {
		var counts [keypoint.Entries]float64
		sums := mat.DenseCopyOf(centres) // so that an empty cluster stays where it is
		for i, c := range assign(rows, centres) {
			floats.Add(sums.RawRowView(c), rows.RawRowView(i))
			counts[c]++
		}
		for c, count := range counts {
			floats.ScaleTo(centres.RawRowView(c), 1/(count+1), sums.RawRowView(c))
			if onSphere {
				normalise(centres.RawRowView(c))
			}
		}
	}
	return centres, assign(rows, centres)
}

// assign returns the nearest centre to each row.
func assign(rows, centres *mat.Dense) (nearest []int) {
	n, width := rows.Dims()
	var halfSquares [keypoint.Entries]float64
	for c := range halfSquares {
		halfSquares[c] = floats.Dot(centres.RawRowView(c), centres.RawRowView(c)) / 2
	}
	columns := mat.DenseCopyOf(centres.T())
	for some := range slices.Chunk(rows.RawMatrix().Data[:n*width], 256*width) {
		var products mat.Dense
		products.Mul(mat.NewDense(len(some)/width, width, some), columns)
		for i := range len(some) / width {
			floats.Sub(products.RawRowView(i), halfSquares[:])
			nearest = append(nearest, floats.MaxIdx(products.RawRowView(i)))
		}
	}
	return nearest
}
