package scale

// An Axis places a plane's samples along one side of the picture. The side is
// Extent units long and each sample covers Step of them, so the last sample may
// hang over the edge, as it does in subsampled chroma. Extent is at most 2^23,
// so that a weighted column of samples fits in 32 bits.
type Axis struct{ Extent, Step int }

// Pixels returns the axis of a plane with one sample for each of n pixels.
func Pixels(n int) Axis { return Axis{n, 1} }

// Subsampled returns the axis of a plane along n pixels that has the given
// number of samples for every per pixels.
func Subsampled(n, samples, per int) Axis {
	if per%samples == 0 {
		return Axis{n, per / samples}
	}
	return Axis{n * samples, per}
}

// Samples returns the number of samples along the axis.
func (a Axis) Samples() int { return (a.Extent + a.Step - 1) / a.Step }

// centre returns the sample at the middle of part i of n.
func (a Axis) centre(i, n int) int {
	return int(int64(2*i+1) * int64(a.Extent) / (int64(2*n) * int64(a.Step)))
}

// A filter maps an axis to n outputs. Output i is the sum of the samples from
// all[i].first on, times its weights, divided by total.
type filter struct {
	axis     Axis
	all      []tap // one for each output
	taps     []tap // those of the outputs that are wanted
	weights  []int32
	total    int32
	enlarges bool
	identity bool
}

// A tap's weights are filter.weights[from:to].
type tap struct{ first, from, to int32 }

func (t tap) last() int { return int(t.first + t.to - t.from - 1) }

// reset prepares the filter to make the outputs from first up to end, of n.
func (f *filter) reset(a Axis, n, first, end int) {
	f.build(a, n)
	f.taps = f.all[first:end]
}

func (f *filter) build(a Axis, n int) {
	if a == f.axis && n == len(f.all) { // a folder's pictures often have one size
		return
	}
	f.axis, f.all, f.weights = a, f.all[:0], f.weights[:0]
	f.enlarges = int64(a.Step)*int64(n) > int64(a.Extent)
	f.identity = int64(a.Step)*int64(n) == int64(a.Extent)
	if f.enlarges {
		f.interpolate(a, n)
	} else {
		f.cover(a, n)
	}
}

// addTap ends a tap whose weights have been appended.
func (f *filter) addTap(first int32, from int) {
	f.all = append(f.all, tap{first, int32(from), int32(len(f.weights))})
	for len(f.weights)%lanes != 0 {
		f.weights = append(f.weights, 0)
	}
}

// cover weighs each sample by the exact length that it shares with the output.
func (f *filter) cover(a Axis, n int) {
	f.total = int32(a.Extent)
	sample, output := int64(a.Step)*int64(n), int64(a.Extent)
	first, left := int32(0), sample
	for range n {
		start, from := first, len(f.weights)
		for need := output; need > 0; {
			shared := min(need, left)
			f.weights = append(f.weights, int32(shared))
			need -= shared
			if left -= shared; left == 0 {
				first, left = first+1, sample
			}
		}
		f.addTap(start, from)
	}
}

// reach is the most samples that one interpolated output uses.
const reach = 4

// weightBits is as many as let two interpolations, with their overshoot, fit in 32 bits.
const weightBits = 11

// interpolate uses the Catmull-Rom spline, which brings a thumbnail closest to
// its original. Subsampled planes are interpolated linearly, as viewers do.
func (f *filter) interpolate(a Axis, n int) {
	const one = 1 << weightBits
	f.total = one
	last := int64(a.Samples() - 1)
	den := 2 * int64(n) * int64(a.Step)
	for i := range int64(n) {
		// The output's centre lies between samples left and left+1.
		num := (2*i+1)*int64(a.Extent) + den/2
		left := num/den - 1
		// Mirror images get mirrored weights: round from the nearer sample.
		rem := num % den
		t := (min(rem, den-rem)*one + den/2) / den
		u := one - t
		w := [reach]int64{0, u, t, 0}
		if a.Step == 1 {
			w[0], w[3] = -t*u*u/(2*one*one), -t*t*u/(2*one*one)
			w[2] = t - 2*w[3] + w[0]
			w[1] = one - w[0] - w[2] - w[3]
		}
		if rem > den-rem {
			w = [reach]int64{w[3], w[2], w[1], w[0]}
		}
		first, end := max(left-1, 0), min(left+2, last)
		var folded [reach]int32
		for k, weight := range w {
			folded[min(max(left-1+int64(k), 0), last)-first] += int32(weight)
		}
		from := len(f.weights)
		f.weights = append(f.weights, folded[:end-first+1]...)
		f.addTap(int32(first), from)
	}
}
