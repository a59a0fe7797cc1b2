//go:build (!amd64 && !arm64) || purego

package pixels

const hasVectors = false

func toPlanesVectors(_, _, _, _ *uint8, _, _ int) {}

func toRGBVectors(_, _, _, _ *uint8, _ int, _ *Matrix) {}
