package kernel

func (s set) multiply(dst, a, b []float32, rows, inner, columns int) {
	done := rows / 8 * 8
	switch {
	case s == portable || done == 0:
		done = 0
	case s == vnni:
		multiplyAVX512(&dst[0], &a[0], &b[0], done, inner, columns)
	default:
		multiplyAVX2(&dst[0], &a[0], &b[0], done, inner, columns)
	}
	multiplyGo(dst[done*columns:], a[done*inner:], b, rows-done, inner, columns)
}

// The rows of these are a multiple of 8.

//go:noescape
func multiplyAVX512(dst, a, b *float32, rows, inner, columns int)

//go:noescape
func multiplyAVX2(dst, a, b *float32, rows, inner, columns int)
