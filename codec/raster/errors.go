package raster

import "github.com/axialdb/axialdb/codec/raster/internal/fault"

// Every error about a file matches one of these with errors.Is.
var (
	// ErrNotImage reports a file that is empty or in no known image format.
	ErrNotImage = fault.ErrNotImage
	// ErrUnsupported reports a kind of image that is recognised but not read.
	// The message names the kind.
	ErrUnsupported = fault.ErrUnsupported
	// ErrDamaged reports a file that is cut off or breaks its format's rules.
	ErrDamaged = fault.ErrDamaged
	// ErrTooLarge reports a file that is past the Limits.
	ErrTooLarge = fault.ErrTooLarge
)
