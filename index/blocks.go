package index

import (
	"errors"
	"fmt"
	"math"
	"runtime"
)

// A Block is the raw memory of some rows, for a checkpoint.
type Block struct {
	Rows  int
	Parts [][]byte
}

// BlockForm differs between any two programs that cannot read each other's blocks.
var BlockForm = fmt.Sprintf("2 %s %d %d %d %d", runtime.GOARCH, segmentRows, frontSize, scale, outlineStep)

func (s *segment) block() Block {
	parts := [][]byte{
		view[byte](s.ids), view[byte](s.dead[:]), view[byte](s.tiles[0]), view[byte](s.tiles[1]), view[byte](s.tail),
		s.outlines, view[byte](s.peaked[:]),
	}
	return Block{len(s.ids), append(parts, s.columns...)}
}

// Blocks returns the columns, all in the given basis, as read-only memory.
func (c *Columns) Blocks(basis *Basis) []Block {
	var blocks []Block
	for _, s := range c.Rebase(basis, math.MaxUint64).segments {
		blocks = append(blocks, s.block())
	}
	return blocks
}

// FromBlocks reverses Blocks, given how many rows each had. It has fill write
// the parts of each block, from several goroutines.
func FromBlocks(basis *Basis, rows []int, fill func(i int, parts [][]byte) error) (*Columns, error) {
	c, errs := &Columns{make([]*segment, len(rows))}, make([]error, len(rows))
	Spread(len(rows), 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			if rows[i] < 1 || rows[i] > segmentRows {
				errs[i] = fmt.Errorf("a block has %d rows", rows[i])
				continue
			}
			s := newSegment(layout{signatureSizes, basis}, rows[i])
			s.ids, s.tiles[0], s.tiles[1] = s.ids[:rows[i]], s.tiles[0][:cap(s.tiles[0])], s.tiles[1][:cap(s.tiles[1])]
			s.outlines = s.outlines[:cap(s.outlines)]
			for j, size := range s.sizes {
				s.columns[j] = s.columns[j][:rows[i]*size]
			}
			s.written.Store(int32(rows[i]))
			c.segments[i], errs[i] = s, fill(i, s.block().Parts)
		}
	})
	return c, errors.Join(errs...)
}
