package badger

import (
	"context"
	"errors"
	"time"

	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A janitor is the goroutine that merges tables as they gather, and goes back to the
// usual memory table after large commits. Neither waits for any snapshot. The zero
// value has not started, and does nothing.
type janitor struct {
	tableAdded  chan struct{}
	largeCommit chan struct{}
	cancel      context.CancelFunc
	done        chan struct{}
}

const (
	firstMergeDelay = time.Second     // a short run is over by then
	shrinkDelay     = 5 * time.Second // longer than a bulk load takes between commits
	retryDelay      = time.Minute
)

func (e *Engine) startJanitor() {
	ctx, cancel := context.WithCancel(e.closing)
	e.janitor = janitor{make(chan struct{}, 1), make(chan struct{}, 1), cancel, make(chan struct{})}
	go func() {
		defer close(e.janitor.done)
		e.runJanitor(ctx)
	}()
}

func (e *Engine) runJanitor(ctx context.Context) {
	mergeTime := time.After(firstMergeDelay)
	var shrinkTime <-chan time.Time
	// attempt returns when to try again, or nil.
	attempt := func(task string, work func(context.Context) error) <-chan time.Time {
		err := work(ctx)
		if err == nil || ctx.Err() != nil {
			return nil
		}
		e.log.Warn("background work failed", "task", task, "error", err)
		if e.Unwritable() != nil {
			return nil
		}
		return time.After(retryDelay)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.janitor.tableAdded:
			mergeTime = attempt("merging", e.mergeIfDue)
		case <-mergeTime:
			mergeTime = attempt("merging", e.mergeIfDue)
		case <-e.janitor.largeCommit:
			shrinkTime = time.After(shrinkDelay)
		case <-shrinkTime:
			shrinkTime = attempt("shrinking", e.shrinkMemTable)
		}
	}
}

// mergeIfDue leaves a nearly full disk to deleting and Compact.
func (e *Engine) mergeIfDue(ctx context.Context) error {
	if e.Unwritable() != nil || errors.Is(e.disk.Need(e.disk.ToMerge(0)), fault.ErrDiskFull) {
		return nil
	}
	return e.mergeTables(ctx, levels.MergeIfDue)
}

func (e *Engine) shrinkMemTable(ctx context.Context) error {
	return e.inTurn(ctx, func() error {
		if e.session == nil || e.session.memTableSize == usualMemTable || len(e.janitor.largeCommit) > 0 {
			return nil
		}
		return e.restart(ctx, change{memTableSize: usualMemTable})
	})
}

func (j *janitor) wake() { signal(j.tableAdded) }

func (j *janitor) postponeShrinking() { signal(j.largeCommit) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// stop cancels what the janitor is doing, and waits for it to end.
func (j *janitor) stop() {
	if j.cancel != nil {
		j.cancel()
		<-j.done
	}
}
