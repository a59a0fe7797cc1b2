// Package source is the contract between package raster and its decoders.
package source

import (
	"hash"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A File is an image file whose headers have been read. Opening one allocates
// nothing that depends on the declared size of the picture.
type File struct {
	Width, Height int // as stored
	Orientation   canvas.Orientation

	Lossless bool // the coding gives back exactly the samples that were saved
	Depth    int  // bits in a sample as stored; zero means 8, as a palette has
	Raw      bool // the file is a camera's raw data, and the picture its preview

	// Indexed says that the samples come from a palette of the saver's choosing. They
	// are exact, though the file is not Lossless.
	Indexed bool

	// Colour says what the samples stand for. The canvas converts them.
	Colour *colour.Space

	// CodedPixels, if not zero, is how many pixels are decoded before cropping.
	CodedPixels int64

	// Memory returns an upper estimate of the bytes that Paint and Later
	// allocate, the canvas aside. It is called only for sides up to MaxSide.
	Memory func(canvas.Target) int64

	// Paint decodes the first frame. It stops soon after Canvas.Err reports an error.
	// It may be called twice, and then reuses any large buffer, as Memory counts that once.
	Paint func(*canvas.Canvas) error

	// Later, if not nil, writes whatever defines the frames after the first,
	// and returns their number.
	Later func(hash.Hash) (int, error)
}

// MaxSide is the longest side of a picture, in pixels.
const MaxSide = 1 << 20

// MaxParts is the most chunks or blocks of metadata in a file. Headers are read without
// a context, and this keeps that within a few hundredths of a second.
const MaxParts = 1 << 21

// ErrTooManyParts reports a file that is cut into more pieces than any encoder makes.
var ErrTooManyParts = fault.TooLarge("the file has far more chunks, frames or stray bytes than any picture needs")

// An Opener reads the headers of one format.
type Opener func(data []byte) (*File, error)

// HEIF opens HEIC and AVIF files. It is nil unless package heif is linked.
var HEIF Opener

// Fixed returns a File.Memory that does not depend on the target.
func Fixed(bytes int64) func(canvas.Target) int64 {
	return func(canvas.Target) int64 { return bytes }
}
