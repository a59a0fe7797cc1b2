package records

import (
	"math"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// Foresee reads, in one call to the engine, what adding some writes will need.
func (b *Batch) Foresee(writes []*Write) error {
	var names []string
	for _, w := range writes {
		name := w.Name()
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

// replacedBy returns the entry that a foreseen write would replace, or nil.
func (b *Batch) replacedBy(w *Write) (*Entry, error) {
	name := w.Name()
	if e, ok := b.entries[name]; ok {
		return e, nil
	}
	e, err := b.known[name].entry(w.Space, w.Key)
	if err == nil && e != nil && w.mayKeepFileOf(e) {
		return b.Last.Completed(e)
	}
	return e, err
}

func (w *Write) mayKeepFileOf(e *Entry) bool {
	return w.MayKeepFile() && e.Has(File) && e.Size == w.Size
}

// Add adds all of a transaction's writes, each to a different key, or none.
func (b *Batch) Add(writes []*Write) error {
	if err := b.Foresee(writes); err != nil {
		return err
	}
	var cost engine.Cost
	claim := engine.Deleting
	replaced := make([]*Entry, len(writes))
	for i, w := range writes {
		e, err := b.replacedBy(w)
		if err != nil {
			return fault.OfKey(w.Key, err)
		}
		replaced[i] = e
		cost = cost.Plus(w.Cost())
		if !w.Deletes() {
			claim = engine.Adding
		}
	}
	if err := b.spend(cost, claim); err != nil {
		return err
	}
	kept := map[codec.Part]bool{}
	for i, w := range writes {
		if e := replaced[i]; e != nil && w.mayKeepFileOf(e) && e.Hash == w.Hash {
			w.KeepFile(e)
		}
		for _, part := range w.Parts {
			if part.ID != 0 {
				kept[part] = true
			}
		}
	}
	for _, e := range replaced {
		if e != nil {
			b.remove(e, kept)
		}
	}
	for i, w := range writes {
		if w.amended && (replaced[i] == nil || replaced[i].ID != w.ID) {
			b.noteRename(w.ID)
		}
		if !w.Deletes() {
			b.put(w)
		}
	}
	return nil
}

func (b *Batch) put(w *Write) {
	var partID uint64
	if w.AddsImage() {
		partID = b.addImage(w)
	} else {
		b.ownIDs++
		partID = ownID(b.Head.Commit, b.ownIDs)
	}
	for i := range w.Parts {
		part := &w.Parts[i]
		if part.ID != 0 {
			continue
		}
		part.ID = partID
		if b.inPlace(*part) {
			part.ID = w.ID
		}
		rest := w.bodies[Kind(part.Kind)]
		for name, size := range chunks(*part) {
			var staged engine.Staged
			if Kind(part.Kind) == File && w.Staged != nil {
				staged = w.Staged[(part.Size-len(rest))/engine.ChunkSize]
			}
			b.setStaged(frame.New(name, rest[:size]), staged)
			rest = rest[size:]
		}
	}
	if w.Space == Images {
		b.set(frame.New(idName(label, w.ID), w.label()))
	}
	b.count(&w.Entry, countIn)
	b.entries[w.Name()] = &w.Entry
}

// inPlace reports whether a part keeps its image's ID when it is replaced. On a shared
// engine the metadata does, so that a search can read it along with the label.
func (b *Batch) inPlace(part codec.Part) bool {
	return b.Last.store.shared && Kind(part.Kind) == Metadata
}

// addImage gives an image its ID, and writes the records that its entry does not list.
func (b *Batch) addImage(w *Write) uint64 {
	w.ID = b.Head.NextID
	b.Head.NextID++
	for _, kind := range derivedKinds {
		b.set(frame.New(idName(kind, w.ID), w.bodies[kind]))
	}
	if w.Stale() {
		b.set(frame.New(w.staleName(), []byte{byte(stale)})) // an empty body would be a tombstone
	}
	return w.ID
}

// Estimates of what is freed besides the parts: with any entry, with an image at
// once, and when the image is swept.
var (
	freedWithEntry = engine.Cost{Small: 384}
	freedAtOnce    = engine.Cost{Small: 512}
	freedLater     = engine.Cost{Small: 640}
)

// remove takes an entry out, and deletes all of it that no write has taken over.
func (b *Batch) remove(e *Entry, kept map[codec.Part]bool) {
	b.count(e, countOut)
	b.entries[e.Name()] = nil
	freed := &b.commit.Freed
	*freed = freed.Plus(freedWithEntry)
	for _, part := range e.Parts {
		if kept[part] {
			continue
		}
		*freed = freed.Plus(costOf(part))
		if Kind(part.Kind) == Attached {
			continue // see Sweep
		}
		for name := range chunks(part) {
			if b.inPlace(part) {
				b.set(frame.New(name, nil)) // unlike a deletion, this gives way to a later write
			} else {
				b.delete(name)
			}
		}
	}
	if amended := kept[e.Part(Raster)]; amended || e.Space != Images {
		return
	}
	b.delete(idName(Vector, e.ID))
	if e.Stamp != 0 {
		b.delete(idName(label, e.ID))
	}
	if e.Stamp != 0 && e.Stale() {
		b.delete(e.staleName())
	}
	b.Removed = append(b.Removed, e.ID)
	*freed = freed.Plus(freedAtOnce)
}

// The head's sums are modulo 2^64.
const (
	countIn  uint64 = 1
	countOut uint64 = math.MaxUint64
)

func (b *Batch) count(e *Entry, sign uint64) {
	h := &b.Head
	h.LargeBytes += sign * uint64(costOf(e.Parts...).Large)
	if e.Space == Values {
		h.Values += sign
		h.ValueBytes += sign * uint64(len(e.Inline)+e.Part(Plain).Size)
	}
	if e.Space != Images {
		return
	}
	h.Images += sign
	h.Digest += sign * Digest(e.ID)
	h.FileBytes += sign * uint64(e.Part(File).Size)
	h.RasterBytes += sign * uint64(e.Part(Raster).Size)
	h.MetadataBytes += sign * uint64(e.Part(Metadata).Size+e.Part(Attached).Size)
	if e.Outdated() {
		h.Outdated += sign
	}
	if e.Stale() {
		h.Stale += sign
	}
}
