package hevc

import "math"

// A matrix is a block, row by row.
type matrix [maxBlock][maxBlock]int16

// A woven matrix has its rows in pairs, with the two values of each column side by side.
type woven [maxBlock / 2][maxBlock][2]int16

func (w *woven) at(row, column int) *int16 { return &w[row/2%len(w)][column%maxBlock][row&1] }

// lanes is how many columns are multiplied at once.
const lanes = 8

// multiplyGo defines multiply. It sets out to the product of a and b, shifted down, rounded
// and saturated. Rows is a multiple of 4. Terms, the rows of b, is rounded up to a multiple
// of 2 and columns to one of lanes. None may be 0.
func multiplyGo(out, a *matrix, b *woven, rows, terms, columns, shift int) {
	for y := range rows {
		for x := range (columns + lanes - 1) / lanes * lanes {
			sum := int32(1) << shift >> 1
			for k := 0; k < terms; k += 2 {
				pair := b[k/2][x]
				sum += int32(a[y][k])*int32(pair[0]) + int32(a[y][k+1])*int32(pair[1])
			}
			out[y][x] = int16(clamp(sum>>shift, math.MinInt16, math.MaxInt16))
		}
	}
}
