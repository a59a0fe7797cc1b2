package records

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// ErrBatchFull says to commit the batch and add to another.
var ErrBatchFull = errors.New("batch is full")

// A Batch becomes one commit of the engine. It lives within a turn, and keeps the
// head and the journal in step with what it writes.
type Batch struct {
	Last     Reader     // the store before the batch
	Head     codec.Head // as it will be
	Removed  []uint64   // the IDs of the images that it deletes or replaces
	NewBasis []byte     // the record of the basis that it adopts

	turn    engine.Turn
	commit  engine.Commit
	known   map[string]Found  // records of the catalogue before the batch, by name
	entries map[string]*Entry // as the batch leaves them, by name; nil if deleted
	ownIDs  uint64            // how many it has given out
}

// NewBatch starts the commit that follows a head.
func (s *Store) NewBatch(ctx context.Context, turn engine.Turn, head codec.Head) *Batch {
	if s.shared {
		ctx = engine.WithTurn(ctx, turn)
	}
	last := s.At(ctx, engine.Point{Commit: head.Commit, Timeline: turn.Latest().Timeline})
	b := &Batch{Last: last, Head: head, turn: turn, known: map[string]Found{}, entries: map[string]*Entry{}}
	b.Head.Commit++
	return b
}

// spend makes sure of the room for more.
func (b *Batch) spend(more engine.Cost, claim engine.Claim) error {
	total := b.commit.Cost.Plus(more)
	if err := total.Check(); err != nil {
		if b.commit.Cost != (engine.Cost{}) {
			return ErrBatchFull
		}
		return err
	}
	if err := b.turn.Admit(total, claim); err != nil {
		return err
	}
	b.commit.Cost = total
	return nil
}

// set writes a record. One with no body is a tombstone.
func (b *Batch) set(f frame.Frame) {
	f.Commit = b.Head.Commit
	b.Head.LargestRecord = max(b.Head.LargestRecord, uint64(len(f.Body)))
	write := engine.Write{Name: f.Name, Value: b.Last.store.magic.Encode(f), Tombstone: len(f.Body) == 0}
	b.commit.Writes = append(b.commit.Writes, write)
}

// setStaged is set for a record whose body the engine may have already.
func (b *Batch) setStaged(f frame.Frame, body engine.Staged) {
	if body == "" {
		b.set(f)
		return
	}
	f.Commit = b.Head.Commit
	b.Head.LargestRecord = max(b.Head.LargestRecord, uint64(len(f.Body)))
	b.commit.Writes = append(b.commit.Writes, engine.Write{Name: f.Name, Value: b.Last.store.magic.Header(f), Rest: body})
}

func (b *Batch) setTwice(name string, body []byte) {
	for _, first := range frame.Copies {
		b.set(frame.New(copyName(first, name), body))
	}
}

func (b *Batch) delete(name []byte) { b.commit.Deletes = append(b.commit.Deletes, name) }

// replace adds a record that the catalogue does not count.
func (b *Batch) replace(f frame.Frame, claim engine.Claim) error {
	if err := b.spend(engine.CostOf(len(f.Name), len(f.Body)), claim); err != nil {
		return err
	}
	b.set(f)
	return nil
}

// Rewrite writes a live record again, so that an engine can free its old place.
func (b *Batch) Rewrite(f frame.Frame) error { return b.replace(f, engine.Moving) }

// Set writes a derived record: a basis, the tally, or the vector or features of
// an image that is not swept yet. Only the tally is sure to fit on a full disk.
func (b *Batch) Set(kind Kind, id uint64, body []byte) error {
	claim := engine.Adding
	if kind == Tally {
		claim = engine.Deleting
	}
	return b.replace(frame.New(idName(kind, id), body), claim)
}

// Commit makes the batch durable.
func (b *Batch) Commit() error {
	if err := b.turn.Admit(b.commit.Cost, engine.Moving); err != nil {
		return err
	}
	for name, e := range b.entries {
		var body []byte
		if e != nil {
			body = e.encode()
		}
		b.setTwice(name, body)
	}
	if len(b.Removed) > 0 {
		b.set(frame.New(idName(journal, b.Head.Commit), codec.AppendIDs(nil, b.Removed)))
	}
	b.setTwice(headName, b.Head.Append(nil))
	b.commit.Head = b.Head
	return b.turn.Commit(b.Last.ctx, &b.commit)
}
