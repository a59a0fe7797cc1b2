package kernel

// MatrixLanes divides the number of columns of every product.
const MatrixLanes = 8

// Multiply sets dst to the matrix product of a and b, which are stored row by
// row. The rows of b and dst hold the given number of columns, a multiple of
// MatrixLanes. dst must not overlap a or b.
//
// Each sum is taken in order, and each product is rounded before it is added,
// so the result is the same on every CPU.
func Multiply(dst, a, b []float32, columns int) {
	rows, inner := len(dst)/columns, len(b)/columns
	if columns%MatrixLanes != 0 || len(a) != rows*inner || len(a) == 0 {
		panic("kernel: the matrices' shapes do not agree")
	}
	active.multiply(dst, a, b, rows, inner, columns)
}

func multiplyGo(dst, a, b []float32, rows, inner, columns int) {
	for i := range rows {
		sums := dst[i*columns:][:columns]
		clear(sums)
		for k, weight := range a[i*inner:][:inner] {
			for j, v := range b[k*columns:][:columns] {
				sums[j] += float32(weight * v)
			}
		}
	}
}
