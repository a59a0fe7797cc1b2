package feature

import (
	"math"

	"github.com/axialdb/axialdb/codec/raster"
)

// SignatureSide is the number of rows, and of columns, of a Signature.
const SignatureSide = 16

// A Signature is the coarse structure of one view of a picture, row by row.
// Its values are in -127..127 and are never all zero.
type Signature [SignatureSide * SignatureSide]int8

// Correlation is the cosine of the angle between two signatures.
func Correlation(a, b *Signature) float64 {
	var ab, aa, bb int32
	for i := range a {
		x, y := int32(a[i]), int32(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return float64(ab) / math.Sqrt(float64(aa)*float64(bb))
}

// Signatures returns the rows that an index keeps for a picture. The first is
// the plain view.
func Signatures(r *raster.Raster) []Signature {
	const n, cell = SignatureSide, raster.Side / SignatureSide
	var sums, blurred [n * n]int64
	for i, v := range r.Y {
		sums[i/raster.Side/cell*n+i%raster.Side/cell] += int64(v)
	}
	taps := [...]int64{2, 7, 14, 18, 14, 7, 2}
	for i := range blurred {
		for dy, wy := range taps {
			for dx, wx := range taps {
				blurred[i] += wy * wx * sums[min(max(i/n+dy-3, 0), n-1)*n+min(max(i%n+dx-3, 0), n-1)]
			}
		}
	}
	var detail [n * n]int64
	var total int64
	for i := range detail {
		d := float64(sums[i]*64*64 - blurred[i])
		detail[i] = int64(math.Copysign(math.Sqrt(math.Abs(d)), d))
		total += detail[i]
	}
	window := [n]int64{20, 34, 44, 51, 56, 60, 63, 64, 64, 63, 60, 56, 51, 44, 34, 20}
	var peak int64
	for i := range detail {
		detail[i] = (detail[i]*n*n - total) * window[i/n] * window[i%n]
		peak = max(peak, detail[i], -detail[i])
	}
	var s Signature
	for i := range s {
		s[i] = 1
		if peak > 0 {
			s[i] = int8(detail[i] * 127 / peak)
		}
	}
	return []Signature{s}
}
