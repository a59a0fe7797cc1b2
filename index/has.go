package index

import (
	"cmp"
	"slices"
)

// Has reports whether the columns have an image.
func (c *Columns) Has(id uint64) bool {
	i, _ := slices.BinarySearchFunc(c.segments, id, func(s *segment, id uint64) int { return cmp.Compare(s.lastID(), id) })
	if i == len(c.segments) {
		return false
	}
	row, found := slices.BinarySearch(c.segments[i].ids, id)
	return found && !c.segments[i].isDead(row)
}
