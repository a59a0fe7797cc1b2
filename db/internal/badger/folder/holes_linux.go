package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// endOfData returns an offset past which a file is one hole, so that a recovery need not
// read hundreds of megabytes of zeros. It asks only file systems that are known to count
// unwritten pages as data: ZFS has not always.
func endOfData(f *os.File, size int64) int64 {
	var system unix.Statfs_t
	err := unix.Fstatfs(int(f.Fd()), &system)
	if err != nil || system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
		return size
	}
	for end := int64(0); ; {
		start, err := f.Seek(end, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return min(end, size)
		}
		if err == nil {
			end, err = f.Seek(start, unix.SEEK_HOLE)
		}
		if err != nil {
			return size
		}
	}
}
