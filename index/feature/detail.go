package feature

import (
	"cmp"
	"slices"
)

// The detail of an overlap is compared in square blocks.
const (
	blockSide = 8
	blocks    = side / blockSide // along each side
	margin    = 2                // samples at the rim, where a frame may have bled in
)

// A plane is the luminance of one picture over an overlap.
type plane [side * side]float32

var planeLattice = newLattice(side)

// A detail is how two aligned pictures agree at the finest scale.
type detail struct {
	agreeing  float32    // the share of their detail that is in blocks that agree
	closeness float32    // the correlation in the blocks that agree best
	evidence  float32    // agreeing detail that is more than a straight edge, in blocks' worth; photos have 5 to 20
	edges     float32    // all agreeing detail, in blocks' worth
	disturbed float32    // the share of the area where their detail differs
	flat      float32    // the share of the area that is flat in both
	page      float32    // 1 if both look like print on paper, 0 if either does not
	field     float32    // 1 if both are mostly flat fields of colour, 0 if either is not
	areas     [2]float32 // the share of each raster that the overlap covers
	luma      [2][cells * cells]float32
}

// score weighs the detail that differs against the evidence. Much evidence
// outweighs an overlay. Little does not, as two aeroplanes in a clear sky or
// two flags with one canton show. Neither does print: receipts from one shop
// agree in most of their lines.
func (d *detail) score() float32 {
	needed := max(clamp(0.85/sqrt(d.evidence+0.01), 0.33, 0.85), mul(0.91, d.page), mul(0.76, d.field))
	// Two stripes can be cut from many a flag, so with next to no evidence the
	// overlap must be most of each picture, and nearly all of one.
	fragment := max((1-min(d.areas[0], d.areas[1]))/0.45, (1-max(d.areas[0], d.areas[1]))/0.2)
	// Some part of a copy is untouched, while another photo of the same subject
	// is a little different all over.
	likeness := mul(ramp(d.evidence, 1, 2.5), (1-d.closeness)/0.045)
	return max((1-d.agreeing)/(1-needed), likeness, mul(ramp(d.evidence, 0.6, 0.3), fragment))
}

func (w *workspace) compareDetail(o *overlap) detail {
	a, b, spare := &w.planes[0], &w.planes[1], &w.planes[2]
	warp(a[:], planeLattice(), o.grounds[0].luma[:], side, o.a.frame, o.toA, 0)
	warp(b[:], planeLattice(), o.grounds[1].luma[:], side, o.b.frame, o.toB, 0)
	var d detail
	a.reduce(&d.luma[0])
	b.reduce(&d.luma[1])
	if d.page = a.page(); d.page > 0 {
		d.page = min(d.page, b.page())
	}
	for _, vertical := range [...]bool{false, true} {
		if matchSharpness(a, b, spare, vertical) {
			matchSharpness(a, b, spare, vertical)
		}
	}

	slopesA, slopesB := &w.slopes[0], &w.slopes[1]
	slopesA.of(a)
	slopesB.of(b)
	slopesA.setFaint(max(slopesA.flat, slopesB.flat), d.page)
	slopesB.setFaint(max(slopesA.flat, slopesB.flat), d.page)
	d.flat = min(slopesA.flat, slopesB.flat)
	d.field = ramp(min(slopesA.field, slopesB.field), 0.35, 0.5)
	if seeThrough(o.a.raster) && seeThrough(o.b.raster) {
		d.field = 1
	}
	d.areas = [2]float32{mul(o.toA.xx, o.toA.yy), mul(o.toB.xx, o.toB.yy)}
	// Detail in one picture alone may be an overlay, and counts for less than
	// different detail in both.
	alone := mix(0.45, 1, max(d.field, d.page))
	var agreeing, all float32
	var votes [blocks * blocks]vote
	for i, block := range compareBlocks(slopesA, slopesB) {
		aa, bb, ab := block[0], block[1], block[2]
		correlation := ab.total() / sqrt(mul(aa.total(), bb.total())+1e-5)
		agreement := ramp(correlation, 0.75, 0.93)
		amount := max(aa.total(), bb.total())
		// A lone straight edge counts for less, as frames and horizons agree by chance.
		weightA, weightB := dot(0.3, aa.total(), 0.7, aa.least()), dot(0.3, bb.total(), 0.7, bb.least())
		weight := mix(min(weightA, weightB), max(weightA, weightB), alone)
		votes[i] = vote{correlation, min(weightA, weightB)}
		agreeing, all = agreeing+mul(agreement, weight), all+weight
		d.evidence += mul(agreement, max(ab.least(), 0))
		d.edges += mul(agreement, ab.total())
		d.disturbed += mul(1-agreement, ramp(amount, 0.03, 0.1)) / (blocks * blocks)
	}
	d.agreeing = (agreeing + 0.01) / (all + 0.01)
	d.closeness = meanOfBest(votes[:], 0.4)
	return d
}

type vote struct{ correlation, weight float32 }

// meanOfBest returns the mean of the highest correlations that have a share of
// the weight, or 1 if there is next to no weight.
func meanOfBest(votes []vote, share float32) float32 {
	slices.SortFunc(votes, func(a, b vote) int {
		return cmp.Or(cmp.Compare(b.correlation, a.correlation), cmp.Compare(b.weight, a.weight))
	})
	var total, weighted float32
	for _, v := range votes {
		total += v.weight
	}
	wanted := mul(total, share)
	left := wanted
	for _, v := range votes {
		taken := min(v.weight, left)
		weighted, left = weighted+mul(taken, v.correlation), left-taken
	}
	return (weighted + 0.01) / (wanted + 0.01)
}

// reduce averages p to the cells in which colours are compared.
func (p *plane) reduce(dst *[cells * cells]float32) {
	const n = side / cells
	for y := range side {
		for x := range cells {
			s := p[y*side+x*n:][:n]
			dst[y/n*cells+x] += mul(s[0]+s[1]+s[2]+s[3], 1.0/(n*n))
		}
	}
}

// page is 1 for light paper with marks too fine to be dark in a raster.
func (p *plane) page() float32 {
	var counts [256]uint16
	for _, v := range p {
		counts[uint8(v)]++
	}
	paper, ink := median(&counts, len(p)), 0
	for shade, n := range counts {
		ink += int(n) * max(shade-paper, paper-shade)
	}
	return min(ramp(float32(paper), 190, 220), ramp(float32(ink)/(side*side), 24, 18))
}
