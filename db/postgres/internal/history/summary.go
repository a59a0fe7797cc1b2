package history

import (
	"encoding/binary"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// A State is what a commit left under a name.
type State byte

// The states.
const (
	Deleted   State = iota // no value
	Held                   // the value is at hand
	Elsewhere              // only the database has the value
)

// A Record is one name that a commit wrote or deleted.
type Record struct {
	Name  []byte
	State State
	Value []byte // if it is Held
}

// Summary encodes the records of a commit, each as
//
//	state | name length | name | value length | value
//
// with the lengths as varints.
func Summary(records []Record) []byte {
	const usualOverhead = 5
	size := 0
	for _, r := range records {
		size += usualOverhead + len(r.Name) + len(r.Value)
	}
	summary := make([]byte, 0, size)
	for _, r := range records {
		summary = append(summary, byte(r.State))
		for _, field := range [][]byte{r.Name, r.Value} {
			summary = binary.AppendUvarint(summary, uint64(len(field)))
			summary = append(summary, field...)
		}
	}
	return summary
}

var errSummary = fault.Corrupt("the summary of a commit is malformed")

// Records reverses Summary. They share the summary's memory.
func Records(summary []byte) ([]Record, error) {
	var all []Record
	for len(summary) > 0 {
		r := Record{State: State(summary[0])}
		summary = summary[1:]
		for _, field := range []*[]byte{&r.Name, &r.Value} {
			length, n := binary.Uvarint(summary)
			if n <= 0 || length > uint64(len(summary)-n) {
				return nil, errSummary
			}
			end := n + int(length)
			*field = summary[n:end:end]
			summary = summary[end:]
		}
		if r.State > Elsewhere || len(r.Name) == 0 {
			return nil, errSummary
		}
		all = append(all, r)
	}
	return all, nil
}
