package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/axialdb/axialdb/index/local/keypoint"
)

// A pair is a feature of a query and one of a stored picture that look alike.
type pair struct {
	spot   uint16 // of the view
	place  place
	weight uint8
}

// A proposal is a way to lay a stored picture on a query.
type proposal struct {
	view    *view
	extent  Point     // of the stored picture
	toQuery transform // from the stored picture
	support []link
	score   float64
}

// A link is a pair, with its two spots written out.
type link struct {
	stored, query spot
	weight        float64
	slack         float64 // the standard deviation of its error, in the stored picture's units
}

func (l *link) scales() int { return l.query.scale - l.stored.scale }
func (l *link) turn() uint8 { return l.query.angle - l.stored.angle }

// The limits in this file were set on photos that the figures of docs/partial.md leave
// out. With them, about 4 in 100,000 unrelated photos are candidates.
const (
	// leastScore is what a proposal needs. No score is above the sum of its pairs' weights.
	leastScore = 26
	// The more pairs there are, the more of them agree by chance, as on two pages of
	// text. So each one beyond a few raises the score that is needed, up to a limit.
	fewPairs, manyPairs, scorePerPair = 3, 40, 2

	mostPairs     = 160 // the best, of one stored picture
	mostSeeds     = 24
	mostProposals = 2 // from seeds

	// How far a pair may be from what another implies, before anything is fitted.
	seedTurn   = 22  // 256ths of a turn
	seedScales = 8   // twelfths of an octave
	seedDrift  = 0.3 // as a share of the distance between them

	// The standard deviations of a true pair's errors.
	placeSlack = 0.004 // units
	sizeSlack  = 0.25  // of the spot's size, added to that
	turnSlack  = 0.15  // radians
	scaleSlack = 0.16  // as a share

	apart = 0.025 // units; nearer spots count once
)

// propose returns the transforms on which enough pairs agree. It reorders the pairs,
// and does not depend on their order.
func (v *view) propose(pairs []pair, stored shape) (proposals []proposal) {
	if !mayAgree(pairs, v.spots) {
		return nil
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.spot, b.spot), cmp.Compare(a.place.bits(), b.place.bits()))
	})
	extent, unit := stored.extent(), stored.unit()
	links := make([]link, min(len(pairs), mostPairs))
	for i := range links {
		s := pairs[i].place.spot(extent)
		slack := placeSlack + mul(sizeSlack, keypoint.Size(s.scale)/unit)
		links[i] = link{s, v.spots[pairs[i].spot], float64(pairs[i].weight), slack}
	}
	units := unit / v.shape.unit()
	least := float64(leastScore + scorePerPair*(min(max(len(links), fewPairs), manyPairs)-fewPairs))

	// Most pictures that are partly covered keep their frame, and then few pairs are enough.
	framed := proposal{view: v, extent: extent, toQuery: stretch(v.shape.extent().over(extent))}
	framed.gather(links, units)
	if framed.score >= least {
		proposals = append(proposals, framed)
	}
	for range mostProposals {
		seed, group := bestSeed(links, units)
		if group == nil {
			break
		}
		p := proposal{view: v, extent: extent, toQuery: seed.similarity(units)}
		p.fit(group, links, units)
		if p.score >= least && p.score > framed.score*1.1 {
			proposals = append(proposals, p)
		}
		links = slices.DeleteFunc(links, func(l link) bool { return slices.Contains(group, l) || slices.Contains(p.support, l) })
	}
	return proposals
}

// mayAgree is a quick test that pairs of enough weight turn by about one angle.
func mayAgree(pairs []pair, spots []spot) bool {
	const sectors = 8 // of which two neighbours hold the turns of a group
	var weights [sectors]int
	for _, p := range pairs {
		turn := spots[p.spot].angle - p.place.angle()
		weights[turn/(256/sectors)] += int(p.weight)
	}
	for i, weight := range weights {
		if weight+weights[(i+1)%sectors] >= leastScore {
			return true
		}
	}
	return false
}

// similarity is the transform that a link implies. units is the stored picture's unit
// over the query's, each in its own pixels.
func (l *link) similarity(units float64) transform {
	sin, cos := keypoint.SinCos(l.turn())
	axis := Point{cos, sin}.scaled(mul(keypoint.Ratio(l.scales()), units))
	t := transform{{axis.X, -axis.Y, 0}, {axis.Y, axis.X, 0}, {0, 0, 1}}
	by := l.query.minus(t.apply(l.stored.Point))
	t[0][2], t[1][2] = by.X, by.Y
	return t
}

// bestSeed returns the link that the most weight roughly agrees with, and those that
// do. They are nil if that is too little.
func bestSeed(links []link, units float64) (seed link, group []link) {
	most := leastScore - 1.0
	var trial []link
	for i := range links[:min(len(links), mostSeeds)] {
		s := &links[i]
		t := s.similarity(units)
		zoom := Point{t[0][0], t[1][0]}.squared()
		weight := 0.0
		trial = trial[:0]
		for j := range links {
			l := &links[j]
			turn, scales := int(int8(l.turn()-s.turn())), l.scales()-s.scales()
			if max(turn, -turn) > seedTurn || max(scales, -scales) > seedScales {
				continue
			}
			allowed := mul(3, l.slack) + mul(seedDrift, math.Sqrt(l.stored.minus(s.stored.Point).squared()))
			if t.apply(l.stored.Point).minus(l.query.Point).squared() <= allowed*allowed*zoom && l.isApart(trial, zoom) {
				trial = append(trial, *l)
				weight += l.weight
			}
		}
		if weight > most {
			most, seed = weight, *s
			group, trial = trial, group
		}
	}
	return seed, group
}

// isApart reports whether a link joins two places that none of the others does. zoom
// is the square of the query's units in one of the stored picture's.
func (l *link) isApart(others []link, zoom float64) bool {
	for i := range others {
		o := &others[i]
		if o.stored.minus(l.stored.Point).squared() < apart*apart || o.query.minus(l.query.Point).squared() < apart*apart*zoom {
			return false
		}
	}
	return true
}

// fit bends the transform to a group of links, and then to all that agree with it.
// Each round trusts the links that are far from it less than the round before did.
func (p *proposal) fit(group, links []link, units float64) {
	var strain float64
	for round, reach := range [...]float64{30, 6, 3, 3} {
		if round == 3 && len(group) < 6 { // too few to lead to others
			break
		}
		c, s := correction(p.ties(nil, group, reach))
		p.toQuery = p.toQuery.after(c)
		strain += s
		if round == 0 {
			continue
		}
		p.gather(links, units)
		p.score -= strain
		group = p.support
		if len(group) < 2 {
			return
		}
	}
}

// ties appends what some links ask of a correction. One that is reach times its slack
// from agreeing counts half.
func (p *proposal) ties(ties []tie, links []link, reach float64) []tie {
	toStored := p.toQuery.inverse()
	for _, l := range links {
		to := toStored.apply(l.query.Point)
		variance := mul(l.slack, l.slack) + to.minus(l.stored.Point).squared()/(reach*reach)
		ties = append(ties, tie{l.stored.Point, to, evenly(1 / variance)})
	}
	return ties
}

// gather sets the support to the links that agree with the transform in place, size
// and angle. Each adds its weight to the score, less half the squares of its errors.
func (p *proposal) gather(links []link, units float64) {
	p.support, p.score = nil, 0
	toStored := p.toQuery.inverse()
	for i := range links {
		l := &links[i]
		errors := toStored.apply(l.query.Point).minus(l.stored.Point).squared() / (l.slack * l.slack)
		if !(errors < 2*l.weight) {
			continue
		}
		right, down := p.toQuery.axes(l.stored.Point)
		zoom := right.cross(down)
		ratio := math.Sqrt(zoom) / mul(keypoint.Ratio(l.scales()), units)
		scaleError := (ratio - 1/ratio) / (2 * scaleSlack)

		// An angle is that of a slope, which turns as the normal of a line does.
		sin, cos := keypoint.SinCos(l.stored.angle)
		line := down.scaled(cos).minus(right.scaled(sin))
		sin, cos = keypoint.SinCos(l.query.angle)
		cosine := line.dot(Point{-sin, cos}) / math.Sqrt(line.squared())

		errors += mul(scaleError, scaleError) + 2*(1-cosine)/(turnSlack*turnSlack)
		gain := l.weight - mul(max(errors, 0), 0.5)
		if gain > 0 && l.isApart(p.support, zoom) {
			p.support = append(p.support, *l)
			p.score += gain
		}
	}
}
