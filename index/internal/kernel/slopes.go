package kernel

// Contrasts draws three maps of a line, each from -1 to 1: how much lighter it is
// than its surroundings, and the cosine and sine of twice the angle of its edges.
// The line has one more sample at each end. What is well below faint counts for little.
func Contrasts(lighter, upright, slanting, line, above, below, surroundings []float32, faint float32) {
	left, centre, right, faint2 := line, line[1:], line[2:], mul(faint, faint)
	if vectorised(loopContrasts, []float32{faint, faint2, 1}, lighter, upright, slanting, left, centre, right, above, below, surroundings) {
		return
	}
	for i := range lighter {
		gx, gy, d := right[i]-left[i], below[i]-above[i], centre[i]-surroundings[i]
		xx, yy := mul(gx, gx), mul(gy, gy)
		scale := 1 / (xx + yy + faint2)
		lighter[i], upright[i], slanting[i] = d/(abs(d)+faint), (xx-yy)*scale, (gx+gx)*gy*scale
	}
}

// The products that FitTerms makes: of the planes A and B, and of the weighted
// slopes X and Y with the slopes and with the error E.
const (
	XX = iota
	XY
	YY
	XE
	YE
	AB
	AA
	BB
	FitTermCount
)

// FitTerms makes the products whose sums are a Gauss-Newton step from plane b
// towards a, for all rows but the first and last. The slopes are those of both
// planes together, and the weight is 1 / (1 + stiffness E²). All are 0 where the
// neighbours in b add up to more than outside.
func FitTerms(terms *[FitTermCount][]float32, a, b []float32, side int, stiffness, outside float32) {
	left, centre, right, down := side-1, side, side+1, 2*side
	if vectorised(loopFitTerms, []float32{stiffness, outside, 1},
		terms[XX], terms[XY], terms[YY], terms[XE], terms[YE], terms[AB], terms[AA], terms[BB],
		a, a[left:], a[centre:], a[right:], a[down:], b, b[left:], b[centre:], b[right:], b[down:]) {
		return
	}
	for i := range terms[XX] {
		var gx, gy, va, vb float32
		if b[right+i]+b[left+i]+(b[down+i]+b[i]) < outside {
			gx, gy = a[right+i]-a[left+i]+(b[right+i]-b[left+i]), a[down+i]-a[i]+(b[down+i]-b[i])
			va, vb = a[centre+i], b[centre+i]
		}
		e := va - vb
		weight := 1 / (1 + mul(stiffness*e, e))
		wx, wy := weight*gx, weight*gy
		for term, product := range [...]float32{XX: wx * gx, XY: wx * gy, YY: wy * gy, XE: wx * e, YE: wy * e, AB: va * vb, AA: va * va, BB: vb * vb} {
			terms[term][i] = product
		}
	}
}

// Bends adds how much five neighbouring lines bend at the middle one, over one
// step and over two.
func Bends(near, far []float32, lines *[5][]float32) {
	if vectorised(loopBends, nil, near, far, lines[0], lines[1], lines[2], lines[3], lines[4]) {
		return
	}
	for i := range near {
		twice := lines[2][i] + lines[2][i]
		near[i] += abs(lines[1][i] + lines[3][i] - twice)
		far[i] += abs(lines[0][i] + lines[4][i] - twice)
	}
}

// Flatness is what Sobel adds up, by column.
type Flatness struct {
	Length []float32 // of the slopes
	Flat   []float32 // how many are shorter than Level
	Field  []float32 // how many of those are on a shade between Dark and Light

	Level, Dark, Light float32
}

// Sobel sets x and y to eight times the slopes of a line of a plane. The plane
// starts above and to the left of the line's first sample.
func Sobel(x, y, plane []float32, side int, sums *Flatness) {
	up, mid, down := plane, plane[side:], plane[2*side:]
	if vectorised(loopSobel, []float32{sums.Level, sums.Dark, sums.Light, 1}, x, y, sums.Length, sums.Flat, sums.Field,
		up, up[1:], up[2:], mid, mid[1:], mid[2:], down, down[1:], down[2:]) {
		return
	}
	for i := range x {
		falling, rising := down[i+2]-up[i], up[i+2]-down[i]
		across, along := mid[i+2]-mid[i], down[i+1]-up[i+1]
		x[i], y[i] = falling+rising+(across+across), falling-rising+(along+along)
		length := sqrt(mul(x[i], x[i]) + mul(y[i], y[i]))
		sums.Length[i] += length
		if length < sums.Level {
			sums.Flat[i]++
			if sums.Dark < mid[i+1] && mid[i+1] < sums.Light {
				sums.Field[i]++
			}
		}
	}
}

// Slopes are a line of vectors. One of length Faint counts as 0.7, and none as
// more than 1.
type Slopes struct {
	X, Y  []float32
	Faint float32
}

// SlopeProducts adds to sums the products xx, yy and xy + yx of a with a, of b
// with b, and of a with b.
func SlopeProducts(sums *[3][3][]float32, a, b Slopes) {
	faintA, faintB := mul(a.Faint, a.Faint), mul(b.Faint, b.Faint)
	if vectorised(loopSlopeProducts, []float32{faintA, faintB, 1}, sums[0][0], sums[0][1], sums[0][2],
		sums[1][0], sums[1][1], sums[1][2], sums[2][0], sums[2][1], sums[2][2], a.X, a.Y, b.X, b.Y) {
		return
	}
	shorten := func(x, y, faint float32) [2]float32 {
		scale := 1 / sqrt(mul(x, x)+mul(y, y)+faint)
		return [2]float32{x * scale, y * scale}
	}
	for i := range sums[0][0] {
		g, h := shorten(a.X[i], a.Y[i], faintA), shorten(b.X[i], b.Y[i], faintB)
		for pair, v := range [...][2][2]float32{{g, g}, {h, h}, {g, h}} {
			sums[pair][0][i] += mul(v[0][0], v[1][0])
			sums[pair][1][i] += mul(v[0][1], v[1][1])
			sums[pair][2][i] += mul(v[0][0], v[1][1]) + mul(v[0][1], v[1][0])
		}
	}
}
