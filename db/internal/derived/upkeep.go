package derived

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// Compact is db.DB.Compact.
func (set *Set) Compact(ctx context.Context) error {
	return promptly(ctx, func() error {
		unkept := set.compact(ctx)
		if errors.Is(unkept, fault.ErrDiskFull) { // there may be room now
			return set.compact(ctx)
		}
		return unkept
	})
}

func (set *Set) compact(ctx context.Context) error {
	if set.Current().Head.Rebase != 0 { // the columns have no checkpoint until that ends
		err := set.Maintain(ctx, engine.Training, set.rebase)
		if err := fault.Ignore(err, fault.ErrDiskFull, fault.ErrCorrupt); err != nil {
			return err
		}
	}
	unkept := set.Maintain(ctx, engine.Upkeep, func(ctx context.Context) error { return set.upgradeAndUpkeep(ctx, commit.Erasing) })
	if err := fault.Ignore(unkept, fault.ErrDiskFull, fault.ErrCorrupt); err != nil { // neither need stop the rest
		return err
	}
	err := set.Maintain(ctx, engine.Reclaiming, func(ctx context.Context) error { return set.Reclaim(ctx, engine.Everything) })
	return cmp.Or(err, unkept)
}

// upgradeAndUpkeep upgrades first, as each image that it writes again would otherwise be
// counted in and out. The caller has the lease of Upkeep.
func (set *Set) upgradeAndUpkeep(ctx context.Context, urgency commit.Urgency) error {
	if err := set.upgrade(ctx); errors.Is(err, fault.ErrDiskFull) {
		set.Log.Warn("the upgrade waits for room", "error", err)
	} else if err != nil {
		return err
	}
	return set.upkeep(ctx, urgency)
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

// lastUpkeep is that of Close. It leaves to a process that stays an upgrade or a
// backfill, which may be long, and runs the caller's code.
func (set *Set) lastUpkeep(ctx context.Context) error {
	s := set.Current()
	if s.Head.Images > leastToCheckpoint && (s.Head.Outdated > leastToCheckpoint || set.order.needsBackfill(ctx, s)) {
		return nil
	}
	return set.upkeep(ctx, commit.AtClose)
}

// upkeep has every follower store itself, and then sweeps what was kept for them.
// The caller has the lease of Upkeep.
func (set *Set) upkeep(ctx context.Context, urgency commit.Urgency) error {
	defer set.logFailures()
	tallied, needless, err := set.checkpoint(ctx, set.Followers(), urgency)
	if set.Shared != nil && urgency < commit.Erasing {
		tallied = min(tallied, set.Shared.Settled()) // processes with other features count for themselves
	}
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

// checkpoint returns the commit at which it had some followers store themselves, and
// the one after which they need the journal.
func (set *Set) checkpoint(ctx context.Context, followers []commit.Follower, urgency commit.Urgency) (at, needless uint64, err error) {
	if err := set.checkpointLock.Acquire(ctx, 1); err != nil {
		return 0, 0, err
	}
	defer set.checkpointLock.Release(1)
	err = set.WithSnapshot(func(s *commit.Snapshot) error {
		at = s.Head.Commit
		needless = s.Head.Commit
		for _, f := range followers {
			needs, err := f.Checkpoint(s.OnTimeline(ctx), s, urgency)
			if err != nil {
				return err
			}
			needless = min(needless, needs)
		}
		return nil
	})
	return at, needless, err
}

// keepUp is the part of upkeep that each process which shares a store does for itself:
// its indexes follow the journal before that is forgotten, and its checkpoints follow them.
func (set *Set) keepUp(ctx context.Context, urgency commit.Urgency) error {
	if set.Shared == nil || urgency == commit.AtClose && set.Engine.Traits().Checkpoints == nil {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(set.Followers()), func(f commit.Follower) bool { return f.Name() == set.order.Name() })
	_, _, err := set.checkpoint(ctx, own, urgency)
	return err
}

// logFailures reports the callers' functions that have failed where no call could be told.
func (set *Set) logFailures() {
	for _, f := range set.Features {
		if err := f.Failure.Take(); err != nil {
			set.Log.Warn("a feature failed in the background", "error", err)
		}
	}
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
