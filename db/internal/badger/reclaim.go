package badger

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// Reclaim implements engine.Engine. A restart or a sync cannot be cancelled, so the work
// runs apart from the call. If the context ends, the call returns at once, and the work
// stops after its current step.
func (e *Engine) Reclaim(ctx context.Context, host engine.Host, effort engine.Effort) error {
	var work func(context.Context, engine.Host) error
	switch {
	case effort == engine.Everything:
		work = e.reclaimEverything
	case effort == engine.BeforeClose:
		e.janitor.stop()
		work = e.tidy
	case e.logsAreDue() || e.tablesAreDue():
		work = e.reclaimWhatIsDue
	default:
		return nil
	}
	if err := e.reclaimLock.Acquire(ctx, 1); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		defer e.reclaimLock.Release(1)
		done <- work(ctx, host)
	}()
	select {
	case err := <-done:
		return fault.FullDisk(err)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// The share of a value log that must be waste for it to be emptied.
const (
	wasteWhenDue   = 0.2
	wasteWhenAsked = 0.01 // less is erased where it lies
)

// reclaimEverything leaves in no file anything that was deleted before it began.
func (e *Engine) reclaimEverything(ctx context.Context, host engine.Host) error {
	if err := e.collectAll(ctx, collection{host: host, share: wasteWhenAsked, erasesRest: true}); err != nil {
		return err
	}
	return e.mergeAll(ctx, host)
}

func (e *Engine) reclaimWhatIsDue(ctx context.Context, host engine.Host) error {
	if e.logsAreDue() {
		live, err := e.liveInLogs(ctx)
		if err != nil {
			return err
		}
		e.waste.correct(live)
	}
	if e.logsAreDue() {
		if err := e.collectAll(ctx, collection{host: host, share: wasteWhenDue}); err != nil {
			return err
		}
	}
	if e.tablesAreDue() {
		return e.mergeAll(ctx, host)
	}
	return nil
}

func (e *Engine) collectAll(ctx context.Context, c collection) error {
	var logs folder.Listing
	err := e.inTurn(ctx, func() (err error) {
		if err := e.ensureStarted(ctx); err != nil {
			return err
		}
		if e.session.logEnd > logfile.HeaderSize {
			if err := e.restart(ctx, change{}); err != nil {
				return err
			}
		}
		logs, err = e.closedLogs()
		return err
	})
	if err != nil {
		return err
	}
	if err := e.collect(ctx, c, logs); err != nil {
		return err
	}
	e.waste.accept(e.disk.Logs.Load())
	return nil
}

// closedLogs lists the value logs that hold something and that Badger has done with.
// It needs the turn, and Badger running.
func (e *Engine) closedLogs() (folder.Listing, error) {
	files, err := e.dir.List()
	newest := files.Newest(folder.Log)
	return files.Of(folder.Log).Where(func(f folder.File) bool { return f.Number < newest && f.Size > logfile.HeaderSize }), err
}

// drain waits until no snapshot can read what has been deleted or moved so far.
func (e *Engine) drain(ctx context.Context, host engine.Host) error {
	// A commit is published before its turn ends.
	if err := e.inTurn(ctx, e.Unwritable); err != nil {
		return err
	}
	return host.Drain(ctx)
}

// mergeAll makes one level of the memory table and all tables, without what was deleted.
func (e *Engine) mergeAll(ctx context.Context, host engine.Host) error {
	deleted := e.waste.inTables.Load()
	if err := e.drain(ctx, host); err != nil {
		return err
	}
	err := e.inTurn(ctx, func() error {
		if err := e.ensureStarted(ctx); err != nil {
			return err
		}
		if e.session.held > 0 {
			if err := e.restart(ctx, change{}); err != nil {
				return err
			}
		}
		return e.disk.Make(e.disk.ToMerge(0), room.ForMoves)
	})
	if err != nil {
		return err
	}
	if err := e.mergeTables(ctx, func(all tableList) merge { return merge{all, lastLevel} }); err != nil {
		return err
	}
	e.waste.inTables.Add(-deleted)
	return nil
}

// tidy comes before Close, and undoes what many short runs do: each adds a small log
// and a small table, and none lasts until the janitor starts. Most runs find nothing
// to do.
func (e *Engine) tidy(ctx context.Context, host engine.Host) error {
	if e.Unwritable() != nil || errors.Is(e.disk.Need(e.disk.ToGrow(0, 0)), fault.ErrDiskFull) {
		return nil
	}
	var logs folder.Listing
	err := e.inTurn(ctx, func() (err error) {
		if err := e.ensureStarted(ctx); err != nil {
			return err
		}
		logs, err = e.closedLogs()
		return err
	})
	if err != nil {
		return err
	}
	if err := e.collect(ctx, collection{host: host}, smallLogs(logs)); err != nil {
		return err
	}
	return e.mergeTables(ctx, mergeAtClose)
}

// mergeAtClose leaves a long merge to a process that stays, until it is long overdue.
func mergeAtClose(all tableList) merge {
	const quick = 32 << 20
	m := dueMerge(all)
	if m.tables.size() > quick && len(all.inLevel(0)) < 3*mergeAt {
		return merge{}
	}
	return m
}

// smallLogs picks logs to join once there are many. None is larger than half of the
// others together, so a record moves only a logarithmic number of times.
func smallLogs(logs folder.Listing) folder.Listing {
	const many = 8
	logs = logs.Where(func(f folder.File) bool { return f.Size <= logSize/many })
	slices.SortFunc(logs, func(a, b folder.File) int { return cmp.Compare(a.Size, b.Size) })
	for len(logs) >= many && 3*logs[len(logs)-1].Size > logs.Size() {
		logs = logs[:len(logs)-1]
	}
	if len(logs) < many {
		return nil
	}
	return logs
}
