//go:build !amd64 && !arm64

package kernel

func planeLoop(int, int, [][]float32, []float32) bool { return false }
