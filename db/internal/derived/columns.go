package derived

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// columns is the follower whose value is an *index.Columns: the index of copies.
type columns struct{ *commit.Pipeline }

// Columns returns a snapshot's index of copies.
func (set *Set) Columns(ctx context.Context, s *commit.Snapshot) (*index.Columns, error) {
	return commit.Follow[*index.Columns](ctx, s, set.columns)
}

func (columns) Name() string { return "columns" }

func (columns) Suits(any) bool { return true }

func (c columns) saved(basis *content.Basis) saved {
	form := fmt.Sprintf("blocks %s, features %d, basis %d", index.BlockForm, feature.Version, basis.ID)
	return saved{c.Pipeline, "AXIALDB.index", form}
}

func (c columns) Load(ctx context.Context, base commit.Version, s *commit.Snapshot) (any, error) {
	if base.Value == nil || base.Mark.Commit < s.Head.Forgotten {
		base = c.saved(s.Basis).read(s.Head, func(rows []int, fill func(int, [][]byte) error) (any, error) {
			return index.FromBlocks(s.Basis.Basis, rows, fill)
		})
	}
	var loaded *index.Columns
	err := follow(ctx, s, base.Mark, s.Reader(ctx).Vectors(s.Basis), func(d delta[index.Image]) error {
		if d.fresh {
			base.Value = new(index.Columns)
		}
		loaded = base.Value.(*index.Columns).Apply(d.added, d.removed)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rebased(loaded, s.Head, s.Basis), nil
}

// rebased puts the columns in a basis as far as the stored vectors are.
func rebased(c *index.Columns, head codec.Head, basis *content.Basis) *index.Columns {
	return c.Rebase(basis.Basis, cmp.Or(head.Rebase, head.NextID))
}

func (columns) Apply(value any, edit *commit.Edit) any {
	next := value.(*index.Columns).Apply(func(yield func(index.Image) bool) {
		for _, w := range edit.Puts {
			yield(w.Image.VectorIn(edit.Basis).WithID(w.Records.ID))
		}
	}, edit.Removed)
	if edit.Head.Training != edit.Before.Head.Training {
		return rebased(next, edit.Head, edit.Basis)
	}
	return next
}

func (c columns) Checkpoint(ctx context.Context, s *commit.Snapshot, urgency commit.Urgency) (uint64, error) {
	if err := catchUp(ctx, s, c); err != nil {
		return 0, err
	}
	file := c.saved(s.Basis)
	if s.Head.Rebase != 0 {
		return s.Head.Commit, file.folder().Remove(file.name)
	}
	return file.write(s.Head, urgency, func() ([]index.Block, error) {
		value, err := toSave(ctx, s, c, urgency)
		if err != nil {
			return nil, err
		}
		return value.(*index.Columns).Blocks(s.Basis.Basis), nil
	})
}

func (c columns) Verify(ctx context.Context, s *commit.Snapshot) error {
	loaded, err := commit.Follow[*index.Columns](ctx, s, c)
	if err != nil {
		return err
	}
	differs := fault.Corrupt("the index differs from the stored vectors")
	reader := s.Reader(ctx)
	decoder := reader.Vectors(s.Basis)
	nextRows, stop := iter.Pull(loaded.All())
	defer stop()
	var census records.Census
	for record, err := range reader.Records(records.Vector, 0) {
		if err != nil {
			return err
		}
		stored, err := decoder.Decode(record.ID, record.Body)
		if err != nil {
			return err
		}
		rows, ok := nextRows()
		if !ok || rows.ID != record.ID || !slices.Equal(rows.Signatures, stored.Signatures) {
			return differs
		}
		copied := rows.Basis == stored.Basis && slices.Equal(rows.Coefficients, stored.Coefficients)
		if !copied && !CoefficientsFit(rows) {
			return differs
		}
		census.Add(record.ID)
	}
	if _, more := nextRows(); more {
		return differs
	}
	return census.Check(s.Head.Mark)
}

// CoefficientsFit allows one to be off by one, as the CPU that computed it may
// have rounded a tie the other way. Either is a valid bound.
func CoefficientsFit(rows index.Image) bool {
	return slices.EqualFunc(rows.Coefficients, rows.Basis.Coefficients(rows.Signatures), func(a, b int8) bool {
		return max(a, b)-1 <= min(a, b)
	})
}
