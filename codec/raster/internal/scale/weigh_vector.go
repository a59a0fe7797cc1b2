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

//go:noescape
func widenVectors(sums *int32, row *uint8, taps *tap, count int, weights *int32, channels int, gather *[2][16]uint8)

//go:noescape
func blendVectors(out *uint8, n int, rows *[reach][]int32, weights *[reach]int32)
