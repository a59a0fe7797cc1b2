package derived

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/local"
)

// lists is the follower whose value is a *local.Lists: the index of partial copies.
//
// A store pays nothing for it until its first search for those. That search makes the
// features of every image, and upkeep then stores them with their images. From then on
// the store uses local features, and each image that is put brings its own.
type lists struct {
	*commit.Pipeline

	unstoredLock sync.Mutex
	unstored     map[uint64]bool // the images whose features a load has had to make
}

// Lists returns a snapshot's index of partial copies.
func (set *Set) Lists(ctx context.Context, s *commit.Snapshot) (*local.Lists, error) {
	set.UsesLocal.Store(true)
	return commit.Follow[*local.Lists](ctx, s, set.lists)
}

func (*lists) Name() string { return "lists" }

func (*lists) Suits(any) bool { return true }

func (l *lists) saved() saved {
	return saved{l.Pipeline, "AXIALDB.partial-index", fmt.Sprintf("blocks %s, raster %d", local.BlockForm, raster.Version)}
}

// UsesLocalFeatures reports whether any image has a record of its local features.
func (set *Set) UsesLocalFeatures(ctx context.Context, s *commit.Snapshot) (bool, error) {
	return anyStored(ctx, s)
}

func anyStored(ctx context.Context, s *commit.Snapshot) (bool, error) {
	for _, err := range s.Reader(ctx).Records(records.Local, 0) {
		return err == nil, fault.Ignore(err, fault.ErrCorrupt)
	}
	return false, nil
}

// noticeUse takes up what an earlier process, or another one, has begun.
func (l *lists) noticeUse(ctx context.Context, s *commit.Snapshot) error {
	if l.UsesLocal.Load() || s.Head.Images == 0 {
		return nil
	}
	used, err := anyStored(ctx, s)
	if used {
		l.UsesLocal.Store(true)
	}
	return err
}

func (l *lists) Load(ctx context.Context, base commit.Version, s *commit.Snapshot) (any, error) {
	loader := &listLoader{reader: s.Reader(ctx), mayMake: int(s.Head.Images)}
	loaded, err := l.load(ctx, base, s, loader)
	if err != nil {
		return nil, err
	}
	if len(loader.unstored) > 0 && l.Writable() == nil {
		l.noteUnstored(loader.unstored)
		l.WakeChores()
	}
	return loaded, nil
}

func (l *lists) load(ctx context.Context, base commit.Version, s *commit.Snapshot, loader *listLoader) (loaded *local.Lists, err error) {
	if base.Value == nil || base.Mark.Commit < s.Head.Forgotten {
		base = l.saved().read(s.Head, func(rows []int, fill func(int, [][]byte) error) (any, error) {
			return local.FromBlocks(rows, fill)
		})
	}
	var from *local.Lists
	var added, removed []uint64
	err = follow(ctx, s, base.Mark, imageIDs{}, func(d delta[uint64]) error {
		from = new(local.Lists)
		if !d.fresh {
			from = base.Value.(*local.Lists)
		}
		added, removed = slices.Collect(d.added), d.removed
		return nil
	})
	if err != nil {
		return nil, err
	}
	loaded = from.Apply(nil, removed)
	for ids := range slices.Chunk(added, local.BestAtOnce) {
		images, err := loader.images(ids)
		if err != nil {
			return nil, err
		}
		loaded = loaded.Apply(images, nil)
	}
	return loaded, nil
}

// imageIDs learns which images there are from their vectors, which every image has.
type imageIDs struct{}

func (imageIDs) Kind() records.Kind                         { return records.Vector }
func (imageIDs) Decode(id uint64, _ []byte) (uint64, error) { return id, nil }
func (imageIDs) Derive(e *records.Entry) (uint64, error)    { return e.ID, nil }

// A listLoader reads the features of images, and makes those that are not stored.
type listLoader struct {
	reader   content.Reader
	mayMake  int      // how many more
	unstored []uint64 // the images that have no record of them
}

var errTooManyToMake = errors.New("too many images lack local features")

// recordsAtOnce is how many images one call to the engine reads or writes the features of.
const recordsAtOnce = 256

func (l *listLoader) images(ids []uint64) ([]local.Image, error) {
	images := make([]local.Image, 0, len(ids))
	for ids := range slices.Chunk(ids, recordsAtOnce) {
		entries, features, err := storedLocal(l.reader, ids)
		if err != nil {
			return nil, err
		}
		if err := l.complete(entries, features); err != nil {
			return nil, err
		}
		for i, id := range ids {
			images = append(images, local.Image{ID: id, Features: features[i]})
		}
	}
	return images, nil
}

// storedLocal returns the entries of some images, and the features of those that have a
// sound record of them.
func storedLocal(reader content.Reader, ids []uint64) ([]*records.Entry, []*local.Features, error) {
	labelled, err := reader.Labelled(ids)
	if err := cmp.Or(err, reader.Context().Err()); err != nil {
		return nil, nil, err
	}
	entries := make([]*records.Entry, len(ids))
	for i, image := range labelled {
		if image.Damage != nil {
			return nil, nil, image.Damage
		}
		entries[i] = image.Entry
	}
	parts, err := reader.PartOfEach(entries, records.Local)
	features := make([]*local.Features, len(ids))
	for i, part := range parts {
		features[i], _ = local.DecodeFeatures(part.Body) // Verify names a damaged one
	}
	return entries, features, err
}

// complete makes the features that are nil, on every free core.
func (l *listLoader) complete(entries []*records.Entry, features []*local.Features) error {
	var lacking []int
	for i, e := range entries {
		if features[i] == nil {
			lacking = append(lacking, i)
		}
		if !e.Has(records.Local) {
			l.unstored = append(l.unstored, e.ID)
		}
	}
	l.mayMake -= len(lacking)
	if l.mayMake < 0 {
		return errTooManyToMake
	}
	errs := make([]error, len(lacking))
	index.Spread(len(lacking), 1, func(tasks func(func(int) bool)) {
		for task := range tasks {
			i := lacking[task]
			features[i], errs[task] = l.reader.LocalFeatures(entries[i])
			if errors.Is(errs[task], fault.ErrCorrupt) {
				errs[task] = fmt.Errorf("%w; no search for partial copies is sure until it is deleted or put again", fault.OfKey(entries[i].Key, errs[task]))
			}
		}
	})
	return cmp.Or(errs...)
}

// Apply leaves the version behind if a put has not brought its features, as making
// them would hold up the committer.
func (*lists) Apply(value any, edit *commit.Edit) any {
	added := make([]local.Image, len(edit.Puts))
	for i, w := range edit.Puts {
		added[i] = local.Image{ID: w.Records.ID, Features: w.Image.StoredLocal()}
		if added[i].Features == nil {
			return nil
		}
	}
	return value.(*local.Lists).Apply(added, edit.Removed)
}

func (l *lists) Checkpoint(ctx context.Context, s *commit.Snapshot, urgency commit.Urgency) (uint64, error) {
	file := l.saved()
	if err := l.noticeUse(ctx, s); err != nil {
		return 0, err
	}
	if !l.UsesLocal.Load() {
		return s.Head.Commit, file.folder().Remove(file.name)
	}
	var held *local.Lists
	if s.Held(l).Value != nil {
		var err error
		held, err = commit.Follow[*local.Lists](ctx, s, l)
		if err != nil {
			return 0, err
		}
		if err := fault.Ignore(l.store(ctx, held, s.Head.Mark), fault.ErrDiskFull); err != nil {
			return 0, err
		}
	}
	needs, err := file.write(s.Head, urgency, func() ([]index.Block, error) {
		if held != nil && urgency < commit.Erasing {
			return held.Blocks(), nil
		}
		// Making many features is for a search to ask for, and not for a Close to wait for.
		loaded, err := l.load(ctx, commit.Version{}, s, &listLoader{reader: s.Reader(ctx), mayMake: leastToCheckpoint})
		if err != nil {
			return nil, err
		}
		return loaded.Blocks(), nil
	})
	if errors.Is(err, errTooManyToMake) {
		return s.Head.Commit, file.folder().Remove(file.name)
	}
	return needs, err
}

// Verify compares the lists with the features that are stored, if the lists are loaded
// or have a checkpoint.
func (l *lists) Verify(ctx context.Context, s *commit.Snapshot) error {
	if file := l.saved().open(s.Head); file != nil {
		file.Close()
	} else if s.Held(l).Value == nil {
		return nil
	}
	loaded, err := commit.Follow[*local.Lists](ctx, s, l)
	if err != nil {
		return err
	}
	return inBatches(loaded.All(), func(images []local.Image) error {
		_, stored, err := storedLocal(s.Reader(ctx), idsOf(images))
		if err != nil {
			return err
		}
		for i, features := range stored {
			if features != nil && !features.Equal(images[i].Features) {
				return fault.Corrupt("the index of partial copies differs from the stored features")
			}
		}
		return nil
	})
}
