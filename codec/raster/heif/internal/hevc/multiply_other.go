//go:build (!amd64 && !arm64) || purego

package hevc

var multiply = multiplyGo
