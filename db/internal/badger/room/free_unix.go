//go:build linux || darwin || freebsd

package room

import (
	"math"

	"golang.org/x/sys/unix"
)

func free(dir string) (Amount, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return Amount{}, err
	}
	left := Amount{math.MaxInt64, math.MaxInt64}
	if fs.Blocks > 0 { // a file system with no limit reports none at all
		left.bytes = int64(float64(fs.Bavail) * float64(fs.Bsize))
	}
	if fs.Files > 0 {
		left.inodes = int64(min(fs.Ffree, math.MaxInt64))
	}
	return left, nil
}
