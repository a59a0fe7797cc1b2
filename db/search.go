package db

import (
	"fmt"
	"slices"

	"github.com/axialdb/axialdb/db/internal/txn"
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

	// Part is nil unless the match is a partial one: see [Partial]. Then the distance need
	// not be the same both ways, Query and Stored bound the part, and Orientation is the nearest.
	Part *Part
}

type (
	// An Orientation is one of the eight ways to mirror a picture and turn it
	// by quarters. Zero is upright, and String names each.
	Orientation = feature.Orientation
	// A Rect is {X0, Y0, X1, Y1}, in fractions of a picture's width and height
	// from its top left corner.
	Rect = feature.Rect
)

func newMatches(matches []txn.Match) []Match {
	return each(matches, func(m txn.Match) Match { return Match(m) })
}

// A SearchOption changes a search. One that does not apply to it is an error.
type SearchOption func(*search)

// Prefix finds only keys that start with prefix. The search then takes time in proportion
// to their number, so a prefix suits each tenant of a service.
func Prefix(prefix string) SearchOption {
	return func(s *search) { s.Prefixes = append(s.Prefixes, prefix) }
}

// Filter finds only images for which keep is true. It must depend on its
// arguments alone and must not use the store: in Update it is also asked, after
// the closure has returned, about what others have committed meanwhile.
func Filter(keep func(key string, metadata []byte) bool) SearchOption {
	return func(s *search) { s.Filters = append(s.Filters, keep) }
}

// Limit returns only the n nearest of the matches that pass the other options.
// Zero is no limit.
func Limit(n int) SearchOption { return func(s *search) { s.Limit = n } }

// A search holds the options of Similar, Query or Nearest.
type search struct {
	txn.Scope

	anyOrientation, partial bool // for copies only

	// For query models only.
	model       Model
	planner     Planner
	explanation *Explanation
}

func newSearch(options []SearchOption) (*search, error) {
	s := new(search)
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	isNil := func(filter func(string, []byte) bool) bool { return filter == nil }
	if s.Limit < 0 || slices.ContainsFunc(s.Filters, isNil) {
		return nil, fmt.Errorf("%w: a negative limit, or a nil filter", ErrInvalidArgument)
	}
	return s, nil
}
