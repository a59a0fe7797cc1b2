package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
)

const defaultMemory = 1 << 30

// A budget is an amount of memory to share.
type budget struct {
	size int64
	free *semaphore.Weighted
}

func newBudget(size int64) *budget { return &budget{size, semaphore.NewWeighted(size)} }

// take waits for n bytes, or for the whole budget if n is more.
func (b *budget) take(ctx context.Context, n int64) (release func(), err error) {
	n = min(n, b.size)
	if err := b.free.Acquire(ctx, n); err != nil {
		return nil, err
	}
	return func() { b.free.Release(n) }, nil
}

// inParallel runs do(i) for every i below n on all cores, starting them in
// order, and shows the progress. It stops at the first error.
func (a *app) inParallel(ctx context.Context, what string, n int, do func(ctx context.Context, i int) error) error {
	report, end := a.progress(what)
	defer end()
	if n > 1 {
		report(0, n)
	}
	group, ctx := errgroup.WithContext(ctx)
	var next, done atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, i); err != nil {
					return err
				}
				report(int(done.Add(1)), n)
			}
			return nil
		})
	}
	return group.Wait()
}

// A decoder reads image files within --memory. A quarter is for the files and
// the images made from them, and the rest for the work of decoding.
type decoder struct {
	*app
	store       *db.DB
	files, work *budget

	mu     sync.Mutex
	unread map[string]int // files met in folders, by why their kind is not read
}

func (a *app) newDecoder(store *db.DB) *decoder {
	return &decoder{
		app: a, store: store, unread: map[string]int{},
		files: newBudget(int64(a.memory)/4 + 1), work: newBudget(int64(a.memory)/4*3 + 1),
	}
}

// A decoded image holds part of the budget until it is released.
type decoded struct {
	path    string
	image   *db.Image
	memory  int64
	release func()
}

// imageMemory is about what a db.Image takes besides its file.
const imageMemory = 64 << 10

// decode reports a bad file itself, and then returns nil and no error.
func (d *decoder) decode(ctx context.Context, in input) (*decoded, error) {
	img, err := d.read(ctx, in)
	if err == nil || ctx.Err() != nil {
		return img, ctx.Err()
	}
	if in.expected || !errors.Is(err, db.ErrNotImage) && !errors.Is(err, fs.ErrNotExist) && !d.oneOfMany(err) {
		d.skipFile(in.path, err)
	}
	return nil, nil
}

// namedOfKind is how many files of a kind that is not read are named. A library
// can hold thousands of raw files, which would bury the damaged images.
const namedOfKind = 10

func (d *decoder) oneOfMany(err error) bool {
	if !errors.Is(err, db.ErrUnsupportedImage) {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread[err.Error()]++
	return d.unread[err.Error()] > namedOfKind
}

// finish reports the files that decode only counted.
func (d *decoder) finish() {
	for _, why := range slices.Sorted(maps.Keys(d.unread)) {
		if more := d.unread[why] - namedOfKind; more > 0 {
			d.skip("%s: %s", count(more, "more file"), why)
		}
	}
}

var fileBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (d *decoder) read(ctx context.Context, in input) (*decoded, error) {
	f, info, err := d.open(in)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	out, size := &decoded{path: in.path, memory: imageMemory}, info.Size()
	if !d.options.IndexOnly {
		out.memory += 2 * size // the image's copy, and the commit's
	}
	if out.release, err = d.files.take(ctx, out.memory+size); err != nil {
		return nil, err
	}
	buffer := fileBuffers.Get().(*[]byte)
	defer fileBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	if _, err = io.ReadFull(f, *buffer); err == nil {
		out.image, err = d.decodeData(ctx, *buffer)
	}
	if err != nil || d.options.IndexOnly {
		// Without its file an image is small, and few can wait for a commit.
		out.release()
		out.release, out.memory = func() {}, 0
	}
	if err != nil {
		return nil, err
	}
	out.image = out.image.WithModTime(info.ModTime()) // from before the reading, so a change during it shows
	return out, nil
}

func (d *decoder) limits() raster.Limits {
	return raster.Limits{MaxPixels: d.options.MaxPixels, MaxFileSize: d.options.MaxFileSize}
}

// open refuses what it can without reading it all: a folder may hold films and
// raw files.
func (d *decoder) open(in input) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(in.path) // first, as opening a named pipe would wait
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%w: it is not a regular file", db.ErrNotImage)
	}
	f, err := os.Open(in.path)
	if err != nil {
		return nil, nil, err
	}
	const sniffed = 16 << 10
	if info.Size() > 1<<20 || !in.expected && info.Size() > sniffed {
		start := make([]byte, sniffed)
		if _, err = f.ReadAt(start, 0); err == nil {
			_, kind := raster.Inspect(start, raster.Limits{})
			if errors.Is(kind, db.ErrNotImage) || !in.expected && errors.Is(kind, db.ErrUnsupportedImage) {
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

// roomToDecode waits for the memory that decoding a file takes.
func (d *decoder) roomToDecode(ctx context.Context, data []byte) (release func(), err error) {
	header, err := raster.Inspect(data, d.limits())
	if err != nil {
		return nil, err
	}
	return d.work.take(ctx, header.Memory)
}

func (d *decoder) decodeData(ctx context.Context, data []byte) (*db.Image, error) {
	release, err := d.roomToDecode(ctx, data)
	if err != nil {
		return nil, err
	}
	defer release()
	return d.store.Decode(data)
}
