package derived

import (
	"context"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/records"
)

// prefixes remembers the images under the prefixes that have been searched in, so that
// such a search looks at no others. A list may hold more IDs than it must, as a search checks
// each key in the end. So a removal needs no work, and a commit none at all.
type prefixes struct {
	lock  sync.Mutex // guards the rest
	lists map[string]*prefixList
	size  int // of all the lists, in IDs
}

// A prefixList serves every snapshot from one commit to another. It never changes.
type prefixList struct {
	ids      []uint64 // in order
	timeline uint64
	first    uint64
	last     codec.Head
	listed   int  // how many IDs the catalogue gave
	cut      bool // it has more
}

// The lists together hold at most so many IDs for each image, and a constant more. A list
// itself takes as much memory as listCost IDs.
const (
	idsPerImage = 4
	spareIDs    = 1 << 20
	listCost    = 40
)

// Under returns in order at least the IDs of a snapshot's images under a prefix. It returns nil if
// they are more than most, or cannot be read.
func (set *Set) Under(ctx context.Context, s *commit.Snapshot, prefix string, most int) []uint64 {
	reader := s.Reader(ctx).Reader
	old := set.prefixes.get(prefix)
	if old != nil && old.listed > most {
		return nil
	}
	list := old.at(reader, prefix, &s.Head)
	if list == nil {
		list = listPrefix(reader, prefix, &s.Head, most)
	}
	if list == nil {
		return nil
	}
	if list != old {
		set.prefixes.put(prefix, list)
	}
	if list.cut {
		return nil
	}
	return list.ids
}

// Listed reports whether a prefix has been listed, so that Under has little to read.
func (set *Set) Listed(prefix string) bool { return set.prefixes.get(prefix) != nil }

// at returns a list that serves a head, or nil if listing the prefix anew is better.
func (l *prefixList) at(reader records.Reader, prefix string, head *codec.Head) *prefixList {
	if l == nil || l.cut || l.timeline != reader.Timeline() || head.Commit < l.first {
		return nil
	}
	if head.NextID <= l.last.NextID && head.Renames <= l.last.Renames {
		return l
	}
	const slack = 16
	changes := head.NextID - l.last.NextID + head.Renames - l.last.Renames
	if changes > uint64(l.listed+slack) || len(l.ids) > 2*l.listed+slack {
		return nil
	}
	arrivals, known := reader.Arrivals(prefix, &l.last, head)
	if !known {
		return nil
	}
	next := *l
	next.last = *head
	if len(arrivals) > 0 {
		next.ids = slices.Concat(l.ids, arrivals)
		slices.Sort(next.ids)
		next.ids = slices.Compact(next.ids)
	}
	return &next
}

func listPrefix(reader records.Reader, prefix string, head *codec.Head, most int) *prefixList {
	l := &prefixList{ids: []uint64{}, timeline: reader.Timeline(), first: head.Commit, last: *head}
	for e, err := range reader.Entries(prefix) {
		if err != nil {
			return nil // the search meets the error again, if that concerns it
		}
		l.listed++
		if l.listed > most {
			return &prefixList{listed: l.listed, cut: true, last: *head}
		}
		l.ids = append(l.ids, e.ID)
	}
	slices.Sort(l.ids)
	return l
}

func (p *prefixes) get(prefix string) *prefixList {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.lists[prefix]
}

// put makes room by forgetting lists at random.
func (p *prefixes) put(prefix string, list *prefixList) {
	p.lock.Lock()
	defer p.lock.Unlock()
	cost := func(prefix string, l *prefixList) int { return len(l.ids) + len(prefix)/8 + listCost }
	if p.lists == nil {
		p.lists = map[string]*prefixList{}
	}
	if old := p.lists[prefix]; old != nil {
		p.size -= cost(prefix, old)
		delete(p.lists, prefix)
	}
	p.size += cost(prefix, list)
	for other, l := range p.lists {
		if p.size <= idsPerImage*int(list.last.Images)+spareIDs {
			break
		}
		p.size -= cost(other, l)
		delete(p.lists, other)
	}
	p.lists[prefix] = list
}
