//go:build unix

package walk

import (
	"io/fs"
	"syscall"
)

// Identify returns a file's identity and its number of hard links.
func Identify(_ string, info fs.FileInfo) (id Identity, links int, err error) {
	stat := info.Sys().(*syscall.Stat_t)
	return Identity{uint64(stat.Dev), stat.Ino}, int(stat.Nlink), nil //nolint:unconvert // Dev's type varies with the system
}
