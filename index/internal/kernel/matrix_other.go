//go:build !amd64 && !arm64

package kernel

func (set) multiply(dst, a, b []float32, rows, inner, columns int) {
	multiplyGo(dst, a, b, rows, inner, columns)
}
