package store

import "github.com/axialdb/axialdb/codec"

// The journal says which IDs each commit removed; what a commit added is a range
// of IDs. With it, whatever was derived from the store at some mark can be brought
// up to date. A removed image's features and attached vectors stay until it is
// swept, as the order distribution needs them to count it out.

// journal visits the entries of the commits after one, while visit returns true.
func (v Snapshot) journal(after uint64, visit func(commit uint64, ids []uint64) bool) error {
	for r, err := range v.Records(kindJournal, after+1) {
		if err != nil {
			return err
		}
		// A damaged entry shows to its readers as sums that do not add up.
		if ids, _ := codec.DecodeIDs(r.Body); !visit(r.ID, ids) {
			break
		}
	}
	return nil
}

// Removed returns the IDs that the commits after one removed, as far as the
// journal goes back.
func (v Snapshot) Removed(after uint64) (removed []uint64, err error) {
	err = v.journal(after, func(_ uint64, ids []uint64) bool {
		removed = append(removed, ids...)
		return true
	})
	return removed, err
}

// sweepStep is few enough deletions to fit in what a full disk leaves.
const sweepStep = 512

// Sweep deletes what remains of the images removed up to the commit tallied, and
// the journal's entries up to the commit needless as well. If that is too much for
// one batch, it does a part and says that there is more.
func (b *Batch) Sweep(tallied, needless uint64) (more bool, err error) {
	h, last := &b.Head, b.s.At(b.s.head.Commit)
	proceed := func(commit, end uint64) bool {
		more = more || commit <= end && len(b.deletes) >= sweepStep
		return commit <= end && !more
	}
	err = last.journal(h.Swept, func(commit uint64, ids []uint64) bool {
		if !proceed(commit, tallied) {
			return false
		}
		for _, id := range ids {
			b.deletes = append(b.deletes, idName(Features, id), idName(Attached, id))
		}
		h.Swept, b.freed = commit, b.freed.Plus(int64(len(ids)), Cost{forTables: 640})
		return true
	})
	if err != nil {
		return false, err
	}
	err = last.journal(h.Forgotten, func(commit uint64, _ []uint64) bool {
		if !proceed(commit, min(h.Swept, needless)) {
			return false
		}
		h.Forgotten, b.deletes = commit, append(b.deletes, idName(kindJournal, commit))
		return true
	})
	if err != nil {
		return false, err
	}
	return more, b.spend(Cost{forTables: 48 * int64(len(b.deletes))}, deleting)
}
