package derived

import (
	"cmp"
	"context"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/plan"
)

// order is the follower whose value is a *plan.Tally: the order distribution.
//
// The store holds it as of a recent mark, and its records and journal hold every
// change since, so any snapshot's arrays follow from that snapshot alone, also
// after a kill. They are brought up to date in commit order, in the background,
// and never hold up or conflict with a transaction.
type order struct {
	*commit.Pipeline
	witnesses int // as in db.Options
}

const defaultWitnesses = 512

// farBehind is about as many images as take longer to count than it takes to read
// what another process has counted.
const farBehind = 256

// Tally returns the order distribution of exactly a snapshot's images.
func (set *Set) Tally(ctx context.Context, s *commit.Snapshot) (*plan.Tally, error) {
	return commit.Follow[*plan.Tally](ctx, s, set.order)
}

// RecentTally is good enough to plan by: a moment old, or loaded once.
func (set *Set) RecentTally(ctx context.Context, s *commit.Snapshot) (*plan.Tally, error) {
	// While a store is small, a moment can change all of it, and counting is quick.
	held := s.Held(set.order)
	if held.Value != nil && s.Head.NextID < held.Mark.NextID+held.Mark.Images/2 {
		return held.Value.(*plan.Tally), nil
	}
	return set.Tally(ctx, s)
}

func (*order) Name() string { return "order distribution" }

func (*order) Suits(any) bool { return true }

func (*order) Apply(any, *commit.Edit) any { return nil }

func (o *order) Load(ctx context.Context, base commit.Version, s *commit.Snapshot) (any, error) {
	useless := base.Value == nil || base.Mark.Commit < s.Head.Swept
	if useless || o.Shared != nil && s.Head.NextID > base.Mark.NextID+farBehind {
		stored, err := o.stored(ctx, s)
		if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
			return nil, err
		}
		if useless || stored.Mark.Commit > base.Mark.Commit {
			base = stored
		}
	}
	return o.count(ctx, base, s)
}

// count counts in and out the images that have come and gone since a version.
func (o *order) count(ctx context.Context, base commit.Version, s *commit.Snapshot) (*plan.Tally, error) {
	start := base.Value.(*plan.Tally)
	if base.Mark.SameImages(s.Head.Mark) {
		return start, nil
	}
	reader := s.Reader(ctx)
	var next *plan.Tally
	err := follow(ctx, s, base.Mark, reader.Values(o.Features), func(d delta[plan.Member]) (err error) {
		if d.fresh {
			start = plan.NewTally(start.Features, start.Limit)
		}
		decoder := reader.Values(o.Features)
		removed := func(yield func(plan.Member) bool) {
			for ids := range slices.Chunk(d.removed, rewriteStep) {
				found, failed := reader.Fetch(records.Features, ids...)
				err = cmp.Or(err, failed)
				for i := 0; err == nil && i < len(ids); i++ {
					var m plan.Member
					m, err = decoder.Decode(ids[i], found[i].Body) // no body is malformed
					if err == nil && !yield(m) {
						return
					}
				}
			}
		}
		next = start.Update(d.added, removed, d.all)
		return err
	})
	return next, err
}

func (o *order) Checkpoint(ctx context.Context, s *commit.Snapshot, urgency commit.Urgency) (uint64, error) {
	stored, _, err := o.storedArrays(s.Reader(ctx))
	if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
		return 0, err
	}
	counted := stored.Mark.Commit != 0
	if counted && stored.Mark.SameImages(s.Head.Mark) && urgency != commit.Afresh {
		return s.Head.Commit, nil
	}
	if o.Features.HasCustom() && (!counted || o.Shared != nil) {
		// Images may lack a feature that the store was last counted without, or that
		// the process which put them does not have.
		if err := o.backfill(ctx, s, stored.Mark.NextID); err != nil {
			return 0, err
		}
	}
	var tally *plan.Tally
	if urgency == commit.Afresh {
		tally, err = o.count(ctx, o.none(stored.Value.(*plan.Tally).Limit), s)
	} else {
		tally, err = commit.Follow[*plan.Tally](ctx, s, o)
	}
	if err != nil {
		return 0, err
	}
	return s.Head.Commit, o.store(ctx, s, tally)
}

func (o *order) Verify(ctx context.Context, s *commit.Snapshot) error {
	stored, err := o.stored(ctx, s)
	if err != nil || stored.Mark.Commit == 0 {
		return err
	}
	kept, err := o.count(ctx, stored, s)
	if err != nil {
		return err
	}
	recount, err := o.count(ctx, o.none(kept.Limit), s)
	if err == nil && !slices.Equal(kept.Arrays, recount.Arrays) {
		return fault.Corrupt("the order distribution differs from a recount")
	}
	return err
}

func (o *order) needsBackfill(ctx context.Context, s *commit.Snapshot) bool {
	if !o.Features.HasCustom() {
		return false
	}
	stored, _, _ := o.storedArrays(s.Reader(ctx))
	return stored.Mark.Commit == 0
}

// backfill stores the values that the images from an ID on lack, so that they are computed once.
// An image deleted meanwhile is swept only after this.
func (o *order) backfill(ctx context.Context, s *commit.Snapshot, from uint64) error {
	var ready []records.Record
	flush := func() error {
		defer func() { ready = nil }()
		return o.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error {
			for _, r := range ready {
				if err := b.Set(records.Features, r.ID, r.Body); err != nil {
					return err
				}
			}
			return nil
		})
	}
	reader := s.Reader(ctx)
	decoder := reader.Values(o.Features.Where(func(f *content.Feature) bool { return !f.Attached() }))
	size := 0
	for r, err := range reader.Records(records.Features, from) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		_, damage := decoder.Decode(r.ID, r.Body)
		completed := decoder.Completed()
		if damage != nil || completed == nil {
			continue
		}
		ready = append(ready, records.Record{ID: r.ID, Body: completed})
		size += len(completed)
		if len(ready) == rewriteStep || size > backfillBytes {
			size = 0
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(ready) == 0 {
		return nil
	}
	return flush()
}

// backfillBytes bounds one commit of a backfill.
const backfillBytes = 4 << 20
