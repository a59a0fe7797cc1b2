package colour

import "math"

// Go may fuse a product and a sum into one instruction, which rounds differently,
// and package math has assembly for some processors. A raster must be the same on
// all of them, so this package multiplies with mul and has its own powers.

// mul returns a product that is rounded before any later sum.
func mul(a, b float64) float64 { return float64(a * b) }

// log returns the natural logarithm of a positive number, to about 12 digits.
func log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	z := (fraction - 1) / (fraction + 1)
	var sum float64
	for k := 23.0; k > 0; k -= 2 {
		sum = mul(sum, mul(z, z)) + 1/k
	}
	return mul(2*z, sum) + mul(float64(exponent), math.Ln2)
}

// exp returns e to the power x, to about 12 digits.
func exp(x float64) float64 {
	const beyondAnyColour = 100
	x = clamp(x, -beyondAnyColour, beyondAnyColour)
	exponent := math.Round(x / math.Ln2)
	rest := x - mul(exponent, math.Ln2)
	sum := 1.0
	for k := 10.0; k > 0; k-- {
		sum = 1 + mul(sum, rest/k)
	}
	return math.Ldexp(sum, int(exponent))
}

// pow returns x to the power y, or zero if x is not positive.
func pow(x, y float64) float64 {
	if x > 0 {
		return exp(mul(log(x), y))
	}
	return 0
}

// clamp returns the nearest number in a range, and low for not-a-number.
func clamp(x, low, high float64) float64 {
	if x > low {
		return min(x, high)
	}
	return low
}

func round(x float64, scale int) int32 { return int32(math.Round(mul(x, float64(scale)))) }

type vector [3]float64

// A matrix is stored row by row.
type matrix [3]vector

func diagonal(v vector) matrix { return matrix{{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}} }

var identity = diagonal(vector{1, 1, 1})

func (m matrix) apply(v vector) (out vector) {
	for i, row := range &m {
		out[i] = mul(row[0], v[0]) + mul(row[1], v[1]) + mul(row[2], v[2])
	}
	return out
}

func (m matrix) transposed() (out matrix) {
	for i := range 3 {
		out[i] = vector{m[0][i], m[1][i], m[2][i]}
	}
	return out
}

func (m matrix) times(n matrix) (out matrix) {
	for i := range 3 {
		out[i] = n.transposed().apply(m[i])
	}
	return out
}

// inverse gives numbers that are not finite if there is none.
func (m matrix) inverse() (out matrix) {
	for i := range 3 {
		for j := range 3 {
			a, b := m[(j+1)%3], m[(j+2)%3]
			out[i][j] = mul(a[(i+1)%3], b[(i+2)%3]) - mul(a[(i+2)%3], b[(i+1)%3])
		}
	}
	determinant := out.transposed().apply(m[0])[0]
	for i := range 9 {
		out[i/3][i%3] /= determinant
	}
	return out
}
