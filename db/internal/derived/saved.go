package derived

import (
	"context"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index"
)

// leastToCheckpoint is about as many images as load in the time that Open takes.
const leastToCheckpoint = 2048

// How far a checkpoint may fall behind, as 1 in so many images.
var slack = map[commit.Urgency]uint64{commit.WhileOpen: 2, commit.AtClose: 32}

// A saved index is one that has a checkpoint file.
type saved struct {
	*commit.Pipeline
	name string // of the file
	form string // see checkpoint.Header
}

func (c saved) folder() *checkpoint.Folder { return c.Engine.Traits().Checkpoints }

// open returns nil unless there is a checkpoint from which a head can be reached.
func (c saved) open(head codec.Head) *checkpoint.File {
	f := c.folder().Open(c.name)
	if f != nil && (f.Form != c.form || f.Commit > head.Commit || f.Commit < head.Forgotten) {
		f.Close()
		return nil
	}
	return f
}

// read returns the version in the checkpoint, or one with no value if it is of no use.
func (c saved) read(head codec.Head, build func(rows []int, fill func(int, [][]byte) error) (any, error)) commit.Version {
	f := c.open(head)
	if f == nil {
		return commit.Version{}
	}
	defer f.Close()
	rows := make([]int, len(f.Blocks))
	for i, block := range f.Blocks {
		rows[i] = block.Rows
	}
	value, err := build(rows, f.Read)
	if err != nil {
		c.Log.Warn("loading an index from its records", "reason", err)
		if c.Writable() == nil || c.Shared != nil {
			_ = c.folder().Remove(c.name) // so that it is made again
		}
		return commit.Version{}
	}
	return commit.Version{Value: value, Mark: f.Mark}
}

// write replaces the checkpoint if it is too far behind a head, which keeps its
// cost in proportion to the changes. It returns as Follower.Checkpoint does.
func (c saved) write(head codec.Head, urgency commit.Urgency, blocks func() ([]index.Block, error)) (needs uint64, err error) {
	tooFew := head.Images < leastToCheckpoint || c.folder() == nil
	if tooFew || urgency >= commit.Erasing {
		if err := c.folder().Remove(c.name); err != nil || tooFew {
			return head.Commit, err
		}
	}
	if old := c.open(head); old != nil {
		old.Close()
		added := head.NextID - old.NextID
		removed := old.Images + added - head.Images
		if added+removed <= head.Images/slack[urgency] {
			return old.Commit, nil
		}
	}
	all, err := blocks()
	if err != nil {
		return 0, err
	}
	header := checkpoint.Header{Mark: head.Mark, Form: c.form}
	for _, block := range all {
		header.Blocks = append(header.Blocks, checkpoint.Block{Rows: block.Rows})
	}
	err = c.folder().Write(c.name, header, func(i int) [][]byte { return all[i].Parts })
	return head.Commit, fault.Ignore(err, fault.ErrDiskFull)
}

// toSave returns a follower's value for a checkpoint. If it is not loaded, it does
// not stay in memory.
func toSave(ctx context.Context, s *commit.Snapshot, f commit.Follower, urgency commit.Urgency) (any, error) {
	if urgency >= commit.Erasing || s.Held(f).Value == nil {
		return f.Load(ctx, commit.Version{}, s)
	}
	return commit.Follow[any](ctx, s, f)
}
