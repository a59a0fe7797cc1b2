package txn

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// List yields by key the items in a range. An error with an entry
// concerns that key alone; one without is the last.
func (tx *Txn) List(keys records.Range) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		seen := &keyRange{Range: keys}
		var own []*commit.Write
		tx.inUpdate(func() {
			own = tx.pending.sorted(keys)
			tx.reads.ranges = append(tx.reads.ranges, seen)
		})
		if err := tx.Usable(); err != nil {
			yield(Item{}, err)
			return
		}
		for item, err := range tx.overlay(own, tx.reader.EntriesIn(keys)) {
			if ended := tx.Usable(); ended != nil || item.Entry == nil {
				yield(Item{}, cmp.Or(ended, err))
				return
			}
			tx.inUpdate(func() { seen.last = item.Key })
			if !yield(item, fault.OfKey(item.Key, err)) {
				return
			}
		}
		tx.inUpdate(func() { seen.whole = true })
	}
}

// overlay lays some writes over the stored entries. Both are in the order of keys.
func (tx *Txn) overlay(own []*commit.Write, stored iter.Seq2[*records.Entry, error]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		yieldOwn := func(n int) bool {
			for _, w := range own[:n] {
				if !w.Records.Deletes() && !yield(tx.ownItem(w)) {
					return false
				}
			}
			own = own[n:]
			return true
		}
		for e, err := range stored {
			if e == nil {
				yield(Item{}, err)
				return
			}
			before, overwritten := slices.BinarySearchFunc(own, e.Key, func(w *commit.Write, key string) int {
				return strings.Compare(w.Key, key)
			})
			if !yieldOwn(before) {
				return
			}
			if !overwritten && !yield(Item{Entry: e, tx: tx}, err) {
				return
			}
		}
		yieldOwn(len(own))
	}
}
