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
	"github.com/axialdb/axialdb/tools/dbtool/internal/companion"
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

// A Decoder reads image files within --memory.
type Decoder struct {
	*console.Console
	Store       *db.DB
	options     db.Options
	Files, Work *budget

	// Lenient only counts the files whose formats are not read. It fails neither for them,
	// nor for those past a limit.
	Lenient bool

	mu     sync.Mutex
	unread map[string]int // files met in folders, by why their kind is not read
}

// NewDecoder holds at most some bytes of files at once, and decodes within options.WorkMemory.
func NewDecoder(c *console.Console, store *db.DB, options db.Options, files int64) *Decoder {
	return &Decoder{
		Console: c, Store: store, options: options, unread: map[string]int{},
		Files: newBudget(files), Work: newBudget(options.WorkMemory),
	}
}

// Decode reports a bad file itself, and then returns nil and no error.
func (d *Decoder) Decode(ctx context.Context, in walk.Input) (*db.Image, error) {
	release, err := d.Files.Take(ctx, in.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	var img *db.Image
	data, err := d.read(in)
	if err == nil {
		img, err = d.Store.DecodeContext(ctx, data)
	}
	if err != nil && ctx.Err() == nil {
		d.Refuse(in, err)
	}
	return img, ctx.Err()
}

// Refuse reports a file that could not be read as an image, if anybody would expect it to be one.
func (d *Decoder) Refuse(in walk.Input, err error) {
	unexpected := !in.Expected && (errors.Is(err, db.ErrNotImage) || errors.Is(err, fs.ErrNotExist))
	switch {
	case unexpected, d.onlyCounted(in, err):
	case d.Lenient && errors.Is(err, db.ErrImageTooLarge):
		d.Warn("not read: %s: %v", console.Plain(in.Path), err)
	default:
		d.SkipFile(in.Path, err)
	}
}

// namedOfKind is how many files of a kind that is not read are named. A library
// can hold thousands of raw files, which would bury the damaged images.
const namedOfKind = 10

func (d *Decoder) onlyCounted(in walk.Input, err error) bool {
	if !errors.Is(err, db.ErrUnsupportedImage) || in.Expected && !d.Lenient {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread[err.Error()]++
	return d.Lenient || d.unread[err.Error()] > namedOfKind
}

// Finish reports the files that were only counted.
func (d *Decoder) Finish() {
	for _, why := range slices.Sorted(maps.Keys(d.unread)) {
		if d.Lenient {
			d.Warn("%s not read: %s", console.Count(d.unread[why], "file"), why)
		} else if more := d.unread[why] - namedOfKind; more > 0 {
			d.Skip("%s: %s", console.Count(more, "more file"), why)
		}
	}
}

// ReadFile returns a file that should be an image.
func (d *Decoder) ReadFile(path string) ([]byte, error) {
	return d.read(walk.Input{Path: path, Expected: true})
}

func (d *Decoder) read(in walk.Input) ([]byte, error) {
	f, err := d.Open(in)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

// Limits returns those of the options.
func (d *Decoder) Limits() raster.Limits {
	return raster.Limits{MaxPixels: d.options.MaxPixels, MaxFileSize: d.options.MaxFileSize}
}

// Open refuses what it can without reading it all: a folder may hold films and
// raw files.
func (d *Decoder) Open(in walk.Input) (*os.File, error) {
	f, info, err := openRegular(in.Path)
	if err != nil {
		return nil, err
	}
	const sniffed = 16 << 10
	if info.Size() > 1<<20 || !in.Expected {
		start := make([]byte, min(sniffed, info.Size()))
		_, err = f.ReadAt(start, 0)
		if err == nil {
			err = refusal(start, in)
		}
	}
	if limit := d.options.MaxFileSize; err == nil && info.Size() > limit {
		err = fmt.Errorf("%w: the file has %d bytes, and --max-file-size is %d", db.ErrImageTooLarge, info.Size(), limit)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// refusal returns the error that the start of a file is enough for. A raw file's start
// does not show whether it has a picture that can be read.
func refusal(start []byte, in walk.Input) error {
	_, err := raster.Inspect(start, raster.Limits{})
	if errors.Is(err, db.ErrNotImage) || errors.Is(err, db.ErrUnsupportedImage) && !in.Expected && !companion.IsRaw(in.Path) {
		return err
	}
	return nil
}
