package mapped

import (
	"os"

	"golang.org/x/sys/windows"
)

// Check fails if Flush cannot work.
func Check(db DB) error {
	_, err := Addresses(db)
	return err
}

// Flush is FlushViewOfFile on the mappings that were written to, which Badger's own sync
// leaves out. A file that has been unmapped does not need it.
func Flush(db DB) error {
	addresses, err := Addresses(db)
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

// Sync is FlushFileBuffers.
func Sync(f *os.File) error { return f.Sync() }
