package db

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
)

// How far the checkpoint may fall behind, as 1 in so many images. It is kept
// closer when the next thing to happen is an Open.
const (
	slackWhileOpen = 2
	slackAtClose   = 32
)

func (db *DB) upkeepChore(ctx context.Context) error {
	if err := wait(ctx, time.After(2*settle)); err != nil { // many commits share one round
		return err
	}
	return db.maintain(ctx, db.keeping, func(ctx context.Context) error { return db.upkeep(ctx, slackWhileOpen) })
}

// lastUpkeep is that of Close. It leaves a backfill, which may be long and runs
// the caller's code, to a process that stays.
func (db *DB) lastUpkeep() error {
	if db.saved.Tally == nil && len(db.options.Features) > 0 {
		_, s := db.ends()
		if t, _ := db.storedTally(s); t.mark.Commit == 0 && s.head.Images > leastToCheckpoint {
			return nil
		}
	}
	return db.upkeep(context.Background(), slackAtClose)
}

// upkeep brings the stored order distribution and checkpoint up to date, and
// then sweeps what was kept for them. The caller has the keeping turn.
func (db *DB) upkeep(ctx context.Context, slack uint64) error {
	s, _ := db.pin()
	var checkpointed uint64
	err := func() (err error) {
		defer db.release(s)
		if err := db.saveTally(ctx, s); err != nil {
			return err
		}
		checkpointed, err = db.saveCheckpoint(ctx, s, slack)
		return ignore(err, ErrDiskFull)
	}()
	for more := true; more && err == nil; err = cmp.Or(err, ctx.Err()) {
		err = host{db}.Exclusive(func() (err error) {
			b, before := db.store.NewBatch(), db.store.Head()
			oldest, _ := db.ends() // a load steps from one snapshot to the next by the journal
			more, err = b.Sweep(s.head.Commit, min(checkpointed, oldest.head.Commit))
			if err != nil || b.Head.Swept == before.Swept && b.Head.Forgotten == before.Forgotten {
				return err
			}
			return db.commitBatch(b, nil, edit{})
		})
	}
	return err
}

func (db *DB) saveTally(ctx context.Context, s *snapshot) (err error) {
	t := db.saved
	if t.Tally == nil {
		if t, err = db.storedTally(s); ignore(err, ErrCorrupt) != nil {
			return err
		}
	}
	if t.mark.Commit == 0 && len(db.options.Features) > 0 {
		// The store was last counted without some feature, so images may lack it.
		if err := db.backfill(ctx, s); err != nil {
			return err
		}
	}
	next, err := db.advanceTally(ctx, t, s)
	if err != nil {
		return err
	}
	if t.mark.Commit == 0 || !sameImages(t.mark, next.mark) {
		record := db.encodeTally(next)
		if err := (host{db}).Commit(func(b *store.Batch) error { return b.Set(store.Tally, 0, record) }); err != nil {
			return err
		}
	}
	db.saved = next
	db.tally.Store(&next)
	return nil
}

// backfill stores the values that images lack, so that they are computed once.
// An image deleted meanwhile is swept only after this.
func (db *DB) backfill(ctx context.Context, s *snapshot) error {
	var ready []store.Record
	flush := func() error {
		defer func() { ready = nil }()
		return host{db}.Commit(func(b *store.Batch) (err error) {
			for _, r := range ready {
				err = cmp.Or(err, b.Set(store.Features, r.ID, r.Body))
			}
			return err
		})
	}
	computed := slices.DeleteFunc(slices.Clone(db.features), (*knownFeature).attached)
	reader := db.newRowReader(s.records, computed)
	for r, err := range s.records.Records(store.Features, 0) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if _, bad := reader.decode(r.ID, r.Body); bad != nil || !reader.completed {
			continue
		}
		ready = append(ready, store.Record{ID: r.ID, Body: codec.AppendKeyed(nil, reader.key, reader.computed.Append(nil))})
		if len(ready) == rebaseStep {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(ready) == 0 {
		return nil
	}
	return flush()
}
