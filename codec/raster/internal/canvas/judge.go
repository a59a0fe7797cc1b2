package canvas

import "math"

// A Judge says whether a pixel in one layout agrees with a pixel in another. Either
// both are CMYK or neither is.
type Judge struct {
	a, b Layout
	// alike says that the layouts write a number in the same way.
	alike bool
	// Two numbers from 0 to 1 agree if they are within step, plus share of the smaller.
	step, share float64
}

// NewJudge returns the judge of two layouts.
func NewJudge(a, b Layout) Judge {
	j := Judge{a: a, b: b, alike: a.Bits == b.Bits && a.Float == b.Float}
	for _, l := range []Layout{a, b} {
		switch {
		case !l.Float:
			// Dropping the low byte of 16 bits is off by up to 255/257 of a step.
			j.step = max(j.step, 0.995/l.Top())
		case l.Bits == 16:
			const leastHalf, halfPrecision = 1.0 / (1 << 24), 1.0 / (1 << 10)
			j.step, j.share = max(j.step, leastHalf), halfPrecision
		default:
			j.share = max(j.share, 1.0/(1<<23))
		}
	}
	return j
}

// Agree takes the samples of two pixels.
func (j *Judge) Agree(a, b []uint32) bool {
	if j.alike && j.equalWords(a, b) {
		return true
	}
	alphaA, alphaB := j.a.alpha(a), j.b.alpha(b)
	step, share := j.step, j.share
	if j.alike {
		step, share = 0, 0
	}
	if !near(alphaA, alphaB, step, share) {
		return false
	}
	// Multiplying by alpha rounds again, and carries alpha's own error along.
	if min(alphaA, alphaB) < 1 && (!j.alike || j.a.Premultiplied != j.b.Premultiplied) {
		step, share = float64(2.5*j.step), float64(2.5*j.share)
	}
	for c := range max(j.a.Colours, j.b.Colours) {
		if !near(j.a.colour(a, c, alphaA), j.b.colour(b, c, alphaB), step, share) {
			return false
		}
	}
	return true
}

// equalWords is a shortcut for the commonest pairs.
func (j *Judge) equalWords(a, b []uint32) bool {
	if j.a != j.b {
		return false
	}
	for i, word := range a {
		if word != b[i] {
			return false
		}
	}
	return true
}

func near(a, b, step, share float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	return math.Abs(a-b) <= step+float64(share*min(math.Abs(a), math.Abs(b)))
}

func (l Layout) alpha(pixel []uint32) float64 {
	if l.Alpha {
		return l.Value(pixel[l.Colours]) / l.Top()
	}
	return 1
}

// colour returns a channel times alpha. Grey stands for every channel.
func (l Layout) colour(pixel []uint32, channel int, alpha float64) float64 {
	v := l.Value(pixel[min(channel, l.Colours-1)]) / l.Top()
	if l.Premultiplied {
		return v
	}
	return float64(v * alpha)
}
