package group

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/commit"
	stored "github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/local"
)

// A Sharing is two images that share a part. The holder is the one of which that is the
// smaller share, and it is the stored side of the match.
type Sharing struct {
	Holder, Other string
	local.Match
}

// FindParts returns the pairs that share a part, whichever is the query, sorted by holder
// and then by share. It leaves out the pairs within one of the groups that Find has
// returned and, unless all pairs are wanted, their copies. It treats damage as Find does.
func FindParts(ctx context.Context, s *commit.Snapshot, lists *local.Lists, groups []Group, options Options) ([]Sharing, error) {
	options.Unconfirmed = nil // an image whose file cannot be had is searched for by its raster
	f := &partFinder{
		source: &source{Options: options, ctx: ctx, reader: s.Reader(ctx), damaged: map[string]bool{}},
		lists:  lists, byID: map[uint64]*records.Entry{}, leaders: map[string][]string{}, found: map[[2]string]found{},
	}
	entries, err := f.entries()
	if err != nil {
		return nil, err
	}
	copies := f.noteGroups(groups)
	entries = slices.DeleteFunc(entries, func(e *records.Entry) bool { return copies[e.Key] && !f.AllPairs })
	for _, e := range entries {
		f.byID[e.ID] = e
	}
	const step = 64 // images between reports of progress
	for first := 0; first < len(entries) && ctx.Err() == nil; first += step {
		some := entries[first:min(first+step, len(entries))]
		index.Spread(len(some), 1, func(tasks func(func(int) bool)) {
			for i := range tasks {
				f.search(some[i])
			}
		})
		if f.Progress != nil {
			f.Progress(first+len(some), len(entries))
		}
	}
	if err := cmp.Or(ctx.Err(), f.fatal); err != nil {
		return nil, err
	}
	return f.accepted(), f.damage.Err
}

type partFinder struct {
	*source
	lists   *local.Lists
	byID    map[uint64]*records.Entry // the images that take part
	leaders map[string][]string       // the keepers of the groups that each key is in

	foundLock sync.Mutex
	found     map[[2]string]found // by the two keys, in order
}

// Of a pair that is found both ways, the match of the first key as the query counts.
type found struct {
	Sharing
	byFirst bool
}

func (f *partFinder) noteGroups(groups []Group) (copies map[string]bool) {
	copies = map[string]bool{}
	for _, g := range groups {
		f.leaders[g.Keeper] = append(f.leaders[g.Keeper], g.Keeper)
		for _, m := range slices.Concat(g.Copies, g.Others) {
			f.leaders[m.Key] = append(f.leaders[m.Key], g.Keeper)
		}
		for _, m := range g.Copies {
			copies[m.Key] = true
		}
	}
	return copies
}

func (f *partFinder) areGrouped(a, b string) bool {
	return slices.ContainsFunc(f.leaders[a], func(leader string) bool { return slices.Contains(f.leaders[b], leader) })
}

func (f *partFinder) query(e *records.Entry) (*local.Query, error) {
	picture, err := f.reader.Picture(e)
	if err != nil {
		return nil, f.note(e.Key, err)
	}
	file, err := f.file(e)
	if err != nil {
		file = nil
	}
	return f.reader.Workshop.LocalQuery(f.ctx, &stored.Image{Picture: picture, File: file}, f.AnyOrientation)
}

func (f *partFinder) search(e *records.Entry) {
	query, err := f.query(e)
	if err != nil {
		return // it is noted, or the context has ended
	}
	for _, c := range f.lists.Search(query) {
		other := f.byID[c.ID]
		if other == nil || other.Hash == e.Hash || f.areGrouped(e.Key, other.Key) || f.ctx.Err() != nil {
			continue
		}
		r, err := f.raster(other)
		if err != nil {
			continue
		}
		if m, ok := c.Prove(r); ok {
			f.add(e.Key, other.Key, m)
		}
	}
}

func (f *partFinder) add(query, stored string, m local.Match) {
	sharing := Sharing{stored, query, m}
	if local.Area(m.Query) < local.Area(m.Stored) {
		sharing = Sharing{query, stored, m.Reversed()}
	}
	pair := [2]string{min(query, stored), max(query, stored)}
	f.foundLock.Lock()
	defer f.foundLock.Unlock()
	if !f.found[pair].byFirst {
		f.found[pair] = found{sharing, query < stored}
	}
}

func (f *partFinder) accepted() (sharings []Sharing) {
	for _, pair := range f.found {
		sharings = append(sharings, pair.Sharing)
	}
	slices.SortFunc(sharings, func(a, b Sharing) int {
		return cmp.Or(strings.Compare(a.Holder, b.Holder), cmp.Compare(b.Share, a.Share), strings.Compare(a.Other, b.Other))
	})
	return slices.DeleteFunc(sharings, func(s Sharing) bool { return f.Accept != nil && !f.Accept(s.Holder, s.Other) })
}
