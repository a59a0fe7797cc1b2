package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// A File is an image file to decode and store.
type File struct {
	Key       string
	Open      func() (fs.File, error)
	IndexOnly bool
	With      func(*content.Image) *content.Image
}

// imageMemory is about what a decoded image takes besides its file.
const imageMemory = 64 << 10

// buffers are for the files that are not kept.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Job returns the job that stores the file.
func (f File) Job(set *derived.Set) Job {
	return Job{f.Key, func(ctx context.Context, hold func(int64) error) (func(*txn.Txn) error, error) {
		img, err := f.decode(ctx, set, hold)
		if err != nil {
			return nil, err
		}
		return func(tx *txn.Txn) error { return tx.Put(f.Key, img) }, nil
	}}
}

func (f File) decode(ctx context.Context, set *derived.Set, hold func(int64) error) (*content.Image, error) {
	file, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	if limit := cmp.Or(set.Workshop.Limits.MaxFileSize, raster.DefaultMaxFileSize); size > limit {
		return nil, fmt.Errorf("%w: the file has %d bytes, and the limit is %d", raster.ErrTooLarge, size, limit)
	}
	buffer := new([]byte)
	copies := int64(2) // the image's, and the commit's
	if f.IndexOnly {
		buffer = buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		copies = 1
	}
	if err := hold(imageMemory + copies*size); err != nil {
		return nil, err
	}
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	if _, err := io.ReadFull(file, *buffer); err != nil {
		return nil, err
	}
	img, err := set.Workshop.Decode(ctx, *buffer)
	if err != nil {
		return nil, err
	}
	img.ModTime = content.ModTime(info.ModTime()) // from before the reading, so a change during it shows
	img.File = *buffer
	err = set.Prepare(ctx, img)
	if f.IndexOnly {
		img = img.WithoutFile()
		err = cmp.Or(hold(imageMemory), err)
	}
	return f.With(img), err
}
