package txn

import (
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/records"
)

// reads are all that a writable transaction learnt from its snapshot. If no
// commit since would have changed any of it, the transaction would do just the
// same if it ran now, and so may commit now.
type reads struct {
	names    map[string]bool // of the keys that were read, found missing, or matched
	ranges   []*keyRange
	searches []searchRead
}

// A keyRange is a range, as far as a loop over it got.
type keyRange struct {
	records.Range
	last  string
	whole bool
}

type searchRead struct {
	*search
	cutoff *Match // the last match, if the limit was reached
}

func (r *reads) addName(name string) {
	if r.names == nil {
		r.names = map[string]bool{}
	}
	r.names[name] = true
}

func (r *reads) addSearch(s *search, matches []Match, own *pending) {
	for _, m := range matches {
		if name := records.Images.Name(m.Key); own.writes[name] == nil {
			r.addName(name)
		}
	}
	if s.Any && len(matches) > 0 {
		return // that match stays an answer, whatever others come
	}
	read := searchRead{search: s}
	if s.Limit > 0 && len(matches) == s.Limit {
		read.cutoff = new(matches[s.Limit-1])
	}
	r.searches = append(r.searches, read)
}

func (r *reads) changedBy(c commit.Change) bool {
	if r.names[c.Name()] || slices.ContainsFunc(r.ranges, func(k *keyRange) bool { return k.holds(c) }) {
		return true
	}
	return slices.ContainsFunc(r.searches, func(s searchRead) bool { return s.wouldFind(c) })
}

// An outliner is a criterion that can rule out another process's put by its outline.
type outliner interface {
	// least returns a lower bound on the distance, or false if the put is no match.
	// It runs none of the caller's code.
	least(put *commit.Outline) (distance float64, mayMatch bool)
}

func (r *reads) mayFind(put *commit.Outline) bool {
	return slices.ContainsFunc(r.searches, func(s searchRead) bool { return s.mayFind(put) })
}

func (s searchRead) mayFind(put *commit.Outline) bool {
	if !s.wantsKey(put.Key) {
		return false
	}
	c, ok := s.criterion.(outliner)
	if !ok {
		return true
	}
	distance, mayMatch := c.least(put)
	return mayMatch && (s.cutoff == nil || distance <= s.cutoff.Distance)
}

// proposal is that of a transaction with these reads.
func (r *reads) proposal(writes []*commit.Write) commit.Proposal {
	p := commit.Proposal{Writes: writes, ChangedBy: r.changedBy, Blind: len(r.names)+len(r.ranges)+len(r.searches) == 0}
	if len(r.searches) > 0 {
		p.MayFind = r.mayFind
	}
	return p
}

func (k *keyRange) holds(c commit.Change) bool {
	return k.Holds(c.Space, c.Key) && (k.whole || c.Key <= k.last)
}

func (s searchRead) wouldFind(c commit.Change) bool {
	m, ok := s.match(c)
	if s.failure.Take() != nil {
		return true // so that the search runs again, and returns that error
	}
	return ok && (s.cutoff == nil || compareMatches(m, *s.cutoff) < 0)
}
