package badger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
)

// An Engine is an open folder.
type Engine struct {
	engine.LocalLeases

	dir    folder
	log    *slog.Logger
	magic  frame.Magic
	lock   *flock.Flock
	handle handle
	source source // the handle, or a rescue
	damage error  // why it is a rescue

	writable  bool
	staged    string                // the name of the marker, until Finish
	failed    atomic.Pointer[error] // why writes are refused
	usage     usage
	unchecked atomic.Bool // Open did not read all of the tables
	recovered bool

	latest atomic.Uint64 // the last commit
	oldest atomic.Uint64 // no snapshot before this commit is in use

	turn             *semaphore.Weighted // guards the fields below, and restarts
	head             codec.Head
	nextFiles        [2]string
	reserved         [len(reserveNames)]int64
	hasSmallReserves bool
}

// A Mode is a way to open a store.
type Mode int

// The modes.
const (
	Create   Mode = iota // to write, making the store if there is none
	Existing             // to write to one that exists
	ReadOnly             // to read, beside other readers
	Salvage              // to read whatever the files still hold, even if some are missing
	Stage                // to fill a new store, which does not count as one until Finish
)

// Open opens the store in dir. One whose structure is damaged opens for reading
// only. The log may be nil.
func Open(dir string, mode Mode, log *slog.Logger) (*Engine, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w: the store's folder has no name", fault.ErrInvalidArgument)
	}
	s := &Engine{dir: folder(dir), log: cmp.Or(log, slog.New(slog.DiscardHandler)), turn: semaphore.NewWeighted(1)}
	s.source = &s.handle
	if err := s.open(mode); err != nil {
		s.writable = false
		return nil, fault.FullDisk(errors.Join(err, s.Close()))
	}
	if s.recovered {
		s.log.Info("recovered a store that was not closed")
	}
	if s.damage != nil {
		s.log.Error("opened a damaged store for reading only", "error", s.damage)
	}
	return s, nil
}

func (s *Engine) open(mode Mode) error {
	// Look before the lock, whose file would touch a folder that is not ours,
	// and again under it.
	found, err := s.admit(mode)
	if err != nil {
		return err
	}
	if found == vacant {
		if err := s.dir.make(); err != nil {
			return err
		}
	}
	// Badger has no read-only mode on Windows, so readers take turns there.
	shared := found == whole && (mode == Salvage || mode == ReadOnly && runtime.GOOS != "windows")
	if shared && mode == ReadOnly {
		// Readers open one at a time, so that all wait for the one that
		// recovers from a crash, and none mistakes it for a writer.
		queue := flock.New(s.dir.path(markerFile), flock.SetFlag(os.O_RDONLY))
		if err := queue.Lock(); err != nil {
			return err
		}
		defer queue.Close() //nolint:errcheck // closing the file drops the lock regardless
	}
	if s.lock, err = s.dir.lock(shared); err != nil {
		return err
	}
	if found, err = s.admit(mode); err != nil {
		return err
	} else if found != whole {
		return s.create(mode)
	}
	if s.magic, err = s.dir.magic(); err != nil {
		return err
	}
	return s.load(mode, shared)
}

func (s *Engine) admit(mode Mode) (state, error) {
	found, err := s.dir.state()
	switch {
	case err != nil:
		return found, err
	case found == whole && mode == Stage:
		return found, fmt.Errorf("%w: the folder holds a store; choose an empty or new one", fs.ErrExist)
	case found == restoring && mode != Stage:
		return found, fmt.Errorf("%w: a restore into it has not finished; wait for that, or run it again", fault.ErrNotStore)
	case found == vacant && mode != Create && mode != Stage:
		return found, fmt.Errorf("%w: %w", fault.ErrNotStore, fs.ErrNotExist)
	}
	return found, nil
}

func (s *Engine) create(mode Mode) (err error) {
	if err := s.need(s.usage.toGrow(0, 0)); err != nil {
		return err
	}
	s.staged = creatingFile
	if mode == Stage {
		s.staged = restoringFile
	}
	if s.magic, err = s.dir.begin(s.staged); err != nil {
		return err
	}
	if err := s.start(false, mergeWhenDue); err != nil {
		return err
	}
	s.writable = true
	if err := s.prepare(records.Empty); err != nil || mode == Stage {
		return err
	}
	return s.finish()
}

// Finish makes a staged store a store.
func (s *Engine) Finish(ctx context.Context) error { return s.exclusive(ctx, s.finish) }

func (s *Engine) finish() error {
	if err := os.Rename(s.dir.path(s.staged), s.dir.path(markerFile)); err != nil {
		return err
	}
	s.staged = ""
	return s.dir.sync()
}

// load opens a store that exists.
func (s *Engine) load(mode Mode, shared bool) error {
	files, err := s.dir.list()
	if err != nil {
		return err
	}
	sealed := s.readSeal()
	if len(files.with(walExt)) > 0 {
		sealed = nil
	}
	switch err := s.check(files, sealed); {
	case errors.Is(err, errMissing) && mode != Salvage:
		return err
	case errors.Is(err, fault.ErrCorrupt), err == nil && mode == Salvage:
		s.damage = err
		return s.rescue(files)
	case err != nil:
		return err
	case !shared:
		return s.startWriting(files, sealed == nil)
	case sealed == nil:
		return s.recoverToRead()
	}
	if err := s.start(true, mergeNever); err != nil {
		return err
	}
	return s.prepare(records.Closed)
}

// recoverToRead finishes the work of a writer that was killed, which a
// read-only Badger cannot do, so that later readers find a sealed store. If
// that is not possible, as on a read-only disk, the raw files serve.
func (s *Engine) recoverToRead() (err error) {
	if err := s.lock.Close(); err != nil {
		return err
	}
	writer, failed := Open(string(s.dir), Existing, s.log)
	if failed == nil {
		failed = writer.Close()
	}
	if s.lock, err = s.dir.lock(true); err != nil {
		return err
	}
	if failed == nil && s.readSeal() != nil {
		return s.load(ReadOnly, true)
	}
	files, err := s.dir.list()
	if err != nil {
		return err
	}
	return s.rescue(files)
}

func (s *Engine) startWriting(files listing, crashed bool) error {
	var unflushed int64
	if crashed {
		for _, log := range append(files.with(logExt), files.with(walExt)...) {
			used, err := s.dir.used(log)
			if err == nil && used < log.size {
				err = s.dir.cut(log.name, used)
			}
			if err != nil {
				return err
			}
			if log.ext == walExt {
				unflushed += used
			}
		}
	}
	s.usage.reset(files.with(tableExt).size(), 0)
	s.findReserve()
	if err := s.makeRoom(s.usage.toStop().plus(2*unflushed, openInodes), forMoves); err != nil {
		return err
	}
	how := mergeWhenDue
	if s.unchecked.Load() || s.need(s.usage.toMerge(unflushed)) != nil {
		how = mergeNever
	}
	if err := errors.Join(s.dir.remove(sealFile), s.dir.removeMatching(checkpoint.Unfinished), s.dir.sync()); err != nil {
		return err
	}
	if err := s.start(false, how); err != nil {
		return err
	}
	start := records.Closed
	if crashed {
		start = records.Crashed
	}
	if err := s.prepare(start); err != nil {
		return err
	}
	s.writable = true
	s.recovered = crashed
	s.Hold(s.head.Commit)
	return nil
}

func (s *Engine) prepare(start records.Start) error {
	head, err := records.Prepare(context.Background(), s, start)
	s.setHead(head)
	return err
}

func (s *Engine) setHead(head codec.Head) {
	s.head = head
	s.latest.Store(head.Commit)
	s.usage.liveInLogs.Store(int64(head.LargeBytes))
}

// Traits implements engine.Engine.
func (s *Engine) Traits() engine.Traits {
	admit := func(size int64) error { return s.need(s.usage.toGrow(0, size)) }
	return engine.Traits{
		Magic:       s.magic,
		Rescued:     s.source != &s.handle,
		Checkpoints: &checkpoint.Folder{Dir: string(s.dir), Magic: s.magic, Admit: admit},
	}
}

// Latest implements engine.Engine.
func (s *Engine) Latest(context.Context) (engine.Point, error) {
	return engine.Point{Commit: s.latest.Load()}, nil
}

// A source finds unchecked values, as engine.Engine's Get and Scan do.
type source interface {
	get(commit uint64, names [][]byte, use func(i int, value []byte)) error
	scan(commit uint64, prefix, from []byte, limit int, use func(name, value []byte)) error
}

// Get implements engine.Engine.
func (s *Engine) Get(ctx context.Context, at engine.Point, names [][]byte, use func(i int, value []byte)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.source.get(at.Commit, names, use)
}

// Scan implements engine.Engine.
func (s *Engine) Scan(ctx context.Context, at engine.Point, prefix, from []byte, limit int, use func(name, value []byte)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.source.scan(at.Commit, prefix, from, limit, use)
}

// Hold implements engine.Engine. Badger learns of it with the next turn.
func (s *Engine) Hold(oldest uint64) {
	for {
		held := s.oldest.Load()
		if held >= oldest || s.oldest.CompareAndSwap(held, oldest) {
			return
		}
	}
}

// Unwritable says why commits are refused, if they are.
func (s *Engine) Unwritable() error {
	if s.damage != nil {
		return unsound(s.damage)
	}
	if err := s.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func unsound(damage error) error {
	return fmt.Errorf("%w; it can be read but not changed, so salvage it into a new store", damage)
}

// fail refuses further writes. After an error, Badger may hold in memory a
// commit that is not on disk.
func (s *Engine) fail(cause error) error {
	err := fmt.Errorf("%w: %w; close the store and open it again", fault.ErrWriteFailed, fault.FullDisk(cause))
	s.failed.CompareAndSwap(nil, &err)
	return *s.failed.Load()
}

// Close closes the store, and removes it if it is staged and not finished.
func (s *Engine) Close() (err error) {
	s.handle.dbLock.Lock()
	defer s.handle.dbLock.Unlock()
	if s.writable && s.handle.db != nil {
		if err := s.makeRoomToStop(); err != nil {
			// Closing would write a table and fault. Badger stays open and
			// idle instead, and keeps the lock until the process ends; every
			// commit is in its log.
			s.handle.db, s.handle.down = nil, fault.ErrClosed
			abandoned.Store(s, true)
			return fmt.Errorf("%w; every commit is safe, but this process cannot open the store again", err)
		}
	}
	err = s.stop()
	if r, ok := s.source.(*rescue); ok {
		r.close()
	}
	switch {
	case s.staged != "":
		err = errors.Join(err, s.dir.wipe(), s.lock.Close(), s.dir.remove(lockFile))
	case s.writable && err == nil && s.failed.Load() == nil:
		if err = s.removeEmptyFiles(); err == nil {
			err = s.writeSeal()
		}
		s.usage.unflushed.Store(0)
		s.keepReserve()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return fault.FullDisk(err)
}

// abandoned keeps stores reachable, or the collector would close their locks.
var abandoned sync.Map
