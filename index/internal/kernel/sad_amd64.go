package kernel

func hasSAD() bool { return active != portable }

// sadVector does n rows, a multiple of sadGroup. It stops and returns false
// rather than read a row after last.
//
//go:noescape
func sadVector(dst *float32, query, column *byte, rows *uint16, n, size, last int, scale float32) bool
