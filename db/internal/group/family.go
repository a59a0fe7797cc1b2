package group

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

const (
	blockSize     = 256 // contents whose rasters are in memory at once
	probesPerScan = 256 // enough to spread the cost of reading the columns
)

// findFamilies searches for each new content among the known ones and the new ones
// before it, and joins the families of those that match.
func (r *run) findFamilies() {
	var known, fresh []*content
	for _, c := range r.contents {
		if c.known {
			known = append(known, c)
		} else {
			fresh = append(fresh, c)
		}
	}
	if len(fresh) == 0 {
		return
	}
	r.each(len(fresh), func(i int) {
		held := r.holdings(fresh[i].Entry)
		fresh[i].orientation = held.Orientation
		if !held.Known {
			fresh[i].orientation = unknownOrientation
		}
	})
	// Of a picture with an orientation and one that lost it, the later must search
	// in all orientations. This order leaves that to the first kind, which is rarer.
	slices.SortStableFunc(fresh, func(a, b *content) int { return cmp.Compare(a.orientation, b.orientation) })
	f := finder{run: r, columns: new(index.Columns)}
	for block := range slices.Chunk(known, blockSize) {
		f.add(block)
	}
	for block := range slices.Chunk(fresh, blockSize) {
		if r.ctx.Err() != nil {
			return
		}
		f.add(block)
		f.search(block)
		if r.Progress != nil {
			r.Progress(len(f.added)-len(known), len(fresh))
		}
	}
}

// A finder holds the index of the contents so far.
type finder struct {
	*run
	added   []*content
	columns *index.Columns // the ID is the position in added, plus one

	anyTagged, anyUntagged bool // among those added
}

func (f *finder) add(block []*content) {
	rows := make([]index.Image, len(block))
	f.each(len(block), func(i int) {
		rows[i], _ = readAny(block[i], f.rows)
		rows[i].ID = uint64(len(f.added) + i + 1)
	})
	rows = slices.DeleteFunc(rows, func(row index.Image) bool { return row.Signatures == nil })
	f.columns = f.columns.Apply(slices.Values(rows), nil)
	f.added = append(f.added, block...)
	for _, c := range block {
		f.anyTagged = f.anyTagged || c.tagged()
		f.anyUntagged = f.anyUntagged || c.untagged()
	}
}

// each runs do(i) for every i below n on all free cores, until the context ends.
func (r *run) each(n int, do func(i int)) {
	index.Spread(n, 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			if r.ctx.Err() == nil {
				do(i)
			}
		}
	})
}

// search takes the block that was added last.
func (f *finder) search(block []*content) {
	seekers := make([]*seeker, len(block))
	probes := make([][]feature.Probe, len(block))
	f.each(len(block), func(i int) {
		c := block[i]
		seekers[i] = f.newSeeker(c)
		probes[i] = seekers[i].probes(c.tagged() && f.anyUntagged || c.untagged() && f.anyTagged)
	})
	firstID := len(f.added) - len(block) + 1
	for start := 0; start < len(block) && f.ctx.Err() == nil; {
		end := start
		for n := 0; end < len(block) && n < probesPerScan; end++ {
			n += len(probes[end])
		}
		candidates := f.columns.SearchEach(f.ctx, probes[start:end]...)
		f.each(end-start, func(i int) {
			earlier, _ := slices.BinarySearch(candidates[i], uint64(firstID+start+i))
			f.join(seekers[start+i], candidates[i][:earlier])
			seekers[start+i] = nil
		})
		start = end
	}
}

// join compares a content with the candidates that are not yet of its family. So many
// copies of one picture cost no more than as many different ones.
func (f *finder) join(s *seeker, candidates []uint64) {
	s.crowded = len(candidates) > fewCandidates
	for _, id := range candidates {
		if f.ctx.Err() != nil {
			return
		}
		other := f.added[id-1]
		if f.familyOf(s.content) == f.familyOf(other) {
			continue
		}
		if _, ok := s.link(other); ok {
			f.unite(s.content, other)
		}
	}
}

// familyOf returns the number of one content of a family, which stands for it.
func (r *run) familyOf(c *content) int {
	r.forest.Lock()
	defer r.forest.Unlock()
	return r.root(c).number
}

func (r *run) unite(a, b *content) {
	r.forest.Lock()
	defer r.forest.Unlock()
	r.root(a).parent = r.root(b).number
}

// root halves the path that it follows. The caller holds r.forest.
func (r *run) root(c *content) *content {
	for c.parent != c.number {
		c.parent = r.contents[c.parent].parent
		c = r.contents[c.parent]
	}
	return c
}
