package store

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/codec"
)

// ErrBatchFull says to commit the batch and add to another.
var ErrBatchFull = errors.New("batch is full")

// A Batch becomes one Badger transaction. It lives within the writer's turn.
type Batch struct {
	Head    codec.Head // as it will be; the caller may change its Training
	Removed []uint64   // the IDs of the images that it deletes or replaces

	s       *Store
	entries map[string]*Entry // by key; nil if deleted
	writes  []*badger.Entry
	deletes [][]byte
	cost    Cost
	freed   Cost
}

// NewBatch starts the next commit.
func (s *Store) NewBatch() *Batch {
	b := &Batch{Head: s.head, s: s, entries: map[string]*Entry{}}
	b.Head.Commit++
	return b
}

// A claim is how much of a nearly full disk some writes may take.
type claim int

const (
	adding   claim = iota // must leave the room to delete and compact
	deleting              // may use the reserve, but for what compaction needs
	moving                // may use all of it, as it gives more back
)

// admit makes sure of the room for more.
func (b *Batch) admit(more Cost, why claim) error {
	s, total := b.s, b.cost.Plus(1, more)
	if err := s.Unwritable(); err != nil {
		return err
	}
	if err := total.Check(); err != nil {
		if b.cost != (Cost{}) {
			return ErrBatchFull
		}
		return err
	}
	if why == adding {
		err := s.need(s.usage.toGrow(total.forTables, total.forLogs))
		// Nothing needs merging before a table is written, and the wait spares a
		// short run the check that must come first.
		if err == nil && s.engine.merging == mergeNever && s.usage.unflushed.Load() > memTableSize/2 {
			err = s.restart(mergeWhenDue, nil)
		}
		return err
	}
	if s.engine.merging != mergeNever && s.need(s.usage.toMerge(total.forTables).plus(total.forLogs, 0)) != nil {
		if err := s.restart(mergeNever, nil); err != nil {
			return err
		}
	}
	last := forDeletes
	if why == moving {
		last = forMoves
	}
	makeRoom := func() error { return s.makeRoom(s.usage.toFlush(total.forTables).plus(total.forLogs, 0), last) }
	err := makeRoom()
	if errors.Is(err, ErrDiskFull) && s.usage.unflushed.Load() > stopSlack {
		// What is unflushed holds its room twice, until it is in a table.
		if err = s.restart(mergeNever, nil); err == nil {
			err = makeRoom()
		}
	}
	return err
}

func (b *Batch) spend(more Cost, why claim) error {
	err := b.admit(more, why)
	if err == nil {
		b.cost = b.cost.Plus(1, more)
	}
	return err
}

// Add adds all of some writes, each to a different key, or none.
func (b *Batch) Add(writes []*Write) error {
	var more Cost
	olds, why := make([]*Entry, len(writes)), deleting
	for i, w := range writes {
		var known bool
		if olds[i], known = b.entries[w.Key]; !known {
			var err error
			if olds[i], err = b.s.At(b.s.head.Commit).Entry(w.Key); err != nil {
				return fmt.Errorf("%q: %w", w.Key, err)
			}
		}
		if more = more.Plus(1, w.Cost()); w.bodies != nil {
			why = adding
		}
	}
	if err := b.spend(more, why); err != nil {
		return err
	}
	for i, w := range writes {
		if olds[i] != nil {
			b.remove(olds[i])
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
	b.count(&w.Entry, 1)
	b.entries[w.Key] = &w.Entry
	w.parts(func(name []byte, from, size int) { b.set(newFrame(name, w.bodies[Kind(name[0])][from:][:size])) })
	for _, kind := range []Kind{Vector, Features} {
		b.set(newFrame(idName(kind, w.ID), w.bodies[kind]))
	}
}

func (b *Batch) remove(e *Entry) {
	b.count(e, math.MaxUint64)
	b.entries[e.Key] = nil
	b.Removed = append(b.Removed, e.ID)
	b.freed = b.freed.Plus(1, e.cost()).Plus(1, Cost{forTables: 512})
	e.parts(func(name []byte, _, _ int) {
		if Kind(name[0]) != Attached { // see Sweep
			b.deletes = append(b.deletes, name)
		}
	})
	b.deletes = append(b.deletes, idName(Vector, e.ID))
}

// count adds an image to the head's sums, n times modulo 2^64.
func (b *Batch) count(e *Entry, n uint64) {
	h := &b.Head
	h.Images += n
	h.Digest += n * Digest(e.ID)
	h.FileBytes += n * uint64(e.Stored.File)
	h.RasterBytes += n * uint64(e.Stored.Raster)
	h.MetadataBytes += n * uint64(e.Stored.Metadata+e.Stored.Attached)
	h.LoggedBytes += n * uint64(e.cost().forLogs)
}

func (b *Batch) set(f frame) {
	f.commit = b.Head.Commit
	b.Head.LargestRecord = max(b.Head.LargestRecord, uint64(len(f.body)))
	e := badger.NewEntry(f.name, b.s.magic.encode(f))
	if len(f.body) == 0 {
		// Badger treats an expired value as a deletion, but keeps its bytes,
		// which a rescue can find.
		e.ExpiresAt = 1
	}
	b.writes = append(b.writes, e)
}

func (b *Batch) setBoth(name string, body []byte) {
	for _, kind := range copies {
		b.set(newFrame(copyName(kind, name), body))
	}
}

// replace adds a record that the catalogue does not count.
func (b *Batch) replace(f frame, why claim) error {
	err := b.spend(cost(len(f.name), len(f.body)), why)
	if err == nil {
		b.set(f)
	}
	return err
}

// Set writes a derived record: a basis, the tally, or the vector or features of
// an image that is not swept yet. Only the tally is sure to fit on a full disk.
func (b *Batch) Set(kind Kind, id uint64, body []byte) error {
	why := adding
	if kind == Tally {
		why = deleting
	}
	return b.replace(newFrame(idName(kind, id), body), why)
}

// DropOldBases deletes all but the one that the head names.
func (b *Batch) DropOldBases() error {
	for r, err := range b.s.At(b.s.head.Commit).Records(Basis, 0) {
		if err != nil {
			return err
		}
		if r.ID != b.Head.Basis {
			b.deletes = append(b.deletes, idName(Basis, r.ID))
		}
	}
	return nil
}

// Commit makes the batch durable. No snapshot before the commit oldest may be
// in use from then on.
func (b *Batch) Commit(oldest uint64) error {
	s := b.s
	if err := b.admit(Cost{}, moving); err != nil {
		return err
	}
	for key, e := range b.entries {
		var body []byte
		if e != nil {
			body = e.Append(nil)
		}
		b.setBoth(entryPrefix+key, body)
	}
	if len(b.Removed) > 0 {
		b.set(newFrame(idName(kindJournal, b.Head.Commit), codec.AppendIDs(nil, b.Removed)))
	}
	b.setBoth(headName, b.Head.Append(nil))
	if err := s.engine.use(b.write); errors.Is(err, ErrTxnTooLarge) {
		return err
	} else if err != nil {
		return s.fail(err)
	}
	if slices.ContainsFunc(s.nextFiles[:], s.dir.has) {
		if _, err := s.noteFiles(); err != nil {
			return s.fail(err)
		}
	}
	if err := s.Unwritable(); err != nil {
		return err
	}
	s.head = b.Head
	s.usage.unflushed.Add(b.cost.forTables + 512)
	s.usage.logs.Add(b.cost.forLogs)
	s.usage.deadInTables.Add(b.freed.forTables)
	s.keepReserve()
	return s.Release(oldest)
}

func (b *Batch) write(db *badger.DB) error {
	txn := db.NewTransactionAt(b.s.head.Commit, true)
	defer txn.Discard()
	var err error
	for _, e := range b.writes {
		err = errors.Join(err, txn.SetEntry(e))
	}
	for _, name := range b.deletes { // last, as an image may come and go in one batch
		err = errors.Join(err, txn.Delete(name))
	}
	if errors.Is(err, badger.ErrTxnTooBig) {
		return fmt.Errorf("%w: it deletes too many large files; delete them in several", ErrTxnTooLarge)
	} else if err != nil {
		return err
	}
	return txn.CommitAt(b.Head.Commit, nil)
}

// Release lets merges drop what only snapshots before a commit could see. The
// caller has the writer's turn.
func (s *Store) Release(oldest uint64) error {
	s.oldest = max(s.oldest, oldest)
	s.usage.liveInLogs.Store(int64(s.head.LoggedBytes))
	return s.engine.use(func(db *badger.DB) error {
		db.SetDiscardTs(s.oldest)
		return nil
	})
}
