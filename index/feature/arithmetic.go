package feature

import (
	"math"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Every result of this package is the same on every CPU. It uses only + - * /
// and square roots, and any product that is then added goes through mul or
// dot, whose conversions forbid a fused multiply-add.

func mul(a, b float32) float32 { return float32(a * b) }

// dot is a*b + c*d.
func dot(a, b, c, d float32) float32 { return float32(a*b) + float32(c*d) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// ramp is 0 at from and 1 at to, straight between them and level beyond.
func ramp(v, from, to float32) float32 { return min(max((v-from)/(to-from), 0), 1) }

// clamp is quicker than min and max, which must handle NaN.
func clamp(v, low, high float32) float32 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}

// larger is max for numbers that are not negative, which are ordered as their bits are.
func larger(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

func sum(values []float32) (total float32) {
	for _, v := range values {
		total += v
	}
	return total
}

// mix goes from a to b as t goes from 0 to 1.
func mix(a, b, t float32) float32 { return a + mul(b-a, t) }

// cosPi is the cosine of x half turns, by Taylor's series.
func cosPi(x float32) float32 {
	angle := (float64(x) - 2*math.Round(float64(x)/2)) * math.Pi
	total, term := 1.0, 1.0
	for n := 2.0; n < 30; n += 2 {
		term = -term * angle * angle / (n * (n - 1))
		total += term
	}
	return float32(total)
}

// table returns a matrix, row by row, and its transpose.
func table(rows, columns int, at func(row, column int) float32) (matrix, transpose []float32) {
	matrix, transpose = make([]float32, rows*columns), make([]float32, rows*columns)
	for i := range matrix {
		row, column := i/columns, i%columns
		matrix[i] = at(row, column)
		transpose[column*rows+row] = matrix[i]
	}
	return matrix, transpose
}

// A filter treats the rows and the columns of a sheet alike.
type filter struct {
	to           int // the side of its output
	down, across []float32
}

// newBlur returns a filter that resizes a sheet and blurs it with a bell
// curve, whose standard deviation is sigma samples of the output.
func newBlur(to int, sigma float32) filter {
	const from = sheetSide
	bell := func(out, in int) float32 {
		d := ((float32(in)+0.5)*float32(to)/from - float32(out) - 0.5) / (3 * sigma)
		w := max(1-mul(d, d), 0)
		return mul(w*w, w)
	}
	totals := make([]float32, to)
	for i := range to * from {
		totals[i/from] += bell(i/from, i%from)
	}
	f := filter{to: to}
	f.down, f.across = table(to, from, func(out, in int) float32 { return bell(out, in) / totals[out] })
	return f
}

func (f *filter) apply(dst []float32, src, spare *grey) {
	half := spare[:f.to*sheetSide]
	kernel.Multiply(half, f.down, src[:], sheetSide)
	kernel.Multiply(dst, half, f.across, f.to)
}

// median returns the middle shade of a histogram whose counts add up to total.
func median(counts *[256]uint16, total int) (shade int) {
	for below := int(counts[0]); 2*below < total; below += int(counts[shade]) {
		shade++
	}
	return shade
}
