package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

// add gives row i the ID i.
func add(c *index.Columns, basis *index.Basis, rows []feature.Signature, first, end int) *index.Columns {
	return c.Apply(func(yield func(index.Image) bool) {
		for i := first; i < end; i++ {
			yield(index.Image{ID: uint64(i), Signatures: rows[i : i+1], Basis: basis, Coefficients: basis.Coefficients(rows[i : i+1])})
		}
	}, nil)
}

func trained(rows []feature.Signature) *index.Basis {
	var sample [][]float64
	for i := 0; i < len(rows); i += len(rows)/axial.MaxSample + 1 {
		sample = append(sample, index.Floats(&rows[i]))
	}
	return &index.Basis{Basis: measure.Must(axial.Train(context.Background(), sample, axial.Training{Scheme: axial.PCA, Size: index.DefaultSize}))}
}

func probe(s feature.Signature) []feature.Probe {
	return []feature.Probe{{Signature: s, MinCorrelation: correlation}}
}

// oneView compares with FAISS's time and answers, if it has them.
func oneView(rows, queries []feature.Signature, files [][]byte, flat time.Duration, answers [][]uint64) {
	for i, basis := range []*index.Basis{index.Fixed(), trained(rows)} {
		columns := add(new(index.Columns), basis, rows, 0, len(rows))
		runtime.GC()
		var times measure.Times
		measure.OnThreads(1, func() { times = measure.Repeat(len(queries), func(i int) { columns.Search(probe(queries[i])) }) })
		fmt.Printf("ours, %s, %s basis: %s (p99 %s), %d bytes a row", index.Kernel(), []string{"fixed", "trained"}[i],
			measure.Show(times.Median()), measure.Show(times.P99()), columns.Memory()/int64(len(rows)))
		if flat > 0 {
			fmt.Printf(", %.1fx FAISS; %s", measure.Ratio(flat, times.Median()), agreement(columns, rows, queries, answers))
		}
		var views [][]feature.Probe
		for _, file := range files[:min(len(files), 60)] {
			views = append(views, feature.NewQuery(measure.Must(raster.Decode(file, raster.Limits{})), false).Probes(feature.Edited))
		}
		measure.OnThreads(1, func() { times = measure.Repeat(len(views), func(i int) { columns.Search(views[i]) }) })
		fmt.Printf("\n  the views of Edited: %s; %s\n", measure.Show(times.Median()), storedSize(basis, rows))
	}
}

func storedSize(basis *index.Basis, rows []feature.Signature) string {
	n, stored := min(len(rows), 10_000), 0
	for i := range n {
		v := codec.Vector{Signatures: rows[i][:], Coefficients: basis.Coefficients(rows[i : i+1])}
		stored += len(v.Append(nil))
	}
	values := len(rows[0]) + basis.Size()
	return fmt.Sprintf("a vector is %d bytes in float32, %d quantised and %.1f stored", 4*values, len(rows[0])+basis.Width(), float64(stored)/float64(n))
}

func agreement(columns *index.Columns, rows, queries []feature.Signature, answers [][]uint64) string {
	var found, differ int
	var farthest float64
	for i, theirs := range answers {
		ours := columns.Search(probe(queries[i]))
		found += len(ours)
		for _, id := range slices.Concat(ours, theirs) {
			if slices.Contains(ours, id) != slices.Contains(theirs, id) {
				differ, farthest = differ+1, max(farthest, math.Abs(feature.Correlation(&queries[i], &rows[id])-correlation))
			}
		}
	}
	return fmt.Sprintf("%d answers, of which %d differ, by at most %.0e from the threshold", found, differ, farthest)
}

// allPairs does as DB.Duplicates does: each block of rows searches those so far.
// The time includes projecting them and building the index.
func allPairs(rows []feature.Signature) {
	found, columns := 0, new(index.Columns)
	ours := measure.Time(func() {
		for first := 0; first < len(rows); first += 256 {
			end := min(first+256, len(rows))
			columns = add(columns, index.Fixed(), rows, first, end)
			var queries [][]feature.Probe
			for _, s := range rows[first:end] {
				queries = append(queries, probe(s))
			}
			for i, ids := range columns.SearchEach(context.Background(), queries...) {
				earlier, _ := slices.BinarySearch(ids, uint64(first+i))
				found += earlier
			}
		}
	})
	fmt.Printf("all pairs of %d signatures, %d threads, correlation %v\n", len(rows), runtime.GOMAXPROCS(0), correlation)
	fmt.Printf("ours: %s, %d pairs\n", measure.Show(ours), found)
	if *alone {
		return
	}
	var theirs time.Duration
	peer := runFAISS(rows, rows, runtime.GOMAXPROCS(0))
	for _, t := range peer.Times() {
		theirs += t
	}
	fmt.Printf("FAISS %s, in batches: %s, %d pairs; ours is %.1fx\n", peer.Build, measure.Show(theirs), (peer.Pairs-len(rows))/2, measure.Ratio(theirs, ours))
}
