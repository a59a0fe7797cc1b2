package records

// An Ahead reads records of one kind by ID. Where a call to the engine is a round trip,
// it reads more of those that follow for as long as its caller goes through them in order.
type Ahead struct {
	reader Reader
	kind   Kind
	first  uint64
	found  []Found // from that ID on
}

// Ahead returns one that has read nothing yet.
func (r Reader) Ahead(kind Kind) *Ahead { return &Ahead{reader: r, kind: kind} }

const mostAhead = 256

// Read is Reader.Read.
func (a *Ahead) Read(id uint64) ([]byte, error) {
	if !a.reader.store.shared {
		return a.reader.Read(a.kind, id)
	}
	held := uint64(len(a.found))
	if id < a.first || id >= a.first+held {
		count := uint64(1)
		if id > a.first && id < a.first+2*held+firstPage {
			count = min(max(2*held, 1), mostAhead)
		}
		ids := make([]uint64, count)
		for i := range ids {
			ids[i] = id + uint64(i)
		}
		found, err := a.reader.Fetch(a.kind, ids...)
		if err != nil {
			return nil, err
		}
		a.first = id
		a.found = found
	}
	return a.found[id-a.first].Required(a.kind)
}
