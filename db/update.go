package db

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// A commit is a validated transaction. Commits form a list in their serial
// order. It is both the committer's queue and what later writers validate
// against, and the garbage collector drops the part that all have passed.
type commit struct {
	next atomic.Pointer[link]
	done chan struct{} // closed once it is published, or has failed

	// These belong to the committer until done.
	writes []*write
	err    error
}

// A link holds a commit's changes, so that those of the last are not kept alive
// by the list's end.
type link struct {
	*commit
	changes []change
}

// A queue is the end of the list of commits.
type queue struct {
	turn *semaphore.Weighted // first come, first served; guards last
	last *commit
	wake chan struct{}
}

func (q *queue) init(first *commit) {
	first.done = make(chan struct{})
	close(first.done)
	*q = queue{semaphore.NewWeighted(1), first, make(chan struct{}, 1)}
}

// After this many conflicts, a transaction keeps the queue's turn while it runs,
// so that nothing can commit under it. It does so for a limited time, which
// doubles until it is enough: a closure that waits for another writer must not
// stop them both for ever.
const (
	patience   = 3
	firstLease = 10 * time.Millisecond
)

// Update runs fn in a writable transaction. If fn returns nil, its writes are
// committed, all or none, and are on disk when Update returns. If fn returns an
// error or panics, they are discarded.
//
// Transactions are serializable. If another has meanwhile committed something
// that would change what fn read or found, fn is run again, until it commits or
// ctx ends. So fn must be safe to repeat. Unrelated writers do not conflict, and
// share one sync of the disk.
func (db *DB) Update(ctx context.Context, fn func(tx *Txn) error) error {
	if err := db.enter(ctx); err != nil {
		return err
	}
	defer db.calls.Done()
	if err := db.writable(); err != nil {
		return err
	}
	for conflicts, lease := 0, time.Duration(0); ; conflicts++ {
		start := time.Now()
		c, conflict, err := db.attempt(ctx, fn, lease)
		if c == nil {
			return err
		}
		if !conflict {
			<-c.done // too late to cancel
			return c.err
		}
		db.counters.conflicts.Add(1)
		if conflicts+1 >= patience {
			lease = 2 * max(lease, firstLease, time.Since(start))
		}
		if err := wait(ctx, c.done); err != nil { // or the next snapshot would lack it too
			return err
		}
	}
}

// attempt runs fn once. It returns the commit that it queued or that it conflicts
// with, or nil if there is nothing to commit.
func (db *DB) attempt(ctx context.Context, fn func(*Txn) error, lease time.Duration) (_ *commit, conflict bool, err error) {
	q := &db.queue
	keptTurn := func() bool { return false }
	if lease > 0 {
		if keptTurn, err = q.lease(ctx, lease); err != nil {
			return nil, false, err
		}
	}
	hasTurn := false
	defer func() {
		if hasTurn || keptTurn() {
			q.turn.Release(1)
		}
	}()

	s, checked := db.pin()
	tx := &Txn{db: db, ctx: ctx, snapshot: s, pending: newPending()}
	if err := tx.run(fn); err != nil {
		return nil, false, err
	}
	tx.mu.Lock() // against a goroutine that outlived fn
	defer tx.mu.Unlock()
	if len(tx.pending.writes) == 0 {
		return nil, false, nil // a snapshot alone is serializable
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	// Most of the validation needs no turn.
	if checked, conflict = tx.reads.validate(checked); conflict {
		return checked, true, nil
	}
	if !keptTurn() {
		if err := q.turn.Acquire(ctx, 1); err != nil {
			return nil, false, err
		}
	}
	hasTurn = true
	if checked, conflict = tx.reads.validate(checked); conflict {
		return checked, true, nil
	}
	return q.push(tx.pending.standing()), false, nil
}

// lease takes the turn and waits until all that is queued is published. The turn
// is given up after a time, unless kept is called first and returns true.
func (q *queue) lease(ctx context.Context, d time.Duration) (kept func() bool, err error) {
	if err := q.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := wait(ctx, q.last.done); err != nil {
		q.turn.Release(1)
		return nil, err
	}
	return time.AfterFunc(d, func() { q.turn.Release(1) }).Stop, nil
}

// push needs the turn.
func (q *queue) push(writes []*write) *commit {
	c := &link{&commit{writes: writes, done: make(chan struct{})}, make([]change, len(writes))}
	for i, w := range writes {
		if c.changes[i] = w.change; w.image != nil {
			c.changes[i].image = w.image.withoutFile() // a long writer keeps the list alive
		}
	}
	q.last.next.Store(c)
	q.last = c.commit
	signal(q.wake)
	return c.commit
}

// signal wakes the goroutine that receives from c, now or when it next asks.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func wait[T any](ctx context.Context, c <-chan T) error {
	select {
	case <-c:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
