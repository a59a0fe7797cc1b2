package store

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec"
)

// A source finds unchecked values. They are valid only during the callback,
// which must not call the source.
type source interface {
	get(commit uint64, name []byte, use func(value []byte)) error
	scan(commit uint64, prefix, from []byte, visit func(name, value []byte) bool) error
}

// A Snapshot reads the store as of one commit, which must not be before the
// oldest that any Commit has named. What it returns has been checked.
type Snapshot struct {
	s      *Store
	commit uint64
}

// At returns the snapshot at a commit.
func (s *Store) At(commit uint64) Snapshot { return Snapshot{s, commit} }

// find appends a record's body to dst.
func (v Snapshot) find(dst, name []byte) (_ []byte, found bool, err error) {
	intact := true
	err = v.s.source.get(v.commit, name, func(value []byte) {
		var body []byte
		body, intact = v.s.magic.open(value, name)
		dst, found = append(dst, body...), true
	})
	if err == nil && !intact {
		err = corrupt("%s has a wrong checksum", Kind(name[0]))
	}
	return dst, found, err
}

// read is find, for a record that must exist.
func (v Snapshot) read(dst, name []byte) ([]byte, error) {
	dst, found, err := v.find(dst, name)
	if err == nil && !found {
		err = corrupt("%s is missing", Kind(name[0]))
	}
	if err != nil {
		return nil, err
	}
	return dst, nil
}

var errCopiesDiffer = corrupt("the two copies of the catalogue differ")

// both returns a record that is kept in two copies, or nil if neither exists.
func (v Snapshot) both(name string) ([]byte, error) {
	var bodies [2][]byte
	for i, kind := range copies {
		var err error
		if bodies[i], _, err = v.find(nil, copyName(kind, name)); err != nil {
			return nil, err
		}
	}
	if !bytes.Equal(bodies[0], bodies[1]) {
		return nil, errCopiesDiffer
	}
	return bodies[0], nil
}

// An Entry is a key's entry in the catalogue.
type Entry struct {
	Key string
	codec.Entry
}

func decodeEntry(key string, body []byte) (*Entry, error) {
	e := &Entry{Key: key}
	if err := e.Decode(body); err != nil {
		return e, corrupt("%v", err)
	}
	return e, nil
}

// Entry returns nil if the key is not stored.
func (v Snapshot) Entry(key string) (*Entry, error) {
	body, err := v.both(entryPrefix + key)
	if err != nil {
		return nil, err
	}
	if body == nil {
		return nil, v.s.partial
	}
	return decodeEntry(key, body)
}

// Entries yields, by key, the entries whose keys have a prefix. An error with
// an entry concerns that key alone; one without is the last.
func (v Snapshot) Entries(prefix string) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		first, second := copyName(kindFirstCopy, entryPrefix+prefix), copyName(kindSecondCopy, entryPrefix+prefix)
		next, stop := iter.Pull2(v.records(second, second))
		defer stop()
		for a, err := range v.records(first, first) {
			b, errB, ok := next()
			if err = errors.Join(err, errB); err == nil && (!ok || !bytes.Equal(a.name[1:], b.name[1:])) {
				err = errCopiesDiffer
			}
			if err != nil {
				yield(nil, err)
				return
			}
			e, err := decodeEntry(string(a.name[1+len(entryPrefix):]), a.body)
			if a.body == nil || !bytes.Equal(a.body, b.body) {
				err = corrupt("the catalogue has a wrong checksum")
			}
			if !yield(e, err) {
				return
			}
		}
		if _, _, ok := next(); ok {
			yield(nil, errCopiesDiffer)
		} else if v.s.partial != nil {
			yield(nil, v.s.partial)
		}
	}
}

// A record has a nil body if it is damaged.
type record struct{ name, body []byte }

// records yields in order, from a name on, each record until the next. It reads
// in batches, so that the caller's code never runs within Badger.
func (v Snapshot) records(prefix, from []byte) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		var batch []record
		var buf []byte
		keep := func(b []byte) []byte {
			buf = append(buf, b...)
			return buf[len(buf)-len(b):]
		}
		for size := 8; ; size = min(4*size, 2048) {
			batch, buf = batch[:0], buf[:0]
			err := v.s.source.scan(v.commit, prefix, from, func(name, value []byte) bool {
				r := record{name: keep(name)}
				if body, ok := v.s.magic.open(value, name); ok {
					r.body = keep(body)
				}
				batch = append(batch, r)
				return len(batch) < size
			})
			if err != nil {
				yield(record{}, err)
				return
			}
			for _, r := range batch {
				if !yield(r, nil) {
					return
				}
			}
			if len(batch) < size {
				return
			}
			if bytes.Compare(batch[size-1].name, from) < 0 {
				yield(record{}, corrupt("a table is out of order"))
				return
			}
			from = append(bytes.Clone(batch[size-1].name), 0)
		}
	}
}

// Read returns a record that must exist.
func (v Snapshot) Read(kind Kind, id uint64) ([]byte, error) { return v.read(nil, idName(kind, id)) }

// Find returns a record, or nil if there is none.
func (v Snapshot) Find(kind Kind, id uint64) ([]byte, error) {
	body, _, err := v.find(nil, idName(kind, id))
	return body, err
}

// ReadKeyed returns a raster or a record of features, and its image's key.
func (v Snapshot) ReadKeyed(kind Kind, id uint64) (key string, value []byte, err error) {
	body, err := v.Read(kind, id)
	if err != nil {
		return "", nil, err
	}
	if key, value, err = codec.DecodeKeyed(body); err != nil {
		return "", nil, corrupt("%v", err)
	}
	return key, value, nil
}

// Part returns an image's file, metadata or attached vectors, or nil if it has none.
func (v Snapshot) Part(e *Entry, kind Kind) (data []byte, err error) {
	e.parts(func(name []byte, _, _ int) {
		if Kind(name[0]) == kind && err == nil {
			data, err = v.read(slices.Grow(data, e.size(kind)-len(data)), name)
		}
	})
	return data, err
}

// A Record is one of a kind that is named by an ID.
type Record struct {
	ID   uint64
	Body []byte // nil if it is damaged
}

// Records yields them in order from an ID on, each valid until the next. Only a
// mark's count and digest can tell that they were all, and no others.
func (v Snapshot) Records(kind Kind, from uint64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, err := range v.records([]byte{byte(kind)}, idName(kind, from)) {
			if err != nil {
				yield(Record{}, err)
			} else if len(r.name) == idNameLength && !yield(Record{nameID(r.name), r.body}, nil) {
				return
			}
		}
	}
}
