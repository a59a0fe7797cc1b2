package commit

import (
	"context"
	"fmt"
	"time"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// On a shared engine, other processes commit too. That adds three things.
//
// A transaction begins by asking the engine for its latest commit, and publishing a
// snapshot of that. The followers lag, and catch up by the journal when asked for.
//
// A writer also validates against the others' commits, and the committer does so
// again within the turn (others.go).
//
// If the engine has lost commits, a new timeline begins. Its snapshots take over
// nothing from the old ones, whose readers get an error.

// Refresh makes the current snapshot include all that any process has acknowledged.
func (p *Pipeline) Refresh(ctx context.Context) error {
	if p.Shared == nil {
		return nil
	}
	latest, err := p.Shared.Latest(ctx)
	if err != nil {
		return err
	}
	return p.adopt(ctx, latest)
}

func (s *Snapshot) reaches(point engine.Point) bool {
	if s.point.Timeline != point.Timeline {
		return s.point.Timeline > point.Timeline
	}
	return s.point.Commit >= point.Commit
}

// adopt publishes a snapshot of a point, unless the current one reaches it.
func (p *Pipeline) adopt(ctx context.Context, point engine.Point) error {
	if p.Current().reaches(point) {
		return nil
	}
	if err := p.adoptLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.adoptLock.Release(1)
	before := p.Current()
	if before.reaches(point) {
		return nil
	}
	next := p.newSnapshot(point, before.Head)
	reader := next.Reader(ctx)
	head, err := reader.Head()
	if err != nil {
		return err
	}
	next.Head, err = records.Stamped(head)
	if err != nil {
		return err
	}
	continues := before.point.Timeline == point.Timeline
	next.Basis = before.Basis
	if !continues || head.Basis != before.Head.Basis {
		next.Basis, err = reader.BasisOrFixed(head.Basis)
		if err != nil {
			return err
		}
	}
	var applied []application
	if !continues {
		p.Log.Warn("reloading, as the database has lost commits or this node was away for long", "had", before.Head.Commit, "has", head.Commit)
	} else if head.SameImages(before.Head.Mark) { // so that a new basis is taken up step by step
		applied = p.applyAll(&Edit{Before: before, Head: next.Head, Basis: next.Basis})
	}
	p.install(next, applied, nil)
	p.WakeChores()
	return nil
}

// pollDelay is how soon an idle process moves on, so that the others can trim.
const pollDelay = 250 * time.Millisecond

// poll also wakes the chores now and then, as time alone can make one due.
func (p *Pipeline) poll() {
	woken := time.Now()
	for Wait(p.draining, time.After(pollDelay)) == nil {
		_ = p.Refresh(p.draining) // the next transaction meets any error again
		if time.Since(woken) > p.Shared.Timeout() {
			woken = time.Now()
			p.WakeChores()
		}
	}
}

// begin takes the engine's turn, and returns the snapshot that its commit will follow.
func (p *Pipeline) begin(ctx context.Context) (engine.Turn, *Snapshot, error) {
	turn, err := p.Engine.Begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	if p.Shared == nil {
		return turn, p.Current(), nil
	}
	err = p.adopt(engine.WithTurn(ctx, turn), turn.Latest())
	before := p.Current()
	if err == nil && before.point != turn.Latest() { // the process was frozen, and has lost the turn
		err = errOvertaken
	}
	if err != nil {
		turn.End()
		return nil, nil, err
	}
	return turn, before, nil
}

var errOvertaken = fmt.Errorf("%w: %w: another node has taken the turn", engine.ErrNotCommitted, fault.ErrUnavailable)

// A reservation is a turn that a writer with priority has taken for the committer,
// so that no other process can commit while it runs.
type reservation struct {
	turn   engine.Turn
	before *Snapshot
}

// reserve takes the engine's turn for a time, or until cancel is called.
func (p *Pipeline) reserve(ctx context.Context, d time.Duration) (cancel func(), err error) {
	turn, before, err := p.begin(ctx)
	if err != nil {
		return nil, err
	}
	r := &reservation{turn, before}
	p.reserved.Store(r)
	end := func() {
		if p.reserved.CompareAndSwap(r, nil) {
			turn.End()
		}
	}
	expiry := time.AfterFunc(min(d, p.Shared.Timeout()/2), end) // before the others give up
	return func() {
		expiry.Stop()
		end()
	}, nil
}

// setbacks is how many times a commit is tried that the engine certainly did not make,
// or whose snapshot it lost.
const setbacks = 16

func isSetback(err error) bool { return fault.Is(err, engine.ErrNotCommitted, fault.ErrExpired) }
