package commit

import (
	"context"
	"errors"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
)

// Maintain runs long work that writes, under the lease of its task. Drain cancels
// it rather than wait.
func (p *Pipeline) Maintain(ctx context.Context, task engine.Task, work func(context.Context) error) error {
	if err := p.enter(ctx); err != nil {
		return err
	}
	defer p.calls.Done()
	if err := p.Writable(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := context.AfterFunc(p.closing, func() { cancel(fault.ErrClosed) })
	defer stop()
	leased, release, err := p.Engine.Lease(ctx, task)
	if err == nil {
		defer release()
		err = work(leased)
	}
	if err != nil && errors.Is(context.Cause(ctx), fault.ErrClosed) {
		return fault.ErrClosed
	}
	return err
}

// ErrNothingToCommit is for the function that Amend calls to return.
var ErrNothingToCommit = errors.New("nothing to commit")

// Amend commits a batch that changes no image, and so conflicts with nothing. It
// calls fill within the engine's turn, with the snapshot that the batch follows.
func (p *Pipeline) Amend(ctx context.Context, fill func(*records.Batch, *Snapshot) error) error {
	turn, err := p.Engine.Begin(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	before := p.Current()
	batch := p.records.NewBatch(ctx, turn, before.Head)
	if err := fill(batch, before); err != nil {
		return err
	}
	basis := before.Basis
	if batch.Head.Basis != before.Head.Basis {
		basis, err = content.DecodeBasis(batch.Head.Basis, batch.NewBasis)
		if err != nil {
			return err
		}
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	p.publish(&Edit{Before: before, Head: batch.Head, Basis: basis}, nil)
	return nil
}

// Reclaim has the engine return space. The caller has the lease of Reclaiming, or
// has drained the pipeline.
func (p *Pipeline) Reclaim(ctx context.Context, effort engine.Effort) error {
	return p.Engine.Reclaim(ctx, host{p}, effort)
}

// host implements engine.Host.
type host struct{ *Pipeline }

func (h host) Rewrite(ctx context.Context, fill func(add func(frame.Frame) error) error) error {
	return h.Amend(ctx, func(b *records.Batch, _ *Snapshot) error { return fill(b.Rewrite) })
}

func (h host) Drain(ctx context.Context) error {
	latest := h.Current().Head.Commit
	for s := h.Oldest(); s.Head.Commit < latest; s = h.Oldest() {
		if err := Wait(ctx, s.gone); err != nil {
			return err
		}
	}
	return nil
}

// A Chore is maintenance that runs in the background, after Open and after commits.
type Chore struct {
	Task engine.Task

	// Due, if not nil, says whether there is anything to do. It must be quick.
	Due func(head codec.Head) bool

	// Delay lets many commits share one round, and a short run end first.
	Delay time.Duration

	Work func(context.Context) error
}

// retryDelay is how long a chore that failed waits.
const retryDelay = time.Minute

func (p *Pipeline) startChore(chore Chore) {
	wake := make(chan struct{}, 1)
	p.afterGroup = append(p.afterGroup, wake)
	p.background.Go(func() {
		for p.closing.Err() == nil {
			err := p.runChore(p.closing, chore)
			if err == nil || p.closing.Err() != nil {
				_ = Wait(p.closing, wake) // the loop sees why it ended
				continue
			}
			p.Log.Warn("background work failed", "task", chore.Task, "error", err)
			_ = Wait(p.closing, time.After(retryDelay))
		}
	})
}

func (p *Pipeline) runChore(ctx context.Context, chore Chore) error {
	if chore.Due != nil && !chore.Due(p.Current().Head) {
		return nil
	}
	if err := Wait(ctx, time.After(chore.Delay)); err != nil {
		return err
	}
	return p.Maintain(ctx, chore.Task, chore.Work)
}
