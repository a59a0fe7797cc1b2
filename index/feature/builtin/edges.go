package builtin

import (
	"math/bits"
	"sync"
)

// outlineSide is the side of the grid on which outlines are placed.
const outlineSide = half / 3

// gradients sums up the edges of the half-size luminance.
type gradients struct {
	detail     int                             // the total length of the gradients
	outline    [outlineSide][outlineSide]int32 // the same by place, without the faint ones
	directions [16][8]int32                    // their roots, by cell of a 4x4 grid and direction
}

// A slope describes a gradient.
type slope struct {
	direction uint8 // 0 to 7, in eighths of a half turn; 0 is across a vertical edge
	length    uint8
	bold      uint8 // the length beyond that of a faint edge
	root      uint8 // of the length
}

const flat = 32

// slopes describes every gradient. Its parts are indexed by steps, which are
// fine for small differences and coarse for large ones, so that it stays in the
// first-level cache.
type slopes struct {
	step  [512]uint8 // by difference + 256
	table [64 * 64]slope
	class [64 * 64]uint8 // direction*4 + strength, or flat
}

var slopeTable = sync.OnceValue(func() *slopes {
	s := new(slopes)
	var difference [64]int
	for step, d := 0, 0; step < 32; step, d = step+1, d+1+d/7 {
		difference[32+step], difference[32-step] = d, -d
		for i := d; i < 256; i++ {
			s.step[256+i], s.step[256-i] = uint8(32+step), uint8(32-step)
		}
	}
	for i := range s.table {
		dx, dy := difference[i/64], difference[i%64]
		length := sqrt(dx*dx + dy*dy)
		direction := (turn(dx, dy) + 8) / 16 % 8
		s.table[i] = slope{direction, clamp(length), clamp(min(length, 255) - 8), root(max(length-2, 0), 1, 8)}
		s.class[i] = flat
		if length >= 5 {
			s.class[i] = direction*4 + uint8(min(bits.Len(uint(length/12)), 3))
		}
	}
	return s
})

func (s *slopes) index(left, right, above, below uint8) uint {
	return (uint(s.step[256+uint(right)-uint(left)])*64 + uint(s.step[256+uint(below)-uint(above)])) % (64 * 64)
}

func (p *picture) findEdges() {
	p.gradients = gradients{}
	s := slopeTable()
	var row [half]slope // the ends stay zero
	for y := 1; y < half-1; y++ {
		rows := (*[3 * half]uint8)(p.half[0][(y-1)*half:])
		for x := 1; x < half-1; x++ {
			row[x] = s.table[s.index(rows[half+x-1], rows[half+x+1], rows[x], rows[2*half+x])]
		}
		outline, cells := &p.outline[y/3], (*[4][8]int32)(p.directions[y/12*4:])
		for x := range uint(outlineSide) {
			a, b, c, cell := &row[3*x], &row[3*x+1], &row[3*x+2], &cells[x/4]
			p.detail += int(a.length) + int(b.length) + int(c.length)
			outline[x] += int32(a.bold) + int32(b.bold) + int32(c.bold)
			cell[a.direction%8] += int32(a.root)
			cell[b.direction%8] += int32(b.root)
			cell[c.direction%8] += int32(c.root)
		}
	}
}

// edges has 4 strengths for each of 8 directions. It looks at one sample of each
// 2x2 block, in staggered rows.
func edges(p *picture, value []byte) {
	var counts [64]int32
	s := slopeTable()
	for y := 1; y < full-1; y += 2 {
		rows := (*[3 * full]uint8)(p.full[(y-1)*full:])
		for x := 1 + y/2&1; x < full-1; x += 2 {
			counts[s.class[s.index(rows[full+x-1], rows[full+x+1], rows[x], rows[2*full+x])]%64]++
		}
	}
	roots(value, counts[:], (full-2)*(full-2)/4, 500)
}

// edgeLayout has 4 directions for each cell. A cell is measured against its own
// edges and those of the whole picture, so that contrast matters little.
func edgeLayout(p *picture, value []byte) {
	var sums [16]int
	total := 0
	for i := range p.directions {
		for _, v := range &p.directions[i] {
			sums[i] += int(v)
		}
		total += sums[i]
	}
	for i := range p.directions {
		d := &p.directions[i]
		for j := range 4 {
			part := int(d[(2*j+7)%8] + 2*d[2*j] + d[2*j+1])
			value[i*4+j] = clamp(part * 400 / (sums[i] + total/16 + 400))
		}
	}
}
