package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A pair is two different files that match.
type pair struct {
	a, b      *file
	distance  float64
	confirmed bool
}

// matches are what each method makes of all pairs of files.
type matches struct {
	files, all int
	pairs      []pair                  // nearest first
	withinBits [len(hashNames)][65]int // how many pairs differ in at most so many bits

	rows               int
	probes, candidates atomic.Int64 // at Edited
}

// columnsOf indexes files by their numbers.
func columnsOf(files []*file) *index.Columns {
	return new(index.Columns).Apply(func(yield func(index.Image) bool) {
		for i, f := range files {
			if !yield(index.Image{ID: uint64(i), Signatures: f.rows, Basis: index.Fixed(), Coefficients: index.Fixed().Coefficients(f.rows)}) {
				return
			}
		}
	}, nil)
}

// matchAll finds the pairs within Edited or, for a plot, a little farther.
func matchAll(files []*file, plotting bool) (*matches, error) {
	m := &matches{files: len(files), all: len(files) * (len(files) - 1) / 2}
	columns := columnsOf(files)
	threshold := feature.Edited
	if plotting {
		threshold = farthest
	}

	byFile := make([][]pair, len(files))
	err := corpus.Each(len(files), func(i int) error {
		query := feature.NewQuery(files[i].raster, false)
		probes := query.Probes(feature.Edited)
		m.probes.Add(int64(len(probes)))
		for _, id := range columns.Search(query.Probes(threshold)) {
			if id >= uint64(i) { // the distance is symmetric
				break
			}
			if index.Passes(probes, files[id].rows) {
				m.candidates.Add(1)
			}
			if match, ok := query.Compare(files[id].raster, threshold); ok {
				p := pair{a: files[id], b: files[i], distance: match.Distance}
				if err := p.confirm(); err != nil {
					return err
				}
				byFile[i] = append(byFile[i], p)
			}
		}
		return nil
	})
	m.pairs = slices.Concat(byFile...)
	slices.SortStableFunc(m.pairs, func(p, q pair) int { return cmp.Compare(p.distance, q.distance) })
	for _, f := range files {
		m.rows += len(f.rows)
	}
	m.compareHashes(files)
	return m, err
}

func (m *matches) compareHashes(files []*file) {
	for hash := range m.withinBits {
		within := &m.withinBits[hash]
		for i, f := range files {
			for _, g := range files[:i] {
				within[f.bitsApart(g, hash)]++
			}
		}
		for bits := 1; bits < len(within); bits++ {
			within[bits] += within[bits-1]
		}
	}
}

func (p *pair) confirm() error {
	if p.distance > feature.Same {
		return nil
	}
	a, errA := os.ReadFile(p.a.path)
	b, errB := os.ReadFile(p.b.path)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	result, err := confirm.Files(a, b, raster.Limits{})
	p.confirmed = result.Same
	return err
}

func (m *matches) within(threshold float64) int {
	return count(m.pairs, func(p pair) bool { return p.distance <= threshold })
}

func (m *matches) print(list bool) {
	fmt.Printf("\nof %d pairs of different files, these match:\n", m.all)
	fmt.Printf("%8d at Edited\n%8d at Same\n%8d at Same, and confirmed\n",
		m.within(feature.Edited), m.within(feature.Same), count(m.pairs, func(p pair) bool { return p.confirmed }))
	for hash, name := range hashNames {
		fmt.Printf("%8d by %s\n", m.withinBits[hash][hashBits], name)
	}
	fmt.Printf("\n%.2f rows an image; at Edited, %.1f probes a query pass %.1f in 100,000 pairs\n",
		float64(m.rows)/float64(m.files), float64(m.probes.Load())/float64(m.files), 1e5*float64(m.candidates.Load())/float64(m.all))
	if list {
		fmt.Println()
		for _, p := range m.pairs[:m.within(feature.Edited)] {
			fmt.Printf("%.3f\t%s\t%s\n", p.distance, p.a.path, p.b.path)
		}
	}
}
