package plan

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// A Member is one image, as a tally sees it.
type Member struct {
	ID     uint64
	Hash   uint64   // of its key
	Values [][]byte // in the order of the tally's features
}

func compareMembers(a, b Member) int {
	return cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.ID, b.ID))
}

// A Tally is the order-distribution arrays of a set of images. It is immutable.
//
// The paper compares every image with every other. Here only the witnesses, the
// images with the lowest hashes, are compared with every other, so an insert or
// a delete costs a constant: it is compared with the witnesses, and with a chance
// of limit in n it changes one, who is compared with all n. The arrays depend on
// the images alone, not on their history, and up to limit images are the paper's.
type Tally struct {
	Features  []feature.Feature
	Limit     int
	Witnesses []Member // by hash
	Arrays    []Distribution

	once    sync.Once
	columns [][]byte // the witnesses' values
	related func() [][]float64
}

// NewTally returns that of no images.
func NewTally(features []feature.Feature, limit int) *Tally {
	return &Tally{Features: features, Limit: limit, Arrays: make([]Distribution, len(features))}
}

// Update returns the tally after some images were added and others removed; all
// is the images that there then are. The sequences may reuse their memory, and
// may be run more than once. All is run only if the witnesses change.
func (t *Tally) Update(added, removed, all iter.Seq[Member]) *Tally {
	next := &Tally{Features: t.Features, Limit: t.Limit, Arrays: slices.Clone(t.Arrays)}
	old, lost := ids(t.Witnesses), false
	for m := range removed {
		lost = lost || old[m.ID]
	}
	if lost {
		next.Witnesses = lowest(nil, all, t.Limit)
	} else {
		next.Witnesses = lowest(slices.Clone(t.Witnesses), added, t.Limit)
	}
	now := ids(next.Witnesses)
	left := slices.DeleteFunc(slices.Clone(t.Witnesses), func(m Member) bool { return now[m.ID] })
	entered := slices.DeleteFunc(slices.Clone(next.Witnesses), func(m Member) bool { return old[m.ID] })
	if len(left)+len(entered) >= len(next.Witnesses) { // counting afresh is less work
		clear(next.Arrays)
		left, entered = nil, next.Witnesses
	} else {
		next.count(added, t.Witnesses, nil)
		next.count(removed, nil, t.Witnesses)
	}
	if len(left)+len(entered) > 0 {
		next.count(all, entered, left)
	}
	// Each witness has now been counted with itself too, at distance 0.
	for i, f := range t.Features {
		for sign, witnesses := range map[int64][]Member{-1: entered, 1: left} {
			for _, w := range witnesses {
				var d [1]float32
				f.Distances(d[:], w.Values[i], w.Values[i], nil)
				if class := Class(f, w.Values[i]); class < Classes {
					next.Arrays[i][class][binOf(d[0])] += sign
				}
			}
		}
	}
	return next
}

func ids(members []Member) map[uint64]bool {
	set := make(map[uint64]bool, len(members))
	for _, m := range members {
		set[m.ID] = true
	}
	return set
}

// lowest returns the limit lowest of some members that it may keep, and more.
func lowest(kept []Member, more iter.Seq[Member], limit int) []Member {
	var worst *Member
	cut := func() {
		if slices.SortFunc(kept, compareMembers); len(kept) >= limit {
			kept, worst = kept[:limit], new(kept[limit-1])
		}
	}
	cut()
	for m := range more {
		if worst != nil && compareMembers(m, *worst) > 0 {
			continue
		}
		m.Values = slices.Clone(m.Values)
		for i := range m.Values {
			m.Values[i] = slices.Clone(m.Values[i])
		}
		if kept = append(kept, m); len(kept)/2 >= limit {
			cut()
		}
	}
	cut()
	return kept
}

// chunkRows keeps a chunk of any built-in feature in the first-level cache.
const chunkRows = 512

// count adds the pairs of some witnesses with each image, and subtracts those of
// others.
func (t *Tally) count(images iter.Seq[Member], plus, minus []Member) {
	witnesses := slices.Concat(plus, minus)
	classes := make([][]int, len(t.Features))
	columns, rows := make([][]byte, len(t.Features)), 0
	flush := func() {
		index.Spread(len(t.Features), 1+chunkRows*8/(rows*len(witnesses)+1), func(tasks func(func(int) bool)) {
			distances := make([]float32, rows)
			for i := range tasks {
				f := t.Features[i]
				for _, w := range witnesses[len(classes[i]):] {
					classes[i] = append(classes[i], Class(f, w.Values[i]))
				}
				for j, w := range witnesses {
					sign := int64(1)
					if j >= len(plus) {
						sign = -1
					}
					if classes[i][j] < Classes {
						f.Distances(distances, w.Values[i], columns[i], nil)
						addTo(&t.Arrays[i][classes[i][j]], distances, sign)
					}
				}
				columns[i] = columns[i][:0]
			}
		})
		rows = 0
	}
	for m := range images {
		for i, value := range m.Values {
			columns[i] = append(columns[i], value...)
		}
		if rows++; rows == chunkRows {
			flush()
		}
	}
	if rows > 0 {
		flush()
	}
}

func addTo(bins *[Bins]int64, distances []float32, sign int64) {
	var counts [4 * Bins]uint16 // with room for feature.Absent
	for _, d := range distances {
		counts[uint8(binOf(d))]++
	}
	for bin := range bins {
		bins[bin] += sign * int64(counts[bin])
	}
}

func (t *Tally) find(f feature.Feature) int {
	return slices.IndexFunc(t.Features, func(g feature.Feature) bool { return g.Name() == f.Name() })
}

// prepare makes what planning needs of the witnesses.
func (t *Tally) prepare() {
	t.once.Do(func() {
		t.columns = make([][]byte, len(t.Features))
		for _, w := range t.Witnesses[:min(len(t.Witnesses), sampleSize)] {
			for i, value := range w.Values {
				t.columns[i] = append(t.columns[i], value...)
			}
		}
		t.related = sync.OnceValue(t.relationships)
	})
}
