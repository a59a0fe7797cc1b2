package db

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index/feature"
)

// A threshold is the largest distance that a search accepts, from 0 to 1. These
// two are calibrated.
const (
	// Same accepts one picture, re-encoded or resized. See also [DB.Confirm].
	Same = feature.Same
	// Edited also accepts it cropped, framed, captioned or retouched.
	Edited = feature.Edited
)

// A Match is a stored image that a search found.
type Match struct {
	Key string

	// Distance is from 0 to 1. It depends on the two images alone, is the same
	// whichever is the query, and is 0 between an image and itself.
	Distance float64

	// Orientation turns the query to face the way the stored image does.
	Orientation Orientation

	// Query and Stored are the part of each image that the other covers.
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

// A SearchOption widens or narrows a search.
type SearchOption func(*search)

// AnyOrientation also finds copies that are mirrored or turned by quarters.
func AnyOrientation() SearchOption { return func(s *search) { s.turned = true } }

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

// A search decides, for one image at a time, whether it is a match.
type search struct {
	threshold float64
	turned    bool
	prefixes  []string
	filters   []func(key string, metadata []byte) bool
	limit     int
	except    string // a key that is never a match

	query  *feature.Query
	probes []feature.Probe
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

func (s *search) compare(key string, r *raster.Raster) (Match, bool) {
	m, ok := s.query.Compare(r, s.threshold)
	return Match{key, m.Distance, m.Orientation, m.Query, m.Stored}, ok
}

func (s *search) match(key string, img *Image) (Match, bool) {
	if !s.wantsKey(key) || !s.wants(key, img.metadata) {
		return Match{}, false
	}
	return s.compare(key, img.picture.raster)
}

// Similar returns every stored image within threshold of query, sorted by
// distance and then key. If one that might match is damaged, it returns the
// others with an [ErrCorrupt] that names it.
func (tx *Txn) Similar(query *Image, threshold float64, options ...SearchOption) ([]Match, error) {
	if err := cmp.Or(tx.usable(), query.check()); err != nil {
		return nil, err
	}
	return tx.search(query.picture, &search{threshold: threshold}, options)
}

// SimilarTo is Similar for the image under a key, which it leaves out.
func (tx *Txn) SimilarTo(key string, threshold float64, options ...SearchOption) ([]Match, error) {
	query, err := lookup(tx, key, func(img *Image) *picture { return img.picture }, tx.db.readPicture)
	if err != nil {
		return nil, err
	}
	return tx.search(query, &search{threshold: threshold, except: key}, options)
}

func (tx *Txn) search(query *picture, s *search, options []SearchOption) ([]Match, error) {
	if !(s.threshold >= 0 && s.threshold <= 1) {
		return nil, fmt.Errorf("%w: %v is not from 0 to 1", ErrInvalidThreshold, s.threshold)
	}
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	if s.limit < 0 || slices.ContainsFunc(s.filters, func(f func(string, []byte) bool) bool { return f == nil }) {
		return nil, fmt.Errorf("%w: a negative limit, or a nil filter", ErrInvalidArgument)
	}
	s.query = query.queries[s.turned]()
	s.probes = s.query.Probes(s.threshold)
	columns, err := tx.db.columnsOf(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}

	var matches []Match
	var damage error
	for _, id := range columns.Search(s.probes) {
		m, ok, err := tx.matchStored(s, id)
		if errors.Is(err, ErrCorrupt) {
			damage = errors.Join(damage, err)
		} else if err = cmp.Or(err, tx.usable()); err != nil {
			return nil, err
		} else if ok {
			matches = append(matches, m)
		}
	}
	var own []*write
	tx.inUpdate(func() { own = tx.pending.search(s.probes, tx.db.basis.Load()) })
	for _, w := range own {
		if m, ok := s.match(w.key, w.image); ok {
			matches = append(matches, m)
		}
	}
	slices.SortFunc(matches, compareMatches)
	if s.limit > 0 {
		matches = matches[:min(s.limit, len(matches))]
	}
	tx.inUpdate(func() { tx.reads.addSearch(s, matches, tx.pending) })
	return matches, damage
}

// matchStored tests a candidate from the snapshot, reading no more than it must.
func (tx *Txn) matchStored(s *search, id uint64) (m Match, ok bool, err error) {
	records := tx.snapshot.records
	var e *store.Entry
	key, packed, err := records.Raster(id)
	if errors.Is(err, ErrCorrupt) {
		if e, err = entryByID(records, id); err == nil {
			key = e.Key
		}
	}
	if err != nil {
		return m, false, err
	}
	overwritten := false
	tx.inUpdate(func() { overwritten = tx.pending.writes[key] != nil })
	if overwritten || !s.wantsKey(key) {
		return m, false, nil
	}
	if len(s.filters) > 0 {
		if metadata, err := readMetadata(records, key); err != nil || !s.wants(key, metadata) {
			return m, false, keyError(key, err)
		}
	}
	r, err := codec.DecodeRaster(packed)
	if err != nil && e == nil {
		return m, false, keyError(key, corrupt(err))
	} else if err != nil {
		p, err := tx.db.readPicture(records, e)
		if err != nil {
			return m, false, keyError(key, err)
		}
		r = p.raster
	}
	m, ok = s.compare(key, r)
	return m, ok, nil
}
