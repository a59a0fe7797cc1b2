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

// AppendRecord adds a record to the summary of a commit, which is for each record
//
//	state | name length | name | value length | value
//
// with the lengths as varints.
func AppendRecord(summary []byte, r Record) []byte {
	summary = append(summary, byte(r.State))
	for _, field := range [][]byte{r.Name, r.Value} {
		summary = binary.AppendUvarint(summary, uint64(len(field)))
		summary = append(summary, field...)
	}
	return summary
}

var errSummary = fault.Corrupt("the summary of a commit is malformed")

// Records reverses AppendRecord. They share the summary's memory.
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
