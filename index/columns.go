package index

import (
	"iter"
	"math"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// An Image is what the columns hold of one image: a row for each signature.
type Image struct {
	ID           uint64
	Signatures   []feature.Signature
	Basis        *Basis
	Coefficients []int8 // Basis.Coefficients(Signatures)
}

// Columns are one version of the index of signatures. The zero value is empty.
type Columns struct{ segments []*segment }

// The plain columns: the signatures, and their lengths as float32s.
var signatureSizes = []int{len(feature.Signature{}), 4}

func (s *segment) signatures() []feature.Signature { return view[feature.Signature](s.columns[0]) }

func (s *segment) lengths() []float32 { return view[float32](s.columns[1]) }

// rowsOfImage returns the range of rows that have the same ID as one.
func (s *segment) rowsOfImage(row int) (first, end int) {
	first, end = row, row+1
	for first > 0 && s.ids[first-1] == s.ids[row] {
		first--
	}
	for end < len(s.ids) && s.ids[end] == s.ids[row] {
		end++
	}
	return first, end
}

func length(s *feature.Signature) float32 { return float32(math.Sqrt(float64(kernel.Dot(s[:], s[:])))) }

// Apply returns the version with some images added and then some removed. IDs
// must rise from each added image to the next, across calls too. The images are
// copied, so the sequence may reuse their memory. Unknown IDs are ignored.
func (c *Columns) Apply(added iter.Seq[Image], removed []uint64) *Columns {
	e, values := edit(c.segments), make([][]byte, 2)
	var lengths []float32
	for img := range added {
		lengths = lengths[:0]
		for i := range img.Signatures {
			lengths = append(lengths, length(&img.Signatures[i]))
		}
		values[0], values[1] = view[byte](img.Signatures), view[byte](lengths)
		e.add(item{img.ID, layout{signatureSizes, img.Basis}, len(lengths), values, img.Coefficients})
	}
	return &Columns{e.finish(removed)}
}

// Rebase returns the version in which segments with only IDs below end use the
// given basis. Searches give the same results in both.
func (c *Columns) Rebase(basis *Basis, end uint64) *Columns {
	segments := slices.Clone(c.segments)
	for i, s := range segments {
		if s.basis == basis || s.lastID() >= end {
			continue
		}
		segments[i] = newSegment(layout{signatureSizes, basis}, s.live())
		for it := range s.items() {
			it.coefficients = basis.Coefficients(view[feature.Signature](it.values[0]))
			segments[i].append(it)
		}
	}
	return &Columns{segments}
}

// All yields the images by ID. Each is valid until the next, and read-only.
func (c *Columns) All() iter.Seq[Image] {
	return func(yield func(Image) bool) {
		for _, s := range c.segments {
			for it := range s.items() {
				if !yield(Image{it.id, view[feature.Signature](it.values[0]), s.basis, it.coefficients}) {
					return
				}
			}
		}
	}
}

// Memory is the bytes that this version holds.
func (c *Columns) Memory() int64 { return memory(c.segments) }
