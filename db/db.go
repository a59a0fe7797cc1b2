package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index/plan"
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

	// These bound the images that Decode accepts. They default to 500 megapixels,
	// 1 GiB, and 4 GiB of memory to decode one. A file must be under 2 GiB.
	MaxPixels, MaxFileSize, MaxMemory int64

	// Features are the caller's own, beside the built-in ones.
	Features []Feature

	// Witnesses is how many images are compared with all others to predict what a
	// layer of a [Model] will pass. It is 512 until it is set, and the store
	// remembers it. Each put costs that many comparisons, in the background.
	Witnesses int

	// Logger hears of recovery, damage and background work. Nil is silence.
	Logger *slog.Logger
}

func (o *Options) limits() raster.Limits {
	return raster.Limits{MaxPixels: o.MaxPixels, MaxFileSize: o.MaxFileSize, MaxMemory: o.MaxMemory}
}

// A DB is an open store. It is safe for concurrent use.
//
// Locks are taken in the order of the fields that hold them.
type DB struct {
	options  Options
	features featureSet
	log      *slog.Logger
	store    *store.Store
	basis    atomic.Pointer[basis] // of new vectors; changes with the writer's turn
	tally    atomic.Pointer[tally] // a recent one, to plan by
	costs    plan.Costs
	counters counters

	tending  *semaphore.Weighted // one compaction at a time
	training *semaphore.Weighted // one training at a time
	keeping  *semaphore.Weighted // one upkeep at a time; guards saved
	saved    tally
	loading  *semaphore.Weighted // one load of an index at a time; guards tabled
	tabled   featureSet
	queue    queue
	writer   sync.Mutex // the store's writer's turn

	mu        sync.Mutex  // never held for more than a moment
	snapshots []*snapshot // those in use, oldest first, and last the current one
	applied   *commit     // the last that the current snapshot includes
	closed    bool

	calls      sync.WaitGroup // in progress, which Close waits for
	drained    atomic.Bool    // and now has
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
	if min(options.MaxPixels, options.MaxFileSize, options.MaxMemory, int64(options.Witnesses)) < 0 ||
		max(options.MaxFileSize, int64(options.Witnesses)) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: no option may be negative, and MaxFileSize and Witnesses must be under 2^31", ErrInvalidArgument)
	}
	features, err := newFeatureSet(options.Features)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(dir, mode)
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", dir, err)
	}
	db := &DB{
		options: options, features: features, store: s,
		log:     cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("store", dir),
		tending: semaphore.NewWeighted(1), training: semaphore.NewWeighted(1),
		keeping: semaphore.NewWeighted(1), loading: semaphore.NewWeighted(1),
		applied: new(commit),
	}
	db.snapshots = []*snapshot{db.newSnapshot(s.Head())}
	db.basis.Store(readBasis(db.snapshots[0].records, s.Head().Basis))
	db.queue.init(db.applied)
	db.closing, db.beginClose = context.WithCancel(context.Background())
	db.closeOnce = sync.OnceValue(db.close)
	if s.Recovered() {
		db.log.Info("recovered a store that was not closed")
	}
	if err := s.Damage(); err != nil {
		db.log.Error("opened a damaged store for reading only", "error", err)
	}
	if db.writable() == nil {
		db.startChore("reclaiming space", db.reclaimChore)
		db.startChore("training", db.trainChore)
		db.startChore("upkeep", db.upkeepChore)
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
	db.drained.Store(true)
	db.background.Wait()
	close(db.queue.wake)
	var err error
	if db.writable() == nil {
		err = errors.Join(db.lastUpkeep(), db.store.Tidy(context.Background(), host{db}))
	}
	if err != nil {
		db.log.Warn("upkeep at close failed", "error", err)
	}
	// No commit depends on that work, and the next writer takes it up.
	return errors.Join(ignore(err, ErrDiskFull, ErrCorrupt), db.store.Close())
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

// usable is for a call that does not touch the store.
func (db *DB) usable() error {
	if db.drained.Load() {
		return ErrClosed
	}
	return nil
}

func (db *DB) writable() error {
	if db.options.ReadOnly {
		return fmt.Errorf("%w: the store was opened with Options.ReadOnly", ErrReadOnly)
	}
	return db.store.Unwritable()
}
