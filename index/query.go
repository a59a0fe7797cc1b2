package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/axialdb/axialdb/index/feature"
)

// A Layer keeps the images within a threshold of a query's value of a feature.
type Layer struct {
	Feature   feature.Feature
	Value     []byte
	Threshold float64
	Weight    float64 // those of a model add up to 1
}

// A sum is a weighted distance in fixed point, so that it is the same in
// whatever order the layers run.
type sum int64

const unit = 1 << 40

// distance is exact. It is at most 1, as each term is rounded down.
func (s sum) distance() float64 { return float64(s) / unit }

func weigh(distance float32, weight float64) sum { return sum(float64(distance) * weight) }

// Measure is Query's test, for one image with a value for each layer.
func Measure(layers []Layer, values [][]byte) (distance float64, ok bool) {
	var total sum
	var d [1]float32
	for i, l := range layers {
		if l.Feature.Distances(d[:], l.Value, values[i], nil); float64(d[0]) > l.Threshold {
			return 0, false
		}
		total += weigh(d[0], l.Weight*unit)
	}
	return total.distance(), true
}

// A Hit is an image within every layer's threshold.
type Hit struct {
	ID       uint64
	Distance float64
}

// Work is what one layer did.
type Work struct {
	Examined, Passed int
	Time             time.Duration // of all cores together
}

// Query runs the layers in order, each on what the last has left, and returns
// the hits. If keep is not 0, it returns only that many, nearest first, and any
// that tie with the last of them. The table must have each layer's feature.
//
// With keep, a layer also drops an image whose distance so far is above that of
// the keep-th nearest yet found. Later layers can only add to it.
//
// Unless among is nil, it looks only at the images with those IDs, which are in order.
// If ctx ends it stops early, with some hits missing.
func (t *Table) Query(ctx context.Context, layers []Layer, keep int, among []uint64) (hits []Hit, work []Work) {
	work = make([]Work, len(layers))
	var mu sync.Mutex
	least := 4 // segments that are worth another goroutine
	if among != nil {
		least *= 1 + len(t.segments)*segmentRows/(len(among)+1)
	}
	Spread(len(t.segments), least, func(tasks func(func(int) bool)) {
		r := queryRunners.Get().(*queryRunner)
		defer queryRunners.Put(r)
		r.hits, r.work, r.bound = r.hits[:0], make([]Work, len(layers)), math.MaxInt64
		left := 0 // by the last cut, which is more than keep if there are ties
		for i := range tasks {
			if ctx.Err() != nil {
				break
			}
			r.run(t, t.segments[i], layers, among)
			if keep > 0 && len(r.hits)/2 >= max(keep, left) {
				r.hits = nearest(r.hits, keep)
				left = len(r.hits)
				r.bound = sum(r.hits[left-1].Distance * unit)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		hits = append(hits, r.hits...)
		for i, w := range r.work {
			work[i] = Work{work[i].Examined + w.Examined, work[i].Passed + w.Passed, work[i].Time + w.Time}
		}
	})
	if keep > 0 {
		hits = nearest(hits, keep)
	}
	return hits, work
}

func nearest(hits []Hit, keep int) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Distance, b.Distance) })
	for keep < len(hits) {
		if hits[keep].Distance != hits[keep-1].Distance {
			return hits[:keep]
		}
		keep++
	}
	return hits
}

type queryRunner struct {
	rows      [segmentRows]uint16
	sums      [segmentRows]sum
	distances [segmentRows]float32

	bound sum
	hits  []Hit
	work  []Work
}

var queryRunners = sync.Pool{New: func() any { return new(queryRunner) }}

var everyRow = func() (rows [segmentRows]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

func (r *queryRunner) run(t *Table, seg *segment, layers []Layer, among []uint64) {
	start := time.Now()
	var n int
	if among == nil {
		n = copy(r.rows[:], everyRow[:len(seg.ids)])
	} else {
		n = seg.rowsAmong(among, &r.rows)
	}
	clear(r.sums[:n])
	for i, l := range layers {
		if n == 0 {
			return
		}
		rows := r.rows[:n]
		if n == len(seg.ids) {
			rows = nil
		}
		l.Feature.Distances(r.distances[:n], l.Value, seg.columns[t.column(l.Feature)], rows)
		examined := n
		if i == 0 && among == nil && seg.live() < n {
			for row := range n {
				if seg.isDead(row) {
					r.distances[row] = 2
					examined--
				}
			}
		}
		n = r.keep(n, l)
		now := time.Now()
		r.work[i] = Work{r.work[i].Examined + examined, r.work[i].Passed + n, r.work[i].Time + now.Sub(start)}
		start = now
	}
	for i, row := range r.rows[:n] {
		r.hits = append(r.hits, Hit{seg.ids[row], r.sums[i].distance()})
	}
}

// A limit is a threshold in a form that is tested without a branch, which on
// real distances would often be mispredicted. Floats that are not negative
// compare as their bits do.
type limit int64

// limitOf converts a threshold of 0 or more.
func limitOf(threshold float64) limit {
	most := float32(threshold)
	if float64(most) > threshold {
		most = math.Nextafter32(most, 0)
	}
	return limit(math.Float32bits(most) & math.MaxInt32)
}

// admits is 1 if a distance is within the limit, and 0 if not.
func (l limit) admits(distance float32) int {
	return int(uint64(int64(math.Float32bits(distance)&math.MaxInt32)-int64(l)-1) >> 63)
}

// Within has a bit for each distance that is within a threshold, in an order of its own.
func Within(distances *[64]float32, threshold float64) (set uint64) {
	const signs = 1<<63 | 1<<31
	most := uint64(limitOf(threshold))*(1<<32|1) | signs
	for i := 0; i < len(distances); i += 2 { // two at a time
		pair := uint64(math.Float32bits(distances[i])) | uint64(math.Float32bits(distances[i+1]))<<32
		set = set>>1 | (most-pair&^signs)&signs
	}
	return set
}

// keep moves the rows that pass to the front.
func (r *queryRunner) keep(n int, l Layer) (kept int) {
	within, weight, bound := limitOf(l.Threshold), l.Weight*unit, r.bound
	for i, d := range r.distances[:n] {
		total := r.sums[i] + weigh(d, weight)
		r.rows[kept&(segmentRows-1)], r.sums[kept&(segmentRows-1)] = r.rows[i], total
		kept += within.admits(d) &^ int(uint64(bound-total)>>63)
	}
	return kept
}
