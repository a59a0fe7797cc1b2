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
	columns atomic.Pointer[index.Columns] // nil until the first search: see load.go
	gone    chan struct{}                 // closed when it is neither current nor in use

	// Guarded by DB.mu.
	users   int
	removed []uint64 // while it has no columns: the IDs gone since the snapshot before it in the list
}

func (db *DB) newSnapshot(head codec.Head) *snapshot {
	return &snapshot{head: head, records: db.store.At(head.Commit), gone: make(chan struct{})}
}

// pin returns the current snapshot, to be released, and its last commit.
func (db *DB) pin() (*snapshot, *commit) {
	db.mu.Lock()
	defer db.mu.Unlock()
	s := db.snapshots[len(db.snapshots)-1]
	s.users++
	return s, db.applied
}

func (db *DB) release(s *snapshot) {
	db.mu.Lock()
	defer db.mu.Unlock()
	s.users--
	db.dropIfUnused(s)
}

func (db *DB) dropIfUnused(s *snapshot) {
	if s.users > 0 || s == db.snapshots[len(db.snapshots)-1] {
		return
	}
	i := slices.Index(db.snapshots, s)
	if next := db.snapshots[i+1]; i > 0 && next.columns.Load() == nil {
		next.removed = append(s.removed, next.removed...) //nolint:gocritic // s's is the long one, and is done with
	}
	db.snapshots = slices.Delete(db.snapshots, i, i+1)
	close(s.gone)
}

func (db *DB) oldest() *snapshot {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.snapshots[0]
}

// An edit makes the next version of the columns.
type edit func(*index.Columns) *index.Columns

func unchanged(c *index.Columns) *index.Columns { return c }

// publish makes a committed batch the current snapshot. If it holds any
// transactions, last is the last of them. The caller has the writer's turn.
func (db *DB) publish(b *store.Batch, last *commit, change edit) {
	next := db.newSnapshot(b.Head)
	db.mu.Lock()
	defer db.mu.Unlock()
	current := db.snapshots[len(db.snapshots)-1]
	if columns := current.columns.Load(); columns == nil {
		next.removed = b.Removed
	} else {
		db.mu.Unlock() // so that no reader waits
		next.columns.Store(change(columns))
		db.mu.Lock()
	}
	if last != nil {
		db.applied = last
	}
	db.snapshots = append(db.snapshots, next)
	db.dropIfUnused(current)
}
