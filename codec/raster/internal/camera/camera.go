// Package camera reads a camera's raw file by the largest JPEG that it holds, which
// is the camera's or the editor's own rendering. The sensor's data is never decoded.
//
// The JPEGs are found by the file's structure rather than by their start marker,
// because sensor data, depth maps and masks can be JPEG streams too.
package camera

import (
	"encoding/binary"
	"errors"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/jpeg"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// A search keeps the largest of the previews that it is shown.
type search struct {
	largest *source.File
	unread  int   // bytes that previews may still take; it ends the reading of overlapping ones
	damage  error // why a preview could not be read
}

func newSearch(file []byte) *search { return &search{unread: 2 * len(file)} }

// consider looks at what may be a JPEG file.
func (s *search) consider(data []byte) {
	const startMarker = 0xffd8
	if len(data) < 2 || binary.BigEndian.Uint16(data) != startMarker || len(data) > s.unread {
		return
	}
	s.unread -= len(data)
	f, err := jpeg.Open(data)
	switch {
	case errors.Is(err, fault.ErrUnsupported): // sensor data, as lossless JPEG
	case err != nil:
		s.damage = err
	case s.largest == nil || area(f) > area(s.largest):
		s.largest = f
	}
}

func area(f *source.File) int64 { return int64(f.Width) * int64(f.Height) }

// considerAt is consider for a part of the file.
func (s *search) considerAt(file []byte, offset, size uint64) {
	if offset > uint64(len(file)) || size > uint64(len(file))-offset {
		s.damage = fault.ErrCutOff
		return
	}
	s.consider(file[offset : offset+size])
}

// result returns the largest preview. It is turned as the raw file's main directory
// says, or else as its own EXIF does. If any preview is damaged there is no result,
// since that one may be the largest.
func (s *search) result(main ifd.Directory) (*source.File, error) {
	if s.damage != nil {
		return nil, s.damage
	}
	f := s.largest
	if f == nil {
		return nil, fault.Unsupported("camera raw without a JPEG preview; export it as JPEG")
	}
	if main.Field(ifd.TagOrientation).Len() > 0 {
		f.Orientation = main.Orientation()
	}
	f.Raw = true
	f.Later = nil
	return f, nil
}

// OpenRAF reads a Fujifilm file, whose header points to its one JPEG.
func OpenRAF(data []byte) (*source.File, error) {
	const offsetAt, sizeAt = 84, 88
	if len(data) < sizeAt+4 {
		return nil, fault.ErrCutOff
	}
	s := newSearch(data)
	s.considerAt(data, uint64(binary.BigEndian.Uint32(data[offsetAt:])), uint64(binary.BigEndian.Uint32(data[sizeAt:])))
	return s.result(ifd.Directory{})
}
