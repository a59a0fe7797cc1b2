// Package content is an image in memory: its raster, the caller's parts, and what
// is derived from them. It reads them from records and turns them into records.
package content

import (
	"fmt"
	"slices"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
)

// An Image is a picture with what the caller stores beside it. It never changes.
type Image struct {
	*Picture
	File     []byte // nil if only the index is kept
	Unkept   []byte // then the file, until the image is put, if it was decoded here
	Local    []byte // the record of its local features, if they are made
	Metadata []byte
	ModTime  int64 // as in codec.Entry
	Attached []codec.Named

	Origin    *frame.Magic // of the store that it was read from, if it was
	DropsFile bool         // as in records.Write

	// Unchecked names the vectors that the caller attached, as opposed to those
	// that came from a store.
	Unchecked []string
}

// Check fails for an image that a caller has made up.
func (img *Image) Check() error {
	if img == nil || img.Picture == nil {
		return fmt.Errorf("%w: the image did not come from Decode or Get", fault.ErrInvalidArgument)
	}
	return nil
}

// ModTime returns a time as an Image has it.
func ModTime(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

// Entry is the image's entry in the catalogue, without an ID or parts.
func (img *Image) Entry(key string) records.Entry {
	r := img.Raster
	return records.Entry{Key: key, Entry: codec.Entry{
		Stamp: records.Stamp, Format: r.Format, Width: r.Width, Height: r.Height, Size: img.Size, ModTime: img.ModTime,
		RasterVersion: r.Version, Hash: r.Hash, Coding: r.Coding,
	}}
}

// WithVector returns the image with one more attached vector.
func (img Image) WithVector(feature string, floats []float32) Image {
	img.Attached = withNamed(img.Attached, codec.Named{Name: feature, Floats: floats})
	img.Unchecked = append(slices.Clip(img.Unchecked), feature)
	return img
}

// WithoutFile returns the image without its file.
func (img Image) WithoutFile() *Image {
	img.File = nil
	img.Unkept = nil
	return &img
}

// Put prepares the records that store the image under a key. It also returns the
// image's value of each feature. A caller's feature that fails is left lacking, and the
// error says so.
func (img *Image) Put(key string, features Features, basis *Basis) (*records.Write, [][]byte, error) {
	computed := codec.Features{Seed: codec.Seed(key), Attached: len(img.Attached) > 0}
	failure := features.Complete(&computed, img.Picture)
	write := records.Put(img.Entry(key), map[records.Kind][]byte{
		records.File:     img.File,
		records.Raster:   img.Packed(),
		records.Vector:   img.VectorIn(basis).Record,
		records.Features: computed.Append(nil),
		records.Metadata: img.Metadata,
		records.Holdings: img.Holdings,
		records.Local:    img.Local,
		records.Attached: codec.AppendNamed(nil, img.Attached),
	})
	write.DropsFile = img.DropsFile
	return write, features.appendValues(nil, &computed, img.Attached), failure
}

// Assemble decodes the parts of an image. Its errors match codec.ErrMalformed.
func Assemble(parts *codec.BackupItem) (*Image, error) {
	picture, err := unpack(parts.Raster, parts.Size)
	if err != nil {
		return nil, err
	}
	attached, err := codec.DecodeNamed(parts.Attached)
	if err != nil {
		return nil, err
	}
	picture.Holdings = orNil(parts.Holdings)
	return &Image{
		Picture: picture, File: orNil(parts.Body), Local: orNil(parts.Local),
		Metadata: orNil(parts.Metadata), ModTime: parts.ModTime, Attached: attached,
	}, nil
}

func orNil(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return b
}

// FindNamed returns the vector with a name, or one of no floats.
func FindNamed(vectors []codec.Named, name string) codec.Named {
	for _, v := range vectors {
		if v.Name == name {
			return v
		}
	}
	return codec.Named{}
}

func withNamed(vectors []codec.Named, v codec.Named) []codec.Named {
	others := slices.DeleteFunc(slices.Clone(vectors), func(old codec.Named) bool { return old.Name == v.Name })
	return append(others, v)
}
