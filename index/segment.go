package index

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// segmentRows trades the work of rewriting one segment against that of copying
// the list of them, which every commit does.
const segmentRows = 64 * kernel.TileRows

// A segment holds consecutive rows in one basis. A later version appends in
// place, past the lengths that earlier versions know, and has its own copy of
// the only parts that change: tail and dead.
type segment struct {
	basis      *Basis
	ids        []uint64
	signatures []feature.Signature
	lengths    []float32 // of the signatures
	tiles      []int8    // the coefficients of each full tile of rows
	tail       []int8    // and of the rest, as one more tile
	dead       [segmentRows / kernel.TileRows]uint64

	// written counts the rows in the shared arrays. Only a version that has
	// them all may append there.
	written *atomic.Int32
}

func newSegment(basis *Basis, capacity int) *segment {
	s := &segment{basis: basis, tail: make([]int8, kernel.TileRows*basis.Width())}
	s.move(capacity)
	return s
}

// move gives s arrays of its own.
func (s *segment) move(capacity int) {
	s.ids = append(make([]uint64, 0, capacity), s.ids...)
	s.signatures = append(make([]feature.Signature, 0, capacity), s.signatures...)
	s.lengths = append(make([]float32, 0, capacity), s.lengths...)
	s.tiles = append(make([]int8, 0, capacity/kernel.TileRows*len(s.tail)), s.tiles...)
	s.written = new(atomic.Int32)
	s.written.Store(int32(len(s.ids)))
}

func (s *segment) fork() *segment {
	next := *s
	next.tail = slices.Clone(s.tail)
	return &next
}

func (s *segment) lastID() uint64 { return s.ids[len(s.ids)-1] }

func (s *segment) fits(basis *Basis, rows int) bool {
	return s.basis == basis && len(s.ids)+rows <= segmentRows
}

func (s *segment) live() int {
	n := len(s.ids)
	for _, word := range s.dead {
		n -= bits.OnesCount64(word)
	}
	return n
}

func (s *segment) append(img Image) {
	rows, width := len(s.ids)+len(img.Signatures), s.basis.Width()
	if rows > cap(s.ids) || !s.written.CompareAndSwap(int32(len(s.ids)), int32(rows)) {
		s.move(min(2*rows, segmentRows))
		s.written.Store(int32(rows))
	}
	s.signatures = append(s.signatures, img.Signatures...)
	for i := range img.Signatures {
		row := len(s.ids) % kernel.TileRows
		s.ids = append(s.ids, img.ID)
		s.lengths = append(s.lengths, length(&img.Signatures[i]))
		for at := 0; at < width; at += kernel.Lanes {
			*group(s.tail, kernel.Offset(row, at)) = *group(img.Coefficients, i*width+at)
		}
		if row == kernel.TileRows-1 {
			s.tiles = append(s.tiles, s.tail...)
		}
	}
}

func group(values []int8, at int) *[kernel.Lanes]int8 { return (*[kernel.Lanes]int8)(values[at:]) }

func length(s *feature.Signature) float32 { return float32(math.Sqrt(float64(kernel.Dot(s[:], s[:])))) }

func (s *segment) kill(id uint64) {
	for row, _ := slices.BinarySearch(s.ids, id); row < len(s.ids) && s.ids[row] == id; row++ {
		s.dead[row/kernel.TileRows] |= 1 << (row % kernel.TileRows)
	}
}

// images yields the live images. Each is valid until the next.
func (s *segment) images() iter.Seq[Image] {
	return func(yield func(Image) bool) {
		img, width, first := Image{Basis: s.basis}, s.basis.Width(), 0
		for row, id := range s.ids {
			if s.dead[row/kernel.TileRows]>>(row%kernel.TileRows)&1 != 0 {
				first = row + 1
				continue
			}
			tile := s.tail
			if start := row / kernel.TileRows * len(s.tail); start < len(s.tiles) {
				tile = s.tiles[start:]
			}
			for at := 0; at < width; at += kernel.Lanes {
				img.Coefficients = append(img.Coefficients, group(tile, kernel.Offset(row%kernel.TileRows, at))[:]...)
			}
			if row+1 < len(s.ids) && s.ids[row+1] == id {
				continue
			}
			img.ID, img.Signatures = id, s.signatures[first:row+1]
			if !yield(img) {
				return
			}
			img.Coefficients, first = img.Coefficients[:0], row+1
		}
	}
}
