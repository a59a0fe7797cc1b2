package vector

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A probe is a query's coefficients on some axes, and its s.
type probe struct {
	coefficients []float32
	residual     float32
}

// A Query finds floors: numbers that its distances are not below. It is for one goroutine.
type Query struct {
	feature *Feature
	value   []byte
	probes  map[*Axes]probe
	weights []int16
	dots    []int32
}

// NewQuery returns the query for a value, or nil if that has no direction.
func (v *Feature) NewQuery(value []byte) *Query {
	if v.valueAt(value, 0).length() == 0 {
		return nil
	}
	return &Query{feature: v, value: value, probes: map[*Axes]probe{}}
}

func (q *Query) probe(axes *Axes) probe {
	if known, ok := q.probes[axes]; ok {
		return known
	}
	v := q.feature
	x, p := v.valueAt(q.value, 0), make([]float32, v.width(axes))
	if axes == nil {
		copy(p, x.floats())
	} else {
		for i := range p {
			p[i] = float32(kernel.DotFloats(x.floats(), axes.rows[i*v.padded():][:v.padded()]))
		}
	}
	scale(p, p, x)
	q.probes[axes] = probe{p, v.residual(axes, p)}
	return q.probes[axes]
}

// loosest is the greatest typical r s at which a coarse sketch is worth reading; random vectors
// have 0.75. Reading it in vain costs a quarter more, and passing it over three times as much.
const loosest = 0.45

// A Bound is a query that is ready for one column.
type Bound struct {
	query  *Query
	column []byte
	sketch *sketch // nil if the column is short
}

// Quickest returns the bound that is likely to rule out most rows in the least time. A coarse
// sketch that has to be made takes the given axes, which may be nil.
func (q *Query) Quickest(column []byte, sketches *Sketches, axes *Axes) Bound {
	if axes == nil || float64(q.probe(axes).residual)*axes.residual > loosest {
		return q.Tightest(column, sketches)
	}
	return Bound{q, column, sketches.get(q.feature, column, axes)}
}

// Tightest returns the bound by the fine sketch.
func (q *Query) Tightest(column []byte, sketches *Sketches) Bound {
	return Bound{q, column, sketches.get(q.feature, column, nil)}
}

// Coarse reports whether there is a tighter bound.
func (b Bound) Coarse() bool { return b.sketch != nil && b.sketch.axes != nil }

// Floors sets dst[i] to at most the distance to value number rows[i]. The rows must rise.
func (b Bound) Floors(dst []float32, rows []uint16) {
	q, s := b.query, b.sketch
	sketched, _ := slices.BinarySearchFunc(rows, s.rows(), func(row uint16, end int) int { return int(row) - end })
	q.feature.Distances(dst[sketched:len(rows)], q.value, b.column, rows[sketched:])
	if sketched == 0 {
		return
	}
	p := q.probe(s.axes)
	unit, rounding := q.weigh(p.coefficients, s.steps)
	q.dots = slices.Grow(q.dots[:0], sketched)[:sketched]
	kernel.RowDots(q.dots, q.weights, s.codes, rows[:sketched])

	// The row's coefficients, the query's and the distance itself each drift. A fourth
	// drift, which is at least 48 * 2^-24, covers the few roundings of the bound itself.
	start := float32(1 - rounding - 4*q.feature.drift(s.axes))
	toFloors(dst, q.dots, rows, s.terms, start, p.residual, unit)
}

// toFloors is a function of its own so that all its variables stay in registers.
//
//go:noinline
func toFloors(dst []float32, dots []int32, rows []uint16, all []terms, start, residual, unit float32) {
	dst, rows = dst[:len(dots)], rows[:len(dots)]
	for i, dot := range dots {
		t := &all[rows[i]]
		floor := (start - t.rounding - t.residual*residual - unit*float32(dot)) / 2
		if floor < 0 {
			floor = 0
		} else if floor > feature.Absent {
			floor = feature.Absent
		}
		dst[i] = floor
	}
}

// weigh sets the weights. It returns u, and the most that rounding them does to a cosine.
func (q *Query) weigh(coefficients, steps []float32) (unit float32, rounding float64) {
	var peak, total float64
	for i, c := range coefficients {
		size := math.Abs(float64(c) * float64(steps[i]))
		total += size
		if size > peak {
			peak = size
		}
	}
	// Each weight fits in an int16, and any sum of their products with codes in an int32.
	const leastUnit, mostTotal = 1e-30, math.MaxInt32 / 2 / 127
	unit = float32(max(peak/(math.MaxInt16-1), total/mostTotal, leastUnit))
	q.weights = q.weights[:0]
	inverse := 1 / float64(unit)
	for i, c := range coefficients {
		exact := float64(c) * float64(steps[i]) * inverse
		weight := math.RoundToEven(exact)
		q.weights = append(q.weights, int16(weight))
		rounding += math.Abs(exact - weight)
	}
	return unit, 127 * rounding * float64(unit)
}
