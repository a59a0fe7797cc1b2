package txn

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// Similar finds the copies of a picture.
func (tx *Txn) Similar(query *content.Picture, threshold float64, anyOrientation bool, scope Scope) ([]Match, error) {
	if err := cmp.Or(tx.Usable(), CheckThreshold(threshold)); err != nil {
		return nil, err
	}
	q := query.Query(anyOrientation)
	return tx.search(scope, &copies{q, threshold, q.Probes(threshold)})
}

// Compare measures the copy distance, and reports whether it is within a threshold.
// It leaves the key empty.
func Compare(query *feature.Query, stored *raster.Raster, threshold float64) (Match, bool) {
	m, ok := query.Compare(stored, threshold)
	return Match{Distance: m.Distance, Orientation: m.Orientation, Query: m.Query, Stored: m.Stored}, ok
}

// copies is the criterion of Similar.
type copies struct {
	query     *feature.Query
	threshold float64
	probes    []feature.Probe
}

func (c *copies) test(put commit.Change) (Match, bool) {
	if !index.Passes(c.probes, put.Image.Signatures()) {
		return Match{}, false
	}
	return Compare(c.query, put.Image.Raster, c.threshold)
}

func (c *copies) own(tx *Txn) []*commit.Write { return tx.pending.search(c.probes, tx.snapshot.Basis) }

// candidatesAtOnce bounds the rasters that a search holds.
const candidatesAtOnce = 256

// stored admits candidates on the caller's goroutine, as that runs its filters,
// and compares them on every free core.
func (c *copies) stored(tx *Txn, s *search) (matches []Match, err error) {
	columns, err := tx.set.Columns(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	for ids := range slices.Chunk(columns.Search(c.probes), candidatesAtOnce) {
		var admitted []*candidate
		for _, id := range ids {
			found, err := tx.admit(s, records.Raster, id)
			if err != nil {
				return nil, err
			}
			if found != nil {
				admitted = append(admitted, found)
			}
		}
		for _, o := range c.compareAll(tx, admitted) {
			if err := s.damage.Survive(o.err); err != nil {
				return nil, err
			}
			if o.ok {
				matches = append(matches, o.match)
			}
		}
	}
	return matches, nil
}

type outcome struct {
	match Match
	ok    bool
	err   error
}

func (c *copies) compareAll(tx *Txn, candidates []*candidate) []outcome {
	outcomes := make([]outcome, len(candidates))
	index.Spread(len(candidates), 2, func(tasks func(func(int) bool)) {
		for i := range tasks {
			o := &outcomes[i]
			r, err := tx.rasterOf(candidates[i])
			if err != nil {
				o.err = fault.OfKey(candidates[i].key, err)
				continue
			}
			o.match, o.ok = Compare(c.query, r, c.threshold)
			o.match.Key = candidates[i].key
		}
	})
	return outcomes
}

func (tx *Txn) rasterOf(c *candidate) (*raster.Raster, error) {
	if c.damaged != nil {
		p, err := tx.reader.Picture(c.damaged)
		if err != nil {
			return nil, err
		}
		return p.Raster, nil
	}
	r, err := codec.DecodeRaster(c.record)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	return r, nil
}
