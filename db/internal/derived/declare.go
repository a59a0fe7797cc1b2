package derived

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// declare checks that each custom feature has the length that it has always had at its
// version, and stores that length if it is new. With another length, the vectors that
// are stored would silently count as none.
func (set *Set) declare(ctx context.Context) error {
	if !set.Features.HasCustom() {
		return nil
	}
	propose := func(s *commit.Snapshot) (commit.Proposal, error) {
		writes, err := set.undeclared(s.Reader(ctx))
		return commit.Proposal{Writes: writes, ChangedBy: func(c commit.Change) bool { return c.Space == records.Declarations }}, err
	}
	var err error
	if set.Writable() == nil {
		err = set.Update(ctx, propose)
	} else {
		err = set.View(ctx, func(s *commit.Snapshot) error {
			_, err := propose(s)
			return err
		})
	}
	return fault.Ignore(err, fault.ErrDiskFull, fault.ErrCorrupt) // neither should keep the store shut
}

func (set *Set) undeclared(reader content.Reader) (writes []*commit.Write, err error) {
	for _, f := range set.Features.Where(func(f *content.Feature) bool { return f.Custom != nil }) {
		key := fmt.Sprint(f.Name(), " ", f.Version())
		length := strconv.Itoa(f.Custom.Length)
		e, err := reader.EntryIn(records.Declarations, key)
		if err != nil {
			return nil, err
		}
		var known string
		if e != nil {
			known = string(e.Inline)
		} else {
			known = cmp.Or(countedLength(reader, f), length)
			change := commit.Change{Space: records.Declarations, Key: key}
			writes = append(writes, &commit.Write{Change: change, Records: records.PutValue(change.Space, key, []byte(length))})
		}
		if known != length {
			return nil, fmt.Errorf("%w: feature %q has had the length %s at version %d; raise its Version to give it the length %s",
				fault.ErrInvalidArgument, f.Name(), known, f.Version(), length)
		}
	}
	return writes, nil
}

// countedLength is a feature's length in the stored order distribution, or empty. That is
// the only place where format 1 has it.
func countedLength(reader content.Reader, f *content.Feature) string {
	var stored codec.Tally
	record, _ := reader.Find(records.Tally, 0)
	if stored.Decode(record) != nil {
		return ""
	}
	for _, array := range stored.Arrays {
		fields := strings.Fields(array.Name) // see Feature.StoredName
		if len(fields) > 1 && fields[0] == f.Name() && array.Version == f.Version() {
			return fields[1]
		}
	}
	return ""
}
