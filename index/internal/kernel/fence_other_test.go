//go:build !unix

package kernel

import "testing"

func fenced(_ *testing.T, n int, _ bool) []int8 { return make([]int8, n) }
