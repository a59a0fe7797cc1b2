package aside

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const errOtherDevice = windows.ERROR_NOT_SAME_DEVICE

// renameFree renames a file unless the new name is taken.
func renameFree(from, to string) error {
	source, errSource := windows.UTF16PtrFromString(from)
	target, errTarget := windows.UTF16PtrFromString(to)
	if err := errors.Join(errSource, errTarget); err != nil {
		return err
	}
	err := windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
	if errors.Is(err, windows.ERROR_PATH_NOT_FOUND) { // too long for this call; package os knows a way round
		return renameIfFree(from, to)
	}
	return err
}

// IsFull reports whether an error says that a disk has no room.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// syncFolder has nothing to do: renameFree writes through, and Windows syncs no folders.
func syncFolder(string) error { return nil }

// copyAttributes copies nothing: a new file takes its permissions from its folder.
func copyAttributes(_, _ *os.File, _ fs.FileInfo) {}
