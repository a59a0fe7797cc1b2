package db

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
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
func AnyOrientation() SearchOption { return func(s *search) { s.turned = true } }

// Similar returns every stored image within threshold of query, sorted by
// distance and then key. If one that might match is damaged, it returns the
// others with an [ErrCorrupt] that names it.
func (tx *Txn) Similar(query *Image, threshold float64, options ...SearchOption) ([]Match, error) {
	if err := cmp.Or(tx.usable(), query.check()); err != nil {
		return nil, err
	}
	return tx.similar(query.picture, "", threshold, options)
}

// SimilarTo is Similar for the image under a key, which it leaves out.
func (tx *Txn) SimilarTo(key string, threshold float64, options ...SearchOption) ([]Match, error) {
	query, err := lookup(tx, key, func(img *Image) *picture { return img.picture }, tx.db.readPicture)
	if err != nil {
		return nil, err
	}
	return tx.similar(query, key, threshold, options)
}

func (tx *Txn) similar(query *picture, except string, threshold float64, options []SearchOption) ([]Match, error) {
	s, err := newSearch(options)
	if err = cmp.Or(checkThreshold(threshold), err); err != nil {
		return nil, err
	}
	if s.model != nil || s.planner != "" || s.explanation != nil {
		return nil, fmt.Errorf("%w: Using, PlanBy and Explain are for Query and Nearest", ErrInvalidArgument)
	}
	s.except, s.criterion = except, newCopies(query.queries[s.turned](), threshold)
	return tx.execute(s)
}

// copies is the criterion of Similar.
type copies struct {
	query     *feature.Query
	threshold float64
	probes    []feature.Probe
}

func newCopies(query *feature.Query, threshold float64) *copies {
	return &copies{query, threshold, query.Probes(threshold)}
}

func (c *copies) compare(key string, r *raster.Raster) (Match, bool) {
	m, ok := c.query.Compare(r, c.threshold)
	return Match{key, m.Distance, m.Orientation, m.Query, m.Stored}, ok
}

func (c *copies) test(put change) (Match, bool) {
	if !index.Passes(c.probes, put.image.picture.signatures()) {
		return Match{}, false
	}
	return c.compare("", put.image.picture.raster)
}

func (c *copies) own(db *DB, p *pending) []*write { return p.search(c.probes, db.basis.Load()) }

// stored admits candidates on the caller's goroutine, as that runs its filters,
// and compares them on every free core.
func (c *copies) stored(tx *Txn, s *search) (matches []Match, err error) {
	columns, err := tx.db.columnsOf(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	type outcome struct {
		*candidate
		match Match
		ok    bool
		err   error
	}
	for ids := range slices.Chunk(columns.Search(c.probes), 256) {
		var outcomes []outcome
		for _, id := range ids {
			if found, err := tx.admit(s, store.Raster, id); err != nil {
				return nil, err
			} else if found != nil {
				outcomes = append(outcomes, outcome{candidate: found})
			}
		}
		index.Spread(len(outcomes), 2, func(tasks func(func(int) bool)) {
			for i := range tasks {
				o := &outcomes[i]
				var r *raster.Raster
				if r, o.err = tx.rasterOf(o.candidate); o.err == nil {
					o.match, o.ok = c.compare(o.key, r)
				}
			}
		})
		for _, o := range outcomes {
			if err := s.survive(keyError(o.key, o.err)); err != nil {
				return nil, err
			} else if o.ok {
				matches = append(matches, o.match)
			}
		}
	}
	return matches, nil
}

func (tx *Txn) rasterOf(c *candidate) (*raster.Raster, error) {
	if c.damaged != nil {
		p, err := tx.db.readPicture(tx.snapshot.records, c.damaged)
		if err != nil {
			return nil, err
		}
		return p.raster, nil
	}
	r, err := codec.DecodeRaster(c.record)
	if err != nil {
		return nil, corrupt(err)
	}
	return r, nil
}
