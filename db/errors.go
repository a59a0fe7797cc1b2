package db

import (
	"errors"
	"fmt"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
)

// Errors about a call. Test for these, and all others here, with errors.Is.
var (
	ErrNotFound         = errors.New("key not found")
	ErrInvalidKey       = errors.New("invalid key")
	ErrInvalidThreshold = errors.New("invalid threshold")
	ErrInvalidArgument  = errors.New("invalid argument")
	ErrInvalidModel     = errors.New("invalid query model")
	ErrInvalidVector    = errors.New("invalid vector")
	ErrUnknownFeature   = errors.New("unknown feature")
	ErrReadOnly         = errors.New("read-only")             // a write in View, or to a read-only store
	ErrTxnDone          = errors.New("transaction has ended") // a Txn was used after its closure returned
	ErrTxnTooLarge      = store.ErrTxnTooLarge                // the write was refused; earlier ones stand
	ErrClosed           = store.ErrClosed
)

// Errors about an image file.
var (
	ErrNotImage         = raster.ErrNotImage    // empty, or in no known format
	ErrUnsupportedImage = raster.ErrUnsupported // of a known kind that is not read
	ErrDamagedImage     = raster.ErrDamaged     // cut off, or against its format's rules
	ErrImageTooLarge    = raster.ErrTooLarge    // past the limits in Options
)

// Errors about a store or a backup.
var (
	ErrNotStore    = store.ErrNotStore    // also matches fs.ErrNotExist if the folder is missing or empty
	ErrLocked      = store.ErrLocked      // another process has the store open
	ErrFormat      = codec.ErrFormat      // a newer release wrote it
	ErrCorrupt     = store.ErrCorrupt     // see DB.Verify
	ErrDiskFull    = store.ErrDiskFull    // nothing was written; deleting and compacting still work
	ErrWriteFailed = store.ErrWriteFailed // the commit may or may not have happened; reopen the store
	ErrBadBackup   = errors.New("cannot restore")
)

// keyError names the image that an error is about.
func keyError(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", key, err)
}

// corrupt reports a record that passed its checksum and still makes no sense.
func corrupt(cause error) error { return fmt.Errorf("%w: %w", ErrCorrupt, cause) }

// ignore returns nil for an error of one of some kinds.
func ignore(err error, kinds ...error) error {
	if slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		return nil
	}
	return err
}
