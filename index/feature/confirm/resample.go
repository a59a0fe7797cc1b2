package confirm

import (
	"image"
	"math"
)

// A filter is a way of weighing source pixels when resizing.
//
// Weights are worked out in floating point and then rounded. Each product that
// feeds a sum is converted explicitly, so that no CPU fuses the two.
type filter struct {
	radius float64
	// weight is given the distance from the sample's centre to a source pixel's
	// and the width of a source pixel, both in the units of radius.
	weight func(d, pixel float64) float64
	// aliased filters count in source pixels, and so skip some when shrinking.
	// The others count in target pixels.
	aliased bool
}

// widestRadius is that of the Lanczos filter.
const widestRadius = 3

var (
	area = filter{radius: 1, weight: func(d, pixel float64) float64 {
		return max(0, min(d+float64(pixel/2), 0.5)-max(d-float64(pixel/2), -0.5))
	}}
	bilinear   = filter{radius: 1, weight: triangle}
	lanczos3   = filter{radius: widestRadius, weight: lanczos}
	mitchell   = filter{radius: 2, weight: cubic(1.0/3, 1.0/3)}
	catmullRom = filter{radius: 2, weight: cubic(0, 0.5)}
	bSpline    = filter{radius: 2, weight: cubic(1, 0)} // close to a Gaussian
	nearest    = filter{radius: 1, weight: box(1e-7), aliased: true}

	// filters are those that common tools resize with.
	filters = append([]filter{
		area,
		{radius: 1, weight: box(1e-7)},
		bilinear,
		catmullRom,
		mitchell,
		bSpline,
		{radius: 2, weight: cubic(0, 1.25)}, // any filter, then sharpened
		lanczos3,
	}, aliasedFilters...)
	aliasedFilters = []filter{
		nearest,
		{radius: 1, weight: box(-1e-7), aliased: true},
		{radius: 1, weight: triangle, aliased: true},
		{radius: 2, weight: cubic(0, 0.75), aliased: true},
	}
	linearFilters = []filter{catmullRom, lanczos3, mitchell, bilinear, area}
)

// box takes pixels whole. The sign of tie says which side gets those on an edge.
func box(tie float64) func(d, _ float64) float64 {
	return func(d, _ float64) float64 {
		if math.Abs(d-tie) < 0.5 {
			return 1
		}
		return 0
	}
}

func triangle(d, _ float64) float64 { return max(0, 1-math.Abs(d)) }

// cubic is the family of Mitchell and Netravali, scaled by 6.
func cubic(b, c float64) func(d, _ float64) float64 {
	mix := func(k, kb, kc float64) float64 { return k + float64(kb*b) + float64(kc*c) }
	pieces := [2][4]float64{
		{mix(12, -9, -6), mix(-18, 12, 6), 0, mix(6, -2, 0)},
		{mix(0, -1, -6), mix(0, 6, 30), mix(0, -12, -48), mix(0, 8, 24)},
	}
	return func(d, _ float64) (w float64) {
		if d = math.Abs(d); d >= 2 {
			return 0
		}
		for _, k := range pieces[int(d)] {
			w = float64(w*d) + k
		}
		return w
	}
}

func lanczos(d, _ float64) float64 {
	d = max(math.Abs(d), 1e-6)
	if d >= 3 {
		return 0
	}
	return sinPi(d) * sinPi(d/3) / (d * d)
}

// sinPi is Bhaskara's approximation of sin(pi x) for x >= 0, good to 0.002.
// Unlike math.Sin it is the same on every CPU.
func sinPi(x float64) float64 {
	whole, part := math.Modf(x)
	p := float64(4 * part * (1 - part))
	return float64(1-int(whole)%2*2) * 4 * p / (5 - p)
}

// An axis places target pixel i at first + i*step in the source, where source
// pixel j has its centre at j.
type axis struct{ first, step float64 }

// centred returns the axis on which the outer edges of target and source meet.
func centred(step float64) axis { return axis{(step - 1) / 2, step} }

// margin returns how far from a target pixel's centre any filter may read, in source
// pixels. That is the widest radius, and a pixel for the difference between framings.
func (a axis) margin() int { return int(math.Ceil((widestRadius + 1) * max(a.step, 1))) }

// reach returns the source pixels that any filter may read for a run of target pixels.
func (a axis) reach(from, to int) (int, int) {
	centre := func(i int) int { return int(a.first + float64(float64(i)*a.step)) }
	return centre(from) - a.margin(), centre(to-1) + 1 + a.margin()
}

// servedBy returns the longest run of target pixels whose reach is within a length.
func (a axis) servedBy(length int) int { return int(float64(length-2*a.margin()-2) / a.step) }

// A resizing is one way to make a picture of another size.
type resizing struct {
	filter
	x, y   axis
	linear bool // weighs light rather than stored values
	clips  clipping
}

// reach returns the source pixels that any filter may read for a part of the target.
// They may lie outside the source.
func (r resizing) reach(part image.Rectangle) (source image.Rectangle) {
	source.Min.X, source.Max.X = r.x.reach(part.Min.X, part.Max.X)
	source.Min.Y, source.Max.Y = r.y.reach(part.Min.Y, part.Max.Y)
	return source
}

// A clipping says after which of its two passes a tool that works in integers cuts
// off what overshoots. That matters only in linear light, where it decides the blacks.
type clipping int

const (
	clipsNever clipping = iota
	clipsDown
	clipsAcross
)

const weightBits = 14

// A window holds the weights of a run of source pixels. They sum to
// 1<<weightBits.
type window struct {
	start   int
	weights []int32
}

// windows returns a window on a source of the given length for each target
// pixel in [from, to).
func (f filter) windows(a axis, from, to, length int) []window {
	unit := max(a.step, 1)
	if f.aliased {
		unit = 1
	}
	reach := float64(f.radius * unit)
	// A last pixel that overhangs the source must still reach some of it, and by
	// more than a negative lobe.
	furthest := float64(length) - 0.51
	if f.radius <= 1 {
		furthest += float64((unit - 1) / 2)
	}
	out := make([]window, 0, to-from)
	store := make([]int32, 0, (to-from)*(2*int(reach)+3))
	var sums []float64
	for i := from; i < to; i++ {
		centre := min(max(a.first+float64(float64(i)*a.step), -0.49), furthest)
		start, end := max(int(math.Ceil(centre-reach)), 0), min(int(centre+reach), length-1)
		sums = sums[:0]
		total := 0.0
		for j := start; j <= end; j++ {
			total += f.weight((float64(j)-centre)/unit, 1/unit)
			sums = append(sums, total)
		}
		// Rounding the running sum makes the weights add up exactly.
		at, given := len(store), int32(0)
		for _, sum := range sums {
			upTo := int32(math.Round(sum / total * (1 << weightBits)))
			store, given = append(store, upTo-given), upTo
		}
		w := store[at:]
		for w[0] == 0 {
			w, start = w[1:], start+1
		}
		for w[len(w)-1] == 0 {
			w = w[:len(w)-1]
		}
		out = append(out, window{start, w})
	}
	return out
}

// A sampler makes one part of a resized picture.
type sampler struct {
	across, down []window        // they count from the corner of source
	source       image.Rectangle // the pixels that it reads
}

func (r resizing) sampler(size image.Point, part image.Rectangle) sampler {
	s := sampler{
		across: r.windows(r.x, part.Min.X, part.Max.X, size.X),
		down:   r.windows(r.y, part.Min.Y, part.Max.Y, size.Y),
	}
	s.source.Min.X, s.source.Max.X = rebase(s.across)
	s.source.Min.Y, s.source.Max.Y = rebase(s.down)
	return s
}

// rebase returns the run of pixels that the windows cover, and makes them count from
// its start.
func rebase(windows []window) (from, to int) {
	from = windows[0].start
	for _, w := range windows {
		from, to = min(from, w.start), max(to, w.start+len(w.weights))
	}
	for i := range windows {
		windows[i].start -= from
	}
	return from, to
}

// resize resamples the stored values of a plane, as most tools do. The plane is the
// sampler's source.
func (s sampler) resize(src plane) plane {
	blend := func(out []int32, w window) { blendRows(out, src, w) }
	return s.run(blend, identity[:])
}

var identity = func() (t [256]uint8) {
	for i := range t {
		t[i] = uint8(i)
	}
	return t
}()

// run has blend weigh the source rows for each target row, weighs the columns,
// and looks each result up in values.
func (s sampler) run(blend func(out []int32, rows window), values []uint8) plane {
	out := newPlane(len(s.across), len(s.down))
	blended := make([]int32, (s.source.Dx()+7)&^7)
	for y, w := range s.down {
		blend(blended, w)
		blendColumns(out.row(y), blended, s.across, values)
	}
	return out
}

func blendColumns(out []uint8, blended []int32, across []window, values []uint8) {
	for x := range out {
		w := &across[x]
		sum := int64(1 << (2*weightBits - 1))
		from := blended[w.start:][:len(w.weights)]
		for i, weight := range w.weights {
			sum += int64(weight) * int64(from[i])
		}
		out[x] = values[min(max(int(sum>>(2*weightBits)), 0), len(values)-1)]
	}
}

// blendRows fills out with the weighted sum of a window of rows. Each multiplication
// serves two pixels, in 32-bit lanes.
func blendRows(out []int32, src plane, w window) {
	const (
		mask = 0xff<<32 | 0xff
		bias = 1 << 30 // keeps the lower lane from borrowing
	)
	for x := 0; x < len(out); x += 8 {
		var s0, s1, s2, s3 uint64 = bias, bias, bias, bias
		at := w.start*src.stride + x
		for _, weight := range w.weights {
			v, k := load(src.pix, at), uint64(weight)
			s0, s1, s2, s3 = s0+v&mask*k, s1+v>>8&mask*k, s2+v>>16&mask*k, s3+v>>24&mask*k
			at += src.stride
		}
		o := out[x : x+8]
		o[0], o[1], o[2], o[3] = int32(s0)-bias, int32(s1)-bias, int32(s2)-bias, int32(s3)-bias
		o[4], o[5], o[6], o[7] = int32(s0>>32), int32(s1>>32), int32(s2>>32), int32(s3>>32)
	}
}
