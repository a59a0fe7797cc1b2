package records

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Reader reads the store at one point, for one call. What it returns has been
// checked.
type Reader struct {
	ctx   context.Context
	store *Store
	point engine.Point
}

// At returns a reader of a point that the engine still holds.
func (s *Store) At(ctx context.Context, point engine.Point) Reader { return Reader{ctx, s, point} }

// Context is that of the call.
func (r Reader) Context() context.Context { return r.ctx }

// Timeline is that of the reader's point.
func (r Reader) Timeline() uint64 { return r.point.Timeline }

// A Found is the outcome of looking for one record. The body is nil if there is
// no such record, and also if it is damaged.
type Found struct {
	Body   []byte
	Damage error
}

// Required returns the body of a record that must exist.
func (f Found) Required(kind Kind) ([]byte, error) {
	if f.Body == nil && f.Damage == nil {
		return nil, fault.Corrupt("%s is missing", kind)
	}
	return f.Body, f.Damage
}

// get looks for several records in one call to the engine.
func (r Reader) get(names ...[]byte) ([]Found, error) {
	found := make([]Found, len(names))
	if len(names) == 0 {
		return nil, nil
	}
	err := r.store.engine.Get(r.ctx, r.point, names, func(i int, value []byte) {
		body, intact := r.store.magic.Open(value, names[i])
		if intact {
			found[i].Body = bytes.Clone(body)
		} else {
			found[i].Damage = fault.Corrupt("%s has a wrong checksum", Kind(names[i][0]))
		}
	})
	return found, err
}

// Fetch looks for the record of one kind of each of some IDs.
func (r Reader) Fetch(kind Kind, ids ...uint64) ([]Found, error) {
	return r.get(idNames(kind, ids)...)
}

// Find returns a record, or nil if there is none.
func (r Reader) Find(kind Kind, id uint64) ([]byte, error) {
	found, err := r.Fetch(kind, id)
	if err != nil {
		return nil, err
	}
	return found[0].Body, found[0].Damage
}

// Read returns a record that must exist.
func (r Reader) Read(kind Kind, id uint64) ([]byte, error) {
	body, err := r.Find(kind, id)
	return Found{body, err}.Required(kind)
}

// Parts returns those of an image's parts that are of some kinds, by kind. A part
// that the image does not have has no body and no damage.
func (r Reader) Parts(e *Entry, kinds ...Kind) (map[Kind]Found, error) {
	var names [][]byte
	for _, kind := range kinds {
		for name := range chunks(e.Part(kind)) {
			names = append(names, name)
		}
	}
	found, err := r.get(names...)
	if err != nil {
		return nil, err
	}
	parts := make(map[Kind]Found, len(kinds))
	for i, chunk := range found {
		kind := Kind(names[i][0])
		body, damage := chunk.Required(kind)
		if earlier, ok := parts[kind]; ok {
			body = append(earlier.Body, body...)
			damage = cmp.Or(earlier.Damage, damage)
		}
		if damage != nil {
			body = nil
		}
		parts[kind] = Found{body, damage}
	}
	return parts, nil
}

// Part returns one of an image's parts, or nil if it has none of that kind.
func (r Reader) Part(e *Entry, kind Kind) ([]byte, error) {
	parts, err := r.Parts(e, kind)
	return parts[kind].Body, cmp.Or(err, parts[kind].Damage)
}

// PartOfEach is Part for a kind other than the file, and for several entries in one
// call to the engine.
func (r Reader) PartOfEach(entries []*Entry, kind Kind) ([]Found, error) {
	var ids []uint64
	for _, e := range entries {
		if e.Has(kind) {
			ids = append(ids, e.Part(kind).ID)
		}
	}
	found, err := r.Fetch(kind, ids...)
	if err != nil {
		return nil, err
	}
	parts := make([]Found, len(entries))
	for i, e := range entries {
		if e.Has(kind) {
			parts[i].Body, parts[i].Damage = found[0].Required(kind)
			found = found[1:]
		}
	}
	return parts, nil
}

// A Record is one of a kind that is named by an ID.
type Record struct {
	ID   uint64
	Body []byte // nil if it is damaged
}

// Records yields them in order from an ID on, each valid until the next. Only a
// Census can tell that they were all, and no others.
func (r Reader) Records(kind Kind, from uint64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for named, err := range r.scan([]byte{byte(kind)}, idName(kind, from)) {
			if err != nil {
				yield(Record{}, err)
				return
			}
			if len(named.name) == idNameLength && !yield(Record{nameID(named.name), named.body}, nil) {
				return
			}
		}
	}
}

// A named record has a nil body if it is damaged.
type named struct{ name, body []byte }

// A scan reads pages that grow, so that a short one reads little and a long one
// calls the engine seldom. A call to a shared engine is a round trip.
const (
	firstPage       = 8
	firstSharedPage = 128
	pageGrowth      = 4
	largestPage     = 2048
)

// A page is what one call to the engine has scanned. Its memory is used again.
type page struct {
	records []named
	buffer  []byte
	err     error
}

func (p *page) keep(b []byte) []byte {
	p.buffer = append(p.buffer, b...)
	return p.buffer[len(p.buffer)-len(b):]
}

func (p *page) read(r Reader, prefix, from []byte, size int) {
	p.records = p.records[:0]
	p.buffer = p.buffer[:0]
	p.err = r.store.engine.Scan(r.ctx, r.point, prefix, from, size, func(name, value []byte) {
		record := named{name: p.keep(name)}
		if body, ok := r.store.magic.Open(value, name); ok {
			record.body = p.keep(body)
		}
		p.records = append(p.records, record)
	})
}

// scan yields in order, from a name on, each record until the next. It reads a
// page at a time, so that the caller's code never runs within the engine. In a long
// scan of a shared engine, the next page is on its way meanwhile.
func (r Reader) scan(prefix, from []byte) iter.Seq2[named, error] {
	return func(yield func(named, error) bool) {
		size := firstPage
		if r.store.shared {
			size = firstSharedPage
		}
		this, spare := new(page), new(page)
		this.read(r, prefix, from, size)
		for this.err == nil {
			full := len(this.records) == size
			var next []byte
			if full {
				next = append(bytes.Clone(this.records[size-1].name), 0)
			}
			var ahead chan struct{}
			if full && r.store.shared && size == largestPage {
				ahead = make(chan struct{})
				go func() {
					defer close(ahead)
					spare.read(r, prefix, next, largestPage)
				}()
			}
			for _, record := range this.records {
				if !yield(record, nil) {
					return
				}
			}
			if !full {
				return
			}
			if bytes.Compare(next, from) <= 0 {
				yield(named{}, fault.Corrupt("a table is out of order"))
				return
			}
			from = next
			size = min(pageGrowth*size, largestPage)
			if ahead == nil {
				this.read(r, prefix, from, size)
				continue
			}
			<-ahead
			this, spare = spare, this
		}
		yield(named{}, this.err)
	}
}
