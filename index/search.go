package index

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Search returns, in order, the IDs of exactly the images that pass: those
// with a signature whose correlation with some probe is at least that probe's
// minimum, and which that probe's screen admits.
func (c *Columns) Search(probes []feature.Probe) []uint64 {
	return c.SearchEach(context.Background(), probes)[0]
}

// SearchEach is Search for several queries, in one pass over the memory. It is
// fastest with a few hundred probes in all. It stops early if ctx ends.
func (c *Columns) SearchEach(ctx context.Context, queries ...[]feature.Probe) [][]uint64 {
	return newSearch(c, queries).run(ctx)
}

// SearchSome is Search, but stops early if ctx ends, or once it has found enough. An enough
// of 0 is no limit. If it returns fewer than that and ctx has not ended, they are all.
func (c *Columns) SearchSome(ctx context.Context, probes []feature.Probe, enough int) []uint64 {
	s := newSearch(c, [][]feature.Probe{probes})
	s.enough = enough
	return s.run(ctx)[0]
}

func (s *search) run(ctx context.Context) [][]uint64 {
	s.prepare(kernel.PrefersSmall(len(s.probes)))
	found := make([][]uint64, s.queries)
	var mu sync.Mutex
	// Another goroutine takes tens of microseconds to start.
	Spread(len(s.segments), 1+24/(1+len(s.probes)/8), func(tasks func(func(int) bool)) {
		w := s.newWorker()
		for i := range tasks {
			if ctx.Err() != nil || s.satisfied.Load() {
				break
			}
			w.scan(s.segments[i])
		}
		w.finish()
		mu.Lock()
		defer mu.Unlock()
		for q, ids := range w.found {
			found[q] = append(found[q], ids...)
		}
	})
	for q := range found {
		slices.Sort(found[q])
		found[q] = slices.Compact(found[q])
	}
	return found
}

// FalseAlarms counts the pairs of a row and a probe that do not pass, and that
// all the coefficients together cannot rule out. The fewer, the better the basis.
func (c *Columns) FalseAlarms(probes []feature.Probe) int {
	s := newSearch(c, [][]feature.Probe{probes})
	s.prepare(false) // the same on every CPU
	w := s.newWorker()
	w.level, w.counting = whole, true
	for _, seg := range s.segments {
		w.scan(seg)
	}
	w.finish()
	return w.falseAlarms
}

// Passes is Search's test, for one image.
func Passes(probes []feature.Probe, signatures []feature.Signature) bool {
	var refused *feature.Screen // the last that did
	for i := range probes {
		probe := &probes[i]
		if refused != nil && probe.Screen == refused {
			continue
		}
		for j := range signatures {
			if !finds(probe, &signatures[j]) {
				continue
			}
			if probe.Screen.Admits(signatures) {
				return true
			}
			refused = probe.Screen
			break
		}
	}
	return false
}

func finds(probe *feature.Probe, row *feature.Signature) bool {
	return !row.IsGrain() && feature.Correlation(&probe.Signature, row) >= probe.MinCorrelation
}

// A search is what its workers share.
type search struct {
	segments []*segment
	queries  int
	probes   []feature.Probe
	query    []int     // of each probe
	least    []float32 // for each probe, a little below its length times its minimum
	prepared map[*Basis]*scan

	enough    int // for the first query, or 0
	satisfied atomic.Bool
}

func newSearch(c *Columns, queries [][]feature.Probe) *search {
	s := &search{queries: len(queries), probes: slices.Concat(queries...), prepared: map[*Basis]*scan{}}
	for q, probes := range queries {
		for i := range probes {
			s.least = append(s.least, leastDot(&probes[i]))
			s.query = append(s.query, q)
		}
	}
	if len(s.probes) > 0 {
		s.segments = c.segments
	}
	return s
}

func (s *search) prepare(small bool) {
	for _, seg := range s.segments {
		if s.prepared[seg.basis] == nil {
			s.prepared[seg.basis] = new(seg.basis.probes(s.probes, small))
		}
	}
}

func leastDot(p *feature.Probe) float32 {
	const margin = 1e-5 // some 20 times the rounding of five float32 operations
	return float32(p.MinCorrelation-margin) * length(&p.Signature)
}

// A survivor is a pair that the bound did not rule out.
type survivor struct{ row, probe int32 }

// A worker scans segments. It compares the survivors of each in full only after
// scanning the next, by when their signatures have arrived from memory.
type worker struct {
	*search
	*scratch
	last        *segment // whose survivors wait
	level       int
	credit      int  // what the level has saved so far
	trusted     bool // the level has had its first credit
	falseAlarms int
	counting    bool // every false alarm, even among the rows of an image that is found
	found       [][]uint64
}

type scratch struct {
	masks     []uint64
	survivors []survivor
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *search) newWorker() *worker {
	w := &worker{search: s, scratch: scratches.Get().(*scratch), found: make([][]uint64, s.queries)}
	w.masks = slices.Grow(w.masks[:0], segmentRows/kernel.TileRows*len(s.probes))
	if len(s.probes) == 1 {
		w.level = outline
	}
	return w
}

func (w *worker) finish() {
	w.compare()
	scratches.Put(w.scratch)
}

func (w *worker) scan(seg *segment) {
	masks := w.bound(seg)
	w.compare()
	signatures, lengths := seg.signatures(), seg.lengths()
	for i, mask := range masks {
		if mask == 0 {
			continue
		}
		if w.enough > 0 && len(w.survivors) >= kernel.TileRows && w.hasEnough(seg) {
			return
		}
		tile, probe := i/len(w.probes), i%len(w.probes)
		for mask &^= seg.dead[tile]; mask != 0; mask &= mask - 1 {
			row := tile*kernel.TileRows + bits.TrailingZeros64(mask)
			kernel.Prefetch((*[256]int8)(&signatures[row]))
			kernel.PrefetchFloat(&lengths[row])
			w.survivors = append(w.survivors, survivor{int32(row), int32(probe)})
		}
	}
	w.last = seg
}

// hasEnough compares the survivors of a segment so far, without waiting for the rest.
func (w *worker) hasEnough(seg *segment) bool {
	w.last = seg
	w.compare()
	slices.Sort(w.found[0])
	w.found[0] = slices.Compact(w.found[0])
	if len(w.found[0]) >= w.enough {
		w.satisfied.Store(true)
	}
	return w.satisfied.Load()
}

func (w *worker) compare() {
	if len(w.survivors) == 0 {
		return
	}
	signatures, lengths := w.last.signatures(), w.last.lengths()
	// Most views of a query find a look-alike, and one verdict does for them all. The
	// survivors of a tile come together, in the order of their probes.
	type batch struct {
		tile, query int
		screen      *feature.Screen
	}
	var current batch
	var judged uint64 // rows of the current batch's tile
	for _, s := range w.survivors {
		row, probe := int(s.row), &w.probes[s.probe]
		next := batch{row / kernel.TileRows, w.query[s.probe], probe.Screen}
		if next != current {
			current, judged = next, 0
		}
		if judged>>(row%kernel.TileRows)&1 != 0 && !w.counting {
			continue
		}
		dot := kernel.Dot(signatures[row][:], probe.Signature[:])
		if float32(dot) < w.least[s.probe]*lengths[row] || !finds(probe, &signatures[row]) {
			w.falseAlarms++
			continue
		}
		first, end := w.last.rowsOfImage(row)
		for r := first; r < end; r++ {
			if r/kernel.TileRows == current.tile {
				judged |= 1 << (r % kernel.TileRows)
			}
		}
		if probe.Screen.Admits(signatures[first:end]) {
			w.found[current.query] = append(w.found[current.query], w.last.ids[row])
		}
	}
	w.survivors = w.survivors[:0]
}
