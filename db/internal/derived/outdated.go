package derived

import (
	"context"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// outdated is the follower whose value is an *outdatedFiles. It is loaded only while a
// store awaits an upgrade.
type outdated struct{}

// outdatedFiles has the IDs of at least the stale images that have no note under their
// file's hash, by the start of that hash.
type outdatedFiles struct{ ids map[uint64][]uint64 }

// StaleOfFile returns at least the stale images of a snapshot that were decoded from
// a file. Their rasters may be too unlike the file's own for the columns to find them.
func (set *Set) StaleOfFile(ctx context.Context, s *commit.Snapshot, hash [32]byte) ([]uint64, error) {
	if s.Head.Stale == 0 {
		return nil, nil
	}
	ids, err := s.Reader(ctx).StaleOfFile(hash)
	if err != nil {
		return nil, err
	}
	if s.Head.Outdated > 0 {
		files, err := commit.Follow[*outdatedFiles](ctx, s, outdated{})
		if err != nil {
			return nil, err
		}
		ids = append(ids, files.ids[records.HashStart(hash)]...)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	columns, err := set.Columns(ctx, s)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ids, func(id uint64) bool { return !columns.Has(id) }), nil
}

func (outdated) Name() string { return "outdated files" }

func (outdated) Suits(any) bool { return true }

// Load has nothing to add to a base, as each stale image that is put now has its note.
func (outdated) Load(ctx context.Context, base commit.Version, s *commit.Snapshot) (any, error) {
	if base.Value != nil {
		return base.Value, nil
	}
	files := &outdatedFiles{map[uint64][]uint64{}}
	reader := s.Reader(ctx)
	for e, err := range reader.Entries("") {
		if err == nil && e.Outdated() && e.Stale() {
			e, err = reader.Completed(e)
			start := records.HashStart(e.Hash)
			files.ids[start] = append(files.ids[start], e.ID)
		}
		if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (outdated) Apply(value any, edit *commit.Edit) any {
	if edit.Head.Outdated == 0 {
		return &outdatedFiles{}
	}
	return value
}

func (outdated) Checkpoint(_ context.Context, s *commit.Snapshot, _ commit.Urgency) (uint64, error) {
	return s.Head.Commit, nil
}

func (outdated) Verify(context.Context, *commit.Snapshot) error { return nil }
