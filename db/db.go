package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/badger"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/hook"
)

// Options change how a store is opened. The zero value is the default.
type Options struct {
	// ReadOnly refuses writes, and lets other read-only processes open the
	// store at the same time. It implies MustExist.
	ReadOnly bool

	// MustExist fails rather than make a new store.
	MustExist bool

	// IndexOnly keeps all that searches need of new images, but not their files. It
	// drops no file that is stored already. See also [Image.WithoutFile].
	IndexOnly bool

	// Partial makes what a search with [Partial] needs of each image as it is put. A store
	// begins to do so anyway at its first such search, and goes on when it is next opened.
	// An index-only image that was put before then has only its raster to be found by.
	// [DB.Warm] loads the index of partial copies only with this option.
	Partial bool

	// LockWait is how long Open waits for another process to close the store, as in a
	// rolling restart, before it returns [ErrLocked].
	LockWait time.Duration

	// These bound the images that Decode accepts. They default to 500 megapixels,
	// 1 GiB, and 4 GiB of memory. A file must be under 2 GiB. MaxMemory bounds all
	// that the store decodes and confirms at once: a call waits until there is room.
	MaxPixels, MaxFileSize, MaxMemory int64

	// WorkMemory, if not 0, is a tighter limit on all that is decoded and confirmed at once,
	// which refuses nothing: a file that needs more is worked on alone.
	WorkMemory int64

	// Features are the caller's own, beside the built-in ones.
	Features []Feature

	// Witnesses is how many images are compared with all others to predict what a
	// layer of a [Model] will pass. It is 512 until it is set, and the store
	// remembers it. Each put costs that many comparisons, in the background.
	Witnesses int

	// Logger hears of recovery, damage and background work. Nil is silence.
	Logger *slog.Logger
}

// AllWitnesses is the [Options.Witnesses] that compares each image with every other.
const AllWitnesses = math.MaxInt32

// config checks the options, which may be nil.
func (o *Options) config() (commit.Config, error) {
	o = cmp.Or(o, new(Options))
	witnesses := int64(o.Witnesses)
	if min(o.MaxPixels, o.MaxFileSize, o.MaxMemory, o.WorkMemory, int64(o.LockWait), witnesses) < 0 || max(o.MaxFileSize, witnesses) > math.MaxInt32 {
		return commit.Config{}, fmt.Errorf("%w: no option may be negative, and MaxFileSize and Witnesses must be under 2^31", ErrInvalidArgument)
	}
	features, err := content.NewFeatures(each(o.Features, func(f Feature) content.Custom { return content.Custom(f) }))
	workshop := content.NewWorkshop(raster.Limits{MaxPixels: o.MaxPixels, MaxFileSize: o.MaxFileSize, MaxMemory: o.MaxMemory}, o.WorkMemory)
	return commit.Config{Features: features, Workshop: workshop, ReadOnly: o.ReadOnly}, err
}

func (o *Options) logger(store string) *slog.Logger {
	return cmp.Or(o.Logger, slog.New(slog.DiscardHandler)).With("store", store)
}

// A DB is an open store. It is safe for concurrent use.
type DB struct {
	options Options
	set     *derived.Set
	close   func() error
}

// Open opens the store in a folder, and makes it if the folder is missing or
// empty. A nil options means the defaults. One process at a time may write.
//
// A store that was not closed needs no repair. One with damaged tables opens for
// reading only, and its writes return [ErrCorrupt]. One that an earlier release wrote
// is upgraded in the background, unless it is opened read-only.
func Open(dir string, options *Options) (*DB, error) {
	options = cmp.Or(options, new(Options))
	mode := badger.Create
	if options.ReadOnly {
		mode = badger.ReadOnly
	} else if options.MustExist {
		mode = badger.Existing
	}
	return openFolder(dir, mode, options)
}

// lockPoll is how often Open tries a locked store again.
const lockPoll = 20 * time.Millisecond

func openFolder(dir string, mode badger.Mode, options *Options) (*DB, error) {
	return open(context.Background(), dir, options, func() (engine.Engine, error) {
		deadline := time.Now().Add(options.LockWait)
		for {
			e, err := badger.Open(dir, mode, options.logger(dir))
			if !errors.Is(err, ErrLocked) || time.Until(deadline) <= 0 {
				return e, err
			}
			time.Sleep(min(lockPoll, time.Until(deadline)))
		}
	})
}

func init() {
	hook.Open = func(ctx context.Context, name string, options any, openEngine func() (engine.Engine, error)) (any, error) {
		return open(ctx, name, cmp.Or(options.(*Options), new(Options)), openEngine)
	}
}

func open(ctx context.Context, name string, options *Options, openEngine func() (engine.Engine, error)) (*DB, error) {
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	config.Log = options.logger(name)
	config.Engine, err = openEngine()
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", name, err)
	}
	set, err := derived.Open(ctx, config, options.Witnesses)
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", name, err)
	}
	if options.Partial {
		set.UsesLocal.Store(true)
	}
	return &DB{options: *options, set: set, close: sync.OnceValue(set.Close)}, nil
}

// Close waits for running transactions, stops background work and closes the
// store. It must not be called from within a transaction. Later calls to Close
// do nothing, and all others return [ErrClosed].
func (db *DB) Close() error { return db.close() }

// each converts the elements of a slice. It returns nil if there are none.
func each[From, To any](from []From, convert func(From) To) (to []To) {
	to = slices.Grow(to, len(from))
	for _, v := range from {
		to = append(to, convert(v))
	}
	return to
}
