//go:build (amd64 || arm64) && !purego

package hevc

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

func multiply(out, a *matrix, b *woven, rows, terms, columns, shift int) {
	if hasVectors {
		multiplyVectors(out, a, b, rows, terms, columns, shift)
	} else {
		multiplyGo(out, a, b, rows, terms, columns, shift)
	}
}

//go:noescape
func multiplyVectors(out, a *matrix, b *woven, rows, terms, columns, shift int)
