// Package vector is the feature whose values are lists of floats, such as embeddings, and
// the sketches that bound its cosine distance from a fraction of the bytes.
// It serves package db, and callers may not rely on it.
package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A Feature has for its value a list of floats from elsewhere.
//
// A value is the floats, padded for the kernel, and then the vector's length
// and a 1; all zeros stand for no value. For the default distance, the floats
// are first scaled so that the largest is 1, and no product overflows.
type Feature struct {
	name     string
	length   int
	distance func(a, b []float32) float64
}

// New returns a feature of vectors of one length. A nil distance means
// half of one minus the cosine.
func New(name string, length int, distance func(a, b []float32) float64) *Feature {
	return &Feature{name, length, distance}
}

// Name implements feature.Feature.
func (v *Feature) Name() string { return v.name }

// Cosine returns the feature if it has the default distance, and otherwise nil. A table
// sketches the values of any feature that has this method, so a wrapper should pass it on.
func (v *Feature) Cosine() *Feature {
	if v == nil || v.distance != nil {
		return nil
	}
	return v
}

func (v *Feature) padded() int {
	return (v.length + kernel.FloatLanes - 1) / kernel.FloatLanes * kernel.FloatLanes
}

// Size implements feature.Feature.
func (v *Feature) Size() int { return 4 * (v.padded() + 2) }

func asFloats(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// A value is one image's, as floats.
type value []float32

func (v *Feature) valueAt(column []byte, row int) value {
	return asFloats(column[row*v.Size():][:v.Size()])
}

func (x value) floats() []float32 { return x[:len(x)-2] }

// length is 0 for no value, and under a caller's own distance.
func (x value) length() float32 { return x[len(x)-2] }

func (x value) absent() bool { return x[len(x)-1] == 0 }

// Value encodes finite floats. With the wrong number of them, it is no value.
func (v *Feature) Value(floats []float32) []byte {
	encoded := make([]byte, v.Size())
	if len(floats) != v.length {
		return encoded
	}
	out, n := asFloats(encoded), v.padded()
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
	return encoded
}

// Distances implements feature.Feature.
func (v *Feature) Distances(dst []float32, query, column []byte, rows []uint16) {
	q := v.valueAt(query, 0)
	for i := range dst {
		row := i
		if rows != nil {
			row = int(rows[i])
			v.prefetch(column, rows[i+1:])
		}
		x := v.valueAt(column, row)
		var d float64
		switch {
		case q.absent() || x.absent():
			dst[i] = feature.Absent
			continue
		case v.distance != nil:
			d = v.distance(q[:v.length:v.length], x[:v.length:v.length])
		case q.length() == 0 || x.length() == 0: // a zero vector is like only another
			d = min(float64(q.length()+x.length()), 0.5)
		default:
			d = (1 - kernel.DotFloats(q.floats(), x.floats())/float64(q.length()*x.length())) / 2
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

// prefetch starts to load the first of some rows, as the CPU cannot foresee which is next.
func (v *Feature) prefetch(column []byte, rows []uint16) {
	const part, most = 256, 4096 // past that, it sees that the floats are read in order
	if len(rows) == 0 || v.Size() < part {
		return
	}
	x := column[int(rows[0])*v.Size():][:v.Size()]
	kernel.Prefetch((*[part]int8)(unsafe.Pointer(&x[len(x)-part])))
	for at := 0; at+part <= min(len(x), most); at += part {
		kernel.Prefetch((*[part]int8)(unsafe.Pointer(&x[at])))
	}
}

// OrientationPoint implements feature.Feature. It is the vector of ones.
func (v *Feature) OrientationPoint() []byte { return v.Value(slices.Repeat([]float32{1}, v.length)) }

// Elements implements feature.Feature.
func (v *Feature) Elements(encoded []byte) []float64 {
	elements := make([]float64, v.length)
	for i := range elements {
		elements[i] = float64(asFloats(encoded)[i])
	}
	return elements
}
