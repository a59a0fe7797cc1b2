package index

import (
	"math"
	"sync"

	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// DefaultSize is the number of coefficients in the fixed basis.
const DefaultSize = 64

// A Basis quantises the coefficients of signatures so that one integer dot
// product bounds their correlation from above.
//
// Let p, r and q, s be the projections of a row and a probe (axial.Project),
// let c and d be scale*p and scale*q rounded and clamped to int8, and let E and
// F be the lengths of what that changes. Then
//
//	scale² corr <= scale² (p·q + r s)
//	            =  c·d + (scale p - c)·(scale q) + c·(scale q - d) + scale² r s
//	            <= c·d + E scale |q| + |c| F + scale² r s
//
// by Cauchy-Schwarz. Four values beside the coefficients carry the terms that
// depend on the row, each factor rounded up: three for the last, as it is too
// large for one product of int8s, and one for E scale |q|. The term |c| F is
// taken off the floor, with |c| <= scale + sqrt(size)/2.
//
// The first coefficients are a projection too, on fewer axes, so the same holds
// for them alone with their own four values. A row is therefore
//
//	the four for the front | the front coefficients | the others | the four for all
//
// and a scan reads either its start, which is enough for a high correlation, or
// all but its start.
type Basis struct{ *axial.Basis }

const (
	// scale is the largest for which E's value fits in an int8. The worst case
	// is one coefficient of 1, which clamping changes by scale - 127.
	scale = 204

	frontSize = 36
	terms     = 4
)

// Fixed returns the basis that a store starts with.
var Fixed = sync.OnceValue(func() *Basis {
	b, err := axial.Fixed(feature.SignatureSide, DefaultSize)
	if err != nil {
		panic(err) // the arguments are constants
	}
	return &Basis{b}
})

// Width is the number of values in a row of quantised coefficients.
func (b *Basis) Width() int { return (b.Size()+kernel.Lanes-1)/kernel.Lanes*kernel.Lanes + 2*terms }

// A level is a part of every row that bounds the correlation by itself.
type level struct {
	from, to int // in the row
	termsAt  int
	size     int // coefficients
}

// The indexes of a basis's levels.
const (
	front = iota
	whole
)

func (b *Basis) levels() [2]level {
	width := b.Width()
	return [2]level{
		{0, min(terms+frontSize, width-terms), 0, min(frontSize, b.Size())},
		{terms, width, width - terms, b.Size()},
	}
}

// Coefficients returns a row of quantised coefficients for each signature, one
// after another.
func (b *Basis) Coefficients(signatures []feature.Signature) []int8 {
	width := b.Width()
	rows := make([]int8, len(signatures)*width)
	for i := range signatures {
		row := rows[i*width:][:width]
		p, _ := b.Project(Floats(&signatures[i]))
		for _, l := range b.levels() {
			_, e := l.quantise(row, p)
			row[l.termsAt+3] = int8(math.Ceil(e * scale / 127))
		}
	}
	return rows
}

// probes prepares, for each level, a scan that passes every row whose
// correlation with a probe is at least that probe's minimum.
func (b *Basis) probes(probes []feature.Probe) (prepared [2]kernel.Probes) {
	row := make([]int8, b.Width())
	for i := range probes {
		p, _ := b.Project(Floats(&probes[i].Signature))
		for j, l := range b.levels() {
			q, f := l.quantise(row, p)
			row[l.termsAt+3] = int8(min(math.Ceil(127*q), 127))
			c := scale + math.Sqrt(float64(l.size))/2
			floor := scale*scale*max(-1, min(probes[i].MinCorrelation, 2)) - c*f
			prepared[j].Add(row[l.from:l.to], int32(math.Floor(floor))-1) // 1 far exceeds the rounding of the floats
		}
	}
	return prepared
}

// quantise fills the level's part of row but for its last term, and returns the
// lengths of the projection and of the quantisation error.
func (l level) quantise(row []int8, p []float64) (length, err float64) {
	for i, v := range p[:l.size] {
		c := max(-127, min(math.RoundToEven(scale*v), 127))
		row[terms+i] = int8(c)
		length += v * v
		err += (scale*v - c) * (scale*v - c)
	}
	third := int8(math.Ceil(axial.Residual(p[:l.size]) * scale / math.Sqrt(3)))
	copy(row[l.termsAt:], []int8{third, third, third})
	return math.Sqrt(length), math.Sqrt(err)
}

// Floats returns a signature as package axial takes it.
func Floats(s *feature.Signature) []float64 {
	x := make([]float64, len(s))
	for i, v := range s {
		x[i] = float64(v)
	}
	return x
}
