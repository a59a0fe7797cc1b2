package db

import (
	"context"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
)

// adopt makes a basis, or with nil the fixed one, that of new vectors, and then
// rewrites the old ones. The caller has the training turn.
func (db *DB) adopt(ctx context.Context, trained *index.Basis, scheme string) error {
	err := host{db}.Exclusive(func() error {
		b, next := db.store.NewBatch(), fixedBasis()
		if trained != nil {
			next = &basis{b.Head.Commit, trained}
			if err := b.Set(store.Basis, next.id, codec.AppendBasis(nil, trained.Images())); err != nil {
				return err
			}
		}
		b.Head.Training = codec.Training{Basis: next.id, Scheme: scheme, Rebase: 1, Review: nextReview(b.Head)}
		if err := db.commitBatch(b, nil, edit{}); err != nil {
			return err
		}
		db.basis.Store(next)
		return nil
	})
	if err != nil {
		return err
	}
	return db.rebase(ctx)
}

// rebaseStep is few enough images that other commits wait only milliseconds.
const rebaseStep = 512

// rebase rewrites the vectors in the current basis, in steps that each record
// how far they got, and at the end drops the older bases. Until then a search
// simply meets vectors of both. The caller has the training turn.
func (db *DB) rebase(ctx context.Context) error {
	for done := false; !done; {
		if err := ctx.Err(); err != nil {
			return err
		}
		current, end := db.basis.Load(), uint64(0)
		err := host{db}.commit(func(b *store.Batch) (err error) {
			if b.Head.Rebase, err = db.rewriteVectors(b, current); err != nil {
				return err
			}
			if end, done = b.Head.Rebase, b.Head.Rebase == 0; done {
				end = b.Head.NextID
				return b.DropOldBases()
			}
			return nil
		}, edit{columns: func(c *index.Columns) *index.Columns { return c.Rebase(current.Basis, end) }})
		if err != nil {
			return err
		}
	}
	return nil
}

// rewriteVectors does one step, and returns where the next starts, or 0.
func (db *DB) rewriteVectors(b *store.Batch, current *basis) (next uint64, err error) {
	records := db.store.At(db.store.Head().Commit)
	reader, count := db.newVectorReader(records), 0
	for v, err := range records.Records(store.Vector, b.Head.Rebase) {
		if count++; err != nil || count > rebaseStep {
			return v.ID, err
		}
		// A damaged vector is left for the next load to derive again.
		if rows, bad := reader.decode(v.ID, v.Body); bad == nil && reader.vector.Basis != current.id {
			if err := b.Set(store.Vector, v.ID, newVector(rows.Signatures, current).record); err != nil {
				return 0, err
			}
		}
	}
	return 0, nil
}

// leastToTrain is where the scan starts to matter, and enough to learn from.
const leastToTrain = 1024

// nextReview is after as many puts as half the store, be they growth or change.
func nextReview(h codec.Head) uint64 { return h.NextID + max(h.Images/2, leastToTrain) }
