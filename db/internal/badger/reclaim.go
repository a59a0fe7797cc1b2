package badger

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/db/internal/badger/collect"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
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
	if err := e.collectAll(ctx, host, collect.Policy{Share: wasteWhenAsked, ErasesRest: true}); err != nil {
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
		e.waste.Correct(live)
	}
	if e.logsAreDue() {
		if err := e.collectAll(ctx, host, collect.Policy{Share: wasteWhenDue}); err != nil {
			return err
		}
	}
	if e.tablesAreDue() {
		return e.mergeAll(ctx, host)
	}
	return nil
}

func (e *Engine) collectAll(ctx context.Context, host engine.Host, policy collect.Policy) error {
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
	if err := e.collect(ctx, host, logs, policy); err != nil {
		return err
	}
	e.waste.Accept(e.disk.Logs.Load())
	return nil
}

// closedLogs lists the value logs that hold something and that Badger has done with.
// It needs the turn, and Badger running.
func (e *Engine) closedLogs() (folder.Listing, error) {
	files, err := e.dir.List()
	newest := files.Newest(folder.Log)
	return files.Of(folder.Log).Where(func(f folder.File) bool { return f.Number < newest && f.Size > logfile.HeaderSize }), err
}

// mergeAll makes one level of the memory table and all tables, without what was deleted.
func (e *Engine) mergeAll(ctx context.Context, host engine.Host) error {
	deleted := e.waste.InTables.Load()
	if err := (collected{host, e}).Drain(ctx); err != nil {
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
	if err := e.mergeTables(ctx, levels.MergeAll); err != nil {
		return err
	}
	e.waste.InTables.Add(-deleted)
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
	if err := e.collect(ctx, host, collect.SmallLogs(logs), collect.Policy{}); err != nil {
		return err
	}
	return e.mergeTables(ctx, levels.MergeAtClose)
}

func (e *Engine) logsAreDue() bool { return e.waste.LogsAreDue(e.disk.Logs.Load()) }

func (e *Engine) tablesAreDue() bool {
	return e.waste.TablesAreDue(e.disk.Tables.Load() + e.disk.Unflushed.Load())
}

func (e *Engine) collect(ctx context.Context, host engine.Host, logs folder.Listing, policy collect.Policy) error {
	if len(logs) == 0 {
		return nil
	}
	if err := e.Check(ctx); err != nil {
		return err
	}
	return collect.Logs(ctx, collected{host, e}, e.dir, e.magic, logs, policy)
}

// collected implements collect.Store.
type collected struct {
	engine.Host
	engine *Engine
}

func (c collected) Drain(ctx context.Context) error {
	// A commit is published before its turn ends.
	if err := c.InTurn(ctx, c.engine.Unwritable); err != nil {
		return err
	}
	return c.Host.Drain(ctx)
}

func (c collected) InTurn(ctx context.Context, do func() error) error {
	return c.engine.inTurn(ctx, do)
}

func (c collected) IsLive(ctx context.Context, name []byte, commit uint64) (isLive bool, err error) {
	err = c.engine.lookUp(ctx, func(r running) (err error) {
		isLive, err = r.isLive(name, commit)
		return err
	})
	return isLive, err
}

func (c collected) Cut(ctx context.Context, sizes map[string]int64) error {
	return c.InTurn(ctx, func() error { return c.engine.restart(ctx, change{cuts: sizes}) })
}
