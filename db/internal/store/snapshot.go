package store

import (
	"bytes"
	"errors"
	"iter"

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
func (v Snapshot) find(dst, name []byte, what string) (_ []byte, found bool, err error) {
	intact := true
	err = v.s.source.get(v.commit, name, func(value []byte) {
		var body []byte
		body, intact = v.s.magic.open(value, name)
		dst, found = append(dst, body...), true
	})
	if err == nil && !intact {
		err = corrupt("%s has a wrong checksum", what)
	}
	return dst, found, err
}

// read is find, for a record that must exist.
func (v Snapshot) read(dst, name []byte, what string) ([]byte, error) {
	dst, found, err := v.find(dst, name, what)
	if err == nil && !found {
		err = corrupt("%s is missing", what)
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
		if bodies[i], _, err = v.find(nil, copyName(kind, name), "the catalogue"); err != nil {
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
			from = append(bytes.Clone(batch[size-1].name), 0)
		}
	}
}

// Raster returns an image's key and its encoded raster.
func (v Snapshot) Raster(id uint64) (key string, raster []byte, err error) {
	body, err := v.read(nil, idName(kindRaster, id), "the raster")
	if err != nil {
		return "", nil, err
	}
	if key, raster, err = codec.DecodeKeyed(body); err != nil {
		return "", nil, corrupt("%v", err)
	}
	return key, raster, nil
}

// File returns nil if only the index is kept.
func (v Snapshot) File(e *Entry) (data []byte, err error) {
	if e.Stored.File > 0 {
		data = make([]byte, 0, e.Stored.File)
	}
	for chunk := 0; chunk*chunkSize < e.Stored.File && err == nil; chunk++ {
		data, err = v.read(data, chunkName(e.ID, chunk), "the file")
	}
	return data, err
}

// Metadata returns nil if there is none.
func (v Snapshot) Metadata(e *Entry) ([]byte, error) {
	if e.Stored.Metadata == 0 {
		return nil, nil
	}
	return v.read(nil, idName(kindMetadata, e.ID), "the metadata")
}

// Vector returns an image's encoded vector.
func (v Snapshot) Vector(id uint64) ([]byte, error) {
	return v.read(nil, idName(kindVector, id), "the vector")
}

// A Vector is an image's encoded vector.
type Vector struct {
	ID   uint64
	Body []byte // nil if it is damaged
}

// Vectors yields them in order from an ID on, each valid until the next. Only
// the head's count and digest can tell that they were all, and no others.
func (v Snapshot) Vectors(from uint64) iter.Seq2[Vector, error] {
	return func(yield func(Vector, error) bool) {
		for r, err := range v.records([]byte{kindVector}, idName(kindVector, from)) {
			if err != nil {
				yield(Vector{}, err)
			} else if len(r.name) == idNameLength && !yield(Vector{nameID(r.name), r.body}, nil) {
				return
			}
		}
	}
}

// Basis returns an encoded basis.
func (v Snapshot) Basis(id uint64) ([]byte, error) {
	return v.read(nil, idName(kindBasis, id), "the basis")
}
