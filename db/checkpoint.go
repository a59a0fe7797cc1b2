package db

import (
	"context"
	"fmt"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// leastToCheckpoint is about as many vectors as load in the time that Open takes.
const leastToCheckpoint = 2048

func checkpointForm(b *basis) string {
	return fmt.Sprintf("blocks %s, features %d, basis %d", index.BlockForm, feature.Version, b.id)
}

// openCheckpoint returns nil unless there is one from which s can be reached.
func (db *DB) openCheckpoint(s *snapshot, b *basis) *store.Checkpoint {
	c := db.store.OpenCheckpoint()
	if c != nil && (c.Form != checkpointForm(b) || c.Commit > s.head.Commit || c.Commit < s.head.Forgotten) {
		c.Close()
		return nil
	}
	return c
}

// readCheckpoint returns nil and no mark if there is none of use.
func (db *DB) readCheckpoint(s *snapshot) (*index.Columns, codec.Mark) {
	b := db.basis.Load()
	c := db.openCheckpoint(s, b)
	if c == nil {
		return nil, codec.Mark{}
	}
	defer c.Close()
	rows := make([]int, len(c.Blocks))
	for i, block := range c.Blocks {
		rows[i] = block.Rows
	}
	columns, err := index.FromBlocks(b.Basis, rows, c.Read)
	if err != nil {
		db.log.Warn("loading the index from the vectors", "reason", err)
		if db.writable() == nil {
			_ = db.store.RemoveCheckpoint() // so that it is made again
		}
		return nil, codec.Mark{}
	}
	return columns, c.Mark
}

// saveCheckpoint writes one if more than 1 in slack of the images have changed
// since the last, which keeps its cost in proportion to the changes. It returns
// the commit after which the checkpoint needs the journal.
func (db *DB) saveCheckpoint(ctx context.Context, s *snapshot, slack uint64) (uint64, error) {
	b, h := db.basis.Load(), s.head
	if h.Images < leastToCheckpoint || h.Rebase != 0 {
		return h.Commit, db.store.RemoveCheckpoint()
	}
	if c := db.openCheckpoint(s, b); c != nil {
		c.Close()
		added := h.NextID - c.NextID
		if removed := c.Images + added - h.Images; added+removed <= h.Images/slack {
			return c.Commit, nil
		}
	}
	columns, err := s.columns.Load(), error(nil)
	if columns == nil {
		if columns, err = db.buildColumns(ctx, nil, codec.Mark{}, s); err != nil {
			return 0, err
		}
	}
	blocks, c := columns.Blocks(b.Basis), store.Checkpoint{Mark: h.Mark, Form: checkpointForm(b)}
	for _, block := range blocks {
		c.Blocks = append(c.Blocks, store.Block{Rows: block.Rows})
	}
	return h.Commit, db.store.WriteCheckpoint(c, func(i int) [][]byte { return blocks[i].Parts })
}
