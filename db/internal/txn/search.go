package txn

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/local"
)

// A Match is db.Match.
type Match struct {
	Key           string
	Distance      float64
	Orientation   feature.Orientation
	Query, Stored feature.Rect
	Part          *local.Part
}

func compareMatches(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), strings.Compare(a.Key, b.Key))
}

// A Scope says which of the images that match are wanted.
type Scope struct {
	Prefixes []string
	Filters  []func(key string, metadata []byte) bool
	Limit    int    // 0 for none
	Except   string // a key that is never a match
	Any      bool   // one match is enough, whichever it is
}

func (s *Scope) wantsKey(key string) bool {
	lacks := func(prefix string) bool { return !strings.HasPrefix(key, prefix) }
	return key != s.Except && !slices.ContainsFunc(s.Prefixes, lacks)
}

func (s *Scope) wants(key string, metadata []byte) bool {
	for _, keep := range s.Filters {
		if !keep(key, bytes.Clone(metadata)) {
			return false
		}
	}
	return true
}

// among returns in order at least the IDs that the scope's prefixes allow. It returns nil
// if there is no prefix, or they are more than most.
func (tx *Txn) among(s *search, most int) []uint64 {
	prefix := s.longestPrefix()
	if prefix == "" {
		return nil
	}
	return tx.set.Under(tx.ctx, tx.snapshot, prefix, most)
}

func (s *Scope) longestPrefix() (longest string) {
	for _, prefix := range s.Prefixes {
		if len(prefix) > len(longest) {
			longest = prefix
		}
	}
	return longest
}

// amongIsSlow reports whether among would take round trips, which are worth it only to a
// search that has more candidates than one round trip reads.
func (tx *Txn) amongIsSlow(s *search) bool {
	return tx.set.Shared != nil && s.longestPrefix() != "" && !tx.set.Listed(s.longestPrefix())
}

// CheckThreshold fails for one that is not a distance.
func CheckThreshold(threshold float64) error {
	if threshold >= 0 && threshold <= 1 {
		return nil
	}
	return fmt.Errorf("%w: %v is not from 0 to 1", fault.ErrInvalidThreshold, threshold)
}

// A criterion says what a match is. Each kind of search has one.
type criterion interface {
	// stored returns the snapshot's matches that tx.admit admits: all, or at
	// least those within the limit.
	stored(tx *Txn, s *search) ([]Match, error)

	// own returns at least those of a transaction's puts that match.
	own(tx *Txn) []*commit.Write

	// test decides for one put, and leaves the key empty.
	test(put commit.Change) (Match, bool)
}

type search struct {
	Scope
	criterion
	damage  fault.Damage     // of the candidates that could not be read
	failure *content.Failure // of a caller's Distance, if the criterion has any
}

// match decides for a put, be it the transaction's own or another's.
func (s *search) match(c commit.Change) (Match, bool) {
	if c.Image == nil || !s.wantsKey(c.Key) {
		return Match{}, false
	}
	m, ok := s.test(c)
	m.Key = c.Key
	return m, ok && s.wants(c.Key, c.Image.Metadata)
}

// search runs over the snapshot and the transaction's own writes, and is noted
// as a read.
func (tx *Txn) search(s *search) ([]Match, error) {
	if s.Any {
		s.Limit = 1
	}
	matches, err := s.stored(tx, s)
	if err := cmp.Or(err, tx.Usable()); err != nil {
		return nil, err
	}
	var own []*commit.Write
	tx.inUpdate(func() { own = s.own(tx) })
	for _, w := range own {
		if m, ok := s.match(w.Change); ok {
			matches = append(matches, m)
		}
	}
	if err := s.failure.Take(); err != nil {
		return nil, err
	}
	slices.SortFunc(matches, compareMatches)
	if s.Limit > 0 {
		matches = matches[:min(s.Limit, len(matches))]
	}
	tx.inUpdate(func() { tx.reads.addSearch(s, matches, tx.pending) })
	tx.set.Counters.Searches.Add(1)
	tx.set.Counters.Matches.Add(int64(len(matches)))
	return matches, s.damage.Err
}

// candidatesAtOnce bounds what a search holds, and is what one call to the engine reads.
const candidatesAtOnce = 256

// admit looks up some images that have passed an index, and returns those that the scope
// wants. It notes and leaves out any that cannot be read. With rasters, it may read those ahead.
func (tx *Txn) admit(s *search, ids []uint64, rasters bool) ([]records.Labelled, error) {
	tx.set.Counters.Candidates.Add(int64(len(ids)))
	var ahead []records.Kind
	if rasters {
		ahead = append(ahead, records.Raster)
	}
	if len(s.Filters) > 0 {
		ahead = append(ahead, records.Metadata)
	}
	images, err := tx.reader.Labelled(ids, ahead...)
	if err != nil {
		return nil, err
	}
	images = slices.DeleteFunc(images, func(image records.Labelled) bool {
		_ = s.damage.Survive(image.Damage) // which is nothing but damage
		return image.Damage != nil || !s.wantsKey(image.Key)
	})
	tx.inUpdate(func() {
		images = slices.DeleteFunc(images, func(image records.Labelled) bool { return tx.pending.writes[image.Name()] != nil })
	})
	if len(s.Filters) == 0 {
		return images, nil
	}
	return tx.filter(s, images)
}

func (tx *Txn) filter(s *search, images []records.Labelled) (wanted []records.Labelled, err error) {
	metadata, err := tx.reader.MetadataOfEach(images)
	if err != nil {
		return nil, err
	}
	for i, image := range images {
		if err := cmp.Or(tx.Usable(), s.damage.Survive(fault.OfKey(image.Key, metadata[i].Damage))); err != nil {
			return nil, err
		}
		if metadata[i].Damage == nil && s.wants(image.Key, metadata[i].Body) {
			wanted = append(wanted, image)
		}
	}
	return wanted, nil
}
