package badger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A turn implements engine.Turn.
type turn struct{ *Engine }

// Begin implements engine.Engine.
func (s *Engine) Begin(ctx context.Context) (engine.Turn, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return turn{s}, nil
}

// exclusive runs do within a turn.
func (s *Engine) exclusive(ctx context.Context, do func() error) error {
	t, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	s.discardOldVersions()
	return do()
}

func (t turn) End() { t.turn.Release(1) }

func (t turn) Latest() engine.Point { return engine.Point{Commit: t.latest.Load()} }

func (turn) Oldest() uint64 { return engine.Newest }

func (t turn) Admit(cost engine.Cost, claim engine.Claim) error {
	if err := t.Unwritable(); err != nil {
		return err
	}
	if claim == engine.Adding {
		err := t.need(t.usage.toGrow(cost.Small, cost.Large))
		// Nothing needs merging before a table is written, and the wait spares a
		// short run the check that must come first.
		if err == nil && t.handle.merging == mergeNever && t.usage.unflushed.Load() > memTableSize/2 {
			err = t.restart(mergeWhenDue, nil)
		}
		return err
	}
	if t.handle.merging != mergeNever && t.need(t.usage.toMerge(cost.Small).plus(cost.Large, 0)) != nil {
		if err := t.restart(mergeNever, nil); err != nil {
			return err
		}
	}
	last := forDeletes
	if claim == engine.Moving {
		last = forMoves
	}
	makeRoom := func() error { return t.makeRoom(t.usage.toFlush(cost.Small).plus(cost.Large, 0), last) }
	err := makeRoom()
	if !errors.Is(err, fault.ErrDiskFull) || t.usage.unflushed.Load() <= stopSlack {
		return err
	}
	// What is unflushed holds its room twice, until it is in a table.
	if err := t.restart(mergeNever, nil); err != nil {
		return err
	}
	return makeRoom()
}

// headCost allows for the heads and the journal, which a commit's cost leaves out.
const headCost = 512

func (t turn) Commit(_ context.Context, c *engine.Commit) error {
	if leavesFormatOne := t.head.Stamp == 0 && c.Head.Stamp != 0 && t.staged == ""; leavesFormatOne {
		if err := t.dir.raiseFormat(t.magic); err != nil {
			return fault.FullDisk(err)
		}
	}
	err := t.handle.use(func(db *badger.DB) error { return write(db, c) })
	if errors.Is(err, badger.ErrTxnTooBig) {
		return fmt.Errorf("%w: it deletes too many large files; delete them in several", fault.ErrTxnTooLarge)
	}
	if err == nil && slices.ContainsFunc(t.nextFiles[:], t.dir.has) {
		_, err = t.noteFiles()
	}
	if err != nil {
		return t.fail(err)
	}
	if err := t.Unwritable(); err != nil {
		return err
	}
	t.setHead(c.Head)
	t.usage.unflushed.Add(c.Cost.Small + headCost)
	t.usage.logs.Add(c.Cost.Large)
	t.usage.deadInTables.Add(c.Freed.Small)
	t.keepReserve()
	t.discardOldVersions()
	return nil
}

func write(db *badger.DB, c *engine.Commit) error {
	txn := db.NewTransactionAt(c.Head.Commit-1, true)
	defer txn.Discard()
	for _, w := range c.Writes {
		entry := badger.NewEntry(w.Name, w.Value)
		if w.Tombstone {
			// Badger treats an expired value as a deletion, but keeps its bytes,
			// which a rescue can find.
			entry.ExpiresAt = 1
		}
		if err := txn.SetEntry(entry); err != nil {
			return err
		}
	}
	for _, name := range c.Deletes {
		if err := txn.Delete(name); err != nil {
			return err
		}
	}
	return txn.CommitAt(c.Head.Commit, nil)
}

// discardOldVersions lets merges drop what no snapshot can see. It needs the turn.
func (s *Engine) discardOldVersions() {
	_ = s.handle.use(func(db *badger.DB) error { // a Badger that is down learns it when it starts
		db.SetDiscardTs(s.oldest.Load())
		return nil
	})
}
