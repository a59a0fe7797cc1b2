package feature

import (
	"math"
	"slices"
	"unsafe"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Absent is the distance to or from an image that has no value of a feature. It
// is past every threshold.
const Absent = 2

// A Vector is a feature whose value is a list of floats from elsewhere.
//
// A value is the floats, padded for the kernel, and then the vector's length
// and a 1; all zeros stand for no value. For the default distance, the floats
// are first scaled so that the largest is 1, and no product overflows.
type Vector struct {
	name     string
	length   int
	distance func(a, b []float32) float64
}

// NewVector returns a feature of vectors of one length. A nil distance means
// half of one minus the cosine.
func NewVector(name string, length int, distance func(a, b []float32) float64) *Vector {
	return &Vector{name, length, distance}
}

// Name implements Feature.
func (v *Vector) Name() string { return v.name }

func (v *Vector) padded() int {
	return (v.length + kernel.FloatLanes - 1) / kernel.FloatLanes * kernel.FloatLanes
}

// Size implements Feature.
func (v *Vector) Size() int { return 4 * (v.padded() + 2) }

func asFloats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// Value encodes finite floats. With the wrong number of them, it is no value.
func (v *Vector) Value(floats []float32) []byte {
	value := make([]byte, v.Size())
	if len(floats) != v.length {
		return value
	}
	out, n := asFloats(value), v.padded()
	copy(out, floats)
	var peak float32
	for _, x := range floats {
		peak = max(peak, x, -x)
	}
	if v.distance == nil && peak > 0 {
		for i := range floats {
			out[i] /= peak
		}
		out[n] = float32(math.Sqrt(kernel.DotFloats(out[:n], out[:n])))
	}
	out[n+1] = 1
	return value
}

// Distances implements Feature.
func (v *Vector) Distances(dst []float32, query, column []byte, rows []uint16) {
	q, all, n := asFloats(query), asFloats(column), v.padded()
	for i := range dst {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		x := all[row*(n+2):][:n+2]
		var d float64
		switch {
		case q[n+1] == 0 || x[n+1] == 0:
			dst[i] = Absent
			continue
		case v.distance != nil:
			d = v.distance(q[:v.length:v.length], x[:v.length:v.length])
		case q[n] == 0 || x[n] == 0: // a zero vector is like only another
			d = min(float64(q[n]+x[n]), 0.5)
		default:
			d = (1 - kernel.DotFloats(q[:n], x[:n])/float64(q[n]*x[n])) / 2
			if d < 1e-5 && slices.Equal(q, x) {
				d = 0
			}
		}
		if math.IsNaN(d) {
			d = 1
		}
		dst[i] = float32(max(0, min(d, 1)))
	}
}

// OrientationPoint implements Feature. It is the vector of ones.
func (v *Vector) OrientationPoint() []byte { return v.Value(slices.Repeat([]float32{1}, v.length)) }

// Elements implements Feature.
func (v *Vector) Elements(value []byte) []float64 {
	elements := make([]float64, v.length)
	for i := range elements {
		elements[i] = float64(asFloats(value)[i])
	}
	return elements
}
