package records

import (
	"cmp"
	"strings"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// An image comes under a prefix either as a new ID, or by a rename. So that a list of a
// prefix's images can be brought up to date, the last renames are noted in a ring.

const renamesKept = 1024

func (b *Batch) noteRename(id uint64) {
	b.set(frame.New(idName(renamed, b.Head.Renames%renamesKept), codec.AppendIDs(nil, []uint64{id})))
	b.Head.Renames++
}

// Arrivals returns at least the IDs of the images that have had a key with a prefix at any
// time between two heads, but not at the first. The reader is at the second. It reports
// false if the records cannot tell.
func (r Reader) Arrivals(prefix string, from, to *codec.Head) (ids []uint64, known bool) {
	if to.Renames-from.Renames > renamesKept {
		return nil, false
	}
	var slots []uint64
	for n := from.Renames; n < to.Renames; n++ {
		slots = append(slots, n%renamesKept)
	}
	notes, err := r.Fetch(renamed, slots...)
	for _, note := range notes {
		id, damage := codec.DecodeIDs(note.Body)
		err = cmp.Or(err, damage)
		ids = append(ids, id...)
	}
	if err != nil || from.NextID == to.NextID {
		return ids, err == nil
	}
	next := from.NextID
	addUnlabelled := func(end uint64) { // which may have had the prefix before they were removed
		for ; next < end; next++ {
			ids = append(ids, next)
		}
	}
	for record, err := range r.Records(label, next) {
		if err != nil || record.ID >= to.NextID {
			return nil, false
		}
		addUnlabelled(record.ID)
		if key, _, damage := codec.DecodeKeyed(record.Body); damage == nil && !strings.HasPrefix(key, prefix) {
			next++
		}
	}
	addUnlabelled(to.NextID)
	return ids, true
}
