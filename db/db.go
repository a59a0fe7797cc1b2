package db

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
)

// Options change how a store is opened. The zero value is the default.
type Options struct {
	// ReadOnly refuses writes, and lets other read-only processes open the
	// store at the same time (except on Windows). It implies MustExist.
	ReadOnly bool

	// MustExist fails rather than make a new store.
	MustExist bool

	// IndexOnly keeps all that searches need of new images, but not their files.
	IndexOnly bool

	// MaxPixels and MaxFileSize are the largest image that Decode accepts. They
	// default to 500 megapixels and 1 GiB. A file must be under 2 GiB.
	MaxPixels, MaxFileSize int64
}

func (o *Options) limits() raster.Limits {
	return raster.Limits{MaxPixels: o.MaxPixels, MaxFileSize: o.MaxFileSize}
}

// A DB is an open store. It is safe for concurrent use.
//
// Locks are taken in the order of the fields that hold them.
type DB struct {
	options Options
	store   *store.Store
	basis   atomic.Pointer[basis] // of new vectors; changes with the writer's turn

	tending  *semaphore.Weighted // one compaction at a time
	training *semaphore.Weighted // one training at a time
	loading  *semaphore.Weighted // one load of the columns at a time
	queue    queue
	writer   sync.Mutex // the store's writer's turn

	mu        sync.Mutex  // never held for more than a moment
	snapshots []*snapshot // those in use, oldest first, and last the current one
	applied   *commit     // the last that the current snapshot includes
	closed    bool

	calls      sync.WaitGroup // in progress, which Close waits for
	closing    context.Context
	beginClose context.CancelFunc
	closeOnce  func() error
	chores     []chan struct{} // wake the background goroutines after a commit
	background sync.WaitGroup
}

// Open opens the store in a folder, and makes it if the folder is missing or
// empty. A nil options means the defaults. One process at a time may write.
//
// A store that was not closed needs no repair. One with damaged tables opens for
// reading only, and its writes return [ErrCorrupt].
func Open(dir string, options *Options) (*DB, error) {
	if options == nil {
		options = new(Options)
	}
	mode := store.Create
	if options.ReadOnly {
		mode = store.ReadOnly
	} else if options.MustExist {
		mode = store.Existing
	}
	return open(dir, mode, *options)
}

func open(dir string, mode store.Mode, options Options) (*DB, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w: the store's folder has no name", ErrInvalidArgument)
	}
	if options.MaxPixels < 0 || options.MaxFileSize < 0 || options.MaxFileSize > math.MaxInt32 {
		return nil, fmt.Errorf("%w: limits must not be negative, and MaxFileSize must be under 2 GiB", ErrInvalidArgument)
	}
	s, err := store.Open(dir, mode)
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", dir, err)
	}
	db := &DB{
		options: options, store: s,
		tending: semaphore.NewWeighted(1), training: semaphore.NewWeighted(1), loading: semaphore.NewWeighted(1),
		applied: new(commit),
	}
	db.snapshots = []*snapshot{db.newSnapshot(s.Head())}
	db.basis.Store(readBasis(db.snapshots[0].records, s.Head().Basis))
	db.queue.init(db.applied)
	db.closing, db.beginClose = context.WithCancel(context.Background())
	db.closeOnce = sync.OnceValue(db.close)
	if db.writable() == nil {
		db.startChore(db.reclaim)
		go db.commitLoop(db.applied)
	}
	return db, nil
}

// Close waits for running transactions, stops background work and closes the
// store. It must not be called from within a transaction. Later calls to Close
// do nothing, and all others return [ErrClosed].
func (db *DB) Close() error { return db.closeOnce() }

func (db *DB) close() error {
	db.mu.Lock()
	db.closed = true
	db.mu.Unlock()
	db.beginClose()
	db.calls.Wait()
	db.background.Wait()
	close(db.queue.wake)
	err := db.store.Tidy(context.Background(), host{db})
	if errors.Is(err, ErrDiskFull) {
		err = nil // tidying can wait
	}
	return errors.Join(err, db.store.Close())
}

// enter admits a call, which must end with db.calls.Done.
func (db *DB) enter(ctx context.Context) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	db.calls.Add(1)
	return nil
}

func (db *DB) writable() error {
	if db.options.ReadOnly {
		return fmt.Errorf("%w: the store was opened with Options.ReadOnly", ErrReadOnly)
	}
	return db.store.Unwritable()
}
