package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
)

// columnsOf returns the columns of a pinned snapshot. They are first loaded when
// a search needs them, so that a process that only writes never pays for them.
// The load starts at the oldest snapshot in use and steps through the later
// ones, while commits go on. From then on, each commit derives its own.
func (db *DB) columnsOf(ctx context.Context, want *snapshot) (*index.Columns, error) {
	if columns := want.columns.Load(); columns != nil {
		return columns, nil
	}
	if err := db.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer db.loading.Release(1)

	// done stays pinned, so that the next in the list says what it has lost.
	var done *snapshot
	defer func() {
		if done != nil {
			db.release(done)
		}
	}()
	for {
		next, removed := db.pinAfter(done)
		if next == nil {
			return want.columns.Load(), nil
		}
		var err error
		if next.columns.Load() == nil {
			err = db.advance(ctx, done, next, removed)
		}
		if done != nil {
			db.release(done)
		}
		if done = next; err != nil {
			return nil, err
		}
	}
}

// pinAfter pins the snapshot after s, or the oldest. It returns nil if there is
// none, or if the current one has columns, as then all have.
func (db *DB) pinAfter(s *snapshot) (next *snapshot, removed []uint64) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.snapshots[len(db.snapshots)-1].columns.Load() != nil {
		return nil, nil
	}
	next = db.snapshots[slices.Index(db.snapshots, s)+1]
	next.users++
	return next, next.removed
}

// advance gives next its columns, from those of an earlier snapshot or of none.
func (db *DB) advance(ctx context.Context, from, next *snapshot, removed []uint64) (err error) {
	columns, sums := new(index.Columns), codec.Head{}
	if from != nil {
		columns, sums = from.columns.Load(), from.head
	}
	for _, id := range removed {
		if id < sums.NextID {
			sums.Images, sums.Digest = sums.Images-1, sums.Digest-store.Digest(id)
		}
	}
	reader := db.newVectorReader(next.records)
	columns = columns.Apply(func(yield func(index.Image) bool) {
		last := max(sums.NextID, 1) - 1
		for v, failed := range next.records.Vectors(last + 1) {
			if err = cmp.Or(failed, ctx.Err()); err != nil {
				return
			}
			if img, bad := reader.decode(v.ID, v.Body); bad == nil && v.ID > last {
				sums.Images, sums.Digest, last = sums.Images+1, sums.Digest+store.Digest(v.ID), v.ID
				yield(img)
			}
		}
	}, removed)
	if errors.Is(err, ErrCorrupt) || err == nil && (sums.Images != next.head.Images || sums.Digest != next.head.Digest) {
		columns, err = db.loadByCatalogue(ctx, next, reader)
	}
	if err != nil {
		return err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	next.columns.Store(columns)
	next.removed = nil
	return nil
}

// loadByCatalogue is the slow way, for when the vectors do not add up to the
// head: it asks for each by name, and derives again those that are damaged.
func (db *DB) loadByCatalogue(ctx context.Context, s *snapshot, reader *vectorReader) (_ *index.Columns, err error) {
	var entries []*store.Entry
	for e, err := range s.records.Entries("") {
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b *store.Entry) int { return cmp.Compare(a.ID, b.ID) })
	columns := new(index.Columns).Apply(func(yield func(index.Image) bool) {
		for _, e := range entries {
			if err = ctx.Err(); err != nil {
				return
			}
			img, bad := reader.read(e.ID)
			if bad != nil {
				var p *picture
				if p, err = db.readPicture(s.records, e); err != nil {
					err = fmt.Errorf("%w; no search is sure until it is deleted or put again", keyError(e.Key, err))
					return
				}
				img = p.vectorIn(db.basis.Load()).withID(e.ID)
			}
			yield(img)
		}
	}, nil)
	return columns, err
}
