package derived

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// Compact is db.DB.Compact.
func (set *Set) Compact(ctx context.Context) error {
	err := set.Maintain(ctx, engine.Upkeep, func(ctx context.Context) error { return set.upkeep(ctx, commit.AtClose) })
	if err := fault.Ignore(err, fault.ErrDiskFull, fault.ErrCorrupt); err != nil { // neither need stop the rest
		return err
	}
	return set.Maintain(ctx, engine.Reclaiming, func(ctx context.Context) error { return set.Reclaim(ctx, engine.Everything) })
}

// RebuildShared makes again what is derived from all images together.
func (set *Set) RebuildShared(ctx context.Context) error {
	err := set.Maintain(ctx, engine.Training, func(ctx context.Context) error {
		damage := set.WithSnapshot(func(s *commit.Snapshot) error {
			_, err := s.Reader(ctx).StoredBasis(s.Head.Basis)
			return err
		})
		if !errors.Is(damage, fault.ErrCorrupt) {
			return damage
		}
		return set.adopt(ctx, nil, "")
	})
	if err != nil {
		return err
	}
	return set.Maintain(ctx, engine.Upkeep, func(ctx context.Context) error {
		defer set.Unload()
		return set.upkeep(ctx, commit.Afresh)
	})
}

// lastUpkeep is that of Close. It leaves a backfill, which may be long and runs
// the caller's code, to a process that stays.
func (set *Set) lastUpkeep(ctx context.Context) error {
	s := set.Current()
	if s.Head.Images > leastToCheckpoint && set.order.needsBackfill(ctx, s) {
		return nil
	}
	return set.upkeep(ctx, commit.AtClose)
}

// upkeep has every follower store itself, and then sweeps what was kept for them.
// The caller has the lease of Upkeep.
func (set *Set) upkeep(ctx context.Context, urgency commit.Urgency) error {
	var tallied, needless uint64
	err := set.WithSnapshot(func(s *commit.Snapshot) error {
		tallied = s.Head.Commit
		needless = s.Head.Commit
		for _, f := range set.Followers() {
			needs, err := f.Checkpoint(ctx, s, urgency)
			if err != nil {
				return err
			}
			needless = min(needless, needs)
		}
		return nil
	})
	for err == nil {
		err = set.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error {
			// A load steps from one snapshot to the next by the journal.
			found, err := b.Sweep(tallied, min(needless, set.Oldest().Head.Commit))
			if err == nil && !found {
				return commit.ErrNothingToCommit
			}
			return err
		})
	}
	return fault.Ignore(err, commit.ErrNothingToCommit)
}

// catchUp brings a follower up to a snapshot if it is loaded, so that it does not
// need the journal that is about to be swept.
func catchUp(ctx context.Context, s *commit.Snapshot, f commit.Follower) error {
	if s.Held(f).Value == nil {
		return nil
	}
	_, err := commit.Follow[any](ctx, s, f)
	return err
}
