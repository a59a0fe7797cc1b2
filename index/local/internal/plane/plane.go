// Package plane holds grey pictures as 16-bit samples, and blurs and resamples them
// with the same result on every CPU.
package plane

import (
	"math"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Grey is the size of one of a picture's 255 grey levels. It leaves room below
// kernel.MaxShort for what rounding adds.
const Grey = 63

const (
	margin    = 8          // columns on each side that repeat the edge; the widest filter's reach
	guardRows = margin + 1 // the same above and below
)

// A Plane is a picture inside a border. Sample (x, y) is Samples[Origin()+y*Stride+x].
type Plane struct {
	Samples               []int16
	Width, Height, Stride int
}

// An Arena hands out memory that is all given back at once. The zero value is ready.
type Arena struct {
	memory []int16
	used   int
}

// Reset ends the life of all that the arena has handed out.
func (a *Arena) Reset() {
	if a.used > len(a.memory) {
		a.memory = make([]int16, a.used+a.used/8)
	}
	a.used = 0
}

// Take returns n samples of any value.
func (a *Arena) Take(n int) []int16 {
	a.used += n
	if a.used > len(a.memory) {
		return make([]int16, n)
	}
	return a.memory[a.used-n : a.used : a.used]
}

// New returns a plane whose samples have any value.
func (a *Arena) New(width, height int) Plane {
	const aligned = kernel.ShortLanes / 2
	stride := (width + 2*margin + aligned - 1) / aligned * aligned
	return Plane{a.Take((height + 2*guardRows) * stride), width, height, stride}
}

// Origin is the index of sample (0, 0).
func (p Plane) Origin() int { return p.Start() + margin }

// Start is the index at which Body starts.
func (p Plane) Start() int { return guardRows * p.Stride }

// Body is the rows with their margins, in whole vectors.
func (p Plane) Body() []int16 { return p.Samples[p.Start():][:(p.Height+p.Height%2)*p.Stride] }

// Row is the samples of one row.
func (p Plane) Row(y int) []int16 { return p.Samples[p.Origin()+y*p.Stride:][:p.Width] }

// Extend fills the border, once the rows are written.
func (p Plane) Extend() {
	for at := p.Origin(); at < p.Origin()+p.Height*p.Stride; at += p.Stride {
		row := p.Samples[at-margin : at+p.Width+margin]
		left, right := row[margin], row[margin+p.Width-1]
		*(*[margin]int16)(row) = [...]int16{left, left, left, left, left, left, left, left}
		*(*[margin]int16)(row[margin+p.Width:]) = [...]int16{right, right, right, right, right, right, right, right}
	}
	whole := func(y int) []int16 { return p.Samples[p.Start()+y*p.Stride:][:p.Stride] }
	for y := range guardRows {
		copy(whole(-1-y), whole(0))
		copy(whole(p.Height+y), whole(p.Height-1))
	}
}

// Gaussian returns the filter of a standard deviation that multiplies a flat
// picture by gain, which is at most 1.
func Gaussian(sigma, gain float64) kernel.Taps {
	const reach = 2.8 // standard deviations
	weights := make([]int16, 1+min(max(int(math.Round(reach*sigma)), 1), margin))
	bell := func(i int) float64 { return math.Exp(-float64(i*i) / (2 * sigma * sigma)) }
	total := 1.0
	for i := 1; i < len(weights); i++ {
		total += 2 * bell(i)
	}
	middle := int(gain * (1 << 15))
	for i := 1; i < len(weights); i++ {
		weights[i] = int16(math.Round(bell(i) / total * gain * (1 << 15)))
		middle -= 2 * int(weights[i])
	}
	weights[0] = int16(min(middle, math.MaxInt16))
	return kernel.NewTaps(weights...)
}

// Blur sets p to src filtered in both directions. All three planes have one size,
// and p may be src.
func (p Plane) Blur(src, scratch Plane, taps kernel.Taps) {
	kernel.Convolve(scratch.Body(), src.Samples, src.Start(), src.Stride, taps)
	kernel.Convolve(p.Body(), scratch.Samples, scratch.Start(), 1, taps)
	p.Extend()
}

// Halve returns every second sample of every second row.
func (p Plane) Halve(a *Arena) Plane {
	half := a.New((p.Width+1)/2, (p.Height+1)/2)
	for y := range half.Height {
		from, to := p.Row(2*y), half.Row(y)
		for x := range to {
			to[x] = from[2*x]
		}
	}
	half.Extend()
	return half
}

// Mirror returns p flipped left to right.
func (p Plane) Mirror(a *Arena) Plane {
	flipped := a.New(p.Width, p.Height)
	for y := range p.Height {
		to := flipped.Row(y)
		for x, v := range p.Row(y) {
			to[len(to)-1-x] = v
		}
	}
	flipped.Extend()
	return flipped
}

// Sample sets dst to the samples along the runs.
func (p Plane) Sample(dst []int16, runs []kernel.Run) {
	kernel.Sample(dst, p.Samples[p.Origin():], p.Stride, p.Width, p.Height, runs)
}

// Fixed gives a coordinate the form that a kernel.Run takes.
func Fixed(v float64) int32 {
	const far = 1 << 13 // beyond any plane
	switch {
	case v > far:
		return far << 16
	case v > -far:
		return int32(v * (1 << 16))
	}
	return -far << 16 // not a number, too
}

// Resize returns p interpolated to another size, which should not be much smaller.
func (p Plane) Resize(a *Arena, width, height int) Plane {
	out := a.New(width, height)
	stepX, stepY := int32(p.Width<<16/width), int32(p.Height<<16/height)
	runs := make([]kernel.Run, (width+kernel.PatchSide-1)/kernel.PatchSide)
	for y := range height {
		for i := range runs {
			runs[i] = kernel.Run{X: int32(i*kernel.PatchSide)*stepX + (stepX-1<<16)/2, Y: int32(y)*stepY + (stepY-1<<16)/2, StepX: stepX}
		}
		p.Sample(out.Samples[out.Origin()+y*out.Stride:][:len(runs)*kernel.PatchSide], runs)
	}
	out.Extend()
	return out
}

// Flatten returns premultiplied luminance on white, or on black if it would all but
// vanish on white. alpha is nil for an opaque picture.
func Flatten(a *Arena, luminance, alpha []uint8, width, height int) Plane {
	if alpha != nil && vanishesOnWhite(luminance, alpha) {
		alpha = nil
	}
	p := a.New(width, height)
	for y := range height {
		row := p.Row(y)
		for x, v := range luminance[y*width:][:len(row)] {
			row[x] = Grey * int16(v)
		}
		if alpha == nil {
			continue
		}
		for x, v := range alpha[y*width:][:len(row)] {
			row[x] = min(row[x]+Grey*int16(255-v), Grey*255)
		}
	}
	p.Extend()
	return p
}

// vanishesOnWhite reports whether what is opaque is, on average, within a
// sixteenth of white.
func vanishesOnWhite(luminance, alpha []uint8) bool {
	var light, opaque int
	for i, a := range alpha {
		light += int(luminance[i])
		opaque += int(a)
	}
	return light*16 > opaque*15
}
