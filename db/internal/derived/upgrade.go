package derived

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
)

// upgradeStep is how many images one commit of an upgrade writes.
const upgradeStep = 128

// upgrade writes each outdated image again: from its file if that is stored, and else from
// its raster. Each step is an ordinary transaction, so a kill loses nothing, and it keeps
// the files where they are. The caller has the lease of Upkeep.
func (set *Set) upgrade(ctx context.Context) error {
	outdated := set.Current().Head.Outdated
	if outdated <= set.damagedOutdated {
		return nil
	}
	set.Log.Info("upgrading", "images", outdated)
	damaged := 0
	for after := ""; set.Current().Head.Outdated > 0; {
		var keys []string
		var pictures []*content.Picture
		err := set.WithSnapshot(func(s *commit.Snapshot) error {
			entries, err := nextOutdated(s.Reader(ctx), after)
			pictures = set.remake(s.Reader(ctx), entries)
			for _, e := range entries {
				keys = append(keys, e.Key)
			}
			return cmp.Or(err, ctx.Err())
		})
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			break
		}
		if err := set.putAgain(ctx, keys, pictures); err != nil {
			return err
		}
		after = keys[len(keys)-1]
		damaged += len(slices.DeleteFunc(pictures, func(p *content.Picture) bool { return p != nil }))
	}
	set.damagedOutdated = uint64(damaged)
	set.Log.Info("upgraded", "stale", set.Current().Head.Stale, "damaged", damaged)
	return nil
}

func nextOutdated(reader content.Reader, after string) (entries []*records.Entry, err error) {
	for e, err := range reader.EntriesIn(records.Range{After: after}) {
		if e == nil {
			return nil, err
		}
		if err == nil && e.Outdated() {
			entries = append(entries, e)
		}
		if len(entries) == upgradeStep {
			break
		}
	}
	return entries, nil
}

// remake does the slow part outside any transaction. It has no picture for a damaged
// image, which is left for Verify to name.
func (set *Set) remake(reader content.Reader, entries []*records.Entry) []*content.Picture {
	pictures := make([]*content.Picture, len(entries))
	index.Spread(len(entries), 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			read := reader.WithoutFile
			if entries[i].Stale() {
				read = reader.Image
			}
			img, err := read(entries[i])
			if err == nil && set.Workshop.Refresh(reader.Context(), img) == nil {
				_ = set.Prepare(reader.Context(), img) // a caller's feature that fails is left lacking
				pictures[i] = img.Picture
			}
		}
	})
	return pictures
}

// putAgain gives the images under some keys their new pictures, unless they have been
// replaced meanwhile. It halves a step that is too large.
func (set *Set) putAgain(ctx context.Context, keys []string, pictures []*content.Picture) error {
	err := set.Update(ctx, func(s *commit.Snapshot) (commit.Proposal, error) {
		proposal := commit.Proposal{ChangedBy: func(c commit.Change) bool { return c.Space == records.Images && slices.Contains(keys, c.Key) }}
		for i, key := range keys {
			w, err := set.upgraded(s.Reader(ctx), s.Basis, key, pictures[i])
			if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
				return proposal, err
			}
			if w != nil {
				proposal.Writes = append(proposal.Writes, w)
			}
		}
		return proposal, nil
	})
	half := len(keys) / 2
	if half == 0 || !errors.Is(err, fault.ErrTxnTooLarge) {
		return err
	}
	return cmp.Or(set.putAgain(ctx, keys[:half], pictures[:half]), set.putAgain(ctx, keys[half:], pictures[half:]))
}

// upgraded returns nil if there is nothing to write.
func (set *Set) upgraded(reader content.Reader, basis *content.Basis, key string, p *content.Picture) (*commit.Write, error) {
	e, err := reader.Entry(key)
	if e == nil || err != nil || p == nil || !e.Outdated() {
		return nil, err
	}
	img, err := reader.WithoutFile(e)
	if err != nil || img.Raster.Hash != p.Raster.Hash {
		return nil, err
	}
	img.Picture = p
	write, values, failure := img.Put(key, set.Features, basis)
	if failure != nil {
		set.Log.Warn("a feature failed in the background", "key", key, "error", failure)
	}
	write.KeepFile(e)
	return &commit.Write{Change: commit.Change{Key: key, Image: img, Values: values}, Records: write}, nil
}
