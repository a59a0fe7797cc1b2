//go:build !amd64 && !arm64

package kernel

func hasSAD() bool { return false }

func sadVector(_ *float32, _, _ *byte, _ *uint16, _, _, _ int, _ float32) bool { return false }
