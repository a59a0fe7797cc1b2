package db

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// A loader gives snapshots one of their in-memory indexes. That happens when a
// search first needs it, so that a process pays only for what it uses. The load
// starts at the oldest snapshot in use and steps through the later ones, while
// commits go on. From then on, each commit derives its own.
type loader[T any] struct {
	slot func(*snapshot) *atomic.Pointer[T]
	fits func(*T) bool

	// build makes a snapshot's from that at an earlier mark, or from nil.
	build func(ctx context.Context, base *T, since codec.Mark, s *snapshot) (*T, error)
}

func (l loader[T]) has(s *snapshot) bool {
	v := l.slot(s).Load()
	return v != nil && l.fits(v)
}

// get needs a pinned snapshot.
func (l loader[T]) get(ctx context.Context, db *DB, want *snapshot) (*T, error) {
	if l.has(want) {
		return l.slot(want).Load(), nil
	}
	if err := db.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer db.loading.Release(1)
	var base *T
	var since codec.Mark
	for {
		s := db.pinFirst(func(s *snapshot) bool { return s.head.Commit >= since.Commit && !l.has(s) })
		if s == nil {
			return l.slot(want).Load(), nil
		}
		err := func() (err error) {
			defer db.release(s)
			if base, err = l.build(ctx, base, since, s); err == nil {
				db.mu.Lock() // see publish
				defer db.mu.Unlock()
				l.slot(s).Store(base)
			}
			return err
		}()
		if since = s.head.Mark; err != nil {
			return nil, err
		}
	}
}

func (db *DB) columnsOf(ctx context.Context, s *snapshot) (*index.Columns, error) {
	return loader[index.Columns]{
		slot:  func(s *snapshot) *atomic.Pointer[index.Columns] { return &s.columns },
		fits:  func(*index.Columns) bool { return true },
		build: db.buildColumns,
	}.get(ctx, db, s)
}

func (db *DB) buildColumns(ctx context.Context, base *index.Columns, since codec.Mark, s *snapshot) (columns *index.Columns, err error) {
	if base == nil {
		base, since = db.readCheckpoint(s)
	}
	err = follow(ctx, s, since, db.newVectorReader(s.records), func(d delta[index.Image]) error {
		if d.fresh {
			base = new(index.Columns)
		}
		columns = base.Apply(d.added, d.removed)
		return nil
	})
	return columns, err
}

// tableOf returns a table with at least some features. One that lacks any is
// loaded anew with both, as all its columns must share their rows.
func (db *DB) tableOf(ctx context.Context, s *snapshot, want featureSet) (*index.Table, error) {
	return loader[index.Table]{
		slot: func(s *snapshot) *atomic.Pointer[index.Table] { return &s.table },
		fits: func(t *index.Table) bool {
			return !slices.ContainsFunc(want, func(f *knownFeature) bool { return !t.Has(f) })
		},
		build: func(ctx context.Context, base *index.Table, since codec.Mark, s *snapshot) (*index.Table, error) {
			if base == nil {
				db.tabled = slices.DeleteFunc(slices.Clone(db.features), func(f *knownFeature) bool {
					return !slices.Contains(want, f) && !slices.Contains(db.tabled, f)
				})
			}
			return db.buildTable(ctx, base, since, s, db.tabled)
		},
	}.get(ctx, db, s)
}

func (db *DB) buildTable(ctx context.Context, base *index.Table, since codec.Mark, s *snapshot, set featureSet) (t *index.Table, err error) {
	err = follow(ctx, s, since, db.newRowReader(s.records, set), func(d delta[plan.Member]) error {
		if d.fresh {
			base = index.NewTable(set.plain())
		}
		t = base.Apply(func(yield func(index.Row) bool) {
			d.added(func(m plan.Member) bool { return yield(index.Row{ID: m.ID, Values: m.Values}) })
		}, d.removed)
		return nil
	})
	return t, err
}
