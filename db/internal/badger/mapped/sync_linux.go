package mapped

import (
	"os"

	"golang.org/x/sys/unix"
)

// Check fails if Flush cannot work.
func Check(DB) error { return nil }

// Flush has nothing to do, as the sync of a file covers its mappings on Linux.
func Flush(DB) error { return nil }

// Sync leaves out the file's times, which would cost a write to the journal.
func Sync(f *os.File) error {
	for {
		err := unix.Fdatasync(int(f.Fd()))
		if err == nil {
			return nil
		}
		if err != unix.EINTR {
			return &os.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
