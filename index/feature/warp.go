package feature

import (
	"image"
	"sync"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A lattice is the samples of a square plane, row by row.
type lattice struct {
	side int
	x, y []float32 // from the middle
}

func newLattice(side int) func() *lattice {
	return sync.OnceValue(func() *lattice {
		middle := float32(side-1) / 2
		l := &lattice{side: side}
		l.x, l.y = table(side, side, func(_, column int) float32 { return float32(column) - middle })
		return l
	})
}

// warp sets each sample of dst to what lies between those of a square plane, where
// a map from -0.5 to 0.5 leads to one from 0 to 1. A point that is not within the
// frame takes the nearest that is, plus outside.
func warp[T uint8 | float32](dst []float32, from *lattice, plane []T, planeSide int, frame image.Rectangle, to affine, outside float32) {
	unit, size := 1/float32(from.side), float32(planeSide)
	m := onto(0, 0, unit, unit).then(to).then(onto(-0.5, -0.5, size, size))
	const short = 1.001 // of the far edge, so that a sample has a neighbour
	across := kernel.Axis{X: m.xx, Y: m.xy, Offset: m.x, Low: float32(frame.Min.X), High: float32(frame.Max.X) - short}
	down := kernel.Axis{X: m.yx, Y: m.yy, Offset: m.y, Low: float32(frame.Min.Y), High: float32(frame.Max.Y) - short}

	const step = 192
	var u, v, fu, fv, c0, c1, c2, c3 [step]float32
	clear(dst)
	for first := 0; first < len(dst); first += step {
		out := dst[first:min(first+step, len(dst))]
		n := min(len(out), step)
		kernel.Locate(u[:n], fu[:], out, from.x[first:], from.y[first:], across, outside)
		kernel.Locate(v[:n], fv[:], out, from.x[first:], from.y[first:], down, outside)
		for i := range n {
			at := int(v[i])*planeSide + int(u[i])
			upper, lower := plane[at:at+2:at+2], plane[at+planeSide:at+planeSide+2:at+planeSide+2]
			c0[i], c1[i], c2[i], c3[i] = float32(upper[0]), float32(upper[1]), float32(lower[0]), float32(lower[1])
		}
		kernel.Blend(out, &[4][]float32{c0[:], c1[:], c2[:], c3[:]}, fu[:], fv[:])
	}
}
