package jpeg

import "github.com/axialdb/axialdb/codec/raster/internal/pixels"

// The inverse transform multiplies by a basis along rows and then along columns.
// The basis has 14 fractional bits, and the values between the passes have 4.
const (
	rowShift    = 10
	columnShift = 18
	rowBias     = 1 << (rowShift - 1)
	columnBias  = 128<<columnShift + 1<<(columnShift-1)
)

// idctSlack is how many bytes past the end of a row idct may overwrite.
const idctSlack = 8

// A basis turns 8 coefficients into side samples. The assembly knows its layout.
type basis struct {
	side int
	// weights[x][u] is the mean of cosine u over sample x. Sample side-1-x has
	// the same weights, with those of odd u negated.
	weights [8][8]int16
	vector  vectorBasis
}

var bases = [...]*basis{2: newBasis(2), 4: newBasis(4), 8: newBasis(8)}

func newBasis(side int) *basis {
	// cos(k*pi/16)/2, written out because math.Cos differs between processors.
	quadrant := [9]int{8192, 8035, 7568, 6811, 5793, 4551, 3135, 1598, 0}
	cosine := func(k int) int {
		if k = min(k%32, 32-k%32); k > 8 {
			return -quadrant[16-k]
		}
		return quadrant[k]
	}
	b, span := &basis{side: side}, 8/side
	for x := range side {
		b.weights[x][0] = int16(quadrant[4])
		for u := 1; u < 8; u++ {
			sum := 0
			for i := range span {
				sum += cosine((2*(x*span+i) + 1) * u)
			}
			b.weights[x][u] = int16(sum / span)
		}
	}
	b.vector.arrange(&b.weights)
	return b
}

// idctGo dequantises a row of blocks by steps, transforms it into b.side rows of
// dst, and zeroes it. All arithmetic wraps, so any input has a defined result.
func idctGo(dst []uint8, stride int, blocks []int16, steps *block, b *basis) {
	side := b.side
	for ; len(blocks) >= 64; blocks, dst = blocks[64:], dst[side:] {
		var columns [8][8]int16
		for v := range 8 {
			row, step := (*[8]int16)(blocks[8*v:]), (*[8]int16)(steps[8*v:])
			if *row == [8]int16{} {
				continue
			}
			for u := range row {
				row[u] *= step[u]
			}
			for x := range side / 2 {
				even, odd := halves(row, &b.weights[x&7])
				columns[x&7][v] = int16((even + odd + rowBias) >> rowShift)
				columns[(side-1-x)&7][v] = int16((even - odd + rowBias) >> rowShift)
			}
			*row = [8]int16{}
		}
		for y := range side / 2 {
			upper, lower, weights := dst[y*stride:][:side], dst[(side-1-y)*stride:][:side], &b.weights[y&7]
			for x := range upper {
				even, odd := halves(&columns[x&7], weights)
				upper[x] = pixels.Clamp((even + odd + columnBias) >> columnShift)
				lower[x] = pixels.Clamp((even - odd + columnBias) >> columnShift)
			}
		}
	}
}

// halves returns the dot product over even places and that over odd places.
func halves(a, b *[8]int16) (even, odd int32) {
	return int32(a[0])*int32(b[0]) + int32(a[2])*int32(b[2]) + int32(a[4])*int32(b[4]) + int32(a[6])*int32(b[6]),
		int32(a[1])*int32(b[1]) + int32(a[3])*int32(b[3]) + int32(a[5])*int32(b[5]) + int32(a[7])*int32(b[7])
}

// means writes the mean of each block, whose coefficients are stored apart.
func means(dst []uint8, coefficients []int16, stored int, step int16) {
	for x := range dst {
		dst[x] = pixels.Clamp((int32(coefficients[x*stored]*step) + 128*8 + 4) >> 3)
	}
}
