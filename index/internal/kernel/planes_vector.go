//go:build amd64 || arm64

package kernel

// planeLoop runs a loop of planes.h, and says that it has.
//
//go:noescape
func planeLoop(loop, n int, planes [][]float32, constants []float32) bool
