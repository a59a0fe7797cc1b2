package db

import (
	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// Errors about a call. Test for these, and all others here, with errors.Is.
var (
	ErrNotFound         = fault.ErrNotFound
	ErrInvalidKey       = fault.ErrInvalidKey
	ErrInvalidThreshold = fault.ErrInvalidThreshold
	ErrInvalidArgument  = fault.ErrInvalidArgument
	ErrInvalidModel     = fault.ErrInvalidModel
	ErrInvalidVector    = fault.ErrInvalidVector // or a Feature's function has failed
	ErrUnknownFeature   = fault.ErrUnknownFeature
	ErrReadOnly         = fault.ErrReadOnly    // a write in View, or to a read-only store
	ErrTxnDone          = fault.ErrTxnDone     // a Txn was used after its closure returned
	ErrTxnTooLarge      = fault.ErrTxnTooLarge // the write was refused; earlier ones stand
	ErrClosed           = fault.ErrClosed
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
	ErrNotStore      = fault.ErrNotStore      // also matches fs.ErrNotExist if the folder is missing or empty
	ErrLocked        = fault.ErrLocked        // another process has the store open
	ErrFormat        = codec.ErrFormat        // a newer release wrote it
	ErrCorrupt       = fault.ErrCorrupt       // see DB.Verify
	ErrDiskFull      = fault.ErrDiskFull      // nothing was written; deleting and compacting still work
	ErrWriteFailed   = fault.ErrWriteFailed   // the commit may or may not have happened; reopen the store
	ErrCommitUnknown = fault.ErrCommitUnknown // the context ended, or the connection, while the commit was being written
	ErrBadBackup     = fault.ErrBadBackup
)
