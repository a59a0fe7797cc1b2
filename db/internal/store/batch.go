package store

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/codec"
)

// MaxKeySize is the longest key, in bytes: any path on Linux fits.
const MaxKeySize = 4096

// A Badger transaction holds 15% of a memory table, and under 4 GiB in all.
const (
	maxForTables   = 8 << 20
	maxForLogs     = 2 << 30
	maxBatchImages = 1 << 14 // more than fit in maxForTables
)

// A Cost is the bytes that some writes add to the tables and to the logs.
type Cost struct{ forTables, forLogs int64 }

// Plus adds costs, or with sign -1 subtracts them.
func (c Cost) Plus(sign int64, other Cost) Cost {
	return Cost{c.forTables + sign*other.forTables, c.forLogs + sign*other.forLogs}
}

// Check fails if one commit cannot hold that much.
func (c Cost) Check() error {
	if c.forTables > maxForTables || c.forLogs > maxForLogs {
		return fmt.Errorf("%w: it can hold 2 GiB of files and 8 MiB of keys and small records, or about 4,000 photos; "+
			"commit what it has and go on in another", ErrTxnTooLarge)
	}
	return nil
}

// cost bounds what one record takes. Badger adds a header and a version to it,
// and limits a transaction's count of records as if each had 96 bytes or more.
func cost(nameSize, bodySize int) Cost {
	value := int64(frameOverhead + nameSize + bodySize)
	if value < valueThreshold {
		return Cost{forTables: max(value+int64(nameSize)+24, 100)}
	}
	return Cost{forTables: 100, forLogs: value + int64(nameSize) + 20}
}

// parts calls visit with each of an image's write-once records but its vector.
func (e *Entry) parts(visit func(name []byte, from, size int)) {
	visit(idName(kindRaster, e.ID), 0, e.Stored.Raster)
	if e.Stored.Metadata > 0 {
		visit(idName(kindMetadata, e.ID), 0, e.Stored.Metadata)
	}
	for from := 0; from < e.Stored.File; from += chunkSize {
		visit(chunkName(e.ID, from/chunkSize), from, min(chunkSize, e.Stored.File-from))
	}
}

func (e *Entry) cost() (c Cost) {
	e.parts(func(name []byte, _, size int) { c = c.Plus(1, cost(len(name), size)) })
	return c
}

// A Write replaces or deletes the image under a key.
type Write struct {
	Entry
	bodies map[byte][]byte // by kind; nil for a deletion
}

// Put returns the write that stores an image. It sets the entry's stored sizes
// now, and its ID when it is added to a batch.
func Put(e Entry, file, raster, vector, metadata []byte) *Write {
	raster = codec.AppendKeyed(nil, e.Key, raster)
	e.Stored = codec.Sizes{File: len(file), Raster: len(raster), Metadata: len(metadata)}
	return &Write{e, map[byte][]byte{kindFile: file, kindRaster: raster, kindVector: vector, kindMetadata: metadata}}
}

// Delete returns the write that deletes a key.
func Delete(key string) *Write { return &Write{Entry: Entry{Key: key}} }

// SetVector replaces the vector of a Put.
func (w *Write) SetVector(vector []byte) { w.bodies[kindVector] = vector }

// Cost allows for deleting an image that the key has now.
func (w *Write) Cost() Cost {
	entry := cost(2+len(w.Key), 48)
	c := Cost{forTables: 2*entry.forTables + 4*100}
	if w.bodies != nil {
		c = c.Plus(1, w.cost()).Plus(1, cost(idNameLength, len(w.bodies[kindVector])))
	}
	return c
}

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

// admit makes sure of the room for more. What does not add images may use the
// room that what does must leave.
func (b *Batch) admit(more Cost, grows bool) error {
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
	if grows {
		err := s.need(s.usage.toGrow(total.forTables, total.forLogs))
		if err == nil && s.engine.merging == mergeNever {
			err = s.restart(mergeWhenDue, nil)
		}
		return err
	}
	if s.engine.merging != mergeNever && s.need(s.usage.toMerge(total.forTables).plus(total.forLogs, 0)) != nil {
		if err := s.restart(mergeNever, nil); err != nil {
			return err
		}
	}
	return s.makeRoom(s.usage.toFlush(total.forTables).plus(total.forLogs, 0))
}

// Add adds all of some writes, each to a different key, or none.
func (b *Batch) Add(writes []*Write) error {
	var more Cost
	olds, grows := make([]*Entry, len(writes)), false
	for i, w := range writes {
		var known bool
		if olds[i], known = b.entries[w.Key]; !known {
			var err error
			if olds[i], err = b.s.At(b.s.head.Commit).Entry(w.Key); err != nil {
				return fmt.Errorf("%q: %w", w.Key, err)
			}
		}
		more, grows = more.Plus(1, w.Cost()), grows || w.bodies != nil
	}
	if err := b.admit(more, grows); err != nil {
		return err
	}
	b.cost = b.cost.Plus(1, more)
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
	w.parts(func(name []byte, from, size int) { b.set(newFrame(name, w.bodies[name[0]][from:][:size])) })
	b.set(newFrame(idName(kindVector, w.ID), w.bodies[kindVector]))
}

func (b *Batch) remove(e *Entry) {
	b.count(e, math.MaxUint64)
	b.entries[e.Key] = nil
	b.Removed = append(b.Removed, e.ID)
	b.freed = b.freed.Plus(1, e.cost()).Plus(1, Cost{forTables: 512})
	e.parts(func(name []byte, _, _ int) { b.deletes = append(b.deletes, name) })
	b.deletes = append(b.deletes, idName(kindVector, e.ID))
}

// count adds an image to the head's sums, n times modulo 2^64.
func (b *Batch) count(e *Entry, n uint64) {
	h := &b.Head
	h.Images += n
	h.Digest += n * Digest(e.ID)
	h.FileBytes += n * uint64(e.Stored.File)
	h.RasterBytes += n * uint64(e.Stored.Raster)
	h.MetadataBytes += n * uint64(e.Stored.Metadata)
	h.LoggedBytes += n * uint64(e.cost().forLogs)
}

func (b *Batch) set(f frame) {
	f.commit = b.Head.Commit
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
func (b *Batch) replace(f frame, grows bool) error {
	more := cost(len(f.name), len(f.body))
	if err := b.admit(more, grows); err != nil {
		return err
	}
	b.cost = b.cost.Plus(1, more)
	b.set(f)
	return nil
}

// SetVector replaces the vector of an image that exists.
func (b *Batch) SetVector(id uint64, vector []byte) error {
	return b.replace(newFrame(idName(kindVector, id), vector), true)
}

// SetBasis stores a basis.
func (b *Batch) SetBasis(id uint64, basis []byte) error {
	return b.replace(newFrame(idName(kindBasis, id), basis), true)
}

// DropOldBases deletes all but the one that the head names.
func (b *Batch) DropOldBases() error {
	for r, err := range b.s.At(b.s.head.Commit).records([]byte{kindBasis}, []byte{kindBasis}) {
		if err != nil {
			return err
		}
		if !slices.Equal(r.name, idName(kindBasis, b.Head.Basis)) {
			b.deletes = append(b.deletes, slices.Clone(r.name))
		}
	}
	return nil
}

// Commit makes the batch durable. No snapshot before the commit oldest may be
// in use from then on.
func (b *Batch) Commit(oldest uint64) error {
	s := b.s
	if err := b.admit(Cost{}, false); err != nil {
		return err
	}
	for key, e := range b.entries {
		var body []byte
		if e != nil {
			body = e.Append(nil)
		}
		b.setBoth(entryPrefix+key, body)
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
	s.growReserve()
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
