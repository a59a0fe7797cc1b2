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
	needed := max(clamp(0.85/sqrt(d.evidence+0.01), 0.33, 0.85), mul(0.87, d.page), mul(0.78, d.field))
	// Two stripes can be cut from many a flag, so with next to no evidence the
	// overlap must be most of each picture, and nearly all of one.
	fragment := max((1-min(d.areas[0], d.areas[1]))/0.45, (1-max(d.areas[0], d.areas[1]))/0.2)
	// Some part of a copy is untouched, while another photo of the same subject
	// is a little different all over.
	likeness := mul(ramp(d.evidence, 1, 2.5), (1-d.closeness)/0.045)
	return max((1-d.agreeing)/(1-needed), likeness, mul(ramp(d.evidence, 0.6, 0.3), fragment))
}

func (o *overlap) compareDetail() detail {
	var a, b plane
	sample(a[:], side, o.a.luma[:], side, o.a.frame, o.toA)
	sample(b[:], side, o.b.luma[:], side, o.b.frame, o.toB)
	var d detail
	a.reduce(&d.luma[0])
	b.reduce(&d.luma[1])
	d.page = min(a.page(), b.page())
	for _, step := range [...]int{1, side} {
		if matchSharpness(&a, &b, step) {
			matchSharpness(&a, &b, step)
		}
	}

	var slopesA, slopesB slopes
	slopesA.of(&a)
	slopesB.of(&b)
	slopesA.shorten(max(slopesA.flat, slopesB.flat), d.page)
	slopesB.shorten(max(slopesA.flat, slopesB.flat), d.page)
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
	for i := range blocks * blocks {
		aa, bb, ab := compareBlock(&slopesA, &slopesB, i%blocks*blockSide, i/blocks*blockSide)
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
	var total, sum float32
	for _, v := range votes {
		total += v.weight
	}
	wanted := mul(total, share)
	left := wanted
	for _, v := range votes {
		taken := min(v.weight, left)
		sum, left = sum+mul(taken, v.correlation), left-taken
	}
	return (sum + 0.01) / (wanted + 0.01)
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

// matchSharpness blurs the sharper plane along one axis, whose samples are the
// given step apart, so that blur or a smaller size is no difference. It
// reports whether more blur may be needed.
func matchSharpness(a, b *plane, step int) bool {
	ratio := a.sharpness(step) / b.sharpness(step)
	if ratio < 1 {
		a, ratio = b, 1/ratio
	}
	amount := ramp(ratio, 1.03, 1.43)
	if amount == 0 {
		return false
	}
	near, far := mul(0.24, amount), mul(0.11, amount)
	centre := 1 - dot(2, near, 2, far)
	across := side + 1 - step
	var line [side + 4]float32
	for i := range side {
		for j := range line {
			line[j] = a[i*across+min(max(j-2, 0), side-1)*step]
		}
		for j := range side {
			a[i*across+j*step] = mul(centre, line[j+2]) + dot(near, line[j+1]+line[j+3], far, line[j]+line[j+4])
		}
	}
	return amount > 0.5
}

// sharpness compares how much p bends over one step and over two, on every
// other line.
func (p *plane) sharpness(step int) float32 {
	near, far := float32(25), float32(50)
	for line := 0; line < side; line += 2 {
		at := line * (side + 1 - step)
		v0, v1, v2, v3 := p[at], p[at+step], p[at+2*step], p[at+3*step]
		for i := 4; i < side; i++ {
			v4 := p[at+i*step]
			near, far = near+abs(v1+v3-v2-v2), far+abs(v0+v4-v2-v2)
			v0, v1, v2, v3 = v1, v2, v3, v4
		}
	}
	return near / far
}

// slopes are the gradients of a plane, shortened to at most 1 so that faint
// texture counts nearly as much as a bold edge.
type slopes struct {
	at    [side * side]struct{ x, y float32 }
	mean  float32 // length, before they are shortened
	flat  float32 // the share of samples that have none
	field float32 // the part of flat that is no white or black background
}

func (s *slopes) of(p *plane) {
	const inside = (side - 2*margin) * (side - 2*margin)
	var total float32
	flat, field := 0, 0
	for y := margin; y < side-margin; y++ {
		rows, out := (*[3 * side]float32)(p[(y-1)*side:]), s.at[y*side:][:side]
		for x := margin; x < side-margin; x++ { // Sobel's operator, which is 8 times the slope
			falling, rising := rows[2*side+x+1]-rows[x-1], rows[x+1]-rows[2*side+x-1]
			across, down := rows[side+x+1]-rows[side+x-1], rows[2*side+x]-rows[x]
			gx, gy := falling+rising+across+across, falling-rising+down+down
			out[x].x, out[x].y = gx, gy
			length := sqrt(dot(gx, gx, gy, gy))
			total += length
			if length < 8*0.3 {
				flat++
				if v := rows[side+x]; v > 12 && v < 225 {
					field++
				}
			}
		}
	}
	s.flat, s.field = float32(flat)/inside, float32(field)/inside
	s.mean = total / inside
}

// shorten takes the greater of the two pictures' flat shares, since the
// artefacts of JPEG hide how flat a copy is.
func (s *slopes) shorten(flat, page float32) {
	// Where all but a few edges is flat there is no faint texture to bring out, only
	// those artefacts and how wide resampling has left the edges.
	typical := s.mean / (1 - mul(0.9, flat))
	faint := 8*1.5 + mul(typical, mix(0.37, 2, mul(1-page, ramp(flat, 0.5, 0.85))))
	for i := range s.at {
		g := &s.at[i]
		scale := 1 / sqrt(dot(g.x, g.x, g.y, g.y)+mul(faint, faint))
		g.x, g.y = g.x*scale, g.y*scale
	}
}

// A tensor is the mean product of two fields of slopes over a block.
type tensor struct{ xx, yy, xy float32 }

func (t tensor) total() float32 { return t.xx + t.yy }

// least is the part of total in the direction that has the least.
func (t tensor) least() float32 {
	half := mul(t.xx-t.yy, 0.5)
	return mul(t.total(), 0.5) - sqrt(dot(half, half, t.xy, t.xy))
}

func compareBlock(a, b *slopes, left, top int) (aa, bb, ab tensor) {
	for y := top; y < top+blockSide; y++ {
		rowB := b.at[y*side+left:][:blockSide]
		for x, g := range a.at[y*side+left:][:blockSide] {
			h := rowB[x]
			aa = tensor{aa.xx + mul(g.x, g.x), aa.yy + mul(g.y, g.y), aa.xy + mul(g.x, g.y)}
			bb = tensor{bb.xx + mul(h.x, h.x), bb.yy + mul(h.y, h.y), bb.xy + mul(h.x, h.y)}
			ab = tensor{ab.xx + mul(g.x, h.x), ab.yy + mul(g.y, h.y), ab.xy + dot(g.x, h.y, g.y, h.x)}
		}
	}
	ab.xy = mul(ab.xy, 0.5)
	mean := func(t tensor) tensor {
		const each = 1.0 / (blockSide * blockSide)
		return tensor{mul(t.xx, each), mul(t.yy, each), mul(t.xy, each)}
	}
	return mean(aa), mean(bb), mean(ab)
}
