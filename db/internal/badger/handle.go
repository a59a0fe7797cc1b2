package badger

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

const (
	memTableSize = 64 << 20
	logSize      = 128 << 20
)

// How eagerly a writable Badger merges its tables.
type merging int

const (
	mergeWhenDue merging = iota
	mergeOnClose         // also level 0 when it closes, which it is about to
	mergeNever           // for want of room, or of a check of the tables
)

// A handle is a Badger that can be closed and opened again under its readers.
// A snapshot is only a commit number, so it outlives that.
type handle struct {
	dbLock  sync.RWMutex // held for reading during each call to db; after the writer's turn
	db      *badger.DB
	down    error // why db is nil
	merging merging
}

func (e *handle) use(do func(*badger.DB) error) error {
	e.dbLock.RLock()
	defer e.dbLock.RUnlock()
	if e.db == nil {
		return e.down
	}
	return do(e.db)
}

// at runs a read of the snapshot at a commit.
func (e *handle) at(commit uint64, read func(*badger.Txn) error) error {
	return e.use(func(db *badger.DB) error {
		return guarded("a table", func() error {
			txn := db.NewTransactionAt(commit, false)
			defer txn.Discard()
			return read(txn)
		})
	})
}

func (e *handle) get(commit uint64, names [][]byte, use func(i int, value []byte)) error {
	return e.at(commit, func(txn *badger.Txn) error {
		for i, name := range names {
			item, err := txn.Get(name)
			if err == nil {
				err = item.Value(func(value []byte) error {
					use(i, value)
					return nil
				})
			}
			if err != nil && !errors.Is(err, badger.ErrKeyNotFound) {
				return err
			}
		}
		return nil
	})
}

func (e *handle) scan(commit uint64, prefix, from []byte, limit int, use func(name, value []byte)) error {
	return e.at(commit, func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
		defer it.Close()
		for it.Seek(from); limit > 0 && it.Valid(); it.Next() {
			limit--
			err := it.Item().Value(func(value []byte) error {
				use(it.Item().Key(), value)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// start opens Badger. The caller holds e.dbLock or has not shared the store yet.
func (s *Engine) start(readOnly bool, how merging) error {
	opts := badger.DefaultOptions(string(s.dir)).
		WithReadOnly(readOnly).
		WithBypassLockGuard(true). // ours is held for longer
		WithDetectConflicts(false).
		WithSyncWrites(true).
		WithMemTableSize(memTableSize).
		WithValueThreshold(engine.LargeValue).
		WithValueLogFileSize(logSize).
		WithVerifyValueChecksum(true). // without it, a damaged length leaks a lock, and Close hangs
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithNumCompactors(2).
		WithCompactL0OnClose(how == mergeOnClose).
		WithMetricsEnabled(false).
		WithLogger(failureLog{s})
	if readOnly || how == mergeNever {
		opts = opts.WithNumCompactors(0).WithNumLevelZeroTablesStall(math.MaxInt32)
	} else {
		opts = opts.WithNumLevelZeroTablesStall(32) // above what Tidy lets short runs leave
	}
	if !readOnly {
		if err := s.prepareFiles(); err != nil {
			return err
		}
	}
	db, err := badger.OpenManaged(opts)
	if err != nil {
		return err
	}
	s.handle.db, s.handle.merging = db, how
	if readOnly {
		return nil
	}
	db.SetDiscardTs(s.oldest.Load())
	_ = os.Chmod(s.dir.path(discardFile), 0o600) // as in settle
	files, err := s.noteFiles()
	if err != nil {
		return errors.Join(err, s.stop())
	}
	logs := files.with(logExt)
	s.usage.reset(files.with(tableExt).size(), logs[:len(logs)-1].size())
	return nil
}

// prepareFiles removes the empty files on which Badger's Open fails, and adds
// an empty newest log, as it cuts the newest at the first damaged byte.
func (s *Engine) prepareFiles() error {
	if err := s.removeEmptyFiles(); err != nil {
		return err
	}
	files, err := s.dir.list()
	if err != nil {
		return err
	}
	return os.WriteFile(s.dir.path(numberedName(logExt, files.with(logExt).newest()+1)), make([]byte, logHeaderSize), 0o600)
}

func (s *Engine) removeEmptyFiles() error {
	files, err := s.dir.list()
	for _, f := range files {
		if (f.ext == logExt || f.ext == walExt) && f.size <= logHeaderSize {
			err = errors.Join(err, s.dir.remove(f.name))
		}
	}
	return errors.Join(err, s.dir.remove(discardFile))
}

// noteFiles settles the folder, and remembers which files Badger makes next.
func (s *Engine) noteFiles() (listing, error) {
	files, err := s.dir.settle()
	for i, ext := range []string{logExt, walExt} {
		s.nextFiles[i] = numberedName(ext, files.with(ext).newest()+1)
	}
	return files, err
}

// stop closes Badger, under the same lock as start.
func (s *Engine) stop() error {
	db := s.handle.db
	if db == nil {
		return nil
	}
	s.handle.db, s.handle.down = nil, fault.ErrClosed
	return db.Close()
}

// restart closes Badger, runs between, and opens it again. That is the only way
// to make it flush its memory table, start a new log or let go of an old one.
// The caller has the writer's turn. Reads wait meanwhile.
func (s *Engine) restart(how merging, between func() error) error {
	if err := s.Unwritable(); err != nil {
		return err
	}
	if how != mergeNever && s.unchecked.Load() {
		if err := s.checkTables(); err != nil {
			return err
		}
	}
	if err := s.makeRoomToStop(); err != nil {
		return err
	}
	s.handle.dbLock.Lock()
	defer s.handle.dbLock.Unlock()
	err := s.stop()
	if err == nil && between != nil {
		err = between()
	}
	if failed := s.start(false, how); failed != nil {
		s.handle.down = s.fail(failed)
		return s.handle.down
	}
	if err != nil {
		return s.fail(err)
	}
	return nil
}

// failureLog hears of the write errors that Badger logs and does not return.
type failureLog struct{ s *Engine }

func (l failureLog) Errorf(format string, args ...any) {
	if strings.HasPrefix(format, "Error while curlf sync") || strings.HasPrefix(format, "error flushing memtable") {
		_ = l.s.fail(errors.New(strings.TrimSpace(fmt.Sprintf(format, args...))))
	}
}

func (failureLog) Warningf(string, ...any) {}
func (failureLog) Infof(string, ...any)    {}
func (failureLog) Debugf(string, ...any)   {}
