package kernel

func (s set) multiply(dst, a, b []float32, rows, inner, columns int) {
	if s == portable {
		multiplyGo(dst, a, b, rows, inner, columns)
		return
	}
	multiplyNEON(&dst[0], &a[0], &b[0], rows, inner, columns)
}

//go:noescape
func multiplyNEON(dst, a, b *float32, rows, inner, columns int)
