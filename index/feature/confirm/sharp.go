package confirm

import (
	"image"
	"math"
	"slices"
)

// An edges tallies how strong the edges of two pictures of one size are.
//
// Compression wipes out faint detail and adds noise, but it leaves strong edges as
// strong as they were. Sharpening and blurring change all edges alike. So the planes
// are compared by how they curve, only where they curve much.
type edges struct {
	inner image.Rectangle // the pixels that have neighbours all round
	step  int             // from one row that is looked at to the next
	// With s the sum of the planes' curvatures and d their difference, these are the
	// sums of their products.
	ss, sd, dd int64
	samples    int64
}

const (
	// edgeReach is how far from a pixel its curvature is measured.
	edgeReach = 2
	// strongCurvature is that of both planes together beside a step of 32 levels.
	strongCurvature = 64
)

func newEdges(size image.Point) *edges {
	const mostSamples = 1 << 18
	// An odd step visits every row of a compression block in turn.
	return &edges{inner: image.Rectangle{Max: size}.Inset(edgeReach), step: int(pixels(size)/mostSamples) | 1}
}

func (e *edges) add(a, b picture, p place) {
	r := e.inner.Intersect(p.core)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if y%e.step == 0 {
			e.addRow(a, b, y-p.at.Min.Y, r.Min.X-p.at.Min.X, r.Max.X-p.at.Min.X)
		}
	}
}

func (e *edges) addRow(a, b picture, y, from, to int) {
	a0, a1, a2 := a.y.row(y-edgeReach), a.y.row(y), a.y.row(y+edgeReach)
	b0, b1, b2 := b.y.row(y-edgeReach), b.y.row(y), b.y.row(y+edgeReach)
	for x := from; x < to; x++ {
		p := 4*int(a1[x]) - int(a1[x-edgeReach]) - int(a1[x+edgeReach]) - int(a0[x]) - int(a2[x])
		q := 4*int(b1[x]) - int(b1[x-edgeReach]) - int(b1[x+edgeReach]) - int(b0[x]) - int(b2[x])
		s, d := int64(p+q), int64(p-q)
		if max(s, -s) >= strongCurvature && !a.colourChanges(x, y) && !b.colourChanges(x, y) {
			e.ss += s * s
			e.sd += s * d
			e.dd += d * d
			e.samples++
		}
	}
}

// colourChanges reports whether a pixel is near an edge between colours. Compression smears
// those, and clipping the result to RGB changes the luminance as a blur would.
func (p picture) colourChanges(x, y int) bool {
	const reach, most = 2 * edgeReach, 16
	for _, c := range []plane{p.cb, p.cr} {
		row := c.row(y)
		own := row[x]
		around := [...]uint8{own, row[max(x-reach, 0)], row[min(x+reach, c.w-1)], c.row(y - reach)[x], c.row(y + reach)[x]}
		if slices.Max(around[:])-slices.Min(around[:]) > most {
			return true
		}
	}
	return false
}

// differ reports whether one plane is the other sharpened or blurred: its edges are
// stronger by some gain, and that gain explains a good share of how they differ.
// The limits were chosen on the tuning half of the images.
func (e *edges) differ(h history) bool {
	const leastSamples = 512
	if e.samples < leastSamples || e.dd == 0 || h.palette { // dithering is all edges
		return false
	}
	leastGain, leastShare := 0.075, 0.33
	// Rounding twice to coarse steps can make every edge stronger.
	if e.sd > 0 && h.coarseSmall || e.sd < 0 && h.coarseLarge {
		leastGain, leastShare = 0.1, 0.56
	}
	sd := math.Abs(float64(e.sd))
	return 2*sd/float64(e.ss) >= leastGain && sd/float64(e.ss)*sd/float64(e.dd) >= leastShare
}

// coarse reports whether the file is a JPEG of a quality below about 85.
func (f file) coarse() bool {
	const totalAt85 = 1200 * coefficientUnit // of libjpeg's steps, and a little more
	steps := f.steps()
	return steps.total() > totalAt85
}
