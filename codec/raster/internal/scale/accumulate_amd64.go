//go:build !purego

package scale

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2

//go:noescape
func accumulateVectors(sums *int32, row *uint8, n int, weight int32)
