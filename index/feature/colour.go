package feature

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster"
)

// cells is how many cells along each side of an overlap have their colours
// compared.
const cells = 24

var cellLattice = newLattice(cells)

// A tint is the chroma of each cell of one picture, with 0 for grey.
type tint struct {
	cb, cr [cells * cells]float32
	total  float32 // of the cells' distances from grey
}

func (t *tint) of(s *sheet, to affine) {
	const step = side / raster.ChromaSide
	frame := image.Rectangle{s.frame.Min.Div(step), s.frame.Max.Div(step)}
	warp(t.cb[:], cellLattice(), s.raster.Cb[:], raster.ChromaSide, frame, to, 0)
	warp(t.cr[:], cellLattice(), s.raster.Cr[:], raster.ChromaSide, frame, to, 0)
	for i := range t.cb {
		cb, cr := t.cb[i]-128, t.cr[i]-128
		t.cb[i], t.cr[i], t.total = cb, cr, t.total+sqrt(dot(cb, cb, cr, cr))
	}
}

// colourful is 0 for a grey or sepia picture, and 1 for one in colour.
func colourful(r *raster.Raster) float32 {
	var peak, cool int
	for i := range r.Cb {
		cb, cr := int(r.Cb[i])-128, int(r.Cr[i])-128
		peak, cool = max(peak, cb*cb+cr*cr), max(cool, cb, -cr)
	}
	return max(ramp(sqrt(float32(peak)), 50, 60), ramp(float32(cool), 8, 14))
}

// meanChroma is how far from grey a picture is, in levels.
func meanChroma(r *raster.Raster) float32 {
	total := 0
	for i := range r.Cb {
		cb, cr := int(r.Cb[i])-128, int(r.Cr[i])-128
		total += max(cb, -cb, cr, -cr)
	}
	return float32(total) / float32(len(r.Cb))
}

// colourScore compares colours, which count for more the less detail there is
// to go by. A photo stays itself under any filter. A flag in other colours is
// another flag, and a blank picture has nothing but its colour.
func (o *overlap) colourScore(d *detail) float32 {
	graphic := max(ramp(d.flat, 0.12, 0.25), ramp(d.evidence, 3, 2))
	if graphic == 0 {
		return 0
	}
	var a, b tint
	a.of(o.a, o.toA)
	b.of(o.b, o.toB)

	var apart float32
	for i := range a.cb {
		apart += max(abs(d.luma[0][i]-d.luma[1][i]), abs(a.cb[i]-b.cb[i]), abs(a.cr[i]-b.cr[i])) / (cells * cells)
	}
	blank := mul(ramp(d.edges, 0.5, 0.2), apart/4)

	// An overlay brings its own colours, but also detail that differs.
	allowed := 0.03 + mul(1.5, d.disturbed)
	clash := mul(clashing(&a, &b), min(colourful(o.a.raster), colourful(o.b.raster)))
	return max(blank, mul(graphic, max(clash, reshaded(&d.luma))/allowed))
}

// clashing returns the share of cells whose colours differ by more than a
// change of saturation.
func clashing(a, b *tint) float32 {
	gain := sqrt(clamp((b.total+1)/(a.total+1), 0.4, 2.5))
	var share float32
	for i := range a.cb {
		ax, ay, bx, by := mul(a.cb[i], gain), mul(a.cr[i], gain), b.cb[i]/gain, b.cr[i]/gain
		if dot(ax, ax, ay, ay) < dot(bx, bx, by, by) {
			ax, ay, bx, by = bx, by, ax, ay
		}
		fade := clamp(dot(ax, bx, ay, by)/(dot(ax, ax, ay, ay)+1), 0.65, 1)
		dx, dy := bx-mul(fade, ax), by-mul(fade, ay)
		share += ramp(sqrt(dot(dx, dx, dy, dy)), 24, 36) / (cells * cells)
	}
	return share
}

// reshaded returns the share of cells that no change of tone explains: those
// far from the shade that the other picture mostly has where this one has
// theirs.
func reshaded(luma *[2][cells * cells]float32) (worst float32) {
	const bins = 16
	for from := range luma {
		var counts [bins][256]uint16
		var totals, medians [bins]int
		for i, v := range luma[from] {
			bin := int(v) * bins / 256
			counts[bin][uint8(luma[1-from][i])]++
			totals[bin]++
		}
		for bin := range medians {
			medians[bin] = median(&counts[bin], totals[bin])
		}
		var share float32
		for i, v := range luma[from] {
			share += ramp(abs(luma[1-from][i]-float32(medians[int(v)*bins/256])), 50, 80) / (cells * cells)
		}
		worst = max(worst, share)
	}
	return worst
}
