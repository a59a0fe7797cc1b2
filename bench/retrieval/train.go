package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

const (
	tableRow = 512 // bytes, as package builtin reads them
	// shrinkage is added to the variance within classes, as a share of its mean.
	// Of 0.3, 1 and 3, this did best on a collection left out of training.
	shrinkage = 1
)

// halfMirrored mirrors every second opaque image, as collections tend to have
// their objects face one way.
func halfMirrored(file []byte, i int) ([]byte, error) {
	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		return nil, err
	}
	if i%2 == 1 && r.Alpha == nil {
		for row := range slices.Chunk(r.Y[:], raster.Side) {
			slices.Reverse(row)
		}
		for y := range raster.ChromaSide {
			slices.Reverse(r.Cb[y*raster.ChromaSide:][:raster.ChromaSide])
			slices.Reverse(r.Cr[y*raster.ChromaSide:][:raster.ChromaSide])
		}
	}
	return builtin.Extract(r), nil
}

// train finds the axes of the last feature by linear discriminant analysis of
// the detailed features before it. Each set counts equally.
func train(file string, sets [][]class) error {
	from, to := 0, 0
	for _, f := range features[:len(features)-1] {
		if to += f.Size(); f.Size() < 16 {
			from = to
		}
	}
	n := to - from
	mean, within, between := make([]float64, n), mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	for _, classes := range sets {
		m, w, b := scatter(classes, from, to)
		floats.AddScaled(mean, 1/float64(len(sets)), m)
		within.AddSym(within, w)
		b.ScaleSym(mat.Trace(w)/mat.Trace(b), b) // or the easier set would decide
		between.AddSym(between, b)
	}
	axes, err := discriminants(within, between, features[len(features)-1].Size())
	if err != nil {
		return err
	}

	count, _ := axes.Dims()
	table := slices.Repeat([]byte{128}, (1+count)*tableRow)
	peak := max(mat.Max(axes), -mat.Min(axes))
	for i, m := range mean {
		table[from+i] = byte(math.Round(m))
		for a := range count {
			table[(1+a)*tableRow+from+i] = byte(128 + math.Round(axes.At(a, i)*127/peak))
		}
	}
	return os.WriteFile(file, table, 0o644)
}

// scatter returns the mean of bytes from to to of the values, and their
// covariance within and between classes.
func scatter(classes []class, from, to int) (mean []float64, within, between *mat.SymDense) {
	n := to - from
	mean, within, between = make([]float64, n), new(mat.SymDense), new(mat.SymDense)
	centres := mat.NewDense(len(classes), n, nil)
	var residuals []float64
	for c, images := range classes {
		centre := centres.RawRowView(c)
		for _, values := range images {
			for i, v := range values[from:to] {
				centre[i] += float64(v) / float64(len(images))
			}
		}
		for _, values := range images {
			for i, v := range values[from:to] {
				residuals = append(residuals, float64(v)-centre[i])
			}
		}
		floats.AddScaled(mean, 1/float64(len(classes)), centre)
	}
	stat.CovarianceMatrix(within, mat.NewDense(len(residuals)/n, n, residuals), nil)
	stat.CovarianceMatrix(between, centres, nil)
	return mean, within, between
}

// discriminants returns, as rows and best first, the axes with the most variance
// between classes for that within them. Better axes are a little longer.
func discriminants(within, between *mat.SymDense, count int) (*mat.Dense, error) {
	n := within.SymmetricDim()
	ridge := shrinkage * mat.Trace(within) / float64(n)
	for i := range n {
		within.SetSym(i, i, within.At(i, i)+ridge)
	}
	var whiten mat.SymDense
	if err := whiten.PowPSD(within, -0.5); err != nil {
		return nil, fmt.Errorf("the images of each class are too alike to train on: %w", err)
	}
	var whitened, vectors mat.Dense
	whitened.Product(&whiten, between, &whiten)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, whitened.RawMatrix().Data), true) {
		return nil, errors.New("the classes are too alike to train on")
	}
	eigen.VectorsTo(&vectors)
	vectors.Mul(&whiten, &vectors)
	axes, ratios := mat.NewDense(count, n, nil), eigen.Values(nil)
	for a := range count {
		axis := mat.Col(axes.RawRowView(a), n-1-a, &vectors)
		// The sign is arbitrary: fix it, so that training again changes little.
		floats.Scale(math.Copysign(math.Pow(max(ratios[n-1-a], 0), 0.25), floats.Max(axis)+floats.Min(axis)), axis)
	}
	return axes, nil
}
