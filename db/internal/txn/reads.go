package txn

import (
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/commit"
)

// reads are all that a writable transaction learnt from its snapshot. If no
// commit since would have changed any of it, the transaction would do just the
// same if it ran now, and so may commit now.
type reads struct {
	keys     map[string]bool // read, found missing, or matched
	ranges   []*keyRange
	searches []searchRead
}

// A keyRange is the keys with a prefix, as far as a loop over them got.
type keyRange struct {
	prefix, last string
	whole        bool
}

type searchRead struct {
	*search
	cutoff *Match // the last match, if the limit was reached
}

func (r *reads) addKey(key string) {
	if r.keys == nil {
		r.keys = map[string]bool{}
	}
	r.keys[key] = true
}

func (r *reads) addSearch(s *search, matches []Match, own *pending) {
	for _, m := range matches {
		if own.writes[m.Key] == nil {
			r.addKey(m.Key)
		}
	}
	read := searchRead{search: s}
	if s.Limit > 0 && len(matches) == s.Limit {
		read.cutoff = new(matches[s.Limit-1])
	}
	r.searches = append(r.searches, read)
}

func (r *reads) changedBy(c commit.Change) bool {
	if r.keys[c.Key] || slices.ContainsFunc(r.ranges, func(k *keyRange) bool { return k.holds(c.Key) }) {
		return true
	}
	return slices.ContainsFunc(r.searches, func(s searchRead) bool { return s.wouldFind(c) })
}

func (k *keyRange) holds(key string) bool {
	return strings.HasPrefix(key, k.prefix) && (k.whole || key <= k.last)
}

func (s searchRead) wouldFind(c commit.Change) bool {
	m, ok := s.match(c)
	return ok && (s.cutoff == nil || compareMatches(m, *s.cutoff) < 0)
}
