// Package keypoint finds the spots of a grey picture that can be found again after it
// is cropped, scaled or turned, and describes what lies around each. It follows Lowe's
// SIFT, in 16-bit integers, and gives the same bits on every CPU.
//
// It is public only so that the vocabulary can be trained from outside package
// local. Callers may not rely on it.
package keypoint

import (
	"math"

	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/local/internal/plane"
)

const (
	levels       = 3  // of blur in an octave
	smallestSide = 12 // of an octave, in samples

	// Octave is the difference in Point.Scale of two points of which one is twice
	// the size of the other.
	Octave = 12
)

const (
	baseBlur  = 1.2 // of an octave's first level, in its samples
	inputBlur = 0.5 // what a picture is taken to have already
)

// blurs[0] makes the first level from a picture, and blurs[i] level i from the one before.
var blurs = func() (taps [levels + 3]kernel.Taps) {
	before := inputBlur
	for i := range taps {
		after := baseBlur * math.Exp2(float64(i)/levels)
		taps[i] = plane.Gaussian(math.Sqrt(after*after-before*before), 1)
		before = after
	}
	return taps
}()

// steps are the ratios of the scales within an octave. Tables of functions are
// rounded, because their last bits differ between CPUs.
var steps = func() (ratios [Octave]float64) {
	for i := range ratios {
		ratios[i] = math.Round(math.Exp2(float64(i)/Octave)*(1<<14)) / (1 << 14)
	}
	return ratios
}()

// Ratio is how many times larger a point is than one whose Scale is less by scales.
func Ratio(scales int) float64 {
	const lowest = 16 // octaves below 1
	scales += lowest * Octave
	return steps[scales%Octave] * float64(int64(1)<<(scales/Octave)) / (1 << lowest)
}

// A Pyramid is a picture at ever greater blur, halved each time that the blur doubles.
type Pyramid struct {
	Picture plane.Plane
	levels  []plane.Plane
	spots   []spot
}

// NewPyramid blurs a picture and finds its spots. What it keeps is in kept, and it
// has no more use for scratch once it returns.
func NewPyramid(picture plane.Plane, kept, scratch *plane.Arena) *Pyramid {
	p := &Pyramid{Picture: picture}
	first := kept.New(picture.Width, picture.Height)
	first.Blur(picture, scratch.New(picture.Width, picture.Height), blurs[0])
	for octave := 0; octave == 0 || min(first.Width, first.Height) >= smallestSide; octave++ {
		scratch.Reset()
		first = p.addOctave(first, octave, kept, scratch)
	}
	return p
}

// addOctave adds the levels that follow first, and returns the first of the next octave.
func (p *Pyramid) addOctave(first plane.Plane, octave int, kept, scratch *plane.Arena) (next plane.Plane) {
	depth := len(first.Samples)
	stack := scratch.Take((levels + 2) * depth)
	between := scratch.New(first.Width, first.Height)
	level := first
	for i := 1; i < len(blurs); i++ {
		home := scratch
		if i < levels {
			home = kept
		}
		if i <= levels {
			p.levels = append(p.levels, level)
		}
		blurred := home.New(first.Width, first.Height)
		blurred.Blur(level, between, blurs[i])
		kernel.Difference(stack[(i-1)*depth+first.Start():][:len(first.Body())], blurred.Body(), level.Body())
		if i == levels {
			next = blurred.Halve(kept)
		}
		level = blurred
	}
	p.findSpots(stack, between, octave)
	return next
}

// level returns a level, or the nearest that there is, and its octave.
func (p *Pyramid) level(i int) (plane.Plane, int) {
	i = min(max(i, 0), len(p.levels)-1)
	return p.levels[i], i / levels
}

// Blurred returns the plane whose blur is nearest to sigma, that blur, and how far
// apart its samples are. All are in the picture's pixels.
func (p *Pyramid) Blurred(sigma float64) (blurred plane.Plane, blur, spacing float64) {
	const perLevel = Octave / levels
	if sigma < (inputBlur+baseBlur)/2 {
		return p.Picture, inputBlur, 1
	}
	i := 0
	for i+1 < len(p.levels) && baseBlur*Ratio(i*perLevel+perLevel/2) < sigma {
		i++
	}
	blurred, octave := p.level(i)
	return blurred, baseBlur * Ratio(i*perLevel), Ratio(octave * Octave)
}
