package keypoint

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/local/internal/plane"
)

const (
	faint      = plane.Grey * 7 / 10 // the least difference between levels that counts
	elongation = 12                  // the most that a spot's curvatures may differ, as a ratio
	clearance  = 1.5                 // from the edge of the picture, in a spot's own size
	cells      = 4                   // along each side of the grid that spreads the spots
)

// A spot is a peak of the difference between two levels, over place and scale.
type spot struct {
	x, y     float32 // in the picture's pixels
	scale    int32
	strength float32
}

// Size is the blur, in pixels, at which a point of this Scale stands out.
func Size(scale int) float64 { return baseBlur * Ratio(scale) }

// findSpots adds the peaks in a stack of differences. Each has the shape of marks,
// which is overwritten.
func (p *Pyramid) findSpots(stack []int16, marks plane.Plane, octave int) {
	depth, body := len(marks.Samples), marks.Body()
	marked := unsafe.Slice((*byte)(unsafe.Pointer(&body[0])), 2*len(body))
	for level := 1; level <= levels; level++ {
		first := level*depth + marks.Start()
		kernel.Peaks(body, stack, first, marks.Stride, depth, faint)
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(marked[2*at:], 0xff)
			if skipped < 0 {
				break
			}
			at += skipped / 2
			y := int(uint32(at) / uint32(marks.Stride))
			x := at - y*marks.Stride - (marks.Origin() - marks.Start())
			if x < 1 || y < 1 || x >= marks.Width-1 || y >= marks.Height-1 {
				continue
			}
			offset, strength, ok := refine(stack, first+at, marks.Stride, depth)
			if ok {
				p.addSpot(float64(x)+offset[0], float64(y)+offset[1], float64(level)+offset[2], strength, octave)
			}
		}
	}
}

func (p *Pyramid) addSpot(x, y, level, strength float64, octave int) {
	// The conversions keep arm64 from fusing these products with the sums below.
	x = float64(x * float64(int(1)<<octave))
	y = float64(y * float64(int(1)<<octave))
	scale := octave*Octave + int(float64(level*(Octave/levels))+0.5)
	if min(x, y, float64(p.Picture.Width-1)-x, float64(p.Picture.Height-1)-y) >= clearance*Size(scale) {
		p.spots = append(p.spots, spot{float32(x), float32(y), int32(scale), float32(strength)})
	}
}

// refine fits a quadratic to the samples around a peak, and returns where its top is
// and how high. It refuses a peak that lies along an edge, where it could slide.
func refine(stack []int16, at, stride, depth int) (offset [3]float64, strength float64, ok bool) {
	v := func(step int) int64 { return int64(stack[at+step]) }
	// These are four times the first and second derivatives.
	slope := func(a int) int64 { return 2 * (v(a) - v(-a)) }
	bend := func(a int) int64 { return 4 * (v(a) + v(-a) - 2*v(0)) }
	twist := func(a, b int) int64 { return v(a+b) + v(-a-b) - v(a-b) - v(b-a) }

	xx, yy, xy := bend(1), bend(stride), twist(1, stride)
	flat := xx*yy - xy*xy
	if (xx+yy)*(xx+yy)*elongation >= (elongation+1)*(elongation+1)*flat {
		return offset, 0, false
	}
	ss, xs, ys := bend(depth), twist(1, depth), twist(stride, depth)
	adjugate := [3][3]int64{
		{yy*ss - ys*ys, xs*ys - xy*ss, xy*ys - xs*yy},
		{xs*ys - xy*ss, xx*ss - xs*xs, xy*xs - xx*ys},
		{xy*ys - xs*yy, xy*xs - xx*ys, flat},
	}
	determinant := xx*adjugate[0][0] + xy*adjugate[0][1] + xs*adjugate[0][2]
	if determinant == 0 {
		return offset, 0, false
	}
	const farthest = 0.8 // samples; the quadratic holds no further
	x, y, s := slope(1), slope(stride), slope(depth)
	for i, row := range adjugate {
		offset[i] = min(max(-float64(row[0]*x+row[1]*y+row[2]*s)/float64(determinant), -farthest), farthest)
	}
	return offset, math.Abs(float64(v(0))), true
}

// ranked returns the best spots, best first. A strong and large spot is
// good, and less so for each better one in its cell of a grid, so that the best are
// spread over the picture.
func (p *Pyramid) ranked(w Wanted) []spot {
	// A key is a positive float32 above the spot's number, and sorts as the float does.
	key := func(worth float32, i int) uint64 { return uint64(math.Float32bits(worth))<<32 | uint64(i) }
	keys := make([]uint64, 0, len(p.spots))
	for i, s := range p.spots {
		keys = append(keys, key(s.strength*float32(Ratio(int(s.scale)*w.Favour/100)), i))
	}
	slices.Sort(keys)
	taken := make([]int, cells*cells)
	for k, old := range slices.Backward(keys) {
		i := int(uint32(old))
		cell := int(p.spots[i].y)*cells/p.Picture.Height*cells + int(p.spots[i].x)*cells/p.Picture.Width
		taken[cell]++
		keys[k] = key(math.Float32frombits(uint32(old>>32))/float32(math.Sqrt(float64(taken[cell]))), i)
	}
	slices.Sort(keys)
	spots := make([]spot, min(len(keys), w.Count))
	for k := range spots {
		spots[k] = p.spots[uint32(keys[len(keys)-1-k])]
	}
	return spots
}
