package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A budget is an amount of memory to share.
type budget struct {
	Size int64
	free *semaphore.Weighted
}

func newBudget(size int64) *budget { return &budget{size, semaphore.NewWeighted(size)} }

// Take waits for n bytes, or for the whole budget if n is more.
func (b *budget) Take(ctx context.Context, n int64) (release func(), err error) {
	n = min(n, b.Size)
	if err := b.free.Acquire(ctx, n); err != nil {
		return nil, err
	}
	return func() { b.free.Release(n) }, nil
}

// A Decoder reads image files within --memory. A quarter is for the files and
// the images made from them, and the rest for the work of decoding.
type Decoder struct {
	*console.Console
	Store       *db.DB
	options     db.Options
	Files, Work *budget

	mu     sync.Mutex
	unread map[string]int // files met in folders, by why their kind is not read
}

// NewDecoder shares out memory bytes.
func NewDecoder(c *console.Console, store *db.DB, options db.Options, memory int64) *Decoder {
	return &Decoder{
		Console: c, Store: store, options: options, unread: map[string]int{},
		Files: newBudget(memory/4 + 1), Work: newBudget(memory/4*3 + 1),
	}
}

// A Decoded image holds part of the budget until it is released.
type Decoded struct {
	Path    string
	Image   *db.Image
	Memory  int64
	Release func()
}

// imageMemory is about what a db.Image takes besides its file.
const imageMemory = 64 << 10

// Decode reports a bad file itself, and then returns nil and no error.
func (d *Decoder) Decode(ctx context.Context, in walk.Input) (*Decoded, error) {
	img, err := d.read(ctx, in)
	if err == nil || ctx.Err() != nil {
		return img, ctx.Err()
	}
	if in.Expected || !errors.Is(err, db.ErrNotImage) && !errors.Is(err, fs.ErrNotExist) && !d.oneOfMany(err) {
		d.SkipFile(in.Path, err)
	}
	return nil, nil
}

// namedOfKind is how many files of a kind that is not read are named. A library
// can hold thousands of raw files, which would bury the damaged images.
const namedOfKind = 10

func (d *Decoder) oneOfMany(err error) bool {
	if !errors.Is(err, db.ErrUnsupportedImage) {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread[err.Error()]++
	return d.unread[err.Error()] > namedOfKind
}

// Finish reports the files that decode only counted.
func (d *Decoder) Finish() {
	for _, why := range slices.Sorted(maps.Keys(d.unread)) {
		if more := d.unread[why] - namedOfKind; more > 0 {
			d.Skip("%s: %s", console.Count(more, "more file"), why)
		}
	}
}

var fileBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (d *Decoder) read(ctx context.Context, in walk.Input) (*Decoded, error) {
	f, info, err := d.open(in)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	out, size := &Decoded{Path: in.Path, Memory: imageMemory}, info.Size()
	if !d.options.IndexOnly {
		out.Memory += 2 * size // the image's copy, and the commit's
	}
	if out.Release, err = d.Files.Take(ctx, out.Memory+size); err != nil {
		return nil, err
	}
	buffer := fileBuffers.Get().(*[]byte)
	defer fileBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	if _, err = io.ReadFull(f, *buffer); err == nil {
		out.Image, err = d.decodeData(ctx, *buffer)
	}
	if err != nil || d.options.IndexOnly {
		// Without its file an image is small, and few can wait for a commit.
		out.Release()
		out.Release, out.Memory = func() {}, 0
	}
	if err != nil {
		return nil, err
	}
	out.Image = out.Image.WithModTime(info.ModTime()) // from before the reading, so a change during it shows
	return out, nil
}

// Limits returns those of the options.
func (d *Decoder) Limits() raster.Limits {
	return raster.Limits{MaxPixels: d.options.MaxPixels, MaxFileSize: d.options.MaxFileSize}
}

// open refuses what it can without reading it all: a folder may hold films and
// raw files.
func (d *Decoder) open(in walk.Input) (*os.File, fs.FileInfo, error) {
	f, info, err := openRegular(in.Path)
	if err != nil {
		return nil, nil, err
	}
	const sniffed = 16 << 10
	if info.Size() > 1<<20 || !in.Expected && info.Size() > sniffed {
		start := make([]byte, sniffed)
		if _, err = f.ReadAt(start, 0); err == nil {
			_, kind := raster.Inspect(start, raster.Limits{})
			if errors.Is(kind, db.ErrNotImage) || !in.Expected && errors.Is(kind, db.ErrUnsupportedImage) {
				err = kind
			}
		}
	}
	if limit := d.options.MaxFileSize; err == nil && info.Size() > limit {
		err = fmt.Errorf("%w: the file has %d bytes, and --max-file-size is %d", db.ErrImageTooLarge, info.Size(), limit)
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// RoomToDecode waits for the memory that decoding a file takes.
func (d *Decoder) RoomToDecode(ctx context.Context, data []byte) (release func(), err error) {
	header, err := raster.Inspect(data, d.Limits())
	if err != nil {
		return nil, err
	}
	return d.Work.Take(ctx, header.Memory)
}

func (d *Decoder) decodeData(ctx context.Context, data []byte) (*db.Image, error) {
	release, err := d.RoomToDecode(ctx, data)
	if err != nil {
		return nil, err
	}
	defer release()
	return d.Store.Decode(data)
}
