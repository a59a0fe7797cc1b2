package txn

import (
	"cmp"
	"slices"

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
	return tx.search(&search{Scope: scope, criterion: &copies{q, query.Raster.Hash, threshold, q.Probes(threshold)}})
}

// Compare measures the copy distance, and reports whether it is within a threshold.
// It leaves the key empty.
func Compare(query *feature.Query, stored *raster.Raster, threshold float64) (Match, bool) {
	m, ok := query.Compare(stored, threshold)
	return MatchOf("", m), ok
}

// MatchOf gives a key to the match of two rasters.
func MatchOf(key string, m feature.Match) Match {
	return Match{Key: key, Distance: m.Distance, Orientation: m.Orientation, Query: m.Query, Stored: m.Stored}
}

// copies is the criterion of Similar.
type copies struct {
	query     *feature.Query
	hash      [32]byte // of the query's file
	threshold float64
	probes    []feature.Probe
}

func (c *copies) test(put commit.Change) (Match, bool) {
	if put.Image.Raster.Hash != c.hash && !index.Passes(c.probes, put.Image.Signatures()) {
		return Match{}, false
	}
	return Compare(c.query, put.Image.Raster, c.threshold)
}

func (c *copies) own(tx *Txn) []*commit.Write { return tx.pending.search(c.probes, tx.snapshot.Basis) }

// stored admits candidates on the caller's goroutine, as that runs its filters,
// and compares them on every free core.
func (c *copies) stored(tx *Txn, s *search) (matches []Match, err error) {
	candidates, err := c.candidates(tx)
	if err != nil {
		return nil, err
	}
	for ids := range slices.Chunk(candidates, candidatesAtOnce) {
		admitted, err := tx.admit(s, ids, true)
		if err != nil {
			return nil, err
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

func (c *copies) candidates(tx *Txn) ([]uint64, error) {
	columns, err := tx.set.Columns(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	ids := columns.Search(c.probes)
	stale, err := tx.set.StaleOfFile(tx.ctx, tx.snapshot, c.hash)
	for _, id := range stale {
		if at, found := slices.BinarySearch(ids, id); !found {
			ids = slices.Insert(ids, at, id)
		}
	}
	return ids, err
}

type outcome struct {
	match Match
	ok    bool
	err   error
}

func (c *copies) compareAll(tx *Txn, candidates []records.Labelled) []outcome {
	outcomes := make([]outcome, len(candidates))
	index.Spread(len(candidates), 2, func(tasks func(func(int) bool)) {
		for i := range tasks {
			o := &outcomes[i]
			o.err = tx.ctx.Err()
			if o.err != nil {
				return
			}
			p, err := tx.reader.LabelledPicture(candidates[i])
			if err != nil {
				o.err = fault.OfKey(candidates[i].Key, err)
				continue
			}
			o.match, o.ok = Compare(c.query, p.Raster, c.threshold)
			o.match.Key = candidates[i].Key
		}
	})
	return outcomes
}
