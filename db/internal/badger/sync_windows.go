package badger

import (
	"os"

	"github.com/dgraph-io/badger/v4"
	"golang.org/x/sys/windows"
)

// Badger's sync does nothing on Windows, where it takes FlushViewOfFile on the mapping
// that was written to, and then FlushFileBuffers. Unmapping stands for the first.

func checkMappings(db *badger.DB) error {
	_, err := logMappings(db)
	return err
}

func flushMappings(db *badger.DB) error {
	addresses, err := logMappings(db)
	if err != nil {
		return err
	}
	for _, address := range addresses {
		const toTheEnd = 0
		if err := windows.FlushViewOfFile(address, toTheEnd); err != nil {
			return os.NewSyscallError("FlushViewOfFile", err)
		}
	}
	return nil
}

// syncData is FlushFileBuffers.
func syncData(f *os.File) error { return f.Sync() }
