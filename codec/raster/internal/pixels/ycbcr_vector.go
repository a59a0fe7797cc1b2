//go:build (amd64 || arm64) && !purego

package pixels

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

//go:noescape
func toPlanesVectors(y, cb, cr, src *uint8, n, channels int)

//go:noescape
func toRGBVectors(dst, y, cb, cr *uint8, n int, m *Matrix)
