package badger

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

func (u *usage) wasteInLogs() int64 { return u.logs.Load() - u.liveInLogs.Load() }

// Waste is collected once it is a quarter of what is live, so that the work is
// in proportion to what was deleted.
const leastWaste = 4 << 20

func (u *usage) logsAreDue() bool {
	return u.wasteInLogs()-u.keptInLogs.Load() > max(leastWaste, u.liveInLogs.Load()/4)
}

func (u *usage) tablesAreDue() bool {
	return u.deadInTables.Load() > max(leastWaste, (u.tables.Load()+u.unflushed.Load())/4)
}

// The share of a log that must be waste for it to be emptied.
const (
	wasteWhenDue   = 0.2
	wasteWhenAsked = 0.01
)

// Reclaim implements engine.Engine.
func (s *Engine) Reclaim(ctx context.Context, host engine.Host, effort engine.Effort) error {
	switch effort {
	case engine.Everything:
		return s.compact(ctx, host, true, wasteWhenAsked, true)
	case engine.BeforeClose:
		return s.tidy(ctx, host)
	}
	return s.compact(ctx, host, s.usage.logsAreDue(), wasteWhenDue, s.usage.tablesAreDue())
}

func (s *Engine) compact(ctx context.Context, host engine.Host, logs bool, share float64, tables bool) error {
	if err := errors.Join(s.Unwritable(), ctx.Err()); err != nil {
		return err
	}
	if logs {
		var closed listing
		err := s.exclusive(ctx, func() error {
			return s.restart(s.handle.merging, func() (err error) {
				closed, err = s.closedLogs(0)
				return err
			})
		})
		if err == nil {
			err = s.collect(ctx, host, closed, share)
		}
		if err != nil {
			return err
		}
		s.usage.keptInLogs.Store(s.usage.wasteInLogs())
	}
	if tables {
		return s.mergeTables(ctx, host)
	}
	return nil
}

// closedLogs lists the logs that hold something, but for the newest few.
func (s *Engine) closedLogs(open int) (listing, error) {
	files, err := s.dir.list()
	logs := files.with(logExt)
	return slices.DeleteFunc(logs[:max(len(logs)-open, 0)], func(f file) bool { return f.size <= logHeaderSize }), err
}

// mergeTables merges all tables into one level, dropping what was deleted.
func (s *Engine) mergeTables(ctx context.Context, host engine.Host) error {
	// A commit's heads lie at both ends of the key space, so its table overlaps
	// all others, and Badger rewrites them all.
	if err := host.Rewrite(ctx, func(func(frame.Frame) error) error { return nil }); err != nil {
		return err
	}
	if err := host.Drain(ctx); err != nil {
		return err
	}
	if err := s.checkTables(); err != nil {
		return err
	}
	if err := s.restartToMerge(ctx, mergeOnClose); err != nil {
		return err
	}
	s.usage.deadInTables.Store(0)
	// Flatten leaves level 0 alone if it is the only one; closing does not.
	err := s.handle.use(func(db *badger.DB) error { return db.Flatten(1) })
	return errors.Join(err, s.restartToMerge(ctx, mergeWhenDue))
}

func (s *Engine) restartToMerge(ctx context.Context, how merging) error {
	return s.exclusive(ctx, func() error {
		if err := s.makeRoom(s.usage.toMerge(0), forMoves); err != nil {
			return err
		}
		return s.restart(how, nil)
	})
}

// tidy comes before Close, and undoes what many short runs do: each adds a small
// log and a small table, and none lasts until Badger's mergers start. Most runs
// find nothing to do, so that they do not each pay for rewriting a level.
func (s *Engine) tidy(ctx context.Context, host engine.Host) error {
	if !s.writable || s.Unwritable() != nil || s.need(s.usage.toGrow(0, 0)) != nil {
		return nil
	}
	logs, err := s.closedLogs(1)
	if err != nil {
		return err
	}
	if err := s.collect(ctx, host, smallLogs(logs), 0); err != nil {
		return err
	}
	var levels []badger.LevelInfo
	if err := s.handle.use(func(db *badger.DB) error { levels = db.Levels(); return nil }); err != nil {
		return err
	}
	switch {
	case s.usage.unflushed.Load() > memTableSize/8:
		return nil // not a short run
	case slices.ContainsFunc(levels[1:len(levels)-1], func(l badger.LevelInfo) bool { return l.Size > 2*l.TargetSize }):
		return s.mergeTables(ctx, host)
	case levels[0].NumTables >= 3 && !s.unchecked.Load(), levels[0].NumTables >= 12: // the check makes it dearer
		return s.restartToMerge(ctx, mergeOnClose)
	}
	return nil
}

// smallLogs picks logs to join once there are many. None is larger than the
// others together, so a record moves only a logarithmic number of times.
func smallLogs(logs listing) listing {
	const many = 8
	logs = slices.DeleteFunc(logs, func(f file) bool { return f.size > logSize/8 })
	slices.SortFunc(logs, func(a, b file) int { return cmp.Compare(a.size, b.size) })
	for len(logs) >= many && 3*logs[len(logs)-1].size > logs.size() {
		logs = logs[:len(logs)-1]
	}
	if len(logs) < many {
		return nil
	}
	return logs
}

// Check implements engine.Engine.
func (s *Engine) Check(context.Context) error { return s.checkTables() }

// checkTables reads every block of every table. Damage stops further writes, as
// a merge would give it a fresh checksum.
func (s *Engine) checkTables() error {
	if s.source != &s.handle {
		return s.damage
	}
	err := s.handle.use(func(db *badger.DB) error {
		return guarded("a table", func() error {
			if err := db.VerifyChecksum(); err != nil {
				return fault.Corrupt("%v", err)
			}
			return nil
		})
	})
	if errors.Is(err, fault.ErrCorrupt) {
		refusal := unsound(err)
		s.failed.Store(&refusal)
	}
	s.unchecked.Store(err != nil)
	return err
}

// Size is the size of the store's files, without what Badger has allocated
// in advance.
func (s *Engine) Size(context.Context) (int64, error) {
	files, err := s.dir.list()
	var checkpoints int64
	for _, name := range s.dir.matching(checkpoint.Pattern) {
		if info, err := os.Stat(s.dir.path(name)); err == nil {
			checkpoints += info.Size()
		}
	}
	if !s.writable {
		return checkpoints + files.size(), err
	}
	return checkpoints + files.with(tableExt).size() + min(s.usage.unflushed.Load(), memTableSize) + s.usage.logs.Load(), err
}
