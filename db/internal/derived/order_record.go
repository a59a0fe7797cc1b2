package derived

import (
	"cmp"
	"context"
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

// storedArrays returns the stored order distribution with only the IDs of its
// witnesses. If the store has none that fits, it returns that of no images, also
// with an error.
func (o *order) storedArrays(reader content.Reader) (v commit.Version, witnesses []uint64, err error) {
	var stored codec.Tally
	record, err := reader.Find(records.Tally, 0)
	if record != nil && stored.Decode(record) != nil {
		stored = codec.Tally{}
		err = fault.Corrupt("the order distribution is malformed")
	}
	limit := cmp.Or(o.witnesses, stored.Limit, defaultWitnesses)
	if err != nil || stored.Limit != limit {
		return o.none(limit), nil, err
	}
	tally := plan.NewTally(o.Features.Plain(), limit)
	for i, f := range o.Features {
		at := slices.IndexFunc(stored.Arrays, func(a codec.Array) bool {
			return a.Name == f.StoredName() && a.Version == f.Version() && len(a.Counts) == plan.Classes*plan.Bins
		})
		if at < 0 {
			return o.none(limit), nil, nil
		}
		for j, count := range stored.Arrays[at].Counts {
			tally.Arrays[i][j/plan.Bins][j%plan.Bins] = int64(count)
		}
	}
	return commit.Version{Value: tally, Mark: stored.Mark}, stored.Witnesses, nil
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
