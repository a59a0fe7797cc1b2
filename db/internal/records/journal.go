package records

import (
	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
)

// The journal says which IDs each commit removed; what a commit added is a range
// of IDs. With it, whatever was derived from the store at some mark can be brought
// up to date. A removed image's features and attached vectors stay until it is
// swept, as the order distribution needs them to count it out.

// journal visits the entries of the commits after one, while visit returns true.
func (r Reader) journal(after uint64, visit func(commit uint64, removed []uint64) bool) error {
	for record, err := range r.Records(journal, after+1) {
		if err != nil {
			return err
		}
		// A damaged entry shows to its readers as sums that do not add up.
		removed, _ := codec.DecodeIDs(record.Body)
		if !visit(record.ID, removed) {
			break
		}
	}
	return nil
}

// Removed returns the IDs that the commits after one removed, as far as the
// journal goes back.
func (r Reader) Removed(after uint64) (all []uint64, err error) {
	err = r.journal(after, func(_ uint64, removed []uint64) bool {
		all = append(all, removed...)
		return true
	})
	return all, err
}

const (
	sweepStep  = 512 // few enough deletions to fit in what a full disk leaves
	deleteCost = 48  // of one whose name is a kind and an ID
)

// Sweep deletes what remains of the images removed up to the commit tallied, and
// the journal's entries up to the commit needless as well. It does as much as suits
// one batch, and reports whether it found anything.
func (b *Batch) Sweep(tallied, needless uint64) (found bool, err error) {
	h := &b.Head
	hasRoom := func() bool { return len(b.commit.Deletes) < sweepStep }
	err = b.Last.journal(h.Swept, func(commit uint64, removed []uint64) bool {
		if commit > tallied || !hasRoom() {
			return false
		}
		for _, id := range removed {
			b.delete(idName(Features, id))
			b.delete(idName(Attached, id))
			b.commit.Freed = b.commit.Freed.Plus(freedLater)
		}
		h.Swept = commit
		found = true
		return true
	})
	if err != nil {
		return false, err
	}
	needless = min(needless, h.Swept, b.turn.Oldest())
	err = b.Last.journal(h.Forgotten, func(commit uint64, _ []uint64) bool {
		if commit > needless || !hasRoom() {
			return false
		}
		b.delete(idName(journal, commit))
		h.Forgotten = commit
		found = true
		return true
	})
	if err != nil || !found {
		return false, err
	}
	return true, b.spend(engine.Cost{Small: deleteCost * int64(len(b.commit.Deletes))}, engine.Deleting)
}
