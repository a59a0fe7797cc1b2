package db

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// Rebuild mends all damage to what is derived: a raster from its file, and all
// else from the rasters. It reports the images that it rebuilt, and the damage
// that remains, as Verify would. Delete such images or put them again; if the
// store cannot be written at all, use [Salvage].
func (db *DB) Rebuild(ctx context.Context) (Report, error) {
	found, err := db.Verify(ctx)
	if err != nil && len(found.Damage) == 0 {
		return Report{}, err
	}
	var report Report
	for _, d := range found.Damage {
		var err error
		switch {
		case !d.Derived:
			report.Damage = append(report.Damage, d)
		case d.Key == "":
			err = db.rebuildShared(ctx)
		default:
			if err = db.Update(ctx, func(tx *Txn) error { return tx.putAgain(d.Key) }); err == nil {
				report.Images++
			}
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return report, err
		}
	}
	return report, report.err()
}

func (tx *Txn) putAgain(key string) error {
	img, err := tx.Get(key)
	if err != nil {
		return err
	}
	// Not Put, which in an index-only DB would drop a stored file.
	return tx.put(key, img)
}

// rebuildShared makes again what is derived from all images together.
func (db *DB) rebuildShared(ctx context.Context) error {
	err := db.maintain(ctx, db.training, func(ctx context.Context) error {
		s, _ := db.pin()
		_, damage := storedBasis(s.records, s.head.Basis)
		if db.release(s); !errors.Is(damage, ErrCorrupt) {
			return damage
		}
		return db.adopt(ctx, nil, "")
	})
	if err != nil {
		return err
	}
	return db.maintain(ctx, db.keeping, func(ctx context.Context) error {
		s, _ := db.pin()
		stored, _ := db.storedTally(s)
		db.release(s)
		db.saved = tally{Tally: plan.NewTally(stored.Features, stored.Limit)}
		if err := db.store.RemoveCheckpoint(); err != nil {
			return err
		}
		// The next search loads the indexes from the records.
		if err := (host{db}).commit(func(*store.Batch) error { return nil }, edit{columns: drop[index.Columns], table: drop[index.Table]}); err != nil {
			return err
		}
		return db.upkeep(ctx, slackAtClose)
	})
}

func drop[T any](*T) *T { return nil }
