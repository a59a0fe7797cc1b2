//go:build (amd64 || arm64) && !purego

package scale

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

//go:noescape
func accumulateVectors(sums *int32, row *uint8, n int, weight int32)

//go:noescape
func weighVectors(out *uint8, sums *int32, taps *tap, count int, weights *int32, channels int, bias, reciprocal float64)
