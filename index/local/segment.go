package local

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

const (
	wordBits    = 64 - codeBits
	segmentRows = 1 << wordBits // so that a row's number fits where a key has its word
)

// A segment is the inverted lists of some images, one to a row. Only dead differs
// between its versions.
//
// A posting is a feature's key, with the row in place of the word. The postings of a
// word lie together, in one bucket. A small segment has fewer buckets than there are
// words: the top bits of a word choose the bucket, and the rest stay above the row,
// which needs fewer bits there.
type segment struct {
	ids    []uint64 // ascending
	shapes []shape
	dead   []uint64 // a bit for each row
	live   int

	bucketBits int
	starts     []uint32 // of each bucket, and then the end of the last
	postings   []uint64
	places     []place // beside the postings
}

// newSegment returns one whose memory is all zeros.
func newSegment(rows, postings int) *segment {
	const spare = 3 // bits; a bucket then holds about 16 postings
	bucketBits := min(bits.Len(uint(rows-1))+spare, wordBits)
	return &segment{
		ids: make([]uint64, rows), shapes: make([]shape, rows), dead: make([]uint64, (rows+63)/64), live: rows,
		bucketBits: bucketBits, starts: make([]uint32, 1<<bucketBits+1),
		postings: make([]uint64, postings), places: make([]place, postings),
	}
}

func (s *segment) bucketOf(key uint64) int { return int(key >> (64 - s.bucketBits)) }

func (s *segment) posting(key uint64, row int) uint64 {
	return key&^codeMask<<s.bucketBits | uint64(row)<<codeBits | key&codeMask
}

func (s *segment) rowOf(posting uint64) int { return int(posting>>codeBits) & (1<<s.bucketBits - 1) }

func (s *segment) keyOf(posting uint64, bucket int) uint64 {
	return uint64(bucket)<<(64-s.bucketBits) | posting>>s.bucketBits&^codeMask | posting&codeMask
}

func (s *segment) isDead(row int) bool { return s.dead[row/64]>>(row%64)&1 != 0 }

// A feed calls add with every feature of some images. It may be called twice.
type feed func(add func(key uint64, row int, at place))

// build sorts features into their buckets.
func build(ids []uint64, shapes []shape, features feed) *segment {
	s := newSegment(len(ids), 0)
	copy(s.ids, ids)
	copy(s.shapes, shapes)
	features(func(key uint64, _ int, _ place) { s.starts[s.bucketOf(key)+1]++ })
	for i := 1; i < len(s.starts); i++ {
		s.starts[i] += s.starts[i-1]
	}
	total := s.starts[len(s.starts)-1]
	s.postings, s.places = make([]uint64, total), make([]place, total)
	next := slices.Clone(s.starts)
	features(func(key uint64, row int, at place) {
		i := &next[s.bucketOf(key)]
		s.postings[*i], s.places[*i] = s.posting(key, row), at
		*i++
	})
	return s
}

func segmentOf(images []Image) *segment {
	ids, shapes := make([]uint64, len(images)), make([]shape, len(images))
	for row, image := range images {
		ids[row], shapes[row] = image.ID, image.Features.shape
	}
	return build(ids, shapes, func(add func(uint64, int, place)) {
		for row, image := range images {
			for i, key := range image.Features.keys {
				add(key, row, image.Features.places[i])
			}
		}
	})
}

// merge returns the live rows of some neighbouring segments as one.
func merge(segments ...*segment) *segment {
	var ids []uint64
	var shapes []shape
	newRows := make([][]uint16, len(segments))
	for i, s := range segments {
		newRows[i] = make([]uint16, len(s.ids))
		for row, id := range s.ids {
			if !s.isDead(row) {
				newRows[i][row] = uint16(len(ids))
				ids, shapes = append(ids, id), append(shapes, s.shapes[row])
			}
		}
	}
	return build(ids, shapes, func(add func(uint64, int, place)) {
		for i, s := range segments {
			s.each(func(key uint64, row int, at place) { add(key, int(newRows[i][row]), at) })
		}
	})
}

// each visits the features of the live rows.
func (s *segment) each(visit func(key uint64, row int, at place)) {
	for bucket := range len(s.starts) - 1 {
		for i := s.starts[bucket]; i < s.starts[bucket+1]; i++ {
			if row := s.rowOf(s.postings[i]); !s.isDead(row) {
				visit(s.keyOf(s.postings[i], bucket), row, s.places[i])
			}
		}
	}
}

// A hit is a pair, before its place is read.
type hit struct {
	posting   uint32
	row, spot uint16
	weight    uint8
}

// A searcher is the memory for searching one segment.
type searcher struct {
	hits    []hit
	pairs   []pair
	weights [segmentRows]uint8 // of each row's hits, up to leastScore; all zero between searches
}

var searchers = sync.Pool{New: func() any { return new(searcher) }}

// search appends the candidates of one view, in the order of their IDs. It passes over
// the rows whose pairs together weigh less than a proposal must score.
func (s *segment) search(candidates []Candidate, v *view) []Candidate {
	w := searchers.Get().(*searcher)
	defer searchers.Put(w)
	w.hits = s.hits(w.hits[:0], v.probes)
	for _, h := range w.hits {
		w.weights[h.row] = min(w.weights[h.row]+h.weight, leastScore)
	}
	heavy := w.hits[:0]
	for _, h := range w.hits {
		if w.weights[h.row] == leastScore && !s.isDead(int(h.row)) {
			heavy = append(heavy, h)
		}
	}
	clear(w.weights[:len(s.ids)])
	slices.SortFunc(heavy, func(a, b hit) int { return cmp.Compare(a.row, b.row) })
	w.pairs = w.pairs[:0]
	for _, h := range heavy { // in a loop of its own, so that the reads of memory overlap
		w.pairs = append(w.pairs, pair{h.spot, s.places[h.posting], h.weight})
	}
	first := 0
	for i, h := range heavy {
		if i+1 < len(heavy) && heavy[i+1].row == h.row {
			continue
		}
		if proposals := v.propose(w.pairs[first:i+1], s.shapes[h.row]); proposals != nil {
			candidates = append(candidates, Candidate{s.ids[h.row], proposals})
		}
		first = i + 1
	}
	return candidates
}

// hits appends every posting that pairs with a probe.
func (s *segment) hits(hits []hit, probes []probe) []hit {
	const ahead = 6 // probes; their postings are on the way while this one's are read
	for i := range probes {
		if i+ahead < len(probes) {
			s.prefetch(probes[i+ahead].key)
		}
		p := &probes[i]
		bucket := s.bucketOf(p.key)
		postings := s.postings[:s.starts[bucket+1]]
		for at := int(s.starts[bucket]); at < len(postings); at++ {
			at += kernel.FirstNear(postings[at:], p.key, p.sure, p.limit)
			if at < len(postings) && wordOf(s.keyOf(postings[at], bucket)) == wordOf(p.key) {
				hits = append(hits, hit{uint32(at), uint16(s.rowOf(postings[at])), p.spot, p.weigh(postings[at])})
			}
		}
	}
	return hits
}

// prefetch starts to load the first postings of a key's bucket.
func (s *segment) prefetch(key uint64) {
	const each, most = 256 / 8, 4 // postings in a prefetch, and prefetches
	bucket := s.bucketOf(key)
	first := int(s.starts[bucket])
	end := min(int(s.starts[bucket+1]), first+most*each, len(s.postings)-each)
	for at := first; at < end; at += each {
		kernel.Prefetch((*[256]int8)(unsafe.Pointer(&s.postings[at])))
	}
}
