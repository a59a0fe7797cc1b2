//go:build unix

package main

import (
	"io/fs"
	"syscall"
)

// identify returns a file's identity and its number of hard links.
func identify(_ string, info fs.FileInfo) (id identity, links int, err error) {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino}, int(stat.Nlink), nil //nolint:unconvert // Dev's type varies with the system
}
