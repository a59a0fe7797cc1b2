package db

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// An Image is a decoded picture, ready to store or to search by. It never
// changes, so goroutines, transactions and stores can share it.
type Image struct {
	picture   *picture
	file      []byte
	metadata  []byte
	modTime   int64 // as in codec.Entry
	attached  []codec.Named
	unchecked []string // the names of those that the caller attached
}

// A picture is a raster and what is derived from it, each part on first use.
type picture struct {
	raster     *raster.Raster
	size       int // of the file
	packed     func() []byte
	signatures func() []feature.Signature
	builtin    func() []byte
	custom     sync.Map // from a *knownFeature to its []float32
	vector     atomic.Pointer[vector]
	queries    map[bool]func() *feature.Query // by whether any orientation matches
}

// newPicture takes the encoded raster too, if the caller has it.
func newPicture(r *raster.Raster, packed []byte, size int) *picture {
	p := &picture{raster: r, size: size, queries: map[bool]func() *feature.Query{}}
	p.packed = func() []byte { return packed }
	if packed == nil {
		p.packed = sync.OnceValue(func() []byte { return codec.AppendRaster(make([]byte, 0, 12<<10), r) })
	}
	p.signatures = sync.OnceValue(func() []feature.Signature { return feature.Signatures(r) })
	p.builtin = sync.OnceValue(func() []byte { return builtin.Extract(r) })
	for _, turned := range []bool{false, true} {
		p.queries[turned] = sync.OnceValue(func() *feature.Query { return feature.NewQuery(r, turned) })
	}
	return p
}

// Decode reads an image file. This is the slow part of storing or searching, so
// call it outside any transaction, from as many goroutines as you like. It does
// not keep data.
func (db *DB) Decode(data []byte) (*Image, error) {
	if err := db.usable(); err != nil {
		return nil, err
	}
	r, err := raster.Decode(data, db.options.limits())
	if err != nil {
		return nil, err
	}
	img := &Image{picture: newPicture(r, nil, len(data))}
	if !db.options.IndexOnly {
		img.file = bytes.Clone(data)
	}
	if !db.options.ReadOnly { // do a Put's work ahead of its transaction
		img.picture.packed()
		img.picture.vectorIn(db.basis.Load())
		if err := db.features.complete(new(codec.Features), img.picture); err != nil {
			return nil, err
		}
	}
	return img, nil
}

// Bytes returns the image's file, or nil if it was decoded or stored with
// [Options.IndexOnly]. The caller must not change it.
func (img *Image) Bytes() []byte { return img.file }

// Picture returns what the store keeps of the image even if it is index-only: the
// upright picture, averaged to 96 by 96 pixels whatever its shape.
func (img *Image) Picture() image.Image { return rasterImage(img.picture.raster) }

// MaxMetadataSize is the most metadata that an image can have, in bytes.
const MaxMetadataSize = 1 << 20

// WithMetadata returns the same image with a copy of the caller's own bytes
// attached, which Put stores and the database never interprets.
func (img *Image) WithMetadata(metadata []byte) *Image {
	with := img.clone()
	with.metadata = append([]byte(nil), metadata...)
	return with
}

// WithModTime returns the same image with a time to store beside it, such as when
// its file last changed. It is kept to the nanosecond, between the years 1678 and
// 2262, and [Txn.List] reads it at no extra cost.
func (img *Image) WithModTime(t time.Time) *Image {
	with := img.clone()
	if with.modTime = t.UnixNano(); t.IsZero() {
		with.modTime = 0
	}
	return with
}

// WithVector returns the same image with a copy of a vector that was computed
// elsewhere, as its value of a [Feature] that has no Extract. Put and the searches
// check it.
func (img *Image) WithVector(feature string, vector []float32) *Image {
	with := img.clone()
	with.attached = withNamed(with.attached, codec.Named{Name: feature, Floats: slices.Clone(vector)})
	with.unchecked = append(slices.Clip(with.unchecked), feature)
	return with
}

func (img *Image) withoutFile() *Image {
	without := img.clone()
	without.file = nil
	return without
}

// clone leaves a nil image for check to report.
func (img *Image) clone() *Image { return new(*cmp.Or(img, new(Image))) }

// Info describes an image without its pixels.
type Info struct {
	Key           string    // empty from Image.Info
	Format        string    // "jpeg", "png" and so on
	Width, Height int       // in pixels, upright
	Size          int       // of the file in bytes, stored or not
	IndexOnly     bool      // the file is not stored
	ModTime       time.Time // zero if there is none
	Metadata      []byte    // nil if there is none
}

// Info describes the image.
func (img *Image) Info() Info { return newInfo(img.entry(), bytes.Clone(img.metadata)) }

func (img *Image) entry() codec.Entry {
	r := img.picture.raster
	return codec.Entry{
		Format: r.Format, Width: r.Width, Height: r.Height, Size: img.picture.size, ModTime: img.modTime,
		Stored: codec.Sizes{File: len(img.file)},
	}
}

func newInfo(e codec.Entry, metadata []byte) Info {
	info := Info{Format: e.Format, Width: e.Width, Height: e.Height, Size: e.Size, IndexOnly: e.Stored.File == 0, Metadata: metadata}
	if e.ModTime != 0 {
		info.ModTime = time.Unix(0, e.ModTime)
	}
	return info
}

func (img *Image) check() error {
	if img == nil || img.picture == nil {
		return fmt.Errorf("%w: the image did not come from Decode or Get", ErrInvalidArgument)
	}
	return nil
}

// A Confirmation is the verdict of [DB.Confirm].
type Confirmation struct {
	Same   bool
	Reason string          // why not, for people
	Where  image.Rectangle // the worst difference, in the smaller picture's pixels
}

// Confirm compares two image files at the smaller one's full resolution. It
// accepts re-encoding and resizing, and rejects a local difference such as one
// digit of an invoice, which no search can see. Call it before deleting anything
// because of a match at [Same].
func (db *DB) Confirm(a, b []byte) (Confirmation, error) {
	if err := db.usable(); err != nil {
		return Confirmation{}, err
	}
	result, err := confirm.Files(a, b, db.options.limits())
	return Confirmation(result), err
}
