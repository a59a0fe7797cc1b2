//go:build purego || !(amd64 || arm64)

package scale

const hasVectors = false

func accumulateVectors(*int32, *uint8, int, int32) {}

func weighVectors(*uint8, *int32, *tap, int, *int32, int, float64, float64) {}

func widenVectors(*int32, *uint8, *tap, int, *int32, int, *[2][16]uint8) {}

func blendVectors(*uint8, int, *[reach][]int32, *[reach]int32) {}
