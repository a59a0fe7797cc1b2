package db

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index/plan"
)

// AllWitnesses is the [Options.Witnesses] that compares each image with every other.
const AllWitnesses = math.MaxInt32

const defaultWitnesses = 512

// A tally is the order-distribution arrays as of a mark. The store holds them as
// of a recent one, and its records and journal hold every change since, so any
// snapshot's arrays follow from that snapshot alone, also after a kill. They are
// brought up to date in commit order, in the background, and never hold up or
// conflict with a transaction.
type tally struct {
	*plan.Tally
	mark codec.Mark
}

// storedTally returns one of no images if the store has none that fits.
func (db *DB) storedTally(s *snapshot) (t tally, err error) {
	record, err := s.records.Find(store.Tally, 0)
	var stored codec.Tally
	if err == nil && record != nil && stored.Decode(record) != nil {
		stored, err = codec.Tally{}, corrupt(errors.New("the order distribution is malformed"))
	}
	limit := cmp.Or(db.options.Witnesses, stored.Limit, defaultWitnesses)
	none := tally{Tally: plan.NewTally(db.features.plain(), limit)}
	if err != nil || stored.Limit != limit {
		return none, err
	}
	t = tally{plan.NewTally(none.Features, limit), stored.Mark}
	for i, f := range db.features {
		at := slices.IndexFunc(stored.Arrays, func(a codec.Array) bool {
			return a.Name == f.storedName() && a.Version == f.version() && len(a.Counts) == plan.Classes*plan.Bins
		})
		if at < 0 {
			return none, nil
		}
		for j, count := range stored.Arrays[at].Counts {
			t.Arrays[i][j/plan.Bins][j%plan.Bins] = int64(count)
		}
	}
	for _, id := range stored.Witnesses {
		// A reader each, so that the values stay.
		w, err := readRecord(s.records, db.newRowReader(s.records, db.features), id)
		if err != nil {
			return none, ignore(err, ErrCorrupt) // Verify meets it with its image
		}
		t.Witnesses = append(t.Witnesses, w)
	}
	return t, nil
}

func (db *DB) encodeTally(t tally) []byte {
	stored := codec.Tally{Mark: t.mark, Limit: t.Limit}
	for _, w := range t.Witnesses {
		stored.Witnesses = append(stored.Witnesses, w.ID)
	}
	for i, f := range db.features {
		a := codec.Array{Name: f.storedName(), Version: f.version()}
		for _, class := range &t.Arrays[i] {
			for _, count := range class {
				a.Counts = append(a.Counts, uint64(count))
			}
		}
		stored.Arrays = append(stored.Arrays, a)
	}
	return stored.Append(nil)
}

func sameImages(a, b codec.Mark) bool { return a.Images == b.Images && a.Digest == b.Digest }

// advanceTally counts in and out the images that have come and gone since t.
func (db *DB) advanceTally(ctx context.Context, t tally, s *snapshot) (tally, error) {
	next := tally{t.Tally, s.head.Mark}
	if sameImages(t.mark, next.mark) {
		return next, nil
	}
	err := follow(ctx, s, t.mark, db.newRowReader(s.records, db.features), func(d delta[plan.Member]) (err error) {
		if d.fresh {
			t.Tally = plan.NewTally(t.Features, t.Limit)
		}
		reader := db.newRowReader(s.records, db.features)
		next.Tally = t.Update(d.added, func(yield func(plan.Member) bool) {
			for _, id := range d.removed {
				m, failed := readRecord(s.records, reader, id)
				if err = cmp.Or(err, failed, ctx.Err()); err != nil || !yield(m) {
					return
				}
			}
		}, d.all)
		return err
	})
	return next, err
}

func (db *DB) tallyAt(ctx context.Context, s *snapshot) (tally, error) {
	t, err := db.storedTally(s)
	if err = ignore(err, ErrCorrupt); err != nil {
		return t, err
	}
	return db.advanceTally(ctx, t, s)
}

// recentTally is good enough to plan by: a moment old, or loaded once.
func (db *DB) recentTally(ctx context.Context, s *snapshot) (*plan.Tally, error) {
	// While a store is small, a moment can change all of it, and counting is quick.
	fresh := func(t *tally) bool {
		return t != nil && (sameImages(t.mark, s.head.Mark) || s.head.NextID < t.mark.NextID+t.mark.Images/2)
	}
	if t := db.tally.Load(); fresh(t) {
		return t.Tally, nil
	}
	if err := db.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer db.loading.Release(1)
	if t := db.tally.Load(); fresh(t) {
		return t.Tally, nil
	}
	t, err := db.tallyAt(ctx, s)
	if err != nil {
		return nil, err
	}
	db.tally.Store(&t)
	return t.Tally, nil
}

// Distribution returns a feature's order-distribution array for the snapshot,
// without the transaction's own writes. An image's class is its distance from
// the feature's orientation point, in 32 equal steps. Element [c][b] counts the
// pairs of a witness of class c and any other image whose distance is above
// (b-1)/63 and at most b/63. See [Options.Witnesses].
func (tx *Txn) Distribution(feature string) ([][]int64, error) {
	f, err := tx.db.features.find(feature)
	if err = cmp.Or(tx.usable(), err); err != nil {
		return nil, err
	}
	tx.inUpdate(func() { tx.reads.ranges = append(tx.reads.ranges, &keyRange{whole: true}) })
	t, err := tx.db.tallyAt(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	var counts [][]int64
	for _, class := range t.Arrays[f.number] {
		counts = append(counts, class[:])
	}
	return counts, nil
}
