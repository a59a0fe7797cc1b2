package db

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// An Image is a decoded picture, ready to store or to search by. It never
// changes, so goroutines, transactions and stores can share it.
type Image struct{ content content.Image }

// Decode reads an image file with no store open. Of the options, which may be nil,
// only the limits and IndexOnly apply.
func Decode(ctx context.Context, data []byte, options *Options) (*Image, error) {
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	return decode(ctx, config.Workshop, data, options != nil && options.IndexOnly)
}

func decode(ctx context.Context, w *content.Workshop, data []byte, indexOnly bool) (*Image, error) {
	img, err := w.Decode(ctx, data)
	if err != nil {
		return nil, err
	}
	if indexOnly {
		img.Unkept = bytes.Clone(data) // for Partial
	} else {
		img.File = bytes.Clone(data)
	}
	return &Image{*img}, nil
}

// Decode reads an image file. This is the slow part of storing or searching, so
// call it outside any transaction, from as many goroutines as you like. It does
// not keep data.
func (db *DB) Decode(data []byte) (*Image, error) {
	return db.DecodeContext(context.Background(), data)
}

// DecodeContext is [DB.Decode] that stops when ctx ends.
func (db *DB) DecodeContext(ctx context.Context, data []byte) (*Image, error) {
	if err := db.set.Usable(); err != nil {
		return nil, err
	}
	img, err := decode(ctx, db.set.Workshop, data, db.options.IndexOnly)
	if err == nil && !db.options.ReadOnly {
		err = db.set.Prepare(ctx, &img.content)
	}
	if err != nil {
		return nil, err
	}
	return img, nil
}

// Bytes returns the image's file, or nil if it was decoded or stored with
// [Options.IndexOnly]. The caller must not change it.
func (img *Image) Bytes() []byte { return img.content.File }

// Picture returns what the store keeps of the image even if it is index-only: the
// upright picture, averaged to 96 by 96 pixels whatever its shape.
func (img *Image) Picture() image.Image {
	if img.content.Picture == nil {
		return nil
	}
	return img.content.RGBA()
}

// Thumbnail draws an image upright, in sRGB and in its true shape, with no side longer than
// side. It never enlarges, so that of an index-only image is at most 96 pixels long.
func (db *DB) Thumbnail(ctx context.Context, img *Image, side int) (image.Image, error) {
	if err := cmp.Or(db.set.Usable(), img.inner().Check()); err != nil {
		return nil, err
	}
	if side < 1 {
		return nil, fmt.Errorf("%w: the side is %d, and must be 1 or more", ErrInvalidArgument, side)
	}
	thumbnail, err := db.set.Workshop.Thumbnail(ctx, &img.content, side)
	if err != nil {
		return nil, err
	}
	return thumbnail, nil
}

// WithoutFile returns the same image without its file, which Put stores as index-only.
// This is the one way to drop the file of a stored image and keep the image.
func (img *Image) WithoutFile() *Image {
	with := img.inner().WithoutFile()
	with.DropsFile = true
	return &Image{*with}
}

// MaxMetadataSize is the most bytes of an image's metadata, and of a plain value.
const MaxMetadataSize = txn.MaxValueSize

// WithMetadata returns the same image with a copy of the caller's own bytes
// attached, which Put stores and the database never interprets.
func (img *Image) WithMetadata(metadata []byte) *Image {
	with := img.clone()
	with.content.Metadata = append([]byte(nil), metadata...)
	return with
}

// WithModTime returns the same image with a time to store beside it, such as when
// its file last changed. It is kept to the nanosecond, between the years 1678 and
// 2262, and [Txn.List] reads it at no extra cost.
func (img *Image) WithModTime(t time.Time) *Image {
	with := img.clone()
	with.content.ModTime = content.ModTime(t)
	return with
}

// WithVector returns the same image with a copy of a vector that was computed
// elsewhere, as its value of a [Feature] that has no Extract. Put and the searches
// check it.
func (img *Image) WithVector(feature string, vector []float32) *Image {
	return &Image{img.clone().content.WithVector(feature, slices.Clone(vector))}
}

// ByVector returns a query that has only a vector and no picture, for [Txn.Nearest] and
// [Txn.Query]. WithVector adds others.
func ByVector(feature string, vector []float32) *Image { return new(Image).WithVector(feature, vector) }

// clone leaves a nil image for Put and the searches to report.
func (img *Image) clone() *Image { return new(*cmp.Or(img, new(Image))) }

func (img *Image) inner() *content.Image { return &img.clone().content }

// Info describes an image without its pixels.
type Info struct {
	Key           string    // empty from Image.Info
	Format        string    // "jpeg", "png" and so on
	Width, Height int       // in pixels, upright
	Size          int       // of the file in bytes, stored or not
	IndexOnly     bool      // the file is not stored
	ModTime       time.Time // zero if there is none
	Metadata      []byte    // nil if there is none
	SHA256        [32]byte  // of the file

	// Stale says that an earlier release decoded the image, perhaps to other colours. It is
	// still found, also by its own file. Put it again from that file to make it current.
	Stale bool
}

// Info describes the image.
func (img *Image) Info() Info {
	if img.content.Picture == nil {
		return Info{}
	}
	info := newInfo(new(img.content.Entry("")), bytes.Clone(img.content.Metadata))
	info.IndexOnly = img.content.File == nil
	return info
}

func newInfo(e *records.Entry, metadata []byte) Info {
	info := Info{
		Key: e.Key, Format: e.Format, Width: e.Width, Height: e.Height, Size: e.Size,
		IndexOnly: !e.Has(records.File), Metadata: metadata, SHA256: e.Hash, Stale: e.Stale(),
	}
	if e.ModTime != 0 {
		info.ModTime = time.Unix(0, e.ModTime)
	}
	return info
}
