package derived

import (
	"context"
	"iter"
	"maps"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/local"
)

func (l *lists) noteUnstored(ids []uint64) {
	l.unstoredLock.Lock()
	defer l.unstoredLock.Unlock()
	if l.unstored == nil {
		l.unstored = map[uint64]bool{}
	}
	for _, id := range ids {
		l.unstored[id] = true
	}
}

// store gives the images whose features a load has made a record of them, taken from the
// lists at some mark. That changes no result, and so conflicts with no transaction.
func (l *lists) store(ctx context.Context, from *local.Lists, mark codec.Mark) error {
	l.unstoredLock.Lock()
	wanted := maps.Clone(l.unstored)
	l.unstoredLock.Unlock()
	if len(wanted) == 0 {
		return nil
	}
	unstored := func(yield func(local.Image) bool) {
		for image := range from.All() {
			if wanted[image.ID] && !yield(image) {
				return
			}
		}
	}
	err := inBatches(unstored, func(images []local.Image) error {
		err := l.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error { return addLocal(b, images) })
		return fault.Ignore(err, commit.ErrNothingToCommit)
	})
	if err != nil {
		return err
	}
	l.unstoredLock.Lock()
	defer l.unstoredLock.Unlock()
	maps.DeleteFunc(l.unstored, func(id uint64, _ bool) bool { return wanted[id] && id < mark.NextID })
	if len(l.unstored) == 0 {
		l.unstored = nil // a map keeps its memory
	}
	return nil
}

// addLocal passes over an image that is gone, has its features by now, or is about to be upgraded.
func addLocal(b *records.Batch, images []local.Image) error {
	entries, err := b.Last.Labels(idsOf(images))
	if err != nil {
		return err
	}
	var writes []*records.Write
	for i, e := range entries {
		if e != nil && !e.Has(records.Local) && !e.Outdated() {
			w := records.Amend(*e, e.Key, e.ModTime)
			w.SetPart(records.Local, images[i].Features.Append(nil))
			writes = append(writes, w)
		}
	}
	if len(writes) == 0 {
		return commit.ErrNothingToCommit
	}
	return b.Add(writes)
}

func idsOf(images []local.Image) []uint64 {
	ids := make([]uint64, len(images))
	for i, image := range images {
		ids[i] = image.ID
	}
	return ids
}

// inBatches calls do with up to recordsAtOnce images at a time.
func inBatches(images iter.Seq[local.Image], do func([]local.Image) error) error {
	var batch []local.Image
	for image := range images {
		batch = append(batch, image)
		if len(batch) < recordsAtOnce {
			continue
		}
		if err := do(batch); err != nil {
			return err
		}
		batch = batch[:0]
	}
	if len(batch) == 0 {
		return nil
	}
	return do(batch)
}
