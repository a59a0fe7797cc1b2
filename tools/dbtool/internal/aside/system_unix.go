//go:build linux || darwin

package aside

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const errOtherDevice = unix.EXDEV

// renameFree renames a file unless the new name is taken.
func renameFree(from, to string) error {
	err := renameExclusive(from, to)
	if unsupported(err) {
		return renameIfFree(from, to)
	}
	return err
}

// unsupported reports whether a file system lacks a call, as many on networks do.
func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}

// IsFull reports whether an error says that a disk has no room.
func IsFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if unsupported(err) {
		err = nil
	}
	return errors.Join(err, folder.Close())
}

// copyAttributes copies a file's owner and extended attributes, where the target's
// file system allows that.
func copyAttributes(source, target *os.File, info fs.FileInfo) {
	const longestList = 64 << 10 // Linux's XATTR_LIST_MAX
	names := make([]byte, longestList)
	size, err := unix.Flistxattr(int(source.Fd()), names)
	if err != nil {
		size = 0
	}
	for name := range strings.SplitSeq(string(names[:size]), "\x00") {
		size, err := unix.Fgetxattr(int(source.Fd()), name, nil)
		if err != nil {
			continue
		}
		value := make([]byte, size)
		size, err = unix.Fgetxattr(int(source.Fd()), name, value)
		if err == nil {
			_ = unix.Fsetxattr(int(target.Fd()), name, value[:size], 0)
		}
	}
	owner := info.Sys().(*syscall.Stat_t)
	_ = target.Chown(int(owner.Uid), int(owner.Gid))
}
