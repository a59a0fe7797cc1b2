package index

import (
	"cmp"
	"slices"
)

// An editor makes one version of a list of segments from another. The segments
// are sorted by ID, and none is empty.
type editor struct {
	segments []*segment
	own      map[*segment]bool // those that no version shares yet
}

func edit(segments []*segment) *editor {
	return &editor{slices.Clone(segments), map[*segment]bool{}}
}

func (e *editor) mutable(i int) *segment {
	if !e.own[e.segments[i]] {
		e.segments[i] = e.segments[i].fork()
		e.own[e.segments[i]] = true
	}
	return e.segments[i]
}

func (e *editor) add(it item) {
	last := len(e.segments) - 1
	if last >= 0 && it.id <= e.segments[last].lastID() {
		panic("index: IDs must rise")
	}
	if last < 0 || !e.segments[last].fits(it.layout.basis, it.rows) {
		capacity := it.rows
		if last >= 0 && len(e.segments[last].ids) > segmentRows/2 {
			capacity = segmentRows
		}
		s := newSegment(it.layout, capacity)
		e.segments, e.own[s] = append(e.segments, s), true
		last++
	}
	e.mutable(last).append(it)
}

// finish removes some IDs, and then rewrites the segments that are an eighth
// dead, each together with the one before it if they fit in one. A removal thus
// costs a constant on average, and dead rows never take much memory or time.
func (e *editor) finish(removed []uint64) []*segment {
	for _, id := range removed {
		i, _ := slices.BinarySearchFunc(e.segments, id, func(s *segment, id uint64) int { return cmp.Compare(s.lastID(), id) })
		if i < len(e.segments) {
			e.mutable(i).kill(id)
		}
	}
	kept := e.segments[:0]
	for _, s := range e.segments {
		if !e.own[s] || s.live()*8 > len(s.ids)*7 {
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
		merged := newSegment(s.layout, rows)
		for _, part := range parts {
			for it := range part.items() {
				merged.append(it)
			}
		}
		kept = append(kept, merged)
	}
	clear(e.segments[len(kept):])
	return kept
}

func memory(segments []*segment) (bytes int64) {
	for _, s := range segments {
		bytes += int64(8*cap(s.ids) + cap(s.tiles[0]) + cap(s.tiles[1]) + cap(s.tail) + cap(s.outlines))
		for i, column := range s.columns {
			bytes += int64(cap(column) + s.sketches[i].Memory())
		}
	}
	return bytes
}
