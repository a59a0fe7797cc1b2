package main

import (
	"errors"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

const (
	// commonplaces is how many directions package feature reads.
	commonplaces = 16
	// chanceLikeness is a correlation that unrelated pictures reach often enough to learn from.
	chanceLikeness = 0.56
)

// fitCommonplaces writes index/feature/commonplace.bin: the principal directions of what
// the signatures of different pictures share, when they correlate well.
func fitCommonplaces(folders []string, path string) error {
	files, err := readFolders(folders)
	if err != nil {
		return err
	}
	const size = len(feature.Signature{})
	columns, moments := columnsOf(files), mat.NewSymDense(size, nil)
	for i, f := range files {
		probes := feature.NewQuery(f.raster, false).Probes(feature.Edited)
		for j := range probes {
			probes[j].MinCorrelation, probes[j].Screen = chanceLikeness, nil
		}
		for _, id := range columns.Search(probes) {
			if id != uint64(i) {
				moments.SymRankOne(moments, 1, mat.NewVecDense(size, bestSum(probes, files[id].rows)))
			}
		}
	}

	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return errors.New("the signatures have no principal directions")
	}
	var directions mat.Dense
	eigen.VectorsTo(&directions) // the greatest last
	var table []byte
	for i := range commonplaces {
		direction := mat.Col(nil, size-1-i, &directions)
		scale := math.MaxInt8 / max(slices.Max(direction), -slices.Min(direction))
		for _, v := range direction {
			table = append(table, byte(int8(math.Round(v*scale))))
		}
	}
	return os.WriteFile(path, table, 0o600)
}

// bestSum adds the probe and the row that correlate best, each at length 1.
func bestSum(probes []feature.Probe, rows []feature.Signature) []float64 {
	var pair [2]*feature.Signature
	best := math.Inf(-1)
	for i := range probes {
		for j := range feature.WithoutGrain(rows) {
			c := feature.Correlation(&probes[i].Signature, &rows[j])
			if c > best {
				best, pair = c, [2]*feature.Signature{&probes[i].Signature, &rows[j]}
			}
		}
	}
	sum := make([]float64, len(pair[0]))
	for _, s := range pair {
		values := index.Floats(s)
		floats.AddScaled(sum, 1/floats.Norm(values, 2), values)
	}
	return sum
}
