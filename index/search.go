package index

import (
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Search returns, in order, the IDs of exactly the images that pass: those
// with a signature whose correlation with some probe is at least that probe's
// minimum.
func (c *Columns) Search(probes []feature.Probe) []uint64 {
	if len(probes) == 0 || len(c.segments) == 0 {
		return nil
	}
	s := newScan(probes)
	for _, seg := range c.segments {
		s.bound(seg, func(row, probe int) {
			if id := seg.ids[row]; (len(s.found) == 0 || s.found[len(s.found)-1] != id) && s.passes(seg, row, probe) {
				s.found = append(s.found, id)
			}
		})
	}
	slices.Sort(s.found)
	return slices.Compact(s.found)
}

// Survivors counts the pairs of a row and a probe that the coefficients cannot
// rule out. The fewer, the better the basis.
func (c *Columns) Survivors(probes []feature.Probe) (n int) {
	if len(probes) == 0 {
		return 0
	}
	s := newScan(probes)
	for _, seg := range c.segments {
		s.bound(seg, func(int, int) { n++ })
	}
	return n
}

// Passes is Search's test, for one image.
func Passes(probes []feature.Probe, signatures []feature.Signature) bool {
	for i := range probes {
		for j := range signatures {
			if feature.Correlation(&probes[i].Signature, &signatures[j]) >= probes[i].MinCorrelation {
				return true
			}
		}
	}
	return false
}

// A scan is the state of one search.
type scan struct {
	probes   []feature.Probe
	least    []float32 // for each probe, a little below its length times its minimum
	prepared map[*Basis]*kernel.Probes
	masks    []uint64
	found    []uint64
}

func newScan(probes []feature.Probe) *scan {
	s := &scan{
		probes:   probes,
		least:    make([]float32, len(probes)),
		prepared: map[*Basis]*kernel.Probes{},
		masks:    make([]uint64, segmentRows/kernel.TileRows*len(probes)),
	}
	for i := range probes {
		// The margin is some 20 times the rounding of five float32 operations.
		s.least[i] = float32(probes[i].MinCorrelation-1e-5) * length(&probes[i].Signature)
	}
	return s
}

// bound visits the pairs of a live row and a probe that pass the bound.
func (s *scan) bound(seg *segment, visit func(row, probe int)) {
	prepared := s.prepared[seg.basis]
	if prepared == nil {
		prepared = seg.basis.probes(s.probes)
		s.prepared[seg.basis] = prepared
	}
	n := len(kernel.Scan(s.masks, seg.tiles, prepared))
	if rest := len(seg.ids) % kernel.TileRows; rest > 0 {
		for range kernel.Scan(s.masks[n:], seg.tail, prepared) {
			s.masks[n] &= 1<<rest - 1
			n++
		}
	}
	for i, mask := range s.masks[:n] {
		if mask == 0 {
			continue
		}
		tile, probe := i/len(s.probes), i%len(s.probes)
		for mask &^= seg.dead[tile]; mask != 0; mask &= mask - 1 {
			visit(tile*kernel.TileRows+bits.TrailingZeros64(mask), probe)
		}
	}
}

func (s *scan) passes(seg *segment, row, probe int) bool {
	dot := kernel.Dot(seg.signatures[row][:], s.probes[probe].Signature[:])
	return float32(dot) >= s.least[probe]*seg.lengths[row] && Passes(s.probes[probe:probe+1], seg.signatures[row:row+1])
}
