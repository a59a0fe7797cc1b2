package feature

import (
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Query is a picture prepared for comparison with many others. It is safe
// for concurrent use.
type Query struct {
	raster *raster.Raster
	turns  func() []*picture // indexed by Orientation
}

// NewQuery returns a query for r. With anyOrientation it also matches pictures
// that are mirrored or turned by quarters, for eight times the work.
func NewQuery(r *raster.Raster, anyOrientation bool) *Query {
	return &Query{r, sync.OnceValue(func() []*picture {
		turns := []*picture{new(picture).reset(r)}
		for o := Orientation(1); anyOrientation && o < orientations; o++ {
			turns = append(turns, new(picture).reset(o.turnRaster(r)))
		}
		return turns
	})}
}

// A Probe is a range search over the rows of an index.
type Probe struct {
	Signature      Signature
	MinCorrelation float64
	// Screen has the last word on the pictures that the probe finds. The probes of
	// one orientation share theirs.
	Screen *Screen
}

// Probes returns searches that together miss no match: if Compare accepts a
// picture at threshold, some row of its Signatures has at least MinCorrelation
// with some probe, whose Screen admits it. Up to Same there is one for each orientation, and beyond it
// a few dozen.
//
// The exception is a raster of the query's own file that another release
// decoded. It matches whatever its samples, so look it up by its Hash.
func (q *Query) Probes(threshold float64) []Probe {
	if threshold >= 1 {
		return []Probe{{q.turns()[0].plain.row, -1, nil}}
	}
	var probes []Probe
	for _, p := range q.turns() {
		probes = p.appendProbes(probes, threshold)
	}
	return probes
}

// appendProbes relies on this: Compare accepts only if its measure from the query is
// within threshold. That measure is on one of two scales, and is at least the first
// layer of that scale.
func (p *picture) appendProbes(probes []Probe, threshold float64) []Probe {
	var screen *Screen
	if p.ownGrain() != nil {
		screen = &Screen{p, threshold}
	}
	plain := len(probes)
	probes = append(probes, Probe{p.plain.row, p.sameFloor(threshold), screen})
	if threshold <= Same {
		return probes
	}
	probes = slices.Grow(probes, len(p.allGuesses()))
	for i, g := range p.allGuesses() {
		least := floor(editedScore(threshold), g.slack)
		if i == 0 && g.sheet == &p.plain {
			probes[plain].MinCorrelation = min(probes[plain].MinCorrelation, least)
			continue
		}
		probes = append(probes, Probe{g.signature, least, screen})
	}
	return probes
}

// floor returns the correlation that has a score, less far more than rounding can lose.
func floor(score, slack float64) float64 { return max(1-float64(score*slack)-1e-6, -1) }

// sameFloor is the least correlation of the plain view with that of a picture that is
// within threshold on the scale of Same.
func (p *picture) sameFloor(threshold float64) float64 {
	return floor(min(threshold/Same, 1), sameSlack(p.raster))
}

// Compare reports whether stored is within threshold of the query, and if so
// how they match. The match does not depend on threshold, and the distance is
// the same with the pictures exchanged. Two rasters of one file, as their Hash
// shows, are at distance 0.
func (q *Query) Compare(stored *raster.Raster, threshold float64) (best Match, found bool) {
	if sameFile(q.raster, stored) {
		return wholeMatch, threshold >= 0
	}
	other := borrowPicture(stored)
	defer pictures.Put(other)
	for o := range Orientation(len(q.turns())) {
		if m, ok := q.compareTurned(o, other, threshold, nil); ok && (!found || m.Distance < best.Distance) {
			best, found, threshold = m, true, m.Distance
		}
	}
	return best, found
}

// wholeMatch is that of a picture with itself.
var wholeMatch = Match{Query: Rect{0, 0, 1, 1}, Stored: Rect{0, 0, 1, 1}}

// sameFile reports whether two rasters come from one file. Their samples may
// still differ, if different releases decoded it.
func sameFile(a, b *raster.Raster) bool {
	return a.Hash == b.Hash && a.Hash != [len(a.Hash)]byte{}
}

// compareTurned takes the greater of the measures from each picture to the
// other, which is what makes the distance symmetric.
func (q *Query) compareTurned(o Orientation, stored *picture, threshold float64, t *trace) (Match, bool) {
	m, ok := measure(q.turns()[o], stored, threshold, t)
	if !ok || o == 0 && m.Distance <= Same { // the layers of Same are symmetric already
		return m, ok
	}
	if o != 0 {
		stored = borrowPicture(o.inverse().turnRaster(stored.raster))
		defer pictures.Put(stored)
	}
	back, ok := measure(stored, q.turns()[0], threshold, t)
	m.Distance = max(m.Distance, back.Distance)
	m.Orientation, m.Query = o, o.inverse().turnRect(m.Query)
	return m, ok
}

// measure is the distance from a to b. It is on the scale of Same if they pass
// all its layers, and otherwise on the scale of Edited.
func measure(a, b *picture, threshold float64, t *trace) (Match, bool) {
	m := wholeMatch
	if score := sameScore(a, b, t); score <= 1 {
		m.Distance = Same * score
		return m, m.Distance <= threshold
	}
	if threshold <= Same {
		return Match{}, false
	}
	return measureEdited(a, b, threshold, t)
}
