package derived

import (
	"context"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// table is the follower whose value is a *featureTable. It holds the features that
// have been searched by. To add one it is loaded anew, as all its columns must
// share their rows.
type table struct {
	all    content.Features
	wanted content.Features
}

type featureTable struct {
	*index.Table
	features content.Features
}

// Table returns a snapshot's values of at least some features.
func (set *Set) Table(ctx context.Context, s *commit.Snapshot, wanted content.Features) (*index.Table, error) {
	loaded, err := commit.Follow[*featureTable](ctx, s, table{set.Features, wanted})
	if err != nil {
		return nil, err
	}
	return loaded.Table, nil
}

func (table) Name() string { return "table" }

func (t table) Suits(value any) bool {
	held := value.(*featureTable).features
	return !slices.ContainsFunc(t.wanted, func(f *content.Feature) bool { return !slices.Contains(held, f) })
}

func (t table) Load(ctx context.Context, base commit.Version, s *commit.Snapshot) (any, error) {
	var start featureTable
	if base.Value != nil {
		start = *base.Value.(*featureTable)
	}
	features := t.all.Where(func(f *content.Feature) bool {
		return slices.Contains(t.wanted, f) || slices.Contains(start.features, f)
	})
	if len(features) > len(start.features) {
		base = commit.Version{}
	}
	loaded := &featureTable{features: features}
	decoder := s.Reader(ctx).Values(features)
	decoder.Strict = true
	err := follow(ctx, s, base.Mark, decoder, func(d delta[plan.Member]) error {
		if d.fresh {
			start.Table = index.NewTable(features.Plain())
		}
		loaded.Table = start.Apply(func(yield func(index.Row) bool) {
			for m := range d.added {
				yield(index.Row{ID: m.ID, Values: m.Values})
			}
		}, d.removed)
		return nil
	})
	return loaded, err
}

func (table) Apply(value any, edit *commit.Edit) any {
	t := value.(*featureTable)
	next := t.Apply(func(yield func(index.Row) bool) {
		for _, w := range edit.Puts {
			yield(index.Row{ID: w.Records.ID, Values: t.features.Pick(w.Values)})
		}
	}, edit.Removed)
	return &featureTable{next, t.features}
}

// Checkpoint stores nothing: the table loads from the records of features.
func (t table) Checkpoint(ctx context.Context, s *commit.Snapshot, _ commit.Urgency) (uint64, error) {
	return s.Head.Commit, catchUp(ctx, s, t)
}

// Verify has nothing to add to the check of each image's record of features.
func (table) Verify(context.Context, *commit.Snapshot) error { return nil }
