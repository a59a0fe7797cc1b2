// Package index finds, in memory and exactly, the images that have a signature
// close to a probe. A vectorised scan of quantised axial coefficients bounds
// every correlation, and only the few rows that pass are compared in full.
package index

import (
	"cmp"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Kernel names the machine code that scans on this CPU.
func Kernel() string { return kernel.Name() }

// An Image is what the columns hold of one image: a row for each signature.
type Image struct {
	ID           uint64
	Signatures   []feature.Signature
	Basis        *Basis
	Coefficients []int8 // Basis.Coefficients(Signatures)
}

// Columns are one immutable version of the index, so that searches need no lock
// and never wait. A new version shares all but the segments that it changes.
// The zero value is empty.
type Columns struct {
	segments []*segment // by ID; none is empty
}

// Apply returns the version with some images added and then some removed. IDs
// must rise from each added image to the next, across calls too. The images are
// copied, so the sequence may reuse their memory. Unknown IDs are ignored.
func (c *Columns) Apply(added iter.Seq[Image], removed []uint64) *Columns {
	e := editor{segments: slices.Clone(c.segments), own: map[*segment]bool{}}
	for img := range added {
		e.add(img)
	}
	for _, id := range removed {
		e.remove(id)
	}
	return e.finish()
}

// Rebase returns the version in which segments with only IDs below end use the
// given basis. Searches give the same results in both.
func (c *Columns) Rebase(basis *Basis, end uint64) *Columns {
	segments := slices.Clone(c.segments)
	for i, s := range segments {
		if s.basis == basis || s.lastID() >= end {
			continue
		}
		segments[i] = newSegment(basis, s.live())
		for img := range s.images() {
			img.Coefficients = basis.Coefficients(img.Signatures)
			segments[i].append(img)
		}
	}
	return &Columns{segments}
}

// All yields the images by ID. Each is valid until the next, and read-only.
func (c *Columns) All() iter.Seq[Image] {
	return func(yield func(Image) bool) {
		for _, s := range c.segments {
			for img := range s.images() {
				if !yield(img) {
					return
				}
			}
		}
	}
}

// An editor makes one version from another.
type editor struct {
	segments []*segment
	own      map[*segment]bool // those that no version shares yet
}

func (e *editor) mutable(i int) *segment {
	if !e.own[e.segments[i]] {
		e.segments[i] = e.segments[i].fork()
		e.own[e.segments[i]] = true
	}
	return e.segments[i]
}

func (e *editor) add(img Image) {
	last := len(e.segments) - 1
	if last >= 0 && img.ID <= e.segments[last].lastID() {
		panic("index: IDs must rise")
	}
	if last < 0 || !e.segments[last].fits(img.Basis, len(img.Signatures)) {
		capacity := len(img.Signatures)
		if last >= 0 {
			capacity = len(e.segments[last].ids)
		}
		s := newSegment(img.Basis, capacity)
		e.segments, e.own[s] = append(e.segments, s), true
		last++
	}
	e.mutable(last).append(img)
}

func (e *editor) remove(id uint64) {
	i, _ := slices.BinarySearchFunc(e.segments, id, func(s *segment, id uint64) int {
		return cmp.Compare(s.lastID(), id)
	})
	if i < len(e.segments) {
		e.mutable(i).kill(id)
	}
}

// finish rewrites the segments that are a quarter dead, each together with the
// one before it if they fit in one. A removal thus costs a constant on average,
// and dead rows never take more than a quarter of the memory or the scan.
func (e *editor) finish() *Columns {
	kept := e.segments[:0]
	for _, s := range e.segments {
		if !e.own[s] || s.live()*4 > len(s.ids)*3 {
			kept = append(kept, s)
			continue
		}
		if s.live() == 0 {
			continue
		}
		parts, rows := []*segment{s}, s.live()
		if last := len(kept) - 1; last >= 0 && kept[last].fits(s.basis, rows) {
			parts, rows, kept = []*segment{kept[last], s}, rows+kept[last].live(), kept[:last]
		}
		merged := newSegment(s.basis, rows)
		for img := range (&Columns{parts}).All() {
			merged.append(img)
		}
		kept = append(kept, merged)
	}
	clear(e.segments[len(kept):])
	return &Columns{kept}
}
