package confirm

import "image"

// A texture sums up the fine detail of two planes over a region, from a sample
// of its rows.
type texture struct {
	where   image.Rectangle
	inner   image.Rectangle // without the picture's outermost pixels
	samples int64
	// aa, bb and ab are sums of products of the planes' steps from pixel to pixel.
	aa, bb, ab int64
	// For each axis, gg is the energy of the planes' slope (times 4), and gd the
	// slope's product with their difference.
	gg, gd [2]int64
}

// newTextures divides a plane of the given size into at most 8 by 8 regions.
func newTextures(size image.Point) []texture {
	const minRegion, maxRegions = 64, 8
	nx, ny := min(max(size.X/minRegion, 1), maxRegions), min(max(size.Y/minRegion, 1), maxRegions)
	inner := image.Rectangle{image.Pt(1, 1), size.Sub(image.Pt(1, 1))}
	out := make([]texture, nx*ny)
	for i := range out {
		x, y := i%nx, i/nx
		out[i].where = image.Rect(x*size.X/nx, y*size.Y/ny, (x+1)*size.X/nx, (y+1)*size.Y/ny)
		out[i].inner = out[i].where.Intersect(inner)
	}
	return out
}

// add takes in the rows of one tile that belong to the sample.
func (t *texture) add(a, b plane, p place) {
	const rowsEach = 24
	r := t.inner.Intersect(p.core)
	// An odd step visits every row of a compression block in turn.
	step := t.inner.Dy()/rowsEach | 1
	for y := t.inner.Min.Y; y < r.Max.Y; y += step {
		if y >= r.Min.Y {
			t.addRow(a, b, y-p.at.Min.Y, r.Min.X-p.at.Min.X, r.Max.X-p.at.Min.X)
		}
	}
}

func (t *texture) addRow(a, b plane, y, from, to int) {
	a0, a1, a2 := a.row(y-1), a.row(y), a.row(y+1)
	b0, b1, b2 := b.row(y-1), b.row(y), b.row(y+1)
	for x := from; x < to; x++ {
		p, q := int64(a1[x]), int64(b1[x])
		rightA, rightB, belowA, belowB := int64(a1[x+1]), int64(b1[x+1]), int64(a2[x]), int64(b2[x])
		stepA, stepB := rightA+belowA-2*p, rightB+belowB-2*q
		t.aa, t.bb, t.ab = t.aa+stepA*stepA, t.bb+stepB*stepB, t.ab+stepA*stepB
		d := p - q
		gx, gy := rightA+rightB-int64(a1[x-1])-int64(b1[x-1]), belowA+belowB-int64(a0[x])-int64(b0[x])
		t.gg[0], t.gg[1] = t.gg[0]+gx*gx, t.gg[1]+gy*gy
		t.gd[0], t.gd[1] = t.gd[0]+gx*d, t.gd[1]+gy*d
	}
	t.samples += int64(to - from)
}

// shift finds where one plane is the other moved, which in a soft picture
// leaves no tall peak. The least-squares shift is 4*gd/gg pixels.
func (h history) shift(regions []texture) (f finding) {
	// note holds a shift to the given tenths of a pixel. A slope of one level or
	// two is added to each sample, so that flat regions show no shift.
	note := func(t texture, tenths int64) {
		for axis := range t.gg {
			f.note(40*t.gd[axis], tenths*(t.gg[axis]+64*t.samples+1000), t.where)
		}
	}
	var whole texture
	for _, t := range regions {
		if !h.palette { // a tone that is off on one side of an edge looks like a shift
			note(t, 6)
		}
		whole.where, whole.samples = whole.where.Union(t.where), whole.samples+t.samples/4
		for axis := range t.gg {
			whole.gg[axis] += t.gg[axis]
			whole.gd[axis] += t.gd[axis]
		}
	}
	note(whole, 3)
	return f
}

// grain finds where both planes have fine detail but do not share it, as with
// the noise of two exposures. A copy may lose detail or gain noise, but rounding
// to the nearest step keeps ab above half of the smaller energy.
func grain(regions []texture) (f finding) {
	for _, t := range regions {
		f.note(min(t.aa, t.bb), max(t.ab, 0)*5/2+8*t.samples+2000, t.where)
	}
	return f
}

// opposed finds where one plane rises as the other falls, as with a thin stroke
// in red and in blue. Compression may wipe out such colour, but never turns it round.
func opposed(regions []texture) (f finding) {
	for _, t := range regions {
		f.note(min(t.ab, 0), max(t.aa, t.bb)/16+t.samples/8+250, t.where)
	}
	return f
}
