// Package derived holds all that follows a store's commits: the columns, the table
// of features and the order distribution. It also has the background work that
// keeps them: training and upkeep.
package derived

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index/plan"
)

// A Set is the followers of one open store.
type Set struct {
	*commit.Pipeline
	Costs plan.Costs // what the layers of queries have taken

	columns  columns
	table    table
	order    *order
	prefixes prefixes
	lists    *lists

	checkpointLock  *semaphore.Weighted // guards the followers' files
	damagedOutdated uint64              // images that the last upgrade could not read; guarded by the lease of Upkeep
}

// settle is how long background work waits to start. A short run is over by then.
const settle = time.Second

// Open starts a pipeline with its followers and chores. Witnesses is as in db.Options.
// The set owns the engine, and closes it also if Open fails.
func Open(ctx context.Context, config commit.Config, witnesses int) (*Set, error) {
	p, err := commit.Open(ctx, config)
	if err != nil {
		return nil, errors.Join(err, config.Engine.Close())
	}
	set := &Set{Pipeline: p, columns: columns{p}, table: table{all: p.Features}, order: &order{p, witnesses}, lists: &lists{Pipeline: p}}
	set.checkpointLock = semaphore.NewWeighted(1)
	followers := []commit.Follower{
		set.order,
		set.columns,
		set.table,
		set.lists,
		outdated{},
	}
	reclaim := func(ctx context.Context) error { return p.Reclaim(ctx, engine.WhenDue) }
	upkeep := func(ctx context.Context) error { return set.upgradeAndUpkeep(ctx, commit.WhileOpen) }
	chores := []commit.Chore{
		{Task: engine.Reclaiming, Delay: settle, Work: reclaim},
		{Task: engine.Training, Delay: settle, Work: set.trainIfItGains, Due: trainingIsDue},
		{Task: engine.Upkeep, Delay: 2 * settle, Work: upkeep},
	}
	if p.Shared != nil {
		keepUp := func(ctx context.Context) error { return set.keepUp(ctx, commit.WhileOpen) }
		chores = append(chores, commit.Chore{Delay: settle, Work: keepUp})
	}
	p.Start(followers, chores)
	err = set.declare(ctx)
	if err == nil && set.Writable() == nil {
		err = set.WithSnapshot(func(s *commit.Snapshot) error { return set.lists.noticeUse(ctx, s) })
	}
	if err != nil {
		set.Drain()
		return nil, errors.Join(err, config.Engine.Close())
	}
	return set, nil
}

// Close waits for running calls, stops background work and closes the engine.
func (set *Set) Close() error {
	set.Drain()
	err := errors.Join(
		set.LastChore(engine.Upkeep, set.lastUpkeep),
		set.LastChore(engine.Reclaiming, func(ctx context.Context) error { return set.Reclaim(ctx, engine.BeforeClose) }),
		set.LastChore("", func(ctx context.Context) error { return set.keepUp(ctx, commit.AtClose) }))
	if err != nil {
		set.Log.Warn("upkeep at close failed", "error", err)
	}
	// No commit depends on that work, and the next writer takes it up.
	return errors.Join(fault.Ignore(err, fault.ErrDiskFull, fault.ErrCorrupt), set.Engine.Close())
}

// Warm loads what a search for copies needs, one by some features, and perhaps one for partial copies.
func (set *Set) Warm(ctx context.Context, features content.Features, partial bool) error {
	return set.View(ctx, func(s *commit.Snapshot) error {
		if _, err := set.Columns(ctx, s); err != nil {
			return err
		}
		if partial {
			if _, err := set.Lists(ctx, s); err != nil {
				return err
			}
		}
		if _, err := set.StaleOfFile(ctx, s, [32]byte{}); err != nil || len(features) == 0 {
			return err
		}
		table, err := set.Table(ctx, s, features)
		if err != nil {
			return err
		}
		table.Warm(ctx)
		_, err = set.RecentTally(ctx, s)
		return cmp.Or(err, ctx.Err())
	})
}

// Memory is the bytes of the indexes that a snapshot has loaded.
func (set *Set) Memory(s *commit.Snapshot) (total int64) {
	for _, f := range set.Followers() {
		if loaded, ok := s.Held(f).Value.(interface{ Memory() int64 }); ok {
			total += loaded.Memory()
		}
	}
	return total
}
