//go:build purego || !(amd64 || arm64)

package scale

import "unsafe"

const hasVectors = false

func accumulateVectors(sums *int32, row *uint8, n int, weight int32) {
	accumulateGo(unsafe.Slice(sums, n), unsafe.Slice(row, n), weight)
}
