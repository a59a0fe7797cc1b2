package codec

import "math"

// AppendIDs appends a list of IDs to b.
func AppendIDs(b []byte, ids []uint64) []byte {
	return appendUints(appendUints(b, uint64(len(ids))), ids...)
}

// DecodeIDs reverses AppendIDs.
func DecodeIDs(b []byte) ([]uint64, error) {
	in := reader{rest: b}
	ids := in.uints()
	return ids, in.finish("list of IDs")
}

func (r *reader) uints() []uint64 {
	values := make([]uint64, r.upTo(len(r.rest)))
	for i := range values {
		values[i] = r.uint()
	}
	return values
}

// A Tally is the order-distribution arrays of the images at some mark.
type Tally struct {
	Mark
	Limit     int      // of the witnesses
	Witnesses []uint64 // their IDs
	Arrays    []Array
}

// An Array is one feature's counts, class after class.
type Array struct {
	Name    string
	Version int
	Counts  []uint64
}

// Append appends t to b.
func (t *Tally) Append(b []byte) []byte {
	b = AppendIDs(appendUints(appendNumbers(b, t.numbers()), uint64(t.Limit)), t.Witnesses)
	for _, a := range t.Arrays {
		counts := AppendIDs(nil, a.Counts) // mostly zeros
		b = appendBlock(appendUints(appendBytes(b, a.Name), uint64(a.Version), uint64(len(counts))), counts)
	}
	return b
}

// Decode reverses Append.
func (t *Tally) Decode(b []byte) error {
	in := reader{rest: b}
	*t = Tally{}
	in.numbers(t.numbers())
	t.Limit, t.Witnesses = in.upTo(math.MaxInt32), in.uints()
	for len(in.rest) > 0 && len(t.Arrays) < 256 {
		a := Array{Name: string(in.bytes()), Version: in.upTo(math.MaxInt32)}
		counts := make([]byte, in.upTo(maxValues))
		in.block(counts)
		var err error
		if a.Counts, err = DecodeIDs(counts); err != nil {
			in.fail()
		}
		t.Arrays = append(t.Arrays, a)
	}
	return in.finish("tally")
}
