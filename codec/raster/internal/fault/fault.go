// Package fault holds the errors that every decoder shares.
package fault

import (
	"errors"
	"fmt"
	"io"
)

// The kinds of refusal. Package raster exports and describes them.
var (
	ErrNotImage    = errors.New("not an image")
	ErrUnsupported = errors.New("unsupported kind of image")
	ErrDamaged     = errors.New("damaged image")
	ErrTooLarge    = errors.New("image too large")
)

// ErrCutOff reports a file that ends before its picture does.
var ErrCutOff = Damaged("the file is cut off")

// Damaged returns an ErrDamaged that names its cause.
func Damaged(format string, args ...any) error { return wrap(ErrDamaged, format, args) }

// Unsupported returns an ErrUnsupported that names the kind of file.
func Unsupported(format string, args ...any) error { return wrap(ErrUnsupported, format, args) }

// TooLarge returns an ErrTooLarge that names the limit.
func TooLarge(format string, args ...any) error { return wrap(ErrTooLarge, format, args) }

// Classify returns err if it is one of the four kinds, and otherwise, as for
// another library's error, an ErrDamaged.
func Classify(err error) error {
	for _, kind := range []error{ErrNotImage, ErrUnsupported, ErrDamaged, ErrTooLarge} {
		if errors.Is(err, kind) {
			return err
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Damaged("the data ends before the picture does")
	}
	return Damaged("%w", err)
}

func wrap(kind error, format string, args []any) error {
	return fmt.Errorf("%w: %w", kind, fmt.Errorf(format, args...))
}
