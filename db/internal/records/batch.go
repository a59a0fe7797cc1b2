package records

import (
	"context"
	"errors"
	"math"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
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
	entries map[string]*Entry // as the batch leaves them, by key; nil if deleted
}

// NewBatch starts the commit that follows a head.
func (s *Store) NewBatch(ctx context.Context, turn engine.Turn, head codec.Head) *Batch {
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

// Foresee reads, in one call to the engine, what adding some writes will need.
func (b *Batch) Foresee(writes []*Write) error {
	var names []string
	for _, w := range writes {
		name := entryPrefix + w.Key
		if _, ok := b.known[name]; !ok {
			names = append(names, name)
		}
	}
	found, err := b.Last.getTwice(names...)
	for i := range found {
		b.known[names[i]] = found[i]
	}
	return err
}

// entry returns a foreseen key's entry as the batch leaves it so far.
func (b *Batch) entry(key string) (*Entry, error) {
	if e, ok := b.entries[key]; ok {
		return e, nil
	}
	return b.known[entryPrefix+key].entry(key)
}

// Add adds all of some writes, each to a different key, or none.
func (b *Batch) Add(writes []*Write) error {
	if err := b.Foresee(writes); err != nil {
		return err
	}
	var cost engine.Cost
	claim := engine.Deleting
	replaced := make([]*Entry, len(writes))
	for i, w := range writes {
		var err error
		replaced[i], err = b.entry(w.Key)
		if err != nil {
			return fault.OfKey(w.Key, err)
		}
		cost = cost.Plus(w.Cost())
		if w.bodies != nil {
			claim = engine.Adding
		}
	}
	if err := b.spend(cost, claim); err != nil {
		return err
	}
	for i, w := range writes {
		if replaced[i] != nil {
			b.remove(replaced[i])
		}
		if w.bodies != nil {
			b.put(w)
		}
	}
	return nil
}

func (b *Batch) put(w *Write) {
	w.ID = b.Head.NextID
	b.Head.NextID++
	for i := range w.Parts {
		w.Parts[i].ID = w.ID
		rest := w.bodies[Kind(w.Parts[i].Kind)]
		for name, size := range chunks(w.Parts[i]) {
			b.set(frame.New(name, rest[:size]))
			rest = rest[size:]
		}
	}
	for _, kind := range derivedKinds {
		b.set(frame.New(idName(kind, w.ID), w.bodies[kind]))
	}
	b.count(&w.Entry, countIn)
	b.entries[w.Key] = &w.Entry
}

// Estimates of what is freed with an image besides its parts: at once, and when
// it is swept.
var (
	freedAtOnce = engine.Cost{Small: 512}
	freedLater  = engine.Cost{Small: 640}
)

func (b *Batch) remove(e *Entry) {
	for _, part := range e.Parts {
		if Kind(part.Kind) == Attached {
			continue // see Sweep
		}
		for name := range chunks(part) {
			b.delete(name)
		}
	}
	b.delete(idName(Vector, e.ID))
	b.count(e, countOut)
	b.entries[e.Key] = nil
	b.Removed = append(b.Removed, e.ID)
	b.commit.Freed = b.commit.Freed.Plus(e.cost()).Plus(freedAtOnce)
}

// The head's sums are modulo 2^64.
const (
	countIn  uint64 = 1
	countOut uint64 = math.MaxUint64
)

func (b *Batch) count(e *Entry, sign uint64) {
	h := &b.Head
	h.Images += sign
	h.Digest += sign * Digest(e.ID)
	h.FileBytes += sign * uint64(e.Part(File).Size)
	h.RasterBytes += sign * uint64(e.Part(Raster).Size)
	h.MetadataBytes += sign * uint64(e.Part(Metadata).Size+e.Part(Attached).Size)
	h.LargeBytes += sign * uint64(e.cost().Large)
}

// set writes a record. One with no body is a tombstone.
func (b *Batch) set(f frame.Frame) {
	f.Commit = b.Head.Commit
	b.Head.LargestRecord = max(b.Head.LargestRecord, uint64(len(f.Body)))
	write := engine.Write{Name: f.Name, Value: b.Last.store.magic.Encode(f), Tombstone: len(f.Body) == 0}
	b.commit.Writes = append(b.commit.Writes, write)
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
	for key, e := range b.entries {
		var body []byte
		if e != nil {
			body = e.Append(nil)
		}
		b.setTwice(entryPrefix+key, body)
	}
	if len(b.Removed) > 0 {
		b.set(frame.New(idName(journal, b.Head.Commit), codec.AppendIDs(nil, b.Removed)))
	}
	b.setTwice(headName, b.Head.Append(nil))
	b.commit.Head = b.Head
	return b.turn.Commit(b.Last.ctx, &b.commit)
}
