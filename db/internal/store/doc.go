// Package store keeps checksummed records in Badger, and is the only code that
// touches a store's folder. docs/format.md draws the files and records.
//
// Badger is used for ordering, snapshots and atomic, synced writes, and is
// never trusted with damaged input or with deciding what to destroy:
//
//   - Every value is a frame that names itself (frame.go), so a read can tell
//     wrong bytes, and records can be found in the raw files without Badger.
//   - The head and the catalogue are written twice, at opposite ends of the key
//     space (names.go), so that damage cannot pass for "not found".
//   - Files are checked before Badger opens them (check.go). If its structure
//     is damaged, reads are served from the raw files instead (rescue.go).
//   - Badger's value-log collector never runs: it drops what follows damage and
//     can revive deleted values. collect.go does that job.
//   - Badger writes through mmap, where a full disk is fatal, so every write is
//     preceded by a check of the room that it may need (room.go).
package store

import (
	"errors"
	"fmt"
)

// Package db documents and exports these.
var (
	ErrCorrupt     = errors.New("store is damaged")
	ErrNotStore    = errors.New("not an axialdb store")
	ErrLocked      = errors.New("store is in use")
	ErrClosed      = errors.New("store is closed")
	ErrDiskFull    = errors.New("disk is full")
	ErrWriteFailed = errors.New("a write failed")
	ErrTxnTooLarge = errors.New("transaction is too large")
)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}
