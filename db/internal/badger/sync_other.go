//go:build !linux && !windows

package badger

import (
	"os"

	"github.com/dgraph-io/badger/v4"
)

func checkMappings(*badger.DB) error { return nil }

// flushMappings is msync, which on macOS reaches only the drive's cache.
func flushMappings(db *badger.DB) error { return db.Sync() }

// syncData is F_FULLFSYNC on macOS, which empties that cache.
func syncData(f *os.File) error { return f.Sync() }
