//go:build linux || darwin || freebsd

package badger

import (
	"math"

	"golang.org/x/sys/unix"
)

func freeRoom(dir string) (room, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return room{}, err
	}
	free := room{math.MaxInt64, math.MaxInt64}
	if fs.Blocks > 0 { // a file system with no limit reports none at all
		free.bytes = int64(float64(fs.Bavail) * float64(fs.Bsize))
	}
	if fs.Files > 0 {
		free.inodes = int64(min(fs.Ffree, math.MaxInt64))
	}
	return free, nil
}
