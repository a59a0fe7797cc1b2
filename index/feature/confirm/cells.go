package confirm

import "image"

const (
	cellSide = 8
	// level is one step of an 8-bit sample, in the unit of a cell's measures.
	level = cellSide * cellSide
)

// A cell sums up a square of two planes.
type cell struct {
	peak   int16 // the largest absolute difference, after a 3x3 binomial blur
	a, b   int16 // each plane's mean
	ra, rb int16 // each plane's range, over the means of 2x2 squares
}

func (c cell) contrast() int64 { return int64(max(c.ra, c.rb)) }

// A grid covers two planes with cells.
type grid struct {
	w, h  int
	cells []cell
}

// inCore returns the columns and rows of a tile's cells that cover its core.
func inCore(p place) image.Rectangle {
	r := p.core.Sub(p.at.Min)
	return image.Rectangle{Min: r.Min.Div(cellSide), Max: r.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide)}
}

// bounds returns the samples that cell i covers.
func (g grid) bounds(i int) image.Rectangle {
	x, y := i%g.w*cellSide, i/g.w*cellSide
	return image.Rect(x, y, x+cellSide, y+cellSide)
}

// contrastAround returns the highest contrast of cell i and its neighbours,
// counting an edge that runs between them.
func (g grid) contrastAround(i int) (contrast int64) {
	x, y := i%g.w, i/g.w
	for v := max(y-1, 0); v <= min(y+1, g.h-1); v++ {
		for _, c := range g.cells[v*g.w+max(x-1, 0) : v*g.w+min(x+2, g.w)] {
			contrast = max(contrast, c.contrast(), int64(abs(int(c.a-g.cells[i].a))))
		}
	}
	return contrast
}

// measure compares two planes of one size. Outside, both repeat the edges of a,
// so that they differ only within.
//
// The blur is what separates an edit from an artefact: compression and
// resampling err mostly in the finest detail, where neighbouring errors cancel,
// while a stroke of a changed digit errs one way along its length.
func measure(a, b plane) grid {
	g := grid{w: (a.w + cellSide - 1) / cellSide, h: (a.h + cellSide - 1) / cellSide}
	g.cells = make([]cell, g.w*g.h)
	// A strip holds a row of cells, with a blank column at each end.
	strip := make([]column, g.w+2)
	last := &strip[g.w]
	outside := ^uint64(0) << (8 * (a.w - (g.w-1)*cellSide))
	for cy := range g.h {
		for i := range cellSide + 2 {
			y := cy*cellSide + i - 1
			rowA, rowB := a.row(y), b.row(y)
			if y < 0 || y >= a.h {
				rowB = rowA
			}
			for x := range g.w {
				c := &strip[1+x]
				c.a[i], c.b[i] = load(rowA, x*cellSide), load(rowB, x*cellSide)
			}
			last.b[i] = last.b[i]&^outside | last.a[i]&outside
		}
		for x := range g.w {
			c, three := &g.cells[cy*g.w+x], (*[3]column)(strip[x:])
			c.peak = peak(three)
			c.a, c.ra = meanAndRange(&three[1].a)
			c.b, c.rb = meanAndRange(&three[1].b)
		}
	}
	return g
}

// A column is a cell's pixels in two planes, with one more row above and below.
type column struct{ a, b [cellSide + 2]uint64 }

// peak returns the largest blurred difference in the middle column.
func peak(c *[3]column) int16 {
	// Differences are offset by 255 to keep the lanes positive.
	var even, odd [cellSide + 2]uint64
	for i := range even {
		a, b := c[1].a[i], ^c[1].b[i]
		e, o := a&lowBytes+b&lowBytes, a>>8&lowBytes+b>>8&lowBytes
		left := o<<16 | (c[0].a[i]>>56 + ^c[0].b[i]>>56)
		right := e>>16 | (c[2].a[i]&0xff+^c[2].b[i]&0xff)<<48
		even[i], odd[i] = left+2*e+o, e+2*o+right
	}
	const zero = 16 * 255
	var hi, lo uint64 = zero * lanes, zero * lanes
	for i := range cellSide {
		small, big := order(even[i]+2*even[i+1]+even[i+2], odd[i]+2*odd[i+1]+odd[i+2])
		lo, _ = order(lo, small)
		_, hi = order(hi, big)
	}
	least, most := extremes(lo, hi)
	return max(most-zero, zero-least) * (level / 16)
}

func meanAndRange(rows *[cellSide + 2]uint64) (mean, span int16) {
	p, q := pairs(rows[1])+pairs(rows[2]), pairs(rows[3])+pairs(rows[4])
	r, s := pairs(rows[5])+pairs(rows[6]), pairs(rows[7])+pairs(rows[8])
	sum := (p + q + r + s) * lanes >> 48
	p, q = order(p, q)
	r, s = order(r, s)
	lo, _ := order(p, r)
	_, hi := order(q, s)
	least, most := extremes(lo, hi)
	return int16(sum), (most - least) * (level / 4)
}

// order sorts each lane of two words. Lanes must be below 1<<15.
func order(a, b uint64) (lo, hi uint64) {
	const signs = 0x8000 * lanes
	d := (a | signs) - b
	ahead := d & signs
	d &= ahead - ahead>>15
	return a - d, b + d
}

// extremes returns the least lane of lo and the greatest of hi.
func extremes(lo, hi uint64) (least, most int16) {
	return min(int16(lo), int16(lo>>16), int16(lo>>32), int16(lo>>48)),
		max(int16(hi), int16(hi>>16), int16(hi>>32), int16(hi>>48))
}
