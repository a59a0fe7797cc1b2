package keypoint

import (
	"math"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/local/internal/plane"
)

// A Point is a place in a picture, with a size and a direction.
type Point struct {
	X, Y  float32 // in pixels; the first pixel's centre is (0, 0)
	Scale uint8   // in twelfths of an octave
	Angle uint8   // in 256ths of a turn, clockwise from the right
}

// DescriptorSize is eight directions in each cell of a 4 x 4 grid.
const DescriptorSize = 128

// A Descriptor is the square roots of the shares of the slopes around a point, by
// direction and cell (RootSIFT). Its length is about 255.
type Descriptor [DescriptorSize]uint8

// Wanted says which points to describe.
type Wanted struct {
	Count  int // at most
	Favour int // the power of its size by which a spot's strength is multiplied, in hundredths
	Rival  int // a direction with this many hundredths of the best one's votes gives a point too
}

// A patch is sampled around a point once to orient it and once to describe it. Spacing
// is in the point's size, and level is the blur that is sampled, from the point's Scale.
// A patch smaller than Lowe's is spoilt less often by a crop or a sticker.
const (
	orientSpacing, orientLevel     = 0.7, 2
	describeSpacing, describeLevel = 0.8, -4

	orientWindow = 3.2 // samples; the standard deviation of the slopes' weights
	smoothing    = 2   // passes over their histogram
)

const (
	side       = kernel.PatchSide
	directions = 32 // in the histogram that orients a point
	steepest   = 31 // slope, once scaled to look up its direction
	rootSteps  = 4096
)

// A vote is a slope's length, split between one direction and the next.
type vote struct{ direction, first, second uint8 }

type tables struct {
	sines  [256]float64
	votes  [64 * 64]vote // by slope, down and across, each from -32
	window [kernel.PatchArea]int32
	disc   []uint8 // the samples in the window
	roots  [rootSteps + 1]uint8
}

var lookup = sync.OnceValue(func() *tables {
	t := new(tables)
	for i := range t.sines {
		t.sines[i] = math.Round(math.Sin(float64(i)*math.Pi/128)*(1<<14)) / (1 << 14)
	}
	for i := range t.votes {
		x, y := i%64-32, i/64-32
		sixteenths := int(math.Round(math.Atan2(float64(y), float64(x))*(directions*8/math.Pi))) & (directions*16 - 1)
		length := int(4 * math.Sqrt(float64(x*x+y*y)))
		second := length * (sixteenths % 16) / 16
		t.votes[i] = vote{uint8(sixteenths / 16), uint8(length - second), uint8(second)}
	}
	for i := range t.window {
		x, y := 2*(i%side)-side+1, 2*(i/side)-side+1 // in half samples
		if x*x+y*y < (side-2)*(side-2) {
			t.window[i] = int32(math.Round(64 * math.Exp(-float64(x*x+y*y)/(8*orientWindow*orientWindow))))
			t.disc = append(t.disc, uint8(i))
		}
	}
	for i := range t.roots {
		t.roots[i] = uint8(math.Round(255 * math.Sqrt(float64(i)/rootSteps)))
	}
	return t
})

// SinCos returns the sine and cosine of an Angle.
func SinCos(angle uint8) (sin, cos float64) {
	t := lookup()
	return t.sines[angle], t.sines[angle+64]
}

// Find returns the points of a picture and their descriptors.
func Find(picture *raster.Picture, w Wanted) ([]Point, []Descriptor) {
	var kept, scratch plane.Arena
	grey := plane.Flatten(&kept, picture.Y, picture.Alpha, picture.Width, picture.Height)
	return NewPyramid(grey, &kept, &scratch).Describe(w)
}

// Describe returns the best points, best first, and their descriptors.
func (p *Pyramid) Describe(w Wanted) ([]Point, []Descriptor) {
	d := describer{Pyramid: p, tables: lookup()}
	points := make([]Point, 0, w.Count+directions)
	for _, s := range p.ranked(w) {
		if len(points) >= w.Count {
			break
		}
		points = d.orient(points, Point{X: s.x, Y: s.y, Scale: uint8(s.scale)}, w.Rival)
	}
	points = points[:min(len(points), w.Count)]
	descriptors := make([]Descriptor, len(points))
	for i, point := range points {
		d.describe(&descriptors[i], point)
	}
	return points, descriptors
}

// A describer has room for the work on one point. Each plane has spare rows above
// and below, for the loops that read neighbours.
type describer struct {
	*Pyramid
	*tables
	patch          [spare + kernel.PatchArea + spare]int16
	slopes, pooled [spare + 8*kernel.PatchArea + spare]int16
}

const spare = 2 * side

// sample fills the patch from around a point, turned with it.
func (d *describer) sample(at Point, spacing float64, finer int) {
	level, octave := d.level((int(at.Scale) + finer) * levels / Octave)
	shrink := 1 / float64(int(1)<<octave)
	step := Size(int(at.Scale)) * spacing * shrink
	across, down := plane.Fixed(d.sines[at.Angle+64]*step), plane.Fixed(d.sines[at.Angle]*step)
	x := plane.Fixed(float64(at.X)*shrink) - (across-down)*(side-1)/2
	y := plane.Fixed(float64(at.Y)*shrink) - (down+across)*(side-1)/2
	var runs [side]kernel.Run
	for i := range int32(side) {
		runs[i] = kernel.Run{X: x - i*down, Y: y + i*across, StepX: across, StepY: down}
	}
	level.Sample(d.patch[spare:][:kernel.PatchArea], runs[:])
}

// orient appends the point in each direction that the slopes around it mostly take.
func (d *describer) orient(points []Point, at Point, rival int) []Point {
	d.sample(at, orientSpacing, orientLevel)
	votes := d.histogram()
	best := 0
	for i, v := range votes {
		if v > votes[best] {
			best = i
		}
	}
	for k := range directions {
		i := (best + k) % directions
		before, here, after := votes[(i+directions-1)%directions], votes[i], votes[(i+1)%directions]
		isRival := here > before && here >= after && 100*here > int64(rival)*votes[best]
		if k > 0 && !isRival {
			continue
		}
		// The top of a parabola through the three, in 512ths of a turn.
		top := int64(i) * 512 / directions
		top += (after - before) * (256 / directions) / max(2*here-before-after, 1)
		at.Angle = uint8((top + 1) >> 1)
		points = append(points, at)
	}
	return points
}

// histogram adds up the slopes in the patch by direction, and smooths the sums.
func (d *describer) histogram() (votes [directions]int64) {
	var across, down [kernel.PatchArea]int16
	kernel.Difference(across[:], d.patch[spare+1:], d.patch[spare-1:])
	kernel.Difference(down[:], d.patch[spare+side:], d.patch[spare-side:])
	largest := int32(1)
	for _, i := range d.disc {
		x, y := int32(across[i]), int32(down[i])
		largest = max(largest, x, -x, y, -y)
	}
	scale := steepest << 16 / largest
	const middle = 32<<16 + 1<<15
	for _, i := range d.disc {
		x := (int32(across[i])*scale + middle) >> 16
		y := (int32(down[i])*scale + middle) >> 16
		v := &d.votes[(y*64+x)&(64*64-1)]
		weight := int64(d.window[i])
		votes[v.direction%directions] += weight * int64(v.first)
		votes[(v.direction+1)%directions] += weight * int64(v.second)
	}
	for range smoothing {
		old := votes
		for i := range uint(directions) {
			votes[i] = old[(i-1)%directions] + 2*old[i] + old[(i+1)%directions]
		}
	}
	return votes
}

// A cell's centre is cellStep samples from the next one's, and a slope counts for less
// the further it is from there.
const cellStep = 3

var cellTaps = kernel.NewTaps(10922, 7282, 3641)

func (d *describer) describe(descriptor *Descriptor, at Point) {
	const all = 8 * kernel.PatchArea
	d.sample(at, describeSpacing, describeLevel)
	slopes := (*[all]int16)(d.slopes[spare:])
	kernel.Directions(slopes, d.patch[:], spare)
	kernel.Convolve(d.pooled[spare:][:all], d.slopes[:], spare, side, cellTaps)
	kernel.Convolve(slopes[:], d.pooled[:], spare, 1, cellTaps)

	var sums [DescriptorSize]uint32
	total := uint32(1)
	for line := range DescriptorSize / 4 {
		row := (*[side]int16)(slopes[line/4*kernel.PatchArea+(line%4+1)*cellStep*side:])
		four := (*[4]uint32)(sums[4*line:])
		*four = [4]uint32{uint32(row[cellStep]), uint32(row[2*cellStep]), uint32(row[3*cellStep]), uint32(row[4*cellStep])}
		total += four[0] + four[1] + four[2] + four[3]
	}
	const precision = 19 // bits; a share of rootSteps then fits in 32
	scale := rootSteps << precision / total
	for i, sum := range &sums {
		descriptor[i] = d.roots[sum*scale>>precision]
	}
}
