//go:build (amd64 || arm64) && !purego

package png

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func addPaeth(dst, src, above []byte, step int) {
	if runtime.GOARCH == "amd64" && !cpu.X86.HasAVX {
		addPaethGo(dst, src, above, step)
		return
	}
	_, _ = src[len(dst)-1], above[len(dst)-1]
	addPaethVectors(&dst[margin], &src[margin], &above[margin], len(dst)-2*margin, step)
}

//go:noescape
func addPaethVectors(dst, src, above *byte, n, step int)
