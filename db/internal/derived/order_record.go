package derived

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/plan"
)

// none is the order distribution of no images.
func (o *order) none(witnesses int) commit.Version {
	return commit.Version{Value: plan.NewTally(o.Features.Plain(), witnesses)}
}

// storedArrays returns the newest stored order distribution that fits, with only the IDs
// of its witnesses. If there is none, it returns that of no images, also with an error.
func (o *order) storedArrays(reader content.Reader) (v commit.Version, witnesses []uint64, err error) {
	all, err := storedTallies(reader)
	v = o.arraysOf(codec.Tally{})
	if err != nil {
		return v, nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if next := o.arraysOf(all[id]); next.Mark.Commit >= v.Mark.Commit {
			v = next
			witnesses = all[id].Witnesses
		}
	}
	if v.Mark.Commit == 0 {
		return v, nil, nil
	}
	return v, witnesses, nil
}

// storedTallies returns the order distributions by ID. A store has one, unless processes
// with different custom features share it.
func storedTallies(reader content.Reader) (map[uint64]codec.Tally, error) {
	all := map[uint64]codec.Tally{}
	for record, err := range reader.Records(records.Tally, 0) {
		if err != nil {
			return nil, err
		}
		var stored codec.Tally
		if stored.Decode(bytes.Clone(record.Body)) != nil {
			return nil, fault.Corrupt("the order distribution is malformed")
		}
		all[record.ID] = stored
	}
	return all, nil
}

// store also deletes the order distributions that nobody has kept up, or that are damaged.
func (o *order) store(ctx context.Context, s *commit.Snapshot, tally *plan.Tally) error {
	bodies := map[uint64][]byte{}
	var own uint64
	if o.Shared != nil {
		own = o.Features.Fingerprint()
		for record, err := range s.Reader(ctx).Records(records.Tally, 0) {
			if err != nil {
				return err
			}
			var other codec.Tally
			if other.Decode(record.Body) != nil || other.Commit < s.Head.Swept {
				bodies[record.ID] = nil
			}
		}
	}
	bodies[own] = o.encode(tally, s.Head.Mark)
	return o.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error {
		for id, body := range bodies {
			if err := b.Set(records.Tally, id, body); err != nil {
				return err
			}
		}
		return nil
	})
}

// arraysOf returns the order distribution of no images if a stored one does not fit.
func (o *order) arraysOf(stored codec.Tally) commit.Version {
	limit := cmp.Or(o.witnesses, stored.Limit, defaultWitnesses)
	if stored.Limit != limit {
		return o.none(limit)
	}
	tally := plan.NewTally(o.Features.Plain(), limit)
	for i, f := range o.Features {
		at := slices.IndexFunc(stored.Arrays, func(a codec.Array) bool {
			return a.Name == f.StoredName() && a.Version == f.Version() && len(a.Counts) == plan.Classes*plan.Bins
		})
		if at < 0 {
			return o.none(limit)
		}
		for j, count := range stored.Arrays[at].Counts {
			tally.Arrays[i][j/plan.Bins][j%plan.Bins] = int64(count)
		}
	}
	return commit.Version{Value: tally, Mark: stored.Mark}
}

// stored is storedArrays with the witnesses' values.
func (o *order) stored(ctx context.Context, s *commit.Snapshot) (commit.Version, error) {
	reader := s.Reader(ctx)
	v, ids, err := o.storedArrays(reader)
	if err != nil {
		return v, err
	}
	tally := v.Value.(*plan.Tally)
	found, err := reader.Fetch(records.Features, ids...)
	if err != nil {
		return o.none(tally.Limit), err
	}
	for i, id := range ids {
		witness, err := reader.Values(o.Features).Decode(id, found[i].Body) // a decoder each, so that the values stay
		if err != nil {
			return o.none(tally.Limit), fault.Ignore(err, fault.ErrCorrupt) // Verify meets it with its image
		}
		tally.Witnesses = append(tally.Witnesses, witness)
	}
	return v, nil
}

func (o *order) encode(tally *plan.Tally, mark codec.Mark) []byte {
	stored := codec.Tally{Mark: mark, Limit: tally.Limit}
	for _, w := range tally.Witnesses {
		stored.Witnesses = append(stored.Witnesses, w.ID)
	}
	for i, f := range o.Features {
		array := codec.Array{Name: f.StoredName(), Version: f.Version()}
		for _, class := range &tally.Arrays[i] {
			for _, count := range class {
				array.Counts = append(array.Counts, uint64(count))
			}
		}
		stored.Arrays = append(stored.Arrays, array)
	}
	return stored.Append(nil)
}
