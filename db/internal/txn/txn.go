// Package txn is a transaction: its reads and searches on a snapshot, its own
// writes laid over them, and the note of what it read, by which it is validated.
package txn

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Txn sees one snapshot and its own writes. It is safe for concurrent use until
// its closure returns.
type Txn struct {
	ctx      context.Context
	set      *derived.Set
	snapshot *commit.Snapshot
	reader   content.Reader
	done     atomic.Bool

	updateLock sync.Mutex // guards what the next two hold
	pending    *pending   // nil in View
	reads      reads      // kept only in Update
}

func newTxn(ctx context.Context, set *derived.Set, s *commit.Snapshot) *Txn {
	return &Txn{ctx: ctx, set: set, snapshot: s, reader: s.Reader(ctx)}
}

func (tx *Txn) run(fn func(*Txn) error) error {
	defer tx.done.Store(true)
	return fn(tx)
}

// View runs fn in a read-only transaction.
func View(ctx context.Context, set *derived.Set, fn func(*Txn) error) error {
	return set.View(ctx, func(s *commit.Snapshot) error { return newTxn(ctx, set, s).run(fn) })
}

// Update runs fn in a writable transaction, and again after each conflict.
func Update(ctx context.Context, set *derived.Set, fn func(*Txn) error) error {
	return set.Update(ctx, func(s *commit.Snapshot) (commit.Proposal, error) {
		tx := newTxn(ctx, set, s)
		tx.pending = newPending()
		if err := tx.run(fn); err != nil {
			return commit.Proposal{}, err
		}
		tx.updateLock.Lock() // against a goroutine that outlived fn
		defer tx.updateLock.Unlock()
		return tx.reads.proposal(tx.pending.standing()), nil
	})
}

// Snapshot is valid for as long as the transaction.
func (tx *Txn) Snapshot() *commit.Snapshot { return tx.snapshot }

// Usable fails once the closure has returned or the context has ended.
func (tx *Txn) Usable() error {
	if tx.done.Load() {
		return fmt.Errorf("%w: use it only within its closure", fault.ErrTxnDone)
	}
	return tx.ctx.Err()
}

func (tx *Txn) usableWith(key string) error {
	if err := tx.Usable(); err != nil {
		return err
	}
	if key == "" || len(key) > engine.MaxKeySize {
		return fmt.Errorf("%w: it has %d bytes, and must have 1 to %d", fault.ErrInvalidKey, len(key), engine.MaxKeySize)
	}
	return nil
}

func (tx *Txn) writableWith(key string) error {
	err := tx.usableWith(key)
	if err == nil && tx.pending == nil {
		return fmt.Errorf("%w: write in Update, not in View", fault.ErrReadOnly)
	}
	return err
}

// inUpdate runs do on the state that only a writable transaction has.
func (tx *Txn) inUpdate(do func()) {
	if tx.pending == nil {
		return
	}
	tx.updateLock.Lock()
	defer tx.updateLock.Unlock()
	if !tx.done.Load() {
		do()
	}
}

// write adds some writes, each to a different key, to those that are pending: all or none.
func (tx *Txn) write(writes ...*commit.Write) error {
	tx.updateLock.Lock()
	defer tx.updateLock.Unlock()
	if err := tx.Usable(); err != nil {
		return err
	}
	return tx.pending.add(writes)
}
