//go:build !linux && !windows

package mapped

import (
	"os"
)

// Check fails if Flush cannot work.
func Check(DB) error { return nil }

// Flush is msync, which on macOS reaches only the drive's cache.
func Flush(db DB) error { return db.Sync() }

// Sync is F_FULLFSYNC on macOS, which empties that cache.
func Sync(f *os.File) error { return f.Sync() }
