package records

import (
	"bytes"
	"cmp"
	"iter"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// An Entry is a key's entry in the catalogue.
type Entry struct {
	Key string
	codec.Entry
}

// Part returns the entry's part of some kind. Its size is 0 if there is none.
func (e *Entry) Part(kind Kind) codec.Part { return e.Entry.Part(byte(kind)) }

// Has reports whether the image has a part of some kind.
func (e *Entry) Has(kind Kind) bool { return e.Part(kind).Size > 0 }

// chunks yields the name and the size of each record of a part. Only a file has
// more than one.
func chunks(p codec.Part) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		if Kind(p.Kind) != File {
			if p.Size > 0 {
				yield(idName(Kind(p.Kind), p.ID), p.Size)
			}
			return
		}
		for from := 0; from < p.Size; from += engine.ChunkSize {
			name := append(idName(File, p.ID), byte(from/engine.ChunkSize))
			if !yield(name, min(engine.ChunkSize, p.Size-from)) {
				return
			}
		}
	}
}

// cost is that of the entry's parts.
func (e *Entry) cost() (total engine.Cost) {
	for _, part := range e.Parts {
		for name, size := range chunks(part) {
			total = total.Plus(engine.CostOf(len(name), size))
		}
	}
	return total
}

var errCopiesDiffer = fault.Corrupt("the two copies of the catalogue differ")

// getTwice looks for records that are kept in two copies.
func (r Reader) getTwice(names ...string) ([]Found, error) {
	var both [][]byte
	for _, name := range names {
		both = append(both, copyName(frame.Copies[0], name), copyName(frame.Copies[1], name))
	}
	copies, err := r.get(both...)
	if err != nil {
		return nil, err
	}
	found := make([]Found, len(names))
	for i := range found {
		first, second := copies[2*i], copies[2*i+1]
		switch damage := cmp.Or(first.Damage, second.Damage); {
		case damage != nil:
			found[i].Damage = damage
		case !bytes.Equal(first.Body, second.Body):
			found[i].Damage = errCopiesDiffer
		case first.Body == nil:
			found[i].Damage = r.store.partial
		default:
			found[i].Body = first.Body
		}
	}
	return found, nil
}

// scanTwice yields the records that are kept in two copies and have a prefix, from
// a name on. An error with a name concerns that record alone; one without is the last.
func (r Reader) scanTwice(prefix, from string) iter.Seq2[named, error] {
	scan := func(first byte) iter.Seq2[named, error] {
		return r.scan(copyName(first, prefix), copyName(first, from))
	}
	return func(yield func(named, error) bool) {
		nextCopy, stop := iter.Pull2(scan(frame.Copies[1]))
		defer stop()
		for first, err := range scan(frame.Copies[0]) {
			second, secondErr, more := nextCopy()
			err = cmp.Or(err, secondErr)
			if err == nil && (!more || !bytes.Equal(first.name[1:], second.name[1:])) {
				err = errCopiesDiffer
			}
			if err != nil {
				yield(named{}, err)
				return
			}
			if first.body == nil || !bytes.Equal(first.body, second.body) {
				err = fault.Corrupt("the catalogue has a wrong checksum")
			}
			if !yield(named{first.name[1:], first.body}, err) {
				return
			}
		}
		if _, err, more := nextCopy(); more {
			yield(named{}, cmp.Or(err, errCopiesDiffer))
		} else if r.store.partial != nil {
			yield(named{}, r.store.partial)
		}
	}
}

// Head returns the head.
func (r Reader) Head() (head codec.Head, err error) {
	found, err := r.getTwice(headName)
	if err != nil {
		return head, err
	}
	if found[0].Damage != nil {
		return head, found[0].Damage
	}
	if err := head.Decode(found[0].Body); err != nil {
		return codec.Head{}, fault.Corrupt("%w", err)
	}
	return head, nil
}

func decodeEntry(key string, body []byte) (*Entry, error) {
	e := &Entry{Key: key}
	if err := e.Decode(body); err != nil {
		return e, fault.Corrupt("%w", err)
	}
	return e, nil
}

// entry is the entry in a record of the catalogue, or nil if there is no record.
func (f Found) entry(key string) (*Entry, error) {
	if f.Body == nil {
		return nil, f.Damage
	}
	return decodeEntry(key, f.Body)
}

// Entry returns nil if the key is not stored.
func (r Reader) Entry(key string) (*Entry, error) {
	found, err := r.getTwice(entryPrefix + key)
	if err != nil {
		return nil, err
	}
	return found[0].entry(key)
}

// Entries yields, by key, the entries whose keys have a prefix. An error with
// an entry concerns that key alone; one without is the last.
func (r Reader) Entries(prefix string) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		for record, damage := range r.scanTwice(entryPrefix+prefix, entryPrefix+prefix) {
			if record.name == nil {
				yield(nil, damage)
				return
			}
			e, err := decodeEntry(string(record.name[len(entryPrefix):]), record.body)
			if !yield(e, cmp.Or(damage, err)) {
				return
			}
		}
	}
}

// ErrUncatalogued reports an ID that no entry has.
var ErrUncatalogued = fault.Corrupt("the index has an image that the catalogue lacks")

// EntryByID reads the whole catalogue. It is for when a record that otherwise
// gives the key is damaged.
func (r Reader) EntryByID(id uint64) (*Entry, error) {
	for e, err := range r.Entries("") {
		if e == nil || e.ID == id {
			return e, err
		}
	}
	return nil, ErrUncatalogued
}
