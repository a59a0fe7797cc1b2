// Package group finds the images that are copies of each other, and chooses which
// to keep. An image is a copy only of a keeper that holds all that it holds.
//
// It works on contents: all the images whose files have equal bytes are one.
//
//  1. The contents are split into families, so that no two in different families
//     are copies of each other. This searches the index and confirms matches. It
//     depends on the contents alone, so it is remembered, and a later run searches
//     only for the contents that are new. See family.go and memory.go.
//  2. Each family elects its keepers. This depends on keys and on the caller's
//     wishes, so it is done every time, from remembered matches. See elect.go.
//
// A family may be larger than it need be, which costs time and changes no result.
package group

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec/holdings"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// Options are db.Grouping, which describes them, and the threshold.
type Options struct {
	Threshold                float64
	Prefix                   string
	Keys                     []string
	AnyOrientation, AllPairs bool

	Last        func(key string) bool
	Prefer      func(a, b string) int
	Accept      func(keeper, duplicate string) bool
	Stays       func(keeper, duplicate string) string
	File        func(key string) ([]byte, error)
	Unconfirmed func(key string, err error)
	Progress    func(done, total int)
	Memory      *[]byte
}

// A Group is as in package db.
type Group struct {
	Keeper, Reason string
	Copies, Others []Member
}

// A Member is an image, and how it stands to the keeper that it matches.
type Member struct {
	Key, Keeper string
	feature.Match
	Confirmed bool
	Reason    string
}

// A content is the bytes of a file, and the images that have them.
type content struct {
	*records.Entry // the first of entries, which speaks for them all
	entries        []*records.Entry
	number         int // in run.contents

	known       bool // it was in the memory, with its family
	parent      int  // in the forest of families; run.forest guards it
	orientation int  // as in holdings.Holdings, or unknownOrientation

	differs atomic.Bool // it matched another, and was not confirmed
	failed  atomic.Bool // a pair with it is undecided, so it must not be remembered

	sketchOnce sync.Once
	sketch     atomic.Pointer[confirm.Sketch]
	heldOnce   sync.Once
	held       *held
}

// held is what a file holds, besides its picture's detail.
type held struct {
	holdings.Holdings
	raster.Coding
}

// A run is one call of Find.
type run struct {
	*source
	contents []*content

	forest  sync.Mutex // guards each content's parent
	results results
}

// Find returns the groups, sorted by keeper. It leaves out damaged images, and
// names them in an ErrCorrupt beside the groups.
func Find(ctx context.Context, s *commit.Snapshot, options Options) ([]Group, error) {
	r := &run{
		source:  &source{Options: options, ctx: ctx, reader: s.Reader(ctx), basis: s.Basis, damaged: map[string]bool{}},
		results: results{matches: map[pair]match{}, findings: map[pair]finding{}},
	}
	entries, err := r.entries()
	if err != nil {
		return nil, err
	}
	r.gatherContents(entries)
	r.recall()
	r.findFamilies()
	groups := r.electAll()
	if err := cmp.Or(ctx.Err(), r.fatal); err != nil {
		return nil, err
	}
	r.remember()
	for _, c := range r.contents {
		if c.differs.Load() {
			r.unconfirmed(c.Key, nil)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.Keeper, b.Keeper) })
	return groups, r.damage.Err
}

func (r *run) gatherContents(entries []*records.Entry) {
	byHash := make(map[[sha256.Size]byte]*content, len(entries))
	for i, e := range entries {
		c := byHash[e.Hash]
		switch {
		case c == nil:
			c = &content{Entry: e, entries: entries[i : i+1 : i+1], number: len(r.contents), parent: len(r.contents)}
			byHash[e.Hash] = c
			r.contents = append(r.contents, c)
		case c.Stale() && !e.Stale():
			c.Entry = e
			c.entries = slices.Insert(c.entries, 0, e)
		default:
			c.entries = append(c.entries, e)
		}
	}
}

// readAny reads something of a content from the first of its images that has it.
func readAny[T any](c *content, read func(*records.Entry) (T, error)) (none T, err error) {
	err = errNoFile
	for _, e := range c.entries {
		value, failure := read(e)
		if failure == nil {
			return value, nil
		}
		if !errors.Is(failure, errNoFile) {
			err = failure
		}
	}
	if !errors.Is(err, errNoFile) {
		c.failed.Store(true)
	}
	return none, err
}

// heldBy reads the file of an image that was stored without its holdings.
func (r *run) heldBy(c *content) *held {
	c.heldOnce.Do(func() {
		c.held = &held{r.holdings(c.Entry), c.Coding}
		if c.held.Known {
			return
		}
		file, err := readAny(c, r.file)
		if err != nil {
			return
		}
		header, err := raster.Inspect(file, r.reader.Workshop.Limits)
		if err == nil {
			c.held = &held{holdings.Read(file), header.Coding}
		}
	})
	return c.held
}

func pixels(e *records.Entry) int64 { return int64(e.Width) * int64(e.Height) }

// morePixelsFirst is an order for slices.SortFunc.
func morePixelsFirst(a, b *records.Entry) int { return cmp.Compare(pixels(b), pixels(a)) }
