package db

import (
	"slices"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
)

// A snapshot is the store as of one commit. It refers to no later one, so a long
// reader holds back only what it can see.
type snapshot struct {
	head    codec.Head
	records store.Snapshot
	users   int           // guarded by DB.mu
	gone    chan struct{} // closed when it is neither current nor in use

	// These are nil until a search needs them: see loader.
	columns atomic.Pointer[index.Columns]
	table   atomic.Pointer[index.Table]
}

func (db *DB) newSnapshot(head codec.Head) *snapshot {
	return &snapshot{head: head, records: db.store.At(head.Commit), gone: make(chan struct{})}
}

// current needs DB.mu.
func (db *DB) current() *snapshot { return db.snapshots[len(db.snapshots)-1] }

// pin returns the current snapshot, to be released, and its last commit.
func (db *DB) pin() (*snapshot, *commit) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.current().users++
	return db.current(), db.applied
}

// pinFirst pins the oldest snapshot that is wanted, if any is.
func (db *DB) pinFirst(wanted func(*snapshot) bool) *snapshot {
	db.mu.Lock()
	defer db.mu.Unlock()
	i := slices.IndexFunc(db.snapshots, wanted)
	if i < 0 {
		return nil
	}
	db.snapshots[i].users++
	return db.snapshots[i]
}

func (db *DB) release(s *snapshot) {
	db.mu.Lock()
	defer db.mu.Unlock()
	s.users--
	db.dropIfUnused(s)
}

func (db *DB) dropIfUnused(s *snapshot) {
	if s.users == 0 && s != db.current() {
		db.snapshots = slices.DeleteFunc(db.snapshots, func(other *snapshot) bool { return other == s })
		close(s.gone)
	}
}

// ends returns the oldest snapshot in use and the current one, not pinned.
func (db *DB) ends() (oldest, current *snapshot) {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.snapshots[0], db.current()
}

// An edit makes a commit's indexes from the last one's. A nil part changes nothing.
type edit struct {
	columns func(*index.Columns) *index.Columns
	table   func(*index.Table) *index.Table
}

func edited[T any](old *T, change func(*T) *T) *T {
	if old == nil || change == nil {
		return old
	}
	return change(old)
}

// publish makes a commit the current snapshot. If it holds any transactions,
// last is the last of them. The caller has the writer's turn.
func (db *DB) publish(head codec.Head, last *commit, change edit) {
	next := db.newSnapshot(head)
	_, current := db.ends()
	for {
		// The work is done without the lock, so that no reader waits, and so
		// again if a load ends meanwhile.
		columns, table := current.columns.Load(), current.table.Load()
		next.columns.Store(edited(columns, change.columns))
		next.table.Store(edited(table, change.table))
		db.mu.Lock()
		if columns == current.columns.Load() && table == current.table.Load() {
			break
		}
		db.mu.Unlock()
	}
	defer db.mu.Unlock()
	if last != nil {
		db.applied = last
	}
	db.snapshots = append(db.snapshots, next)
	db.dropIfUnused(current)
}
