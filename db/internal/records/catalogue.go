package records

import (
	"bytes"
	"cmp"
	"iter"
	"strings"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// An Entry is a key's entry in the catalogue. That of a plain value has only a part,
// or else is Inline.
type Entry struct {
	Space Space
	Key   string
	codec.Entry
	Inline []byte
}

// Name is the same for entries of one key in one space.
func (e *Entry) Name() string { return e.Space.Name(e.Key) }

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

func costOf(parts ...codec.Part) (total engine.Cost) {
	for _, part := range parts {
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

func (e *Entry) encode() []byte {
	if e.Space == Images {
		return e.Append(nil)
	}
	part := e.Part(Plain)
	return (&codec.Plain{ID: part.ID, Size: part.Size, Inline: e.Inline}).Append(nil)
}

func decodeEntry(space Space, key string, body []byte) (e *Entry, err error) {
	e = &Entry{Space: space, Key: key}
	if space == Images {
		err = e.Decode(body)
	} else {
		var plain codec.Plain
		err = plain.Decode(body)
		e.Inline = plain.Inline
		if plain.ID != 0 {
			e.Parts = []codec.Part{{Kind: byte(Plain), ID: plain.ID, Size: plain.Size}}
		}
	}
	if err != nil {
		return e, fault.Corrupt("%w", err)
	}
	return e, nil
}

// entry is the entry in a record of the catalogue, or nil if there is no record.
func (f Found) entry(space Space, key string) (*Entry, error) {
	if f.Body == nil {
		return nil, f.Damage
	}
	return decodeEntry(space, key, f.Body)
}

// EntryIn returns nil if the key is not stored.
func (r Reader) EntryIn(space Space, key string) (*Entry, error) {
	found, err := r.getTwice(space.Name(key))
	if err != nil {
		return nil, err
	}
	return found[0].entry(space, key)
}

// Entry is EntryIn for an image.
func (r Reader) Entry(key string) (*Entry, error) { return r.EntryIn(Images, key) }

// EntryOfEach is Entry for several keys, in one call to the engine.
func (r Reader) EntryOfEach(keys []string) ([]*Entry, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = Images.Name(key)
	}
	found, err := r.getTwice(names...)
	entries := make([]*Entry, len(keys))
	for i := 0; err == nil && i < len(keys); i++ {
		entries[i], err = found[i].entry(Images, keys[i])
	}
	return entries, err
}

// A Range is the keys of a space that have a prefix and come after one.
type Range struct {
	Space         Space
	Prefix, After string
}

// Holds reports whether a key is in the range.
func (r Range) Holds(space Space, key string) bool {
	return space == r.Space && strings.HasPrefix(key, r.Prefix) && key > r.After
}

// EntriesIn yields entries by key. An error with an entry concerns that key alone;
// one without is the last.
func (r Reader) EntriesIn(keys Range) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		from := max(keys.Prefix, keys.After+"\x00")
		for record, damage := range r.scanTwice(keys.Space.Name(keys.Prefix), keys.Space.Name(from)) {
			if record.name == nil {
				yield(nil, damage)
				return
			}
			e, err := decodeEntry(keys.Space, string(record.name[1:]), record.body)
			if !yield(e, cmp.Or(damage, err)) {
				return
			}
		}
	}
}

// Entries is EntriesIn for the images whose keys have a prefix.
func (r Reader) Entries(prefix string) iter.Seq2[*Entry, error] {
	return r.EntriesIn(Range{Prefix: prefix})
}

// Value reads the plain value of an entry. It is not nil.
func (r Reader) Value(e *Entry) ([]byte, error) {
	if e.Inline != nil {
		return e.Inline, nil
	}
	return r.Part(e, Plain)
}
