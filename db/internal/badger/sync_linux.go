package badger

import (
	"os"

	"github.com/dgraph-io/badger/v4"
	"golang.org/x/sys/unix"
)

// On Linux, the sync of a file covers what was written through a mapping.

func checkMappings(*badger.DB) error { return nil }

func flushMappings(*badger.DB) error { return nil }

// syncData leaves out the file's times, which would cost a write to the journal.
func syncData(f *os.File) error {
	for {
		err := unix.Fdatasync(int(f.Fd()))
		if err == nil {
			return nil
		}
		if err != unix.EINTR { //nolint:errorlint // a bare errno
			return &os.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
