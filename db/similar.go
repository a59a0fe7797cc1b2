package db

import (
	"cmp"
	"fmt"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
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

// AnyOrientation makes Similar also find copies that are mirrored or turned by
// quarters.
func AnyOrientation() SearchOption { return func(s *search) { s.anyOrientation = true } }

// Any makes Similar stop at the first match that it meets, which need not be the nearest.
// It is the quickest way to ask whether there is a copy.
func Any() SearchOption { return func(s *search) { s.Any = true } }

// Similar returns every stored image within threshold of query, sorted by
// distance and then key. If one that might match is damaged, it returns the
// others with an [ErrCorrupt] that names it.
func (tx *Txn) Similar(query *Image, threshold float64, options ...SearchOption) ([]Match, error) {
	if err := cmp.Or(tx.inner.Usable(), query.inner().Check()); err != nil {
		return nil, err
	}
	return tx.similar(func(*search) (*content.Image, error) { return query.inner(), nil }, threshold, options)
}

// SimilarTo is Similar for the image under a key, which it leaves out.
func (tx *Txn) SimilarTo(key string, threshold float64, options ...SearchOption) ([]Match, error) {
	item, err := tx.inner.Find(records.Images, key)
	if err != nil {
		return nil, err
	}
	return tx.similar(func(s *search) (*content.Image, error) {
		s.Except = key
		if s.partial {
			return item.Image()
		}
		picture, err := item.Picture()
		return &content.Image{Picture: picture}, err
	}, threshold, options)
}

func (tx *Txn) similar(queryFor func(*search) (*content.Image, error), threshold float64, options []SearchOption) ([]Match, error) {
	s, err := newSearch(options)
	if err != nil {
		return nil, err
	}
	if s.model != nil || s.planner != "" || s.explanation != nil {
		return nil, fmt.Errorf("%w: Using, PlanBy and Explain are for Query and Nearest", ErrInvalidArgument)
	}
	query, err := queryFor(s)
	if err != nil {
		return nil, err
	}
	var matches []txn.Match
	if s.partial {
		matches, err = tx.inner.SimilarInPart(query, threshold, s.anyOrientation, s.Scope)
	} else {
		matches, err = tx.inner.Similar(query.Picture, threshold, s.anyOrientation, s.Scope)
	}
	return newMatches(matches), err
}
