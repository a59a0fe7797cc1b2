package vector

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A sketch holds the first rows of a column as small integers, from which one integer dot
// product bounds a cosine from above.
//
// Let p and q be the coefficients of a row and a query, scaled to unit length, on some axes,
// and r and s the lengths of what the axes leave out. Each axis has a step. The row's codes c
// are p in steps, rounded, and E is the length of what that changes. Then
//
//	cos <= p·q + r s                    as in axial.Basis.Project
//	    <= Σ c[i] step[i] q[i] + E + r s   by Cauchy-Schwarz, as |q| <= 1
//
// The query's weights are step[i] q[i] in units of u, rounded. That changes the sum by at
// most 127 times the sum of the sizes of the roundings.
//
// A coarse sketch has trained axes. In a fine one each float is a coefficient, so r and s are 0.
type sketch struct {
	axes  *Axes // nil in a fine one
	steps []float32
	codes []int8
	terms []terms
}

// terms are a row's E and r.
type terms struct{ rounding, residual float32 }

// absentRounding makes the floor of a row with no value feature.Absent.
const absentRounding = -1000

// drift bounds what float32 arithmetic does to a vector of coefficients: the length of its
// difference from the true one. A coefficient is a sum of n products whose sizes add up to at
// most 1, and is scaled by a length that comes from such a sum, so it is off by under
// (2n + 16) 2^-24. The cosine of Distances is as near to the true one as one coefficient.
func (v *Feature) drift(axes *Axes) float64 {
	each := float64(2*v.padded()+16) / (1 << 24)
	if axes == nil { // each float is off by that share of itself
		return each
	}
	return each * math.Sqrt(float64(axes.count))
}

// residual is the most that r can be, for coefficients that may have drifted.
func (v *Feature) residual(axes *Axes, p []float32) float32 {
	if axes == nil {
		return 0
	}
	return float32(math.Sqrt(max(1-kernel.DotFloats(p, p), 0) + 3*v.drift(axes)))
}

func (v *Feature) width(axes *Axes) int {
	if axes == nil {
		return roundUp(v.length, kernel.RowLanes)
	}
	return axes.count
}

// scale sets p to some floats over the length of a value. For a zero vector it leaves zeros.
func scale(p, floats []float32, of value) {
	var inverse float32
	if of.length() > 0 {
		inverse = 1 / of.length()
	}
	for i, f := range floats[:min(len(floats), len(p))] {
		p[i] = f * inverse
	}
}

var scratches = sync.Pool{New: func() any { return new([]float32) }}

func (v *Feature) newSketch(column []byte, axes *Axes) *sketch {
	rows, width := len(column)/v.Size(), v.width(axes)
	s := &sketch{axes, make([]float32, width), make([]int8, rows*width), make([]terms, rows)}
	coefficients := func(p []float32, row int) {
		x := v.valueAt(column, row)
		scale(p, x.floats(), x)
	}
	if axes != nil {
		scratch := scratches.Get().(*[]float32)
		defer scratches.Put(scratch)
		*scratch = slices.Grow((*scratch)[:0], rows*width)[:rows*width]
		kernel.Multiply(*scratch, asFloats(column), axes.columns, width)
		coefficients = func(p []float32, row int) { scale(p, (*scratch)[row*width:], v.valueAt(column, row)) }
	}

	p, peaks := make([]float32, width), make([]uint32, width)
	for row := range rows {
		coefficients(p, row)
		for i, f := range p {
			peaks[i] = max(peaks[i], math.Float32bits(f)&math.MaxInt32) // sizes are ordered as their bits are
		}
	}
	inverses := make([]float32, width)
	for i, peak := range peaks {
		const leastPeak = 1e-12 // keeps the inverse finite
		s.steps[i] = max(math.Float32frombits(peak), leastPeak) / 127
		inverses[i] = 1 / s.steps[i]
	}

	for row := range rows {
		coefficients(p, row)
		s.terms[row].residual = v.residual(axes, p)
		codes := s.codes[row*width:][:width]
		for i, f := range p {
			code := int32(f*inverses[i]+128.5) - 128
			codes[i] = int8(code)
			p[i] = f - float32(code)*s.steps[i]
		}
		s.terms[row].rounding = float32(math.Sqrt(kernel.DotFloats(p, p)))
		if v.valueAt(column, row).absent() {
			s.terms[row].rounding = absentRounding
		}
	}
	return s
}

// Sketches are those of one column, made when a search first needs them. The column may grow,
// but not otherwise change. The zero value is ready, and safe for concurrent use.
type Sketches struct {
	making       sync.Mutex // guards the stores to both, so that each is made once
	coarse, fine atomic.Pointer[sketch]
}

// leastToSketch rows that a sketch lacks are worth making it again.
const leastToSketch = 256

// get returns a sketch of nearly all of a column, or nil if that is short.
func (all *Sketches) get(v *Feature, column []byte, axes *Axes) *sketch {
	slot := &all.coarse
	if axes == nil {
		slot = &all.fine
	}
	lacking := func() bool { return len(column)/v.Size()-slot.Load().rows() >= leastToSketch }
	if !lacking() {
		return slot.Load()
	}
	all.making.Lock()
	defer all.making.Unlock()
	if lacking() {
		slot.Store(v.newSketch(column, axes))
	}
	return slot.Load()
}

// Warm makes the sketch that a typical query reads first. The axes may be nil.
func (all *Sketches) Warm(v *Feature, column []byte, axes *Axes) {
	if axes != nil && axes.residual*axes.residual > loosest {
		axes = nil
	}
	all.get(v, column, axes)
}

func (s *sketch) rows() int {
	if s == nil {
		return 0
	}
	return len(s.terms)
}

// Memory is the bytes that the sketches hold.
func (all *Sketches) Memory() (bytes int) {
	for _, s := range []*sketch{all.coarse.Load(), all.fine.Load()} {
		if s != nil {
			bytes += 4*len(s.steps) + len(s.codes) + 8*len(s.terms)
		}
	}
	return bytes
}
