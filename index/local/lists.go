package local

import (
	"cmp"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/index"
)

// Lists are the inverted lists of the features of many images. They never change: Apply
// returns a new version, which shares most of its memory with the old. The zero value is empty.
//
// They are kept in segments, oldest first. New images make a new segment, and
// neighbours of about one size are merged, so there are few segments and an image is
// copied only a few times. A removed image is marked dead, and a segment is rewritten
// when an eighth of it is dead.
type Lists struct{ segments []*segment }

// BestAtOnce is how many images to add in one call, when there are more.
const BestAtOnce = segmentRows

// An Image is an entry of Lists.
type Image struct {
	ID       uint64
	Features *Features
}

// Apply returns the lists with some images added, and then some removed. The IDs of
// those added must ascend, from above any that was added before.
func (l *Lists) Apply(added []Image, removed []uint64) *Lists {
	next := &Lists{slices.Clone(l.segments)}
	for images := range slices.Chunk(added, segmentRows) {
		next.segments = append(next.segments, segmentOf(images))
	}
	next.remove(removed)
	next.tidy()
	return next
}

func (l *Lists) remove(ids []uint64) {
	copied := make([]bool, len(l.segments))
	for _, id := range ids {
		i, _ := slices.BinarySearchFunc(l.segments, id, func(s *segment, id uint64) int { return cmp.Compare(s.ids[len(s.ids)-1], id) })
		if i == len(l.segments) {
			continue
		}
		s := l.segments[i]
		row, found := slices.BinarySearch(s.ids, id)
		if !found || s.isDead(row) {
			continue
		}
		if !copied[i] {
			s = new(*s)
			s.dead = slices.Clone(s.dead)
			l.segments[i], copied[i] = s, true
		}
		s.dead[row/64] |= 1 << (row % 64)
		s.live--
	}
}

// tidy merges each run of segments in which none is much larger than all that follow it.
func (l *Lists) tidy() {
	old := slices.DeleteFunc(l.segments, func(s *segment) bool { return s.live == 0 })
	l.segments = nil
	for len(old) > 0 {
		first := len(old) - 1
		rows := old[first].live
		for first > 0 && old[first-1].live <= 2*rows && old[first-1].live+rows <= segmentRows {
			first--
			rows += old[first].live
		}
		s := old[first]
		if first < len(old)-1 || 8*s.live <= 7*len(s.ids) {
			s = merge(old[first:]...)
		}
		l.segments = append(l.segments, s)
		old = old[:first]
	}
	slices.Reverse(l.segments)
}

// All yields each image, in the order of their IDs.
func (l *Lists) All() iter.Seq[Image] {
	return func(yield func(Image) bool) {
		for _, s := range l.segments {
			features := make([]Features, len(s.ids))
			s.each(func(key uint64, row int, at place) {
				f := &features[row]
				f.keys, f.places = append(f.keys, key), append(f.places, at)
			})
			for row, id := range s.ids {
				features[row].shape = s.shapes[row]
				if !s.isDead(row) && !yield(Image{id, &features[row]}) {
					return
				}
			}
		}
	}
}

// Search returns what q.Candidate would for every image, in the order of their IDs.
func (l *Lists) Search(q *Query) []Candidate {
	found := make([][]Candidate, len(l.segments))
	const worthACore = 4096 // rows
	perCore := len(l.segments) + 1
	if len(l.segments) > 1 && l.segments[1].live > worthACore {
		perCore = 1
	}
	index.Spread(len(l.segments), perCore, func(tasks func(func(int) bool)) {
		for i := range tasks {
			for _, v := range q.views {
				found[i] = l.segments[i].search(found[i], v)
			}
		}
	})
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(a.ID, b.ID) })
	candidates := all[:0]
	for _, c := range all {
		if last := len(candidates) - 1; last >= 0 && candidates[last].ID == c.ID {
			candidates[last].proposals = append(candidates[last].proposals, c.proposals...)
		} else {
			candidates = append(candidates, c)
		}
	}
	return candidates
}
