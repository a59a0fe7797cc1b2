package db

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/store"
)

// Compact returns the disk space of deleted and replaced images now; a store
// that stays open also does so by itself. Transactions go on meanwhile, with
// short pauses. It waits for those that began before it, so it must not be
// called from within one.
func (db *DB) Compact(ctx context.Context) error {
	err := db.maintain(ctx, db.keeping, func(ctx context.Context) error { return db.upkeep(ctx, slackAtClose) })
	if err = ignore(err, ErrDiskFull, ErrCorrupt); err != nil { // neither need stop the rest
		return err
	}
	return db.maintain(ctx, db.tending, func(ctx context.Context) error { return db.store.Compact(ctx, host{db}) })
}

// settle is how long background work waits to start. A short run is over by then.
const settle = time.Second

func (db *DB) reclaimChore(ctx context.Context) error {
	if !db.store.Wasteful() {
		return nil
	}
	if err := wait(ctx, time.After(settle)); err != nil {
		return err
	}
	db.log.Debug("reclaiming space")
	return db.maintain(ctx, db.tending, func(ctx context.Context) error { return db.store.Reclaim(ctx, host{db}) })
}

// maintain runs long work that writes, one of its kind at a time. Close cancels
// it rather than wait.
func (db *DB) maintain(ctx context.Context, turn *semaphore.Weighted, work func(context.Context) error) error {
	if err := db.enter(ctx); err != nil {
		return err
	}
	defer db.calls.Done()
	if err := db.writable(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(db.closing, func() { cancel(ErrClosed) })()
	err := turn.Acquire(ctx, 1)
	if err == nil {
		defer turn.Release(1)
		err = work(ctx)
	}
	if err != nil && errors.Is(context.Cause(ctx), ErrClosed) {
		return ErrClosed
	}
	return err
}

// startChore runs a chore in the background, now and after commits. One that
// fails is logged, and tried again later.
func (db *DB) startChore(name string, chore func(context.Context) error) {
	wake := make(chan struct{}, 1)
	db.chores = append(db.chores, wake)
	db.background.Go(func() {
		for err := error(nil); err == nil; {
			if failed := chore(db.closing); failed == nil || db.closing.Err() != nil {
				err = cmp.Or(db.closing.Err(), wait(db.closing, wake))
			} else {
				db.log.Warn(name+" failed", "error", failed)
				err = wait(db.closing, time.After(time.Minute))
			}
		}
	})
}

// host is the store.Host of a DB.
type host struct{ db *DB }

func (h host) Exclusive(do func() error) error {
	h.db.writer.Lock()
	defer h.db.writer.Unlock()
	return do()
}

func (h host) Commit(build func(*store.Batch) error) error {
	return h.commit(build, edit{})
}

// commit is for a batch that changes no image, and so conflicts with nothing.
func (h host) commit(build func(*store.Batch) error, change edit) error {
	return h.Exclusive(func() error {
		b := h.db.store.NewBatch()
		if err := build(b); err != nil {
			return err
		}
		return h.db.commitBatch(b, nil, change)
	})
}

func (h host) Drain(ctx context.Context) error {
	h.db.writer.Lock()
	latest := h.db.store.Head().Commit
	h.db.writer.Unlock()
	for s, _ := h.db.ends(); s.head.Commit < latest; s, _ = h.db.ends() {
		if err := wait(ctx, s.gone); err != nil {
			return err
		}
	}
	return h.Exclusive(func() error { return h.db.store.Release(latest) })
}
