package local

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/local/internal/plane"
)

// This file lays a query over a stored raster, and measures each block that they share.
// Its points are in the raster's samples, from the raster's top left corner.

const (
	side      = raster.Side
	blockSide = kernel.ProductRows
)

const (
	fineBlur   = 0.8  // takes away noise and small misalignment
	coarseBlur = 2.0  // what is left after this is lighting
	rasterBlur = 0.35 // what averaging has done to a raster
	clearance  = 1.0  // from the edge of either picture, beyond which the other shows something else
)

// A band is a picture's detail, between the fine blur and the coarse one.
type band struct {
	coarse              plane.Plane
	detail, right, down []int16 // shaped as the body of a plane; the last two are slopes
}

// bandGain keeps the sums of a band's products within 32 bits.
const bandGain = 0.7

var (
	coarseTaps = plane.Gaussian(coarseBlur, 1)
	fineTaps   = func() (taps [4]kernel.Taps) { // by how much softer the other picture is
		for i := range taps {
			taps[i] = plane.Gaussian(fineBlur+float64(i)/4, bandGain)
		}
		return taps
	}()
)

// grey is one level of grey in a band.
const grey = plane.Grey * bandGain * bandGain

// newBand overwrites p.
func newBand(a *plane.Arena, p plane.Plane, softer int) band {
	b := band{coarse: a.New(side, side)}
	scratch := a.New(side, side)
	p.Blur(p, scratch, fineTaps[softer])
	b.coarse.Blur(p, scratch, coarseTaps)
	kernel.Difference(p.Samples, p.Samples, b.coarse.Samples)
	n, first := len(p.Body()), p.Origin()
	b.detail, b.right, b.down = p.Samples[first:], a.Take(n), a.Take(n)
	kernel.Difference(b.right, p.Samples[first+1:], p.Samples[first-1:])
	kernel.Difference(b.down, p.Samples[first+p.Stride:], p.Samples[first-p.Stride:])
	return b
}

// warp returns the query as the raster would show it. toQuery leads from the raster's
// samples to the view's units, in which one of those samples is spacing wide.
func (v *view) warp(a *plane.Arena, toQuery transform, spacing float64) plane.Plane {
	unit := v.shape.unit()
	source, _, pixels := v.pyramid.Blurred(mul(rasterBlur, spacing*unit))
	t := stretch(Point{1 / pixels, 1 / pixels}).after(shift(Point{-0.5, -0.5})).after(stretch(Point{unit, unit})).after(toQuery)
	out := a.New(side, side)
	var runs [side / kernel.PatchSide]kernel.Run
	for y := range side {
		from := t.apply(Point{0.5, float64(y) + 0.5})
		for i := range runs {
			to := t.apply(Point{float64((i+1)*kernel.PatchSide) + 0.5, float64(y) + 0.5})
			step := to.minus(from).scaled(1.0 / kernel.PatchSide)
			runs[i] = kernel.Run{X: plane.Fixed(from.X), Y: plane.Fixed(from.Y), StepX: plane.Fixed(step.X), StepY: plane.Fixed(step.Y)}
			from = to
		}
		source.Sample(out.Row(y), runs[:])
	}
	return out
}

// A span is the samples of a row that lie in a polygon: from first, up to end.
type span struct{ first, end int }

func (p polygon) spans() (spans [side]span) {
	for i, from := range p {
		to := p[(i+1)%len(p)]
		top, bottom := int(min(from.Y, to.Y)+0.5), int(max(from.Y, to.Y)+0.5)
		for y := max(top, 0); y < min(bottom, side); y++ {
			x := from.X + mul(to.X-from.X, (float64(y)+0.5-from.Y)/(to.Y-from.Y))
			if at := min(max(int(x+0.5), 0), side); to.Y > from.Y {
				spans[y].end = at
			} else {
				spans[y].first = at
			}
		}
	}
	return spans
}

// isolate sets dst to the part of src within the spans, and repeats that part's edge
// over the rest, so that no blur brings in what lies around it. dst may be src.
func isolate(dst, src plane.Plane, spans *[side]span) {
	top := max(slices.IndexFunc(spans[:], func(s span) bool { return s.first < s.end }), 0)
	for y := top; y < side; y++ {
		row, s := dst.Row(y), spans[y]
		if s.first >= s.end {
			copy(row, dst.Row(max(y-1, 0)))
			continue
		}
		copy(row, src.Row(y))
		for x := range s.first {
			row[x] = row[s.first]
		}
		for x := s.end; x < side; x++ {
			row[x] = row[s.end-1]
		}
	}
	for y := range top {
		copy(dst.Row(y), dst.Row(top))
	}
	dst.Extend()
}

// A block is a square of the raster, with sums over it. All are in levels of grey,
// for each sample.
type block struct {
	x, y int // of its top left sample

	// The products of the slopes: of each picture with itself, and of the two.
	stored, query, both tensor
	// The products of one picture's slopes with the other's detail.
	storedPull, queryPull Point
	// The local brightness.
	storedLevel, queryLevel float64
}

func (b *block) centre() Point { return Point{float64(b.x + blockSide/2), float64(b.y + blockSide/2)} }

func (b *block) corners() [4]Point {
	x0, y0, x1, y1 := float64(b.x), float64(b.y), float64(b.x+blockSide), float64(b.y+blockSide)
	return [4]Point{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}
}

// blocksIn returns blocks that cover a polygon, row by row. In a small one they overlap.
func blocksIn(part polygon) (blocks []block) {
	from, to := bounds(part)
	const wanted = 100.0 // blocks
	step := min(max(math.Sqrt(part.area()/wanted), blockSide/2), blockSide)
	// starts spreads blocks between two edges. Each starts at a multiple of align.
	starts := func(from, to float64, align int) (starts []int) {
		const rounding = 0.01
		first := (int(math.Ceil(from-clearance-rounding)) + align - 1) / align * align
		last := int(math.Floor(to+clearance+rounding-blockSide)) / align * align
		first, last = max(first, 0), min(last, side-blockSide)
		gaps := max(int(math.Ceil(float64(last-first)/step)), 1)
		for i := 0; i <= gaps && first < last; i++ {
			starts = append(starts, first+(last-first)*i/gaps/align*align)
		}
		return starts
	}
	columns := starts(from.X, to.X, 2)
	for _, y := range starts(from.Y, to.Y, 1) {
		for _, x := range columns {
			if b := (block{x: x, y: y}); part.holds(b.corners()) {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// holds reports whether no corner is far outside p.
func (p polygon) holds(corners [4]Point) bool {
	for i, from := range p {
		edge := p[(i+1)%len(p)].minus(from)
		for _, corner := range corners {
			depth := edge.cross(corner.minus(from))
			if depth < 0 && depth*depth > 2*clearance*clearance*edge.squared() {
				return false
			}
		}
	}
	return true
}

// measure fills in the blocks' sums.
func measure(blocks []block, stored, query *band) {
	factors := [...][2][]int16{
		{stored.right, stored.right}, {stored.right, stored.down}, {stored.down, stored.down},
		{query.right, query.right}, {query.right, query.down}, {query.down, query.down},
		{stored.right, query.right}, {stored.right, query.down}, {stored.down, query.right}, {stored.down, query.down},
		{stored.right, query.detail}, {stored.down, query.detail}, {query.right, stored.detail}, {query.down, stored.detail},
	}
	var products [len(factors)][side / 2]int32
	stride := stored.coarse.Stride
	for i := range blocks {
		b := &blocks[i]
		if i == 0 || b.y != blocks[i-1].y {
			for k, f := range factors {
				kernel.Products(products[k][:], f[0][b.y*stride:], f[1][b.y*stride:], stride)
			}
		}
		var s [len(factors)]float64
		for k := range s {
			four := (*[blockSide / 2]int32)(products[k][b.x/2:])
			sum := int64(four[0]) + int64(four[1]) + int64(four[2]) + int64(four[3])
			s[k] = mul(float64(sum), 1/(blockSide*blockSide*grey*grey))
		}
		// A slope was taken over two samples.
		b.stored = tensor{s[0], s[1], s[2]}.scaled(0.25)
		b.query = tensor{s[3], s[4], s[5]}.scaled(0.25)
		b.both = tensor{s[6], (s[7] + s[8]) / 2, s[9]}.scaled(0.25)
		b.storedPull, b.queryPull = Point{s[10], s[11]}.scaled(0.5), Point{s[12], s[13]}.scaled(0.5)
		b.storedLevel = float64(stored.coarse.Row(b.y + blockSide/2)[b.x+blockSide/2]) / grey
		b.queryLevel = float64(query.coarse.Row(b.y + blockSide/2)[b.x+blockSide/2]) / grey
	}
}
