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
	return tx.search(&search{Scope: scope, criterion: newCopies(query, threshold, anyOrientation)})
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

func newCopies(query *content.Picture, threshold float64, anyOrientation bool) *copies {
	q := query.Query(anyOrientation)
	return &copies{q, query.Raster.Hash, threshold, q.Probes(threshold)}
}

func (c *copies) test(put commit.Change) (Match, bool) {
	if put.Image.Raster.Hash != c.hash && !index.Passes(c.probes, put.Image.Signatures()) {
		return Match{}, false
	}
	return Compare(c.query, put.Image.Raster, c.threshold)
}

func (c *copies) least(put *commit.Outline) (float64, bool) {
	signatures := put.Signatures()
	return 0, put.Entry.Hash == c.hash || signatures == nil || index.Passes(c.probes, signatures)
}

func (c *copies) own(tx *Txn) []*commit.Write { return tx.pending.search(c.probes, tx.snapshot.Basis) }

// firstFew is how many candidates a search for any match asks for, before it asks for all.
const firstFew = 2

func (c *copies) stored(tx *Txn, s *search) ([]Match, error) {
	enough := 0
	if s.Any && tx.set.Shared == nil { // where asking twice costs no round trip
		enough = firstFew
	}
	candidates, err := c.candidates(tx, s, enough)
	if err != nil {
		return nil, err
	}
	matches, err := c.among(tx, s, candidates)
	if wereAll := enough == 0 || len(candidates) < enough; wereAll || len(matches) > 0 || err != nil {
		return matches, err
	}
	all, err := c.candidates(tx, s, 0)
	if err != nil {
		return nil, err
	}
	return c.among(tx, s, slices.DeleteFunc(all, func(id uint64) bool {
		_, tried := slices.BinarySearch(candidates, id)
		return tried
	}))
}

// among admits candidates on the caller's goroutine, as that runs its filters, and compares
// them on every free core. Once it has as many matches as the limit, only a nearer one counts,
// and that takes less work to rule out.
func (c *copies) among(tx *Txn, s *search, candidates []uint64) (matches []Match, err error) {
	threshold := c.threshold
	step := candidatesAtOnce
	if s.Any {
		step = 1
	}
	var ready []records.Labelled // admitted, and not yet compared
	for ; len(candidates)+len(ready) > 0; step = min(4*step, candidatesAtOnce) {
		if len(ready) == 0 {
			count := step
			if tx.set.Shared != nil { // where each call is a round trip
				count = candidatesAtOnce
			}
			ids := candidates[:min(count, len(candidates))]
			candidates = candidates[len(ids):]
			ready, err = tx.admit(s, ids, true)
			if err != nil {
				return nil, err
			}
		}
		admitted := ready[:min(step, len(ready))]
		ready = ready[len(admitted):]
		found, err := tx.compareAll(s, admitted, func(_ uint64, r *raster.Raster) (Match, bool) { return Compare(c.query, r, threshold) })
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
		if s.Any && len(matches) > 0 {
			break
		}
		if s.Limit > 0 && len(matches) >= s.Limit {
			slices.SortFunc(matches, compareMatches)
			matches = matches[:s.Limit]
			threshold = matches[s.Limit-1].Distance
		}
	}
	return matches, nil
}

// candidates returns in order the images that the index cannot rule out: all, or at least enough.
func (c *copies) candidates(tx *Txn, s *search, enough int) (ids []uint64, err error) {
	columns, err := tx.set.Columns(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	searched := tx.amongIsSlow(s)
	if searched {
		ids = columns.SearchSome(tx.ctx, c.probes, enough)
	}
	if !searched || len(ids) > candidatesAtOnce {
		if among := tx.among(s, int(tx.snapshot.Head.Images)/index.SparseShare+1); among != nil {
			ids = columns.SearchAmong(c.probes, among)
		} else if !searched {
			ids = columns.SearchSome(tx.ctx, c.probes, enough)
		}
	}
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

// compareAll reads the rasters of some images, and returns those that match.
func (tx *Txn) compareAll(s *search, candidates []records.Labelled, compare func(id uint64, r *raster.Raster) (Match, bool)) (matches []Match, err error) {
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
			o.match, o.ok = compare(candidates[i].ID, p.Raster)
			o.match.Key = candidates[i].Key
		}
	})
	for _, o := range outcomes {
		if err := s.damage.Survive(o.err); err != nil {
			return nil, err
		}
		if o.ok {
			matches = append(matches, o.match)
		}
	}
	return matches, nil
}
