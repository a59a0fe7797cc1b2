package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A Change is what a transaction does to one key.
type Change struct {
	Space  records.Space
	Key    string
	Image  *content.Image // nil for a delete, and for a plain value
	Values [][]byte       // of the store's features
}

// Name is the same for changes to one key in one space.
func (c *Change) Name() string { return c.Space.Name(c.Key) }

// A Write is a change and its records.
type Write struct {
	Change
	Records *records.Write
}

// A Proposal is a transaction that has run.
type Proposal struct {
	Writes []*Write // each to a different key

	// ChangedBy reports whether a change would have altered anything that the
	// transaction read.
	ChangedBy func(Change) bool

	// MayFind is nil unless the transaction has searched. It reports false only if no
	// search would find an image that another process put. It runs none of the caller's code.
	MayFind func(*Outline) bool

	Blind bool // the transaction read nothing

	seen engine.Point // up to which it is valid, as far as other processes go
}

// A queued is a validated transaction. They form a list in their serial order. It
// is both the committer's queue and what later writers validate against, and the
// garbage collector drops the part that all have passed.
type queued struct {
	next atomic.Pointer[link]
	done chan struct{} // closed once it is published, or has failed

	// claimed is set by the committer as it takes the transaction, or else by the
	// writer as it withdraws it.
	claimed atomic.Bool

	// These belong to the committer until done.
	proposal *Proposal
	taken    bool // the committer has claimed it
	err      error
}

func newQueued() *queued { return &queued{done: make(chan struct{})} }

// grace is how long a writer whose context has ended waits for a commit that is under way.
const grace = 40 * time.Millisecond

// outcome waits for the committer.
func (q *queued) outcome(ctx context.Context) error {
	if Wait(ctx, q.done) == nil {
		return q.err
	}
	if q.claimed.CompareAndSwap(false, true) {
		return ctx.Err()
	}
	select {
	case <-q.done:
		return q.err
	case <-time.After(grace):
		// This is not the context's error, which says that nothing was committed.
		return fmt.Errorf("%w: it was being written when the context ended (%v)", fault.ErrCommitUnknown, ctx.Err().Error())
	}
}

// A link holds a transaction's changes, so that those of the last are not kept
// alive by the list's end.
type link struct {
	*queued
	changes []Change
}

// A queue is the end of the list.
type queue struct {
	turn *semaphore.Weighted // first come, first served; guards last
	last *queued
	wake chan struct{}
}

// After this many conflicts, a transaction has priority: it keeps the queue's turn
// while it runs, so that nothing can commit under it. It does so for a limited
// time, which doubles until it is enough: a closure that waits for another writer
// must not stop them both for ever.
const (
	patience      = 3
	firstPriority = 10 * time.Millisecond
)

// Update calls run on the current snapshot and commits what it proposes. After a
// conflict it does so again, until ctx ends.
func (p *Pipeline) Update(ctx context.Context, run func(*Snapshot) (Proposal, error)) error {
	if err := p.enter(ctx); err != nil {
		return err
	}
	defer p.calls.Done()
	if err := p.Writable(); err != nil {
		return err
	}
	files := &staging{engine: p.Shared}
	defer files.discard()
	var priority time.Duration
	for conflicts, failures := 0, 0; ; {
		start := time.Now()
		rival, err := p.attempt(ctx, run, priority, files)
		if isSetback(err) && p.Shared != nil && failures < setbacks {
			failures++
			files.discard()
			continue
		}
		if !errors.Is(err, errConflict) {
			return err
		}
		p.Counters.Conflicts.Add(1)
		conflicts++
		if conflicts >= patience {
			priority = 2 * max(priority, firstPriority, time.Since(start))
		}
		if rival == nil { // it is another process's, and so is committed
			continue
		}
		if err := Wait(ctx, rival.done); err != nil { // or the next snapshot would lack it too
			return err
		}
	}
}

// attempt calls run once, and commits what it proposes. With errConflict it returns the
// rival, if that is this process's.
func (p *Pipeline) attempt(ctx context.Context, run func(*Snapshot) (Proposal, error), priority time.Duration, files *staging) (rival *queued, err error) {
	turn := queueTurn{queue: &p.queue}
	defer turn.release()
	if priority > 0 {
		endPriority, err := p.givePriority(ctx, &turn, priority)
		if err != nil {
			return nil, err
		}
		defer endPriority()
	} else if err := p.Refresh(ctx); err != nil {
		return nil, err
	}
	proposal, checked, err := p.propose(run)
	if err != nil || len(proposal.Writes) == 0 { // a snapshot alone is serializable
		return nil, err
	}
	if err := cmp.Or(ctx.Err(), files.stage(ctx, proposal.Writes)); err != nil {
		return nil, err
	}
	for range patience {
		checked, err = p.enqueue(ctx, proposal, checked, &turn)
		if err != nil {
			return checked, err
		}
		err = checked.outcome(ctx)
		if err == nil {
			files.taken(proposal.Writes)
		}
		if !errors.Is(err, errUndecided) {
			return nil, err
		}
	}
	return nil, errConflict
}

// givePriority lets nothing else commit for a time, or until end is called.
func (p *Pipeline) givePriority(ctx context.Context, turn *queueTurn, d time.Duration) (end func(), err error) {
	if err := turn.takeEmpty(ctx); err != nil {
		return nil, err
	}
	end = func() {}
	if p.Shared != nil {
		end, err = p.reserve(ctx, d)
		if err != nil {
			return nil, err
		}
	}
	turn.keepFor(d)
	return end, nil
}

// propose also returns the last of the queue that the snapshot included.
func (p *Pipeline) propose(run func(*Snapshot) (Proposal, error)) (*Proposal, *queued, error) {
	s, included := p.pin()
	defer p.unpin(s)
	proposal, err := run(s)
	proposal.seen = s.point
	return &proposal, included, err
}

// enqueue validates a proposal against what follows one of the queue. It returns the
// transaction as it was queued or, with errConflict, any rival in the queue.
func (p *Pipeline) enqueue(ctx context.Context, proposal *Proposal, checked *queued, turn *queueTurn) (*queued, error) {
	checked, rival := proposal.validate(checked) // most of the work needs no turn
	if rival != nil {
		return rival, errConflict
	}
	if err := p.validateOthers(ctx, proposal); err != nil {
		return nil, err
	}
	if err := turn.take(ctx); err != nil {
		return nil, err
	}
	defer turn.release()
	_, rival = proposal.validate(checked)
	if rival != nil {
		return rival, errConflict
	}
	return p.queue.push(proposal), nil
}

// validate checks the reads against the transactions after one. It returns the
// last that it checked, and that as the rival too if it conflicts.
func (proposal *Proposal) validate(checked *queued) (last, rival *queued) {
	for next := checked.next.Load(); next != nil; next = checked.next.Load() {
		checked = next.queued
		if slices.ContainsFunc(next.changes, proposal.ChangedBy) {
			return checked, checked
		}
	}
	return checked, nil
}

// push needs the turn.
func (q *queue) push(proposal *Proposal) *queued {
	added := &link{newQueued(), make([]Change, len(proposal.Writes))}
	added.proposal = proposal
	for i, w := range proposal.Writes {
		added.changes[i] = w.Change
		if w.Image != nil {
			added.changes[i].Image = w.Image.WithoutFile() // a long writer keeps the list alive
		}
	}
	q.last.next.Store(added)
	q.last = added.queued
	signal(q.wake)
	return added.queued
}

// A queueTurn is one attempt's hold on the queue's turn.
type queueTurn struct {
	*queue
	held   bool
	expiry *time.Timer // gives the turn up, while it is held for a time
}

// takeEmpty takes the turn, and waits until all that is queued is published.
func (t *queueTurn) takeEmpty(ctx context.Context) error {
	if err := t.take(ctx); err != nil {
		return err
	}
	return Wait(ctx, t.last.done)
}

// keepFor gives up a turn that is held after some time.
func (t *queueTurn) keepFor(d time.Duration) {
	t.held = false
	t.expiry = time.AfterFunc(d, func() { t.turn.Release(1) })
}

// stopClock keeps a turn that was taken for a time, if that has not run out.
func (t *queueTurn) stopClock() {
	if t.expiry != nil && t.expiry.Stop() {
		t.held = true
	}
}

func (t *queueTurn) take(ctx context.Context) error {
	t.stopClock()
	if t.held {
		return nil
	}
	err := t.turn.Acquire(ctx, 1)
	t.held = err == nil
	return err
}

func (t *queueTurn) release() {
	t.stopClock()
	if t.held {
		t.held = false
		t.turn.Release(1)
	}
}
