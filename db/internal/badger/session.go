package badger

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/skl"

	"github.com/axialdb/axialdb/db/internal/badger/fatal"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/badger/mapped"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/engine"
)

const (
	// Badger allocates 1.3 times the size of its memory table at once, and a commit
	// may take 15% of that size. So the table is large only while commits are.
	usualMemTable = 24 << 20
	largeMemTable = 64 << 20 // engine.Cost's limits follow from this

	// logSize is where Badger starts another value log.
	logSize = 128 << 20
)

// A session is one run of Badger, from its Open to its Close. It has one write-ahead
// log, and writes no table until it closes. All but its reads need the turn.
type session struct {
	db            *badger.DB
	dir           folder.Dir
	memTableSize  int64
	held          int64 // bounds what the memory table holds
	layoutIsKnown bool

	// Our own descriptors for the logs, through which we sync them.
	wal       *os.File
	walNumber int
	log       *os.File // nil until a commit needs it
	logNumber int
	logEnd    int64       // bounds what the value log holds
	unsynced  folder.Span // of the value log, after a failed sync

	complaints complaints
	closed     chan struct{}
}

// openSession opens Badger on files that hold no write-ahead log.
func openSession(dir folder.Dir, memTableSize int64) (*session, error) {
	s := &session{dir: dir, memTableSize: memTableSize, closed: make(chan struct{})}
	s.complaints.first = make(chan error, 1)
	opts := badger.DefaultOptions(string(dir)).
		WithBypassLockGuard(true). // ours is held for longer
		WithDetectConflicts(false).
		WithSyncWrites(false).
		WithMemTableSize(memTableSize).
		WithValueThreshold(engine.LargeValue).
		WithValueLogFileSize(logSize).
		WithVerifyValueChecksum(true). // without it, a damaged length leaks a lock, and Close hangs
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithNumCompactors(0).
		WithNumLevelZeroTablesStall(math.MaxInt32).
		WithMetricsEnabled(false).
		WithLogger(&s.complaints)
	err := fatal.Catch(func() (err error) {
		s.db, err = badger.OpenManaged(opts)
		return err
	})
	return s, err
}

// findLogs opens the write-ahead log that Badger has made, and notes its value log.
func (s *session) findLogs() error {
	files, err := s.dir.Settle()
	if err != nil {
		return err
	}
	if err := mapped.Check(s.db); err != nil {
		return err
	}
	s.logNumber = files.Newest(folder.Log)
	s.logEnd = logfile.HeaderSize
	s.walNumber = files.Newest(folder.WAL)
	s.wal, err = os.OpenFile(s.dir.Path(s.walFile().Name), os.O_RDWR, 0)
	return err
}

func (s *session) walFile() folder.File {
	return folder.File{Name: folder.WAL.Name(s.walNumber), Kind: folder.WAL, Number: s.walNumber, Size: math.MaxInt64}
}

func (s *session) logFile() folder.File {
	return folder.File{Name: folder.Log.Name(s.logNumber), Kind: folder.Log, Number: s.logNumber, Size: s.logEnd}
}

// A load bounds what one commit adds to the memory table, and to the value log.
type load struct{ held, logged int64 }

// heldOverhead bounds what a record takes in a memory table or a write-ahead log
// besides its name and value: a node, a commit number, flags and a pointer.
const heldOverhead = int64(skl.MaxNodeSize) + 40

func loadOf(c *engine.Commit) load {
	l := load{held: heldOverhead} // the entry that ends a commit
	for _, w := range c.Writes {
		l.held += heldOverhead + int64(len(w.Name))
		if len(w.Value) < engine.LargeValue {
			l.held += int64(len(w.Value))
			continue
		}
		before, after := logfile.Margins(len(w.Name), len(w.Value))
		l.logged += int64(before + len(w.Value) + after)
	}
	for _, name := range c.Deletes {
		l.held += heldOverhead + int64(len(name))
	}
	return l
}

// memTableSize is that which the commit needs.
func (l load) memTableSize() int64 {
	if l.held < usualMemTable*15/100 {
		return usualMemTable
	}
	return largeMemTable
}

// isFull reports whether the next commit might make Badger start another memory table.
// If that failed, it could not read the first one any more.
func (s *session) isFull() bool { return s.held+heldOverhead >= s.memTableSize }

// wouldHoldUpReads reports whether a commit is a long one that fills the value log.
// Badger then syncs it under a lock that reads need, and may move its mapping under them.
func (s *session) wouldHoldUpReads(l load) bool {
	const quickToSync = 2 << 20
	return l.logged > quickToSync && s.logEnd+l.logged > logSize
}

// prepareLog makes sure that the value log can be synced, and that Badger can start
// the next one.
func (s *session) prepareLog(l load) error {
	if l.logged == 0 {
		return nil
	}
	if s.log == nil {
		if err := s.openLog(); err != nil {
			return err
		}
	}
	if s.logEnd+l.logged > logSize {
		return room.NeedDescriptors(spareDescriptors)
	}
	return nil
}

func (s *session) openLog() (err error) {
	if s.logEnd > logSize {
		files, err := s.dir.Settle()
		if err != nil {
			return err
		}
		if newest := files.Newest(folder.Log); newest > s.logNumber {
			s.logNumber = newest
			s.logEnd = logfile.HeaderSize
		}
	}
	s.log, err = os.OpenFile(s.dir.Path(s.logFile().Name), os.O_RDWR, 0)
	return err
}

// commit makes a commit durable.
func (s *session) commit(c *engine.Commit, l load) error {
	if err := s.write(c); err != nil {
		return err
	}
	s.held += l.held
	s.logEnd += l.logged
	if err := s.sync(l.logged > 0); err != nil {
		s.unsynced = folder.Span{End: s.logEnd}
		return err
	}
	if s.log != nil && s.logEnd > logSize { // Badger may have started the next
		_ = s.log.Close() // it has been synced
		s.log = nil
	}
	return nil
}

func (s *session) write(c *engine.Commit) error {
	txn := s.db.NewTransactionAt(c.Head.Commit-1, true)
	defer txn.Discard()
	for _, w := range c.Writes {
		entry := badger.NewEntry(w.Name, w.Value)
		if w.Tombstone {
			// Badger treats an expired value as a deletion, but keeps its bytes,
			// which a rescue can find.
			entry.ExpiresAt = 1
		}
		if err := txn.SetEntry(entry); err != nil {
			return err
		}
	}
	for _, name := range c.Deletes {
		if err := txn.Delete(name); err != nil {
			return err
		}
	}
	return txn.CommitAt(c.Head.Commit, nil)
}

// sync syncs both logs at once. Either may reach the disk first, so a recovery looks
// at the large values of the last commit.
func (s *session) sync(withLog bool) error {
	if err := mapped.Flush(s.db); err != nil {
		return err
	}
	if !withLog {
		return mapped.Sync(s.wal)
	}
	logSynced := make(chan error)
	go func() { logSynced <- mapped.Sync(s.log) }()
	err := mapped.Sync(s.wal)
	return errors.Join(err, <-logSynced)
}

// close closes Badger, which writes its memory table as a table. The write-ahead log
// stays until removeWAL is called, and for good after an error.
//
// Badger tries for ever to write that table, and tells only its logger of failures.
// So close returns at the first complaint, whatever its words, and s.closed says when
// Badger is done.
func (s *session) close() (removeWAL func(), err error) {
	// An iterator holds the memory table, whose log is removed with it.
	iterator := s.db.NewTransactionAt(0, false).NewIterator(badger.IteratorOptions{})
	s.complaints.listening.Store(true)
	var closeErr error
	go func() {
		defer close(s.closed)
		closeErr = s.db.Close()
		if closeErr == nil && s.log != nil {
			closeErr = s.log.Sync() // Badger has cut it to size
		}
		_, _ = s.wal.Close(), s.log.Close() // either may be nil
	}()
	select {
	case complaint := <-s.complaints.first:
		return nil, complaint
	case <-s.closed:
	}
	if len(s.complaints.first) > 0 {
		return nil, <-s.complaints.first
	}
	return iterator.Close, closeErr
}

func (s *session) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// complaints is Badger's logger. While Badger runs, its errors are those that a read
// or a commit also meets.
type complaints struct {
	listening atomic.Bool
	first     chan error
}

func (c *complaints) Errorf(format string, args ...any) {
	if !c.listening.Load() {
		return
	}
	select {
	case c.first <- errors.New(strings.TrimSpace(fmt.Sprintf(format, args...))):
	default:
	}
}

func (*complaints) Warningf(string, ...any) {}
func (*complaints) Infof(string, ...any)    {}
func (*complaints) Debugf(string, ...any)   {}
