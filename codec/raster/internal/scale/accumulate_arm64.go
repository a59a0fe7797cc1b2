//go:build !purego

package scale

const hasVectors = true

//go:noescape
func accumulateVectors(sums *int32, row *uint8, n int, weight int32)
