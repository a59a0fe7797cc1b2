package index

import (
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/vector"
)

// segmentRows trades the work of rewriting one segment against that of copying
// the list of them, which every commit does.
const segmentRows = 64 * kernel.TileRows

// A layout is the form of a row.
type layout struct {
	sizes []int  // of its value in each plain column
	basis *Basis // of its coefficients, if it has any
}

func (l *layout) width() int {
	if l.basis == nil {
		return 0
	}
	return l.basis.Width()
}

// An item is the rows of one image.
type item struct {
	id           uint64
	layout       layout
	rows         int
	values       [][]byte // by column
	coefficients []int8
}

// A segment holds consecutive rows of one layout. A later version appends in
// place, past the lengths that earlier versions know, and has its own copy of
// the only parts that change: tail, peaked and dead.
type segment struct {
	layout
	ids     []uint64
	columns [][]byte

	// sketches has an entry for each column, which the versions that share its array share too.
	sketches []vector.Sketches

	// The coefficients of each full tile of rows are split in two, so that a scan
	// of the front reads memory without gaps. Those of the rest are one whole tile.
	tiles [2][]int8
	tail  []int8

	// The outlines of the full tiles, and a bit for each of their rows that is peaked.
	outlines []uint8
	peaked   [segmentRows / kernel.TileRows]uint64

	dead [segmentRows / kernel.TileRows]uint64

	// written counts the rows in the shared arrays. Only a version that has
	// them all may append there.
	written *atomic.Int32
}

func newSegment(l layout, capacity int) *segment {
	s := &segment{layout: l, columns: make([][]byte, len(l.sizes)), tail: make([]int8, kernel.TileRows*l.width())}
	s.move(capacity)
	return s
}

// move gives s arrays of its own.
func (s *segment) move(capacity int) {
	s.ids = append(make([]uint64, 0, capacity), s.ids...)
	for i, size := range s.sizes {
		// Rounding up keeps even a tiny column aligned for values of floats.
		s.columns[i] = append(make([]byte, 0, (capacity*size+15)&^15), s.columns[i]...)
	}
	for i, half := range s.halves() {
		s.tiles[i] = append(make([]int8, 0, capacity/kernel.TileRows*len(half)), s.tiles[i]...)
	}
	if s.basis != nil {
		s.outlines = append(make([]uint8, 0, capacity/kernel.TileRows*kernel.NibbleTileSize), s.outlines...)
	}
	s.sketches = make([]vector.Sketches, len(s.sizes))
	s.written = new(atomic.Int32)
	s.written.Store(int32(len(s.ids)))
}

// halves splits the tail as the full tiles are.
func (s *segment) halves() (halves [2][]int8) {
	if s.basis == nil {
		return halves
	}
	split := kernel.Offset(0, s.basis.levels()[front].to)
	return [2][]int8{s.tail[:split], s.tail[split:]}
}

func (s *segment) fork() *segment {
	next := *s
	next.columns, next.tail = slices.Clone(s.columns), slices.Clone(s.tail)
	return &next
}

func (s *segment) lastID() uint64 { return s.ids[len(s.ids)-1] }

func (s *segment) fits(basis *Basis, rows int) bool {
	return s.basis == basis && len(s.ids)+rows <= segmentRows
}

func (s *segment) isDead(row int) bool {
	return s.dead[row/kernel.TileRows]>>(row%kernel.TileRows)&1 != 0
}

func (s *segment) live() int {
	n := len(s.ids)
	for _, word := range s.dead {
		n -= bits.OnesCount64(word)
	}
	return n
}

func (s *segment) append(it item) {
	rows, width := len(s.ids)+it.rows, s.width()
	if rows > cap(s.ids) || !s.written.CompareAndSwap(int32(len(s.ids)), int32(rows)) {
		s.move(min(2*rows, segmentRows))
		s.written.Store(int32(rows))
	}
	for i, value := range it.values {
		s.columns[i] = append(s.columns[i], value...)
	}
	for i := range it.rows {
		row := len(s.ids) % kernel.TileRows
		s.ids = append(s.ids, it.id)
		for at := 0; at < width; at += kernel.Lanes {
			*group(s.tail, kernel.Offset(row, at)) = *group(it.coefficients, i*width+at)
		}
		if row == kernel.TileRows-1 && s.basis != nil {
			for i, half := range s.halves() {
				s.tiles[i] = append(s.tiles[i], half...)
			}
			s.addOutlines()
		}
	}
}

func group(values []int8, at int) *[kernel.Lanes]int8 { return (*[kernel.Lanes]int8)(values[at:]) }

func (s *segment) kill(id uint64) {
	for row, _ := slices.BinarySearch(s.ids, id); row < len(s.ids) && s.ids[row] == id; row++ {
		s.dead[row/kernel.TileRows] |= 1 << (row % kernel.TileRows)
	}
}

// items yields the live images. Each is valid until the next.
func (s *segment) items() iter.Seq[item] {
	return func(yield func(item) bool) {
		it, halves := item{layout: s.layout, values: make([][]byte, len(s.sizes))}, s.halves()
		for row, id := range s.ids {
			if s.isDead(row) {
				continue
			}
			for i, half := range halves {
				if start := row / kernel.TileRows * len(half); start < len(s.tiles[i]) {
					half = s.tiles[i][start:][:len(half)]
				}
				for at := kernel.Offset(row%kernel.TileRows, 0); at < len(half); at += kernel.Offset(0, kernel.Lanes) {
					it.coefficients = append(it.coefficients, group(half, at)[:]...)
				}
			}
			if it.rows++; row+1 < len(s.ids) && s.ids[row+1] == id {
				continue
			}
			it.id = id
			for i, size := range s.sizes {
				it.values[i] = s.columns[i][(row+1-it.rows)*size : (row+1)*size]
			}
			if !yield(it) {
				return
			}
			it.rows, it.coefficients = 0, it.coefficients[:0]
		}
	}
}

// view sees the memory of a slice as another type. Neither has pointers.
func view[To, From any](from []From) []To {
	bytes := len(from) * int(unsafe.Sizeof(*new(From)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), bytes/int(unsafe.Sizeof(*new(To))))
}
