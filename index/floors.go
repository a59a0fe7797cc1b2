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

// A layer of cosine distances reads few of its floats. Sketches of the column give each row a
// floor, which its distance is not below, and a row whose floor fails the layer is dropped.

// Sketches are worth reading for at least so many rows, and axes worth training.
const (
	leastToBound = 256
	leastToTrain = 2 * segmentRows
)

// A cosine is a column that has sketches.
type cosine struct {
	feature *vector.Feature
	column  int
	axes    *vector.Axes // for new sketches; may be nil
}

// cosine returns nil for a feature of another kind.
func (t *Table) cosine(f feature.Feature) *cosine {
	wrapper, ok := f.(interface{ Cosine() *vector.Feature })
	if !ok || wrapper.Cosine() == nil {
		return nil
	}
	c := &cosine{feature: wrapper.Cosine(), column: t.column(f)}
	if c.feature.HasAxes() {
		c.axes = t.trainers[c.column].current(t, c)
	}
	return c
}

func (c *cosine) quickest(q *vector.Query, seg *segment) vector.Bound {
	return q.Quickest(seg.columns[c.column], &seg.sketches[c.column], c.axes)
}

// A trainer keeps the axes of a column.
type trainer struct {
	mu     sync.Mutex // guards the rest
	axes   *vector.Axes
	rows   int    // of the table that it was last trained on
	lastID uint64 // likewise
}

// current trains again once half as many rows again have been put. Sketches that were made
// keep their axes.
func (tr *trainer) current(t *Table, c *cosine) *vector.Axes {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	rows, newer := 0, 0
	for _, seg := range t.segments {
		rows += len(seg.ids)
		if seg.lastID() > tr.lastID {
			older, _ := slices.BinarySearch(seg.ids, tr.lastID)
			newer += len(seg.ids) - older
		}
	}
	if rows < leastToTrain || newer < tr.rows/2 {
		return tr.axes
	}
	size, step, row := c.feature.Size(), rows/vector.SampleSize, 0
	var sample []byte
	for _, seg := range t.segments {
		for ; row < len(seg.ids); row += step {
			sample = append(sample, seg.columns[c.column][row*size:][:size]...)
		}
		row -= len(seg.ids)
	}
	tr.axes, tr.rows, tr.lastID = c.feature.Train(sample), rows, t.segments[len(t.segments)-1].lastID()
	return tr.axes
}

// Warm makes the sketches that a first search would. If ctx ends it stops early.
func (t *Table) Warm(ctx context.Context) {
	for _, f := range t.features {
		c := t.cosine(f)
		if c == nil {
			continue
		}
		Spread(len(t.segments), 1, func(tasks func(func(int) bool)) {
			for i := range tasks {
				if seg := t.segments[i]; ctx.Err() == nil {
					seg.sketches[c.column].Warm(c.feature, seg.columns[c.column], c.axes)
				}
			}
		})
	}
}

// rows is about how many the query looks at.
func (q *tableQuery) rows() (rows int) {
	if q.among != nil {
		return len(q.among)
	}
	for _, seg := range q.segments {
		rows += len(seg.ids)
	}
	return rows
}

// selective reports whether keep alone turns most rows away.
func (q *tableQuery) selective() bool { return q.keep > 0 && q.keep < q.rows()/(2*seedsPerHit) }

// prepareCosines finds the layers that floors can help.
func (q *tableQuery) prepareCosines() {
	if q.rows() < leastToBound {
		return
	}
	for i, l := range q.layers {
		if l.Threshold < 1 || q.selective() {
			q.cosines[i] = q.cosine(l.Feature)
		}
	}
}

// floors are those of the rows that a query lists in one segment.
type floors struct {
	values [segmentRows]float32
	coarse bool
}

var spareFloors = sync.Pool{New: func() any { return new(floors) }}

func (q *tableQuery) release() {
	for _, f := range q.floors {
		if f != nil {
			spareFloors.Put(f)
		}
	}
}

// The seeds number seedsPerHit times keep, and spareSeeds more.
const seedsPerHit, spareSeeds = 4, 16

// seed sets the bound before the layers run, as floors are of no use without one. It measures
// the seeds, which are the rows with the lowest floors in the first layer. Without it, images
// that were put by subject would leave the bound loose until the query's subject came.
func (q *tableQuery) seed() {
	c := q.cosines[0]
	if c == nil || !q.selective() {
		return
	}
	q.floors = make([]*floors, len(q.segments))
	seeds := lowest{count: seedsPerHit*q.keep + spareSeeds, cutoff: feature.Absent}
	q.spread(func(r *queryRunner, segments iter.Seq[int]) {
		if r.queries[0] == nil {
			return
		}
		own := lowest{count: seedsPerHit*q.keep + spareSeeds, cutoff: feature.Absent}
		for i := range segments {
			r.findSeeds(q, i, &own)
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		seeds.hits = append(seeds.hits, own.hits...)
	})
	seeds.cut()
	ids := make([]uint64, len(seeds.hits))
	for i, hit := range seeds.hits {
		ids[i] = hit.ID
	}
	slices.Sort(ids)
	hits, _ := q.newQuery(q.ctx, q.layers, q.keep, ids).run()
	if len(hits) >= q.keep {
		q.bound = sum(hits[q.keep-1].Distance * unit)
	}
}

func (r *queryRunner) findSeeds(q *tableQuery, segment int, seeds *lowest) {
	seg := q.segments[segment]
	rows := r.rows[:r.list(seg, q.among)]
	if len(rows) == 0 {
		return
	}
	bound := q.cosines[0].quickest(r.queries[0], seg)
	start := time.Now()
	f := spareFloors.Get().(*floors)
	q.floors[segment], f.coarse = f, bound.Coarse()
	values := f.values[:len(rows)]
	bound.Floors(values, rows)
	r.hideDead(seg, values)
	for i, floor := range values {
		if floor < seeds.cutoff {
			seeds.add(Hit{seg.ids[rows[i]], float64(floor)})
		}
	}
	r.work[0].Time += time.Since(start)
}

// lowest keeps a count of the nearest hits, whatever their ties.
type lowest struct {
	count  int
	hits   []Hit
	cutoff float32 // no hit from here on is among them
}

func (l *lowest) add(hit Hit) {
	l.hits = append(l.hits, hit)
	if len(l.hits) == 2*l.count {
		l.cut()
	}
}

func (l *lowest) cut() {
	slices.SortFunc(l.hits, func(a, b Hit) int { return cmp.Compare(a.Distance, b.Distance) })
	if len(l.hits) >= l.count {
		l.hits = l.hits[:l.count]
		l.cutoff = float32(l.hits[l.count-1].Distance)
	}
}

// fineShare of a segment's rows, left by its coarse sketch, are worth the memory of a fine one.
const fineShare = 16

// narrow drops those of n rows that a layer is sure to, and returns how many are left.
func (r *queryRunner) narrow(q *tableQuery, segment, layer, n int) int {
	seg, c, l, query := q.segments[segment], q.cosines[layer], q.layers[layer], r.queries[layer]
	if l.Threshold >= 1 && r.bound == math.MaxInt64 {
		return n
	}
	by := func(bound vector.Bound) {
		bound.Floors(r.distances[:n], r.rows[:n])
		n = r.dropAbove(r.distances[:n], l)
	}
	var coarse bool
	if layer == 0 && q.floors != nil && q.floors[segment] != nil {
		coarse = q.floors[segment].coarse
		n = r.dropAbove(q.floors[segment].values[:n], l)
	} else {
		bound := c.quickest(query, seg)
		coarse = bound.Coarse()
		by(bound)
	}
	if coarse && n > len(seg.ids)/fineShare {
		by(query.Tightest(seg.columns[c.column], &seg.sketches[c.column]))
	}
	return n
}

// dropAbove is keep for floors, which add nothing to the sums.
func (r *queryRunner) dropAbove(floors []float32, l Layer) (kept int) {
	// The sums are not negative, so no floor above this can pass. Most are above it.
	most := float32(l.Threshold)
	weight := l.Weight * unit
	if weight > 0 {
		most = min(most, float32((float64(r.bound)+1)/weight))
	}
	most = math.Nextafter32(most, feature.Absent)
	for i, floor := range floors {
		if floor <= most && r.sums[i]+weigh(floor, weight) <= r.bound {
			r.rows[kept], r.sums[kept] = r.rows[i], r.sums[i]
			kept++
		}
	}
	return kept
}
