package txn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
)

// A Match is db.Match.
type Match struct {
	Key           string
	Distance      float64
	Orientation   feature.Orientation
	Query, Stored feature.Rect
}

func compareMatches(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), strings.Compare(a.Key, b.Key))
}

// A Scope says which of the images that match are wanted.
type Scope struct {
	Prefixes []string
	Filters  []func(key string, metadata []byte) bool
	Limit    int    // 0 for none
	Except   string // a key that is never a match
}

func (s *Scope) wantsKey(key string) bool {
	lacks := func(prefix string) bool { return !strings.HasPrefix(key, prefix) }
	return key != s.Except && !slices.ContainsFunc(s.Prefixes, lacks)
}

func (s *Scope) wants(key string, metadata []byte) bool {
	for _, keep := range s.Filters {
		if !keep(key, bytes.Clone(metadata)) {
			return false
		}
	}
	return true
}

// CheckThreshold fails for one that is not a distance.
func CheckThreshold(threshold float64) error {
	if threshold >= 0 && threshold <= 1 {
		return nil
	}
	return fmt.Errorf("%w: %v is not from 0 to 1", fault.ErrInvalidThreshold, threshold)
}

// A criterion says what a match is. Each kind of search has one.
type criterion interface {
	// stored returns the snapshot's matches that tx.admit admits: all, or at
	// least those within the limit.
	stored(tx *Txn, s *search) ([]Match, error)

	// own returns at least those of a transaction's puts that match.
	own(tx *Txn) []*commit.Write

	// test decides for one put, and leaves the key empty.
	test(put commit.Change) (Match, bool)
}

type search struct {
	Scope
	criterion
	damage fault.Damage // of the candidates that could not be read
}

// match decides for a put, be it the transaction's own or another's.
func (s *search) match(c commit.Change) (Match, bool) {
	if c.Image == nil || !s.wantsKey(c.Key) {
		return Match{}, false
	}
	m, ok := s.test(c)
	m.Key = c.Key
	return m, ok && s.wants(c.Key, c.Image.Metadata)
}

// search runs over the snapshot and the transaction's own writes, and is noted
// as a read.
func (tx *Txn) search(scope Scope, c criterion) ([]Match, error) {
	s := &search{Scope: scope, criterion: c}
	matches, err := c.stored(tx, s)
	if err := cmp.Or(err, tx.Usable()); err != nil {
		return nil, err
	}
	var own []*commit.Write
	tx.inUpdate(func() { own = c.own(tx) })
	for _, w := range own {
		if m, ok := s.match(w.Change); ok {
			matches = append(matches, m)
		}
	}
	slices.SortFunc(matches, compareMatches)
	if s.Limit > 0 {
		matches = matches[:min(s.Limit, len(matches))]
	}
	tx.inUpdate(func() { tx.reads.addSearch(s, matches, tx.pending) })
	tx.set.Counters.Searches.Add(1)
	tx.set.Counters.Matches.Add(int64(len(matches)))
	return matches, s.damage.Err
}

// A candidate is a stored image that has passed the index and the scope.
type candidate struct {
	key     string
	record  []byte         // nil if that is damaged
	damaged *records.Entry // and then its entry
}

// admit learns an image's key from one of its records, and applies the scope.
// It returns nil if the image is not wanted, or cannot be read.
func (tx *Txn) admit(s *search, kind records.Kind, id uint64) (*candidate, error) {
	tx.set.Counters.Candidates.Add(1)
	c, err := tx.candidate(kind, id)
	wanted := err == nil && s.wantsKey(c.key)
	tx.inUpdate(func() { wanted = wanted && tx.pending.writes[c.key] == nil })
	if wanted && len(s.Filters) > 0 {
		var metadata []byte
		metadata, err = tx.storedMetadata(c.key)
		wanted = err == nil && s.wants(c.key, metadata)
	}
	if err := cmp.Or(s.damage.Survive(err), tx.Usable()); err != nil || !wanted {
		return nil, err
	}
	return c, nil
}

func (tx *Txn) candidate(kind records.Kind, id uint64) (*candidate, error) {
	c := new(candidate)
	body, err := tx.reader.Read(kind, id)
	if err == nil {
		c.key, c.record, err = records.Unkeyed(body)
	}
	if !errors.Is(err, fault.ErrCorrupt) {
		return c, err
	}
	c.damaged, err = tx.reader.EntryByID(id)
	if err == nil {
		c.key = c.damaged.Key
	}
	return c, err
}

func (tx *Txn) storedMetadata(key string) ([]byte, error) {
	e, err := tx.reader.Entry(key)
	if e == nil || err != nil {
		return nil, fault.OfKey(key, cmp.Or(err, records.ErrUncatalogued))
	}
	return Item{Entry: e, reader: tx.reader}.Metadata()
}
