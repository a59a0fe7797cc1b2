//go:build (amd64 || arm64) && !purego

package vp8

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

func transform(s *strip) {
	if hasVectors {
		transformVectors(s)
	} else {
		transformGo(s)
	}
}

func addStrip(dst *rows, s *strip) {
	if hasVectors {
		addStripVectors(dst, s)
	} else {
		addStripGo(dst, s)
	}
}

func subblock(w *surround, residuals *block, mode uint8) {
	if hasVectors {
		subblockVectors(w, residuals, &picks[mode], int(mode))
	} else {
		subblockGo(w, residuals, mode)
	}
}

// shuffles pick from a subblock's edge: each sample's neighbour before it and after it,
// what lies to the left of and above each sample of the subblock, and the corner.
var shuffles = [5][16]uint8{ //nolint:unused // the assembly reads it
	{0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 13},
	{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 13, 13, 13},
	{4, 4, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1},
	{6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9},
	{5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5},
}

//go:noescape
func transformVectors(s *strip)

//go:noescape
func addStripVectors(dst *rows, s *strip)

//go:noescape
func subblockVectors(w *surround, residuals *block, pick *[16]uint8, mode int)
