package db

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// An Image is a decoded picture, ready to store or to search by. It never
// changes, so goroutines, transactions and stores can share it.
type Image struct {
	picture  *picture
	file     []byte
	metadata []byte
}

// A picture is a raster and what is derived from it, each part on first use.
type picture struct {
	raster     *raster.Raster
	size       int // of the file
	packed     func() []byte
	signatures func() []feature.Signature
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
	for _, turned := range []bool{false, true} {
		p.queries[turned] = sync.OnceValue(func() *feature.Query { return feature.NewQuery(r, turned) })
	}
	return p
}

// Decode reads an image file. This is the slow part of storing or searching, so
// call it outside any transaction, from as many goroutines as you like. It does
// not keep data.
func (db *DB) Decode(data []byte) (*Image, error) {
	if err := db.enter(context.Background()); err != nil {
		return nil, err
	}
	defer db.calls.Done()
	r, err := raster.Decode(data, db.options.limits())
	if err != nil {
		return nil, err
	}
	img := &Image{picture: newPicture(r, nil, len(data))}
	if !db.options.IndexOnly {
		img.file = bytes.Clone(data)
	}
	if !db.options.ReadOnly {
		img.picture.packed()
		img.picture.vectorIn(db.basis.Load())
	}
	return img, nil
}

// Bytes returns the image's file, or nil if it was decoded or stored with
// [Options.IndexOnly]. The caller must not change it.
func (img *Image) Bytes() []byte { return img.file }

// MaxMetadataSize is the most metadata that an image can have, in bytes.
const MaxMetadataSize = 1 << 20

// WithMetadata returns the same image with a copy of the caller's own bytes
// attached, which Put stores and the database never interprets.
func (img *Image) WithMetadata(metadata []byte) *Image {
	return &Image{img.picture, img.file, append([]byte(nil), metadata...)}
}

// Info describes an image without its pixels.
type Info struct {
	Format        string // "jpeg", "png" and so on
	Width, Height int    // in pixels, upright
	Size          int    // of the file in bytes, stored or not
	IndexOnly     bool   // the file is not stored
	Metadata      []byte // nil if there is none
}

// Info describes the image.
func (img *Image) Info() Info {
	r := img.picture.raster
	return Info{r.Format, r.Width, r.Height, img.picture.size, img.file == nil, bytes.Clone(img.metadata)}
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
	if err := db.enter(context.Background()); err != nil {
		return Confirmation{}, err
	}
	defer db.calls.Done()
	result, err := confirm.Files(a, b, db.options.limits())
	return Confirmation(result), err
}
