package local

import "math"

// mul rounds a product before it is added to anything. Go would otherwise fuse the two
// on arm64 and not on amd64, and the last bits would differ.
func mul(a, b float64) float64 { return float64(a * b) }

// A Point is a place in a picture, from its top left corner. In a [Match] it is in
// fractions of the width and the height. Within this package it is in units, of which
// a picture has one square.
type Point struct{ X, Y float64 }

func (p Point) plus(q Point) Point  { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) times(q Point) Point { return Point{mul(p.X, q.X), mul(p.Y, q.Y)} }
func (p Point) over(q Point) Point  { return Point{p.X / q.X, p.Y / q.Y} }

func (p Point) scaled(by float64) Point { return p.times(Point{by, by}) }
func (p Point) dot(q Point) float64     { return mul(p.X, q.X) + mul(p.Y, q.Y) }
func (p Point) cross(q Point) float64   { return mul(p.X, q.Y) - mul(p.Y, q.X) }
func (p Point) squared() float64        { return p.dot(p) }

// A tensor is a symmetric 2 x 2 matrix.
type tensor struct{ xx, xy, yy float64 }

func (t tensor) plus(u tensor) tensor { return tensor{t.xx + u.xx, t.xy + u.xy, t.yy + u.yy} }
func (t tensor) scaled(by float64) tensor {
	return tensor{mul(t.xx, by), mul(t.xy, by), mul(t.yy, by)}
}
func (t tensor) trace() float64       { return t.xx + t.yy }
func (t tensor) determinant() float64 { return mul(t.xx, t.yy) - mul(t.xy, t.xy) }
func (t tensor) apply(p Point) Point {
	return Point{p.dot(Point{t.xx, t.xy}), p.dot(Point{t.xy, t.yy})}
}

func evenly(v float64) tensor { return tensor{v, 0, v} }

// leastRatio is the least that t is of u along any direction. u is positive definite.
func (t tensor) leastRatio(u tensor) float64 {
	a, c := u.determinant(), t.determinant()
	b := mul(mul(t.xx, u.yy)+mul(t.yy, u.xx), 0.5) - mul(t.xy, u.xy)
	return (b - math.Sqrt(max(mul(b, b)-mul(a, c), 0))) / a
}

// A transform is a homography, row by row.
type transform [3][3]float64

func shift(by Point) transform { return transform{{1, 0, by.X}, {0, 1, by.Y}, {0, 0, 1}} }

func stretch(by Point) transform { return transform{{by.X, 0, 0}, {0, by.Y, 0}, {0, 0, 1}} }

func (t *transform) row(i int, p Point) float64 {
	return mul(t[i][0], p.X) + mul(t[i][1], p.Y) + t[i][2]
}

func (t *transform) apply(p Point) Point {
	return Point{t.row(0, p), t.row(1, p)}.scaled(1 / t.row(2, p))
}

// after returns the transform that does first, and then t.
func (t transform) after(first transform) (both transform) {
	for i, row := range t {
		for j := range row {
			both[i][j] = mul(row[0], first[0][j]) + mul(row[1], first[1][j]) + mul(row[2], first[2][j])
		}
	}
	return both
}

// inverse undoes a transform that does not mirror. What lies before the horizon stays so.
func (t *transform) inverse() (adjugate transform) {
	for i := range 3 {
		for j := range 3 {
			a, b := &t[(j+1)%3], &t[(j+2)%3]
			adjugate[i][j] = mul(a[(i+1)%3], b[(i+2)%3]) - mul(a[(i+2)%3], b[(i+1)%3])
		}
	}
	return adjugate
}

// axes returns where a small step right from p leads, and a small step down, for each unit.
func (t *transform) axes(p Point) (right, down Point) {
	to, near := t.apply(p), 1/t.row(2, p)
	right = Point{t[0][0], t[1][0]}.minus(to.scaled(t[2][0])).scaled(near)
	down = Point{t[0][1], t[1][1]}.minus(to.scaled(t[2][1])).scaled(near)
	return right, down
}

// A tie says that one point should go to another, and how surely in each direction:
// the inverse of its variance.
type tie struct {
	from, to Point
	surety   tensor
}

// A correction has two unknowns each for shift, for scale and turn, for shear and for
// perspective. Few ties cannot fix them all, so each is held to about this size.
var usualSizes = [unknowns / 2]float64{1, 1, 0.08, 0.15}

const unknowns = 8

// correction returns the transform, near the identity, that fits some ties best. Its
// strain is half the sum of the squares of the unknowns, over their usual sizes.
func correction(ties []tie) (t transform, strain float64) {
	var centre Point
	for _, tie := range ties {
		centre = centre.plus(tie.from)
	}
	centre = centre.scaled(1 / float64(len(ties)))
	var system [unknowns][unknowns + 1]float64
	for i := range unknowns {
		system[i][i] = 1 / mul(usualSizes[i/2], usualSizes[i/2])
	}
	for _, tie := range ties {
		p, to := tie.from.minus(centre), tie.to.minus(centre)
		effects := [unknowns + 1]Point{
			{1, 0}, {0, 1}, p, {-p.Y, p.X}, {p.X, -p.Y}, {p.Y, p.X}, to.scaled(p.X), to.scaled(p.Y), to.minus(p),
		}
		for i := range unknowns {
			weighed := tie.surety.apply(effects[i])
			for j := i; j <= unknowns; j++ {
				system[i][j] += weighed.dot(effects[j])
			}
		}
	}
	u := solve(&system)
	for i, v := range u {
		strain += mul(v, v) / mul(2*usualSizes[i/2], usualSizes[i/2])
	}
	t = transform{{1 + u[2] + u[4], u[5] - u[3], u[0]}, {u[3] + u[5], 1 + u[2] - u[4], u[1]}, {-u[6], -u[7], 1}}
	return shift(centre).after(t).after(shift(centre.scaled(-1))), strain
}

// solve overwrites a positive definite system, of which it reads the upper triangle
// and the last column. A library's solver would round differently on each CPU.
func solve(system *[unknowns][unknowns + 1]float64) (u [unknowns]float64) {
	for i := range unknowns {
		for j := i + 1; j < unknowns; j++ {
			factor := system[i][j] / system[i][i]
			for k := j; k <= unknowns; k++ {
				system[j][k] -= mul(factor, system[i][k])
			}
		}
	}
	for i := unknowns - 1; i >= 0; i-- {
		rest := system[i][unknowns]
		for j := i + 1; j < unknowns; j++ {
			rest -= mul(system[i][j], u[j])
		}
		u[i] = rest / system[i][i]
	}
	return u
}

// A polygon is convex, with its corners clockwise.
type polygon []Point

func rectangle(from, to Point) polygon { return polygon{from, {to.X, from.Y}, to, {from.X, to.Y}} }

// within returns the part of p that a transform takes inside a picture.
func (p polygon) within(t *transform, extent Point) polygon {
	p = p.where(func(at Point) float64 { return t.row(0, at) })
	p = p.where(func(at Point) float64 { return t.row(1, at) })
	p = p.where(func(at Point) float64 { return mul(extent.X, t.row(2, at)) - t.row(0, at) })
	return p.where(func(at Point) float64 { return mul(extent.Y, t.row(2, at)) - t.row(1, at) })
}

// where returns the part of p in which a linear function is not negative.
func (p polygon) where(height func(Point) float64) polygon {
	part := make(polygon, 0, len(p)+1)
	for i, from := range p {
		to := p[(i+1)%len(p)]
		a, b := height(from), height(to)
		if a >= 0 {
			part = append(part, from)
		}
		if a > 0 && b < 0 || a < 0 && b > 0 {
			part = append(part, from.plus(to.minus(from).scaled(a/(a-b))))
		}
	}
	return part
}

func (p polygon) moved(t transform) polygon {
	moved := make(polygon, len(p))
	for i, corner := range p {
		moved[i] = t.apply(corner)
	}
	return moved
}

func (p polygon) area() (area float64) {
	for i, corner := range p {
		area += mul(corner.cross(p[(i+1)%len(p)]), 0.5)
	}
	return area
}

// bounds returns the corners of the least rectangle that holds some points.
func bounds(points []Point) (from, to Point) {
	from, to = points[0], points[0]
	for _, p := range points {
		from = Point{min(from.X, p.X), min(from.Y, p.Y)}
		to = Point{max(to.X, p.X), max(to.Y, p.Y)}
	}
	return from, to
}
