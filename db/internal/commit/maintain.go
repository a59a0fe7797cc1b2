package commit

import (
	"context"
	"errors"
	"fmt"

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
	err := p.underLease(ctx, task, work)
	if err != nil && errors.Is(context.Cause(ctx), fault.ErrClosed) {
		return fault.ErrClosed
	}
	return err
}

type timelineKey struct{}

// OnTimeline returns a context with which Amend fails once the engine has left the
// snapshot's timeline. What was derived on that is wrong on another.
func (s *Snapshot) OnTimeline(ctx context.Context) context.Context {
	if ctx.Value(timelineKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, timelineKey{}, s.point.Timeline)
}

var errTimeline = fmt.Errorf("%w: the database has lost commits meanwhile; run it again", fault.ErrExpired)

func (p *Pipeline) underLease(ctx context.Context, task engine.Task, work func(context.Context) error) error {
	leased, release, err := p.Engine.Lease(ctx, task)
	if err != nil {
		return err
	}
	defer release()
	err = p.Refresh(leased) // to see what the last holder did
	if err == nil {
		err = work(p.Current().OnTimeline(leased))
	}
	if err != nil && leased.Err() != nil && ctx.Err() == nil {
		return context.Cause(leased)
	}
	return err
}

// ErrNothingToCommit is for the function that Amend calls to return.
var ErrNothingToCommit = errors.New("nothing to commit")

// Amend commits a batch that changes no image, and so conflicts with nothing. It
// calls fill within the engine's turn, with the snapshot that the batch follows.
// It may call it again with a new batch. Fill should read with the context of the batch's reader.
func (p *Pipeline) Amend(ctx context.Context, fill func(*records.Batch, *Snapshot) error) error {
	for tries := 1; ; tries++ {
		err := p.amendOnce(ctx, fill)
		if !errors.Is(err, engine.ErrNotCommitted) || tries == setbacks {
			return err
		}
	}
}

func (p *Pipeline) amendOnce(ctx context.Context, fill func(*records.Batch, *Snapshot) error) error {
	turn, before, err := p.begin(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	if timeline, ok := ctx.Value(timelineKey{}).(uint64); ok && timeline != before.point.Timeline {
		return errTimeline
	}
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
