package index

import (
	"iter"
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
//
// Where the kernel prefers it, d and the probe's four values are at half the scale, and so is the
// floor. With |c| <= 212 and |d| <= 110, the sizes of the products then add up to under 32,100.
type Basis struct {
	*axial.Basis

	once sync.Once
	axes []float32 // transposed, and padded for kernel.Multiply
}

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
	return &Basis{Basis: b}
})

// Width is the number of values in a row of quantised coefficients.
func (b *Basis) Width() int { return (b.Size()+kernel.Lanes-1)/kernel.Lanes*kernel.Lanes + 2*terms }

// A level is a part of every row that bounds the correlation by itself.
type level struct {
	from, to int // in the row
	termsAt  int
	size     int // coefficients
}

// The indexes of a basis's levels. A scan may start before them all, with outlines.
const (
	outline = iota - 1
	front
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
		if signatures[i].IsGrain() {
			continue // zeros bound a correlation by 0, so the scan passes over it
		}
		row := rows[i*width:][:width]
		p, _ := b.Project(Floats(&signatures[i]))
		for _, l := range b.levels() {
			_, e := l.quantise(row, p, 0, 1)
			row[l.termsAt+3] = int8(math.Ceil(e * scale / 127))
		}
	}
	return rows
}

// A scan is some probes, as the kernels take them.
type scan struct {
	outline outlineProbe // of the first probe
	levels  [2]kernel.Probes
}

// probes prepares, for each level, a scan that passes every row whose
// correlation with a probe is at least that probe's minimum.
func (b *Basis) probes(probes []feature.Probe, small bool) (prepared scan) {
	share := 1.0 // of the scale
	if small {
		share = 0.5
	}
	row := make([]int8, b.Width())
	for i, p := range b.projectRoughly(probes) {
		for j, l := range b.levels() {
			q, f := l.quantise(row, p, rough, share)
			row[l.termsAt+3] = int8(math.Ceil(share * 127 * min(q, 1)))
			c := scale + math.Sqrt(float64(l.size))/2
			least := share*scale*scale*max(-1, min(probes[i].MinCorrelation, 2)) - c*f
			floor := int32(math.Floor(least)) - 1 // 1 far exceeds the rounding of the floats
			prepared.levels[j].Small = small
			prepared.levels[j].Add(row[l.from:l.to], floor)
			if i == 0 && j == whole {
				prepared.outline = b.outlineProbe(row, floor)
			}
		}
	}
	return prepared
}

// rough bounds the distance of projectRoughly's projection from the true one.
// Each coefficient is a float32 sum of 256 products whose sizes add up to at most
// 1, so is off by under 260 * 2^-24, and there are at most 256 of them.
const rough = 2.5e-4

// projectRoughly is Project for many probes, ten times as fast. Each projection is
// valid until the next.
func (b *Basis) projectRoughly(probes []feature.Probe) iter.Seq2[int, []float64] {
	const batch, values = 8, len(feature.Signature{})
	columns := (b.Size() + kernel.MatrixLanes - 1) / kernel.MatrixLanes * kernel.MatrixLanes
	b.once.Do(func() {
		b.axes = make([]float32, values*columns)
		for j, axis := range b.Axes() {
			for i, v := range axis {
				b.axes[i*columns+j] = float32(v)
			}
		}
	})
	return func(yield func(int, []float64) bool) {
		var signatures [batch * values]float32
		products, p := make([]float32, batch*columns), make([]float64, b.Size())
		for i := range probes {
			if i%batch == 0 {
				for j := range min(batch, len(probes)-i) {
					for k, v := range &probes[i+j].Signature {
						signatures[j*values+k] = float32(v)
					}
				}
				kernel.Multiply(products, signatures[:], b.axes, columns)
			}
			unit := 1 / float64(length(&probes[i].Signature))
			for j := range p {
				p[j] = float64(products[i%batch*columns+j]) * unit
			}
			if !yield(i, p) {
				return
			}
		}
	}
}

// quantise fills the level's part of row but for its last term, and returns the
// most that the lengths of the projection and of the quantisation error can be,
// if p is off by up to some distance. It uses a share of the scale.
func (l level) quantise(row []int8, p []float64, off, share float64) (length, err float64) {
	scale, most := share*scale, int(math.Ceil(share*127))
	for i, v := range p[:l.size] {
		c := max(-most, min(int(math.RoundToEven(scale*v)), most))
		row[terms+i] = int8(c)
		length += v * v
		err += (scale*v - float64(c)) * (scale*v - float64(c))
	}
	r := axial.Residual(p[:l.size]) // whose square is then off by under 3 off
	third := int8(math.Ceil(math.Sqrt(r*r+3*off) * scale / math.Sqrt(3)))
	copy(row[l.termsAt:], []int8{third, third, third})
	return math.Sqrt(length) + off, math.Sqrt(err) + scale*off
}

// Floats returns a signature as package axial takes it.
func Floats(s *feature.Signature) []float64 {
	x := make([]float64, len(s))
	for i, v := range s {
		x[i] = float64(v)
	}
	return x
}
