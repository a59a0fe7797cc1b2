package canvas

import (
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

const probes = scale.ProbeSide * scale.ProbeSide

// Count returns the numbers of colours and shades, as raster.Facts defines them.
// It must follow Finish.
func (c *Canvas) Count() (colours, shades int) {
	planes := c.split(func(s *scale.Scaler) []uint8 { return s.Probes })
	// Chroma cells are centred on neutral, so that noise does not split greys.
	const chromaCells = 256/8 + 1
	var byColour [32 * chromaCells * chromaCells]uint16
	var byShade [256]uint16
	var seen [probes]uint16 // the cells that have a colour
	for i, alpha := range planes[3] {
		planes[0][i] += 255 - alpha
	}
	ys, cbs, crs := (*[probes]uint8)(planes[0]), (*[probes]uint8)(planes[1]), (*[probes]uint8)(planes[2])
	n := 0
	for i := range probes {
		y, cb, cr := uint(ys[i]), uint(cbs[i]), uint(crs[i])
		cell := (y/8*chromaCells+(cb+4)/8)*chromaCells + (cr+4)/8
		seen[n] = uint16(cell)
		n += int((byColour[cell] - 1) >> 15) // if it was empty
		byColour[cell]++
		byShade[y]++
	}
	for i, cell := range seen[:n] {
		seen[i] = byColour[cell]
	}
	return fewest(seen[:n]), fewest(byShade[:])
}

// fewest returns how many of the fullest cells hold 95% of the probes.
func fewest(counts []uint16) (cells int) {
	var cellsHolding [probes + 1]uint16
	for _, count := range counts {
		cellsHolding[count]++
	}
	left := probes * 95 / 100
	for n := int(slices.Max(counts)); left > 0; n-- {
		for k := cellsHolding[n]; k > 0 && left > 0; k-- {
			cells, left = cells+1, left-n
		}
	}
	return cells
}
