package feature

import (
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Query is a picture prepared for comparison with many others. It is safe
// for concurrent use.
type Query struct {
	raster *raster.Raster
	views  func() []Signature // indexed by orientation
}

// NewQuery returns a query for r. With anyOrientation it also matches pictures
// that are mirrored or turned by quarters.
func NewQuery(r *raster.Raster, anyOrientation bool) *Query {
	return &Query{raster: r, views: sync.OnceValue(func() []Signature {
		views := Signatures(r)
		for o := Orientation(1); anyOrientation && o < orientations; o++ {
			var s Signature
			for i := range s {
				s[i] = views[0][o.source(i%SignatureSide, i/SignatureSide, SignatureSide)]
			}
			views = append(views, s)
		}
		return views
	})}
}

// A Probe is a range search over the rows of an index.
type Probe struct {
	Signature      Signature
	MinCorrelation float64
}

// Probes returns searches that together miss no match: if Compare accepts a
// picture at threshold, some row of its Signatures has at least MinCorrelation
// with some probe.
func (q *Query) Probes(threshold float64) []Probe {
	floor := 1 - threshold - 1e-9
	if threshold >= 1 {
		floor = -1
	}
	var probes []Probe
	for _, s := range q.views() {
		probes = append(probes, Probe{s, floor})
	}
	return probes
}

// Compare reports whether stored is within threshold of the query, and if so
// how they match. The match does not depend on threshold.
func (q *Query) Compare(stored *raster.Raster, threshold float64) (Match, bool) {
	whole := Rect{0, 0, 1, 1}
	m := Match{Distance: 1, Query: whole, Stored: whole}
	row := Signatures(stored)[0]
	for o, s := range q.views() {
		if d := 1 - Correlation(&s, &row); d < m.Distance {
			m.Distance, m.Orientation = d, Orientation(o)
		}
	}
	if q.raster.LaterFrames != stored.LaterFrames {
		m.Distance = max(m.Distance, 2*Same)
	}
	if m.Distance > threshold {
		return Match{}, false
	}
	return m, true
}
