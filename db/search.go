package db

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index/feature"
)

// A Match is a stored image that a search found.
type Match struct {
	Key string

	// Distance is from 0 to 1. It depends on the two images alone, is the same
	// whichever is the query, and is 0 between an image and itself.
	Distance float64

	// Orientation turns the query to face the way the stored image does. Query
	// and Stored are the part of each image that the other covers. Only a search
	// for copies sets these.
	Orientation   Orientation
	Query, Stored Rect
}

type (
	// An Orientation is one of the eight ways to mirror a picture and turn it
	// by quarters. Zero is upright, and String names each.
	Orientation = feature.Orientation
	// A Rect is {X0, Y0, X1, Y1}, in fractions of a picture's width and height
	// from its top left corner.
	Rect = feature.Rect
)

func compareMatches(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), strings.Compare(a.Key, b.Key))
}

// A SearchOption changes a search. One that does not apply to it is an error.
type SearchOption func(*search)

// Prefix finds only keys that start with prefix.
func Prefix(prefix string) SearchOption {
	return func(s *search) { s.prefixes = append(s.prefixes, prefix) }
}

// Filter finds only images for which keep is true. It must depend on its
// arguments alone and must not use the store: in Update it is also asked, after
// the closure has returned, about what others have committed meanwhile.
func Filter(keep func(key string, metadata []byte) bool) SearchOption {
	return func(s *search) { s.filters = append(s.filters, keep) }
}

// Limit returns only the n nearest of the matches that pass the other options.
// Zero is no limit.
func Limit(n int) SearchOption { return func(s *search) { s.limit = n } }

// A search is any of Similar, Query and Nearest.
type search struct {
	prefixes []string
	filters  []func(key string, metadata []byte) bool
	limit    int
	except   string // a key that is never a match

	turned bool // for copies only

	// For query models only.
	model       Model
	planner     Planner
	explanation *Explanation

	criterion criterion
	damage    error // of the candidates that could not be read
}

// A criterion says what a match is.
type criterion interface {
	// stored returns the snapshot's matches that tx.admit admits: all, or at
	// least those within the limit.
	stored(tx *Txn, s *search) ([]Match, error)
	// own returns at least those of a transaction's puts that match.
	own(db *DB, p *pending) []*write
	// test decides for one put, and leaves the key empty.
	test(c change) (Match, bool)
}

func newSearch(options []SearchOption) (*search, error) {
	s := new(search)
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	if s.limit < 0 || slices.ContainsFunc(s.filters, func(f func(string, []byte) bool) bool { return f == nil }) {
		return nil, fmt.Errorf("%w: a negative limit, or a nil filter", ErrInvalidArgument)
	}
	return s, nil
}

func checkThreshold(threshold float64) error {
	if !(threshold >= 0 && threshold <= 1) {
		return fmt.Errorf("%w: %v is not from 0 to 1", ErrInvalidThreshold, threshold)
	}
	return nil
}

func (s *search) wantsKey(key string) bool {
	return key != s.except && !slices.ContainsFunc(s.prefixes, func(p string) bool { return !strings.HasPrefix(key, p) })
}

func (s *search) wants(key string, metadata []byte) bool {
	for _, keep := range s.filters {
		if !keep(key, bytes.Clone(metadata)) {
			return false
		}
	}
	return true
}

// match decides for a put, be it the transaction's own or another's.
func (s *search) match(c change) (m Match, ok bool) {
	if c.image == nil || !s.wantsKey(c.key) {
		return m, false
	}
	m, ok = s.criterion.test(c)
	m.Key = c.key
	return m, ok && s.wants(c.key, c.image.metadata)
}

// execute runs a search over the snapshot and the transaction's own writes, and
// notes it as a read.
func (tx *Txn) execute(s *search) ([]Match, error) {
	matches, err := s.criterion.stored(tx, s)
	if err = cmp.Or(err, tx.usable()); err != nil {
		return nil, err
	}
	var own []*write
	tx.inUpdate(func() { own = s.criterion.own(tx.db, tx.pending) })
	for _, w := range own {
		if m, ok := s.match(w.change); ok {
			matches = append(matches, m)
		}
	}
	slices.SortFunc(matches, compareMatches)
	if s.limit > 0 {
		matches = matches[:min(s.limit, len(matches))]
	}
	tx.inUpdate(func() { tx.reads.addSearch(s, matches, tx.pending) })
	tx.db.counters.searches.Add(1)
	tx.db.counters.matches.Add(int64(len(matches)))
	return matches, s.damage
}

// A candidate is a stored image that has passed the index and the options.
type candidate struct {
	key     string
	record  []byte       // nil if that is damaged
	damaged *store.Entry // and then its entry
}

// admit learns an image's key from one of its records, and applies the options.
// It returns nil if the image is not wanted, or cannot be read.
func (tx *Txn) admit(s *search, kind store.Kind, id uint64) (*candidate, error) {
	records, c := tx.snapshot.records, new(candidate)
	var err error
	if c.key, c.record, err = records.ReadKeyed(kind, id); errors.Is(err, ErrCorrupt) {
		if c.damaged, err = entryByID(records, id); err == nil {
			c.key = c.damaged.Key
		}
	}
	tx.db.counters.candidates.Add(1)
	wanted := err == nil && s.wantsKey(c.key)
	tx.inUpdate(func() { wanted = wanted && tx.pending.writes[c.key] == nil })
	if wanted && len(s.filters) > 0 {
		metadata, failed := readMetadata(records, c.key)
		wanted, err = failed == nil && s.wants(c.key, metadata), keyError(c.key, failed)
	}
	if err = cmp.Or(s.survive(err), tx.usable()); err != nil || !wanted {
		return nil, err
	}
	return c, nil
}

// survive notes damage to one image, so that the search can go on with the
// others. It returns any other error.
func (s *search) survive(err error) error {
	if errors.Is(err, ErrCorrupt) {
		s.damage, err = errors.Join(s.damage, err), nil
	}
	return err
}
