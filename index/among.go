package index

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// find returns the segment and the first row of a live image, or nil.
func find(segments []*segment, id uint64) (*segment, int) {
	i, _ := slices.BinarySearchFunc(segments, id, func(s *segment, id uint64) int { return cmp.Compare(s.lastID(), id) })
	if i == len(segments) {
		return nil, 0
	}
	row, found := slices.BinarySearch(segments[i].ids, id)
	if !found || segments[i].isDead(row) {
		return nil, 0
	}
	return segments[i], row
}

// Has reports whether the columns have an image.
func (c *Columns) Has(id uint64) bool {
	s, _ := find(c.segments, id)
	return s != nil
}

// SparseShare is how many times dearer SearchAmong is for an image than Search.
const SparseShare = 64

// SearchAmong is Search among the images with some IDs, which are in order. It does not
// scan, so its time depends on their number alone.
func (c *Columns) SearchAmong(probes []feature.Probe, among []uint64) (found []uint64) {
	least := make([]float32, len(probes))
	for i := range probes {
		least[i] = leastDot(&probes[i])
	}
	for _, id := range among {
		s, row := find(c.segments, id)
		if s == nil {
			continue
		}
		first, end := s.rowsOfImage(row)
		signatures := s.signatures()[first:end]
		if mayPass(probes, least, signatures, s.lengths()[first:end]) && Passes(probes, signatures) {
			found = append(found, id)
		}
	}
	return found
}

func mayPass(probes []feature.Probe, least []float32, signatures []feature.Signature, lengths []float32) bool {
	for row := range signatures {
		for i := range probes {
			if float32(kernel.Dot(signatures[row][:], probes[i].Signature[:])) >= least[i]*lengths[row] {
				return true
			}
		}
	}
	return false
}

// rowsAmong lists the live rows of a segment, which has one for each image, whose IDs are
// among some that are in order. It returns their number.
func (s *segment) rowsAmong(among []uint64, rows *[segmentRows]uint16) (n int) {
	from, _ := slices.BinarySearch(among, s.ids[0])
	to, _ := slices.BinarySearch(among, s.lastID()+1)
	gaps := int(s.lastID()-s.ids[0]) + 1 - len(s.ids)
	for _, id := range among[from:to] {
		// The row is as far in as its ID, less the gaps before it.
		row := int(id - s.ids[0])
		if gaps > 0 {
			low, high := max(row-gaps, 0), min(row, len(s.ids)-1)
			offset, _ := slices.BinarySearch(s.ids[low:high], id)
			row = low + offset
		}
		if s.ids[row] == id && !s.isDead(row) {
			rows[n] = uint16(row)
			n++
		}
	}
	return n
}
