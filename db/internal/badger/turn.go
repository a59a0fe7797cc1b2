package badger

import (
	"context"
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A turn implements engine.Turn.
type turn struct {
	*Engine
	ctx context.Context // Begin's
}

// Begin implements engine.Engine.
func (e *Engine) Begin(ctx context.Context) (engine.Turn, error) {
	if e.closing.Err() != nil {
		return nil, fault.ErrClosed
	}
	if err := e.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return turn{e, ctx}, nil
}

// inTurn runs do within a turn.
func (e *Engine) inTurn(ctx context.Context, do func() error) error {
	t, err := e.Begin(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	return do()
}

// writeBesideCommits calls write if there is the room that it wants. A commit that has been
// admitted counts on room that it has not taken yet, and faults if that is gone. So unless
// there is enough for any commit too, write waits for the turn.
func (e *Engine) writeBesideCommits(ctx context.Context, want func() room.Amount, write func() error) error {
	if e.disk.Need(want().Plus(2*engine.MaxCommitSize, 0)) == nil { // with as much for other writes like this
		return write()
	}
	return e.inTurn(ctx, func() error {
		if err := e.disk.Need(want()); err != nil {
			return err
		}
		return write()
	})
}

func (t turn) End() { t.turn.Release(1) }

func (t turn) Latest() engine.Point { return engine.Point{Commit: t.latest.Load()} }

func (turn) Oldest() uint64 { return engine.Newest }

func (t turn) Admit(cost engine.Cost, claim engine.Claim) error {
	if err := t.Unwritable(); err != nil {
		return err
	}
	if claim == engine.Adding {
		return t.disk.Need(t.disk.ToGrow(cost.Small, cost.Large))
	}
	last := room.ForDeletes
	if claim == engine.Moving {
		last = room.ForMoves
	}
	makeRoom := func() error { return t.disk.Make(t.disk.ToFlush(cost.Small).Plus(cost.Large, 0), last) }
	err := makeRoom()
	if !errors.Is(err, fault.ErrDiskFull) || t.disk.Unflushed.Load() <= room.Slack {
		return err
	}
	// What is unflushed holds its room twice, until it is in a table.
	if err := t.restart(t.ctx, change{}); err != nil {
		return err
	}
	return makeRoom()
}

// headCost allows for the heads and the journal, which a commit's cost leaves out.
const headCost = 512

func (t turn) Commit(ctx context.Context, c *engine.Commit) error {
	load := loadOf(c)
	if err := t.prepareFor(ctx, c, load); err != nil {
		return fmt.Errorf("nothing was committed: %w", fault.FullDisk(err))
	}
	if t.session.wouldHoldUpReads(load) {
		standIn, err := t.openStandIn(*t.tables.Load())
		if err != nil {
			return fmt.Errorf("nothing was committed: %w", err)
		}
		t.sources.Replace(standIn)
		defer t.sources.Replace(running{t.session.db})
	}
	err := t.session.commit(c, load)
	if errors.Is(err, badger.ErrTxnTooBig) {
		return fmt.Errorf("%w: it deletes too many large files; delete them in several", fault.ErrTxnTooLarge)
	}
	if err == nil && !t.session.layoutIsKnown {
		err = t.checkLayout(c.Head.Commit)
	}
	if err != nil {
		return t.fail(err)
	}
	t.setHead(c.Head)
	t.disk.Unflushed.Add(c.Cost.Small + headCost)
	t.disk.Logs.Add(load.logged)
	t.waste.InTables.Add(c.Freed.Small)
	t.disk.KeepReserve(&t.head)
	return nil
}

// prepareFor does all that can fail before a commit without harm to the next one.
func (e *Engine) prepareFor(ctx context.Context, c *engine.Commit, load load) error {
	if err := e.ensureStarted(ctx); err != nil {
		return err
	}
	if e.format < codec.Format && c.Head.Stamp != 0 { // earlier releases could not read this commit
		if err := e.dir.ReplaceMarker(folder.Marker{Format: codec.Format, Magic: e.magic}); err != nil {
			return err
		}
		e.format = codec.Format
	}
	needed := load.memTableSize()
	if needed > usualMemTable {
		e.janitor.postponeShrinking()
	}
	if needed > e.session.memTableSize || e.session.isFull() {
		err := e.restart(ctx, change{memTableSize: max(needed, e.session.memTableSize)})
		if err != nil {
			return err
		}
	}
	return e.session.prepareLog(load)
}

// checkLayout reads a session's first commit back as a recovery would. A Badger that
// writes its logs in another way is so found out before it has anything to lose.
func (e *Engine) checkLayout(commit uint64) error {
	s := e.session
	files := folder.Listing{s.walFile(), s.logFile()}
	r, err := e.openReader(nil, outerBlocks, files, commit)
	if fault.Is(err, codec.ErrFormat, fault.ErrCorrupt) {
		return err
	}
	if err != nil {
		return nil // the commit is durable, and the next one is read back instead
	}
	r.Close()
	s.layoutIsKnown = true
	return nil
}

func (e *Engine) setHead(head codec.Head) {
	e.head = head
	e.latest.Store(head.Commit)
	e.waste.Follow(&head)
}
