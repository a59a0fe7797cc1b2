//go:build !linux

package folder

import "os"

func endOfData(_ *os.File, size int64) int64 { return size }
