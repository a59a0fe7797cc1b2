package index

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/vector"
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
	q := t.newQuery(ctx, layers, keep, among)
	q.prepareCosines()
	q.seed()
	defer q.release()
	return q.run()
}

// A tableQuery is what the goroutines of one Query share.
type tableQuery struct {
	*Table
	ctx    context.Context
	layers []Layer
	keep   int
	among  []uint64

	cosines []*cosine  // by layer; nil where there are no floors
	floors  []*floors  // of the first layer, by segment, if seed found them
	bound   sum        // no hit is farther
	mu      sync.Mutex // guards work, and the results of the goroutines
	work    []Work
}

func (t *Table) newQuery(ctx context.Context, layers []Layer, keep int, among []uint64) *tableQuery {
	return &tableQuery{
		Table: t, ctx: ctx, layers: layers, keep: keep, among: among,
		cosines: make([]*cosine, len(layers)), bound: math.MaxInt64, work: make([]Work, len(layers)),
	}
}

// spread shares the segments among runners, until the context ends. Each calls do once.
func (q *tableQuery) spread(do func(r *queryRunner, segments iter.Seq[int])) {
	least := 4 // segments that are worth another goroutine
	if q.among != nil {
		least *= 1 + len(q.segments)*segmentRows/(len(q.among)+1)
	}
	Spread(len(q.segments), least, func(tasks func(func(int) bool)) {
		r := queryRunners.Get().(*queryRunner)
		defer queryRunners.Put(r)
		r.start(q)
		do(r, func(yield func(int) bool) {
			for i := range tasks {
				if q.ctx.Err() != nil || !yield(i) {
					return
				}
			}
		})
		q.mu.Lock()
		defer q.mu.Unlock()
		for i, w := range r.work {
			q.work[i].add(w)
		}
	})
}

func (w *Work) add(more Work) {
	*w = Work{w.Examined + more.Examined, w.Passed + more.Passed, w.Time + more.Time}
}

func (q *tableQuery) run() (hits []Hit, work []Work) {
	q.spread(func(r *queryRunner, segments iter.Seq[int]) {
		left := 0 // by the last cut, which is more than keep if there are ties
		for i := range segments {
			r.run(q, i)
			if q.keep > 0 && len(r.hits)/2 >= max(q.keep, left) {
				r.hits = nearest(r.hits, q.keep)
				left = len(r.hits)
				r.bound = sum(r.hits[left-1].Distance * unit)
			}
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		hits = append(hits, r.hits...)
	})
	if q.keep > 0 {
		hits = nearest(hits, q.keep)
	}
	return hits, q.work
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

	bound   sum
	hits    []Hit
	work    []Work
	queries []*vector.Query // by layer, as cosines are
}

func (r *queryRunner) start(q *tableQuery) {
	r.hits, r.work, r.bound = r.hits[:0], make([]Work, len(q.layers)), q.bound
	r.queries = make([]*vector.Query, len(q.layers))
	for i, c := range q.cosines {
		if c != nil {
			r.queries[i] = c.feature.NewQuery(q.layers[i].Value)
		}
	}
}

var queryRunners = sync.Pool{New: func() any { return new(queryRunner) }}

var everyRow = func() (rows [segmentRows]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

// list puts in rows those of a segment that a query looks at, and returns their number.
// Without among, they include the dead.
func (r *queryRunner) list(seg *segment, among []uint64) int {
	if among == nil {
		return copy(r.rows[:], everyRow[:len(seg.ids)])
	}
	return seg.rowsAmong(among, &r.rows)
}

// hideDead puts past every threshold the distances of those listed rows that are dead.
func (r *queryRunner) hideDead(seg *segment, distances []float32) {
	if seg.live() == len(seg.ids) {
		return
	}
	for i := range distances {
		if seg.isDead(int(r.rows[i])) {
			distances[i] = feature.Absent
		}
	}
}

func (r *queryRunner) run(q *tableQuery, segment int) {
	seg, start := q.segments[segment], time.Now()
	n := r.list(seg, q.among)
	if n == 0 {
		return
	}
	examined := min(n, seg.live())
	clear(r.sums[:n])
	for i, l := range q.layers {
		if r.queries[i] != nil {
			n = r.narrow(q, segment, i, n)
		}
		rows := r.rows[:n]
		if n == len(seg.ids) {
			rows = nil
		}
		if n > 0 {
			l.Feature.Distances(r.distances[:n], l.Value, seg.columns[q.column(l.Feature)], rows)
		}
		if i == 0 {
			r.hideDead(seg, r.distances[:n])
		}
		n = r.keep(n, l)
		now := time.Now()
		r.work[i].add(Work{examined, n, now.Sub(start)})
		if n == 0 {
			return
		}
		examined, start = n, now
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
