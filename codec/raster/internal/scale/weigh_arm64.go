//go:build !purego

package scale

const hasVectors = true

//go:noescape
func accumulateVectors(sums *int32, row *uint8, n int, weight int32)

//go:noescape
func weighVectors(out *uint8, sums *int32, taps *tap, count int, weights *int32, channels int, bias, reciprocal float64)
