package store

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/axialdb/axialdb/codec"
)

// A Store is an open folder. Any goroutine may read. One at a time may write,
// which is called having the writer's turn.
type Store struct {
	dir     folder
	magic   magic
	lock    *flock.Flock
	engine  engine
	source  source // the engine, or a rescue
	damage  error  // why it is a rescue
	partial error  // set if a rescue's catalogue lacks images, so that no key is known to be absent

	writable  bool
	staged    string                // the name of the marker, until Finish
	failed    atomic.Pointer[error] // why writes are refused
	usage     usage
	unchecked atomic.Bool // Open did not read all of the tables
	recovered bool

	// These belong to whoever has the writer's turn.
	head             codec.Head
	oldest           uint64 // no snapshot before this commit is in use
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
// only: see Damage.
func Open(dir string, mode Mode) (*Store, error) {
	s := &Store{dir: folder(dir)}
	s.source = &s.engine
	if err := s.open(mode); err != nil {
		s.writable = false
		return nil, fullDisk(errors.Join(err, s.Close()))
	}
	return s, nil
}

func (s *Store) open(mode Mode) error {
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

func (s *Store) admit(mode Mode) (state, error) {
	found, err := s.dir.state()
	switch {
	case err != nil:
		return found, err
	case found == whole && mode == Stage:
		return found, fmt.Errorf("%w: the folder holds a store; choose an empty or new one", fs.ErrExist)
	case found == restoring && mode != Stage:
		return found, fmt.Errorf("%w: a restore into it has not finished; wait for that, or run it again", ErrNotStore)
	case found == vacant && mode != Create && mode != Stage:
		return found, fmt.Errorf("%w: %w", ErrNotStore, fs.ErrNotExist)
	}
	return found, nil
}

func (s *Store) create(mode Mode) (err error) {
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
	s.writable, s.head = true, codec.Head{Mark: codec.Mark{NextID: 1}}
	if err := s.NewBatch().Commit(0); err != nil || mode == Stage {
		return err
	}
	return s.Finish()
}

// Finish makes a staged store a store.
func (s *Store) Finish() error {
	if err := os.Rename(s.dir.path(s.staged), s.dir.path(markerFile)); err != nil {
		return err
	}
	s.staged = ""
	return s.dir.sync()
}

// load opens a store that exists.
func (s *Store) load(mode Mode, shared bool) error {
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
	case errors.Is(err, ErrCorrupt), err == nil && mode == Salvage:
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
	return s.readHead()
}

// recoverToRead finishes the work of a writer that was killed, which a
// read-only Badger cannot do, so that later readers find a sealed store. If
// that is not possible, as on a read-only disk, the raw files serve.
func (s *Store) recoverToRead() (err error) {
	if err := s.lock.Close(); err != nil {
		return err
	}
	writer, failed := Open(string(s.dir), Existing)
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

func (s *Store) startWriting(files listing, crashed bool) error {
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
	if err := errors.Join(s.dir.remove(sealFile), s.dir.remove(checkpointTemp), s.dir.sync()); err != nil {
		return err
	}
	if err := s.start(false, how); err != nil {
		return err
	}
	if err := s.readHead(); err != nil {
		return err
	}
	s.writable, s.recovered = true, crashed
	if !crashed {
		return s.Release(s.head.Commit)
	}
	// A torn commit may have left frames in a log. This one takes its number
	// and any IDs that it used, so that they can never pass for live ones.
	b := s.NewBatch()
	b.Head.NextID += maxBatchImages
	b.Head.Review += maxBatchImages
	return b.Commit(s.head.Commit)
}

func (s *Store) readHead() error {
	body, err := s.At(math.MaxUint64).both(headName)
	if err != nil {
		return err
	}
	if err := s.head.Decode(body); err != nil {
		return corrupt("%v", err)
	}
	return nil
}

// Head is the last commit's. The caller has the writer's turn.
func (s *Store) Head() codec.Head { return s.head }

// Recovered reports whether the last writer did not close the store.
func (s *Store) Recovered() bool { return s.recovered }

// Damage says what is wrong with the store's structure, if Open found anything.
func (s *Store) Damage() error { return s.damage }

// Unwritable says why commits are refused, if they are.
func (s *Store) Unwritable() error {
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
func (s *Store) fail(cause error) error {
	err := fmt.Errorf("%w: %w; close the store and open it again", ErrWriteFailed, fullDisk(cause))
	s.failed.CompareAndSwap(nil, &err)
	return *s.failed.Load()
}

// Close closes the store, and removes it if it is staged and not finished.
func (s *Store) Close() (err error) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	if s.writable && s.engine.db != nil {
		if err := s.makeRoomToStop(); err != nil {
			// Closing would write a table and fault. Badger stays open and
			// idle instead, and keeps the lock until the process ends; every
			// commit is in its log.
			s.engine.db, s.engine.down = nil, ErrClosed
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
	return fullDisk(err)
}

// abandoned keeps stores reachable, or the collector would close their locks.
var abandoned sync.Map
