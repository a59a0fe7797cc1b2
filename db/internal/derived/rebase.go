package derived

import (
	"context"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
)

// adopt makes a basis, or with nil the fixed one, that of new vectors, and then
// rewrites the old ones. The caller has the lease of Training.
func (set *Set) adopt(ctx context.Context, trained *index.Basis, scheme string) error {
	var body []byte
	if trained != nil {
		body = codec.AppendBasis(nil, trained.Images())
	}
	err := set.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error { return b.AdoptBasis(body, scheme) })
	if err != nil {
		return err
	}
	return set.rebase(ctx)
}

// rewriteStep is few enough images that other commits wait only milliseconds.
const rewriteStep = 512

// rebase rewrites the vectors in the current basis, in steps that each record
// how far they got, and at the end drops the older bases. Until then a search
// simply meets vectors of both. The caller has the lease of Training.
func (set *Set) rebase(ctx context.Context) error {
	for set.Current().Head.Rebase != 0 {
		err := set.Amend(ctx, rebaseStep)
		if err != nil {
			return err
		}
	}
	return nil
}

func rebaseStep(b *records.Batch, s *commit.Snapshot) error {
	reader := s.Reader(b.Last.Context())
	decoder := reader.Vectors(s.Basis)
	count := 0
	for v, err := range reader.Records(records.Vector, s.Head.Rebase) {
		if err != nil {
			return err
		}
		if count == rewriteStep {
			b.RebasedUpTo(v.ID)
			return nil
		}
		count++
		rows, damage := decoder.Decode(v.ID, v.Body)
		if damage != nil || decoder.WasCurrent() { // a damaged one is left for the next load to derive again
			continue
		}
		if err := b.Set(records.Vector, v.ID, content.NewVector(rows.Signatures, s.Basis).Record); err != nil {
			return err
		}
	}
	return b.RebasedAll()
}
