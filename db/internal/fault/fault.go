// Package fault holds the errors that package db documents and exports, so that
// every package under it can return them.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
)

// Errors about a call.
var (
	ErrNotFound         = errors.New("key not found")
	ErrInvalidKey       = errors.New("invalid key")
	ErrInvalidThreshold = errors.New("invalid threshold")
	ErrInvalidArgument  = errors.New("invalid argument")
	ErrInvalidModel     = errors.New("invalid query model")
	ErrInvalidVector    = errors.New("invalid vector")
	ErrUnknownFeature   = errors.New("unknown feature")
	ErrReadOnly         = errors.New("read-only")
	ErrTxnDone          = errors.New("transaction has ended")
	ErrTxnTooLarge      = errors.New("transaction is too large")
	ErrClosed           = errors.New("store is closed")
)

// Errors about a store or a backup.
var (
	ErrCorrupt       = errors.New("store is damaged")
	ErrNotStore      = errors.New("not an axialdb store")
	ErrLocked        = errors.New("store is in use")
	ErrDiskFull      = errors.New("disk is full")
	ErrWriteFailed   = errors.New("a write failed")
	ErrCommitUnknown = errors.New("the commit may or may not have happened")
	ErrBadBackup     = errors.New("cannot restore")
)

// Corrupt returns an ErrCorrupt that says what is damaged.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// FullDisk makes the system's error for a full disk match ErrDiskFull.
func FullDisk(err error) error {
	if Is(err, syscall.ENOSPC, syscall.EDQUOT) && !errors.Is(err, ErrDiskFull) {
		return fmt.Errorf("%w: %w", ErrDiskFull, err)
	}
	return err
}

// OfKey names the key that an error is about. It returns nil for nil.
func OfKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", key, err)
}

// Is reports whether an error is of one of some kinds.
func Is(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// Ignore returns nil for an error of one of some kinds.
func Ignore(err error, kinds ...error) error {
	if Is(err, kinds...) {
		return nil
	}
	return err
}

// Damage gathers the damage that some work meets, so that it can go on with the
// sound images.
type Damage struct{ Err error }

// Survive notes an ErrCorrupt, and returns any other error.
func (d *Damage) Survive(err error) error {
	if !errors.Is(err, ErrCorrupt) {
		return err
	}
	d.Err = errors.Join(d.Err, err)
	return nil
}
