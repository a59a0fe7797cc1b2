package db

import (
	"context"
	"slices"

	"github.com/axialdb/axialdb/db/internal/content"
)

// Compact returns the disk space of all that was deleted or replaced before it began, and
// leaves no trace of that in the store's files. It finishes any upgrade first. A store that
// stays open returns space by itself, but only when that is worth the work.
//
// Transactions go on meanwhile. Compact waits for those that began before it, so it must not
// be called from within one.
func (db *DB) Compact(ctx context.Context) error { return db.set.Compact(ctx) }

// Warm loads the index of copies, and what some models need, so that the first searches are
// as quick as later ones. If ctx ends first, the load that is under way goes on.
func (db *DB) Warm(ctx context.Context, models ...Model) error {
	var wanted content.Features
	for _, l := range slices.Concat(models...) {
		f, err := db.set.Features.Find(l.Feature)
		if err != nil {
			return err
		}
		wanted = append(wanted, f)
	}
	return db.set.Warm(ctx, wanted, db.options.Partial)
}
