package hevc

import "math"

// cosine returns the standard's integer for 64 sqrt(2) cos(angle pi/64) (section 8.6.4.2).
func cosine(angle int) int64 {
	quarter := [...]int64{
		64, 90, 90, 90, 89, 88, 87, 85, 83, 82, 80, 78, 75, 73, 70, 67, 64, 61, 57, 54, 50, 46, 43, 38, 36, 31, 25, 22, 18, 13, 9, 4, 0,
	}
	angle %= 128
	angle = min(angle, 128-angle)
	if angle > 32 {
		return -quarter[64-angle]
	}
	return quarter[angle]
}

// bases holds the first half of each basis function, for each size from 4. The second half
// mirrors it, or its negative for an odd frequency. A word holds two neighbouring samples,
// so that one multiplication serves both: bases[size][pair][frequency].
var bases = func() (all [4][maxBlock / 4][maxBlock]int64) {
	for size := range all {
		for pair := range 1 << size {
			for k := range 4 << size {
				step := k << (3 - size)
				all[size][pair][k] = cosine((4*pair+1)*step) + cosine((4*pair+3)*step)<<32
			}
		}
	}
	return all
}()

// A line is a row or a column of a block.
type line = [maxBlock]int32

// inverse writes the samples of the first count frequencies, plus half, shifted down.
func inverse(out *line, in *[maxBlock]int16, count, log int, shift uint) {
	const upperHalf = 1 << 31 // keeps the lower sample from borrowing
	shift &= 31
	half, last := int64(1)<<shift>>1*(1<<32+1), 1<<log-1
	for pair := range 1 << (log - 2) {
		basis := &bases[(log-2)&3][pair&7]
		even, odd := half, int64(0)
		for k := 0; k < count; k += 2 {
			even += int64(in[k&31]) * basis[k&31]
			odd += int64(in[(k+1)&31]) * basis[(k+1)&31]
		}
		sum, gap := even+odd, even-odd
		out[2*pair&31] = int32(sum) >> shift
		out[(2*pair+1)&31] = int32((sum+upperHalf)>>32) >> shift
		out[(last-2*pair)&31] = int32(gap) >> shift
		out[(last-2*pair-1)&31] = int32((gap+upperHalf)>>32) >> shift
	}
}

// inverseSine is inverse for the sine transform, which the smallest blocks of luma use.
func inverseSine(out *line, in *[maxBlock]int16, shift uint) {
	shift &= 31
	a, b, c, d := int32(in[0]), 74*int32(in[1]), int32(in[2]), int32(in[3])
	half := int32(1) << shift >> 1
	out[0] = (29*a + b + 84*c + 55*d + half) >> shift
	out[1] = (55*a + b - 29*c - 84*d + half) >> shift
	out[2] = (74*(a-c+d) + half) >> shift
	out[3] = (84*a - b + 55*c - 29*d + half) >> shift
}

// addTransformed adds the inverse transform of the coefficients to a block, and clears them.
func (d *Decoder) addTransformed(b block) {
	const firstShift = 7
	c, size, secondShift := &d.blocks.coefficients, 1<<b.log, uint(20-d.Depth)
	sine := b.plane == 0 && b.log == 2
	rows, samples := &c.rows, &c.samples
	columns := (c.columns + 1) &^ 1 // inverse reads them in pairs
	if sine {
		columns = size
	}
	for x := range columns {
		column, height := (*[maxBlock]int16)(c.values[x*maxBlock:]), int(c.heights[x])
		if sine {
			inverseSine(samples, column, firstShift)
		} else {
			inverse(samples, column, height, b.log, firstShift)
		}
		for y, v := range samples[:size] {
			rows[y&31][x&31] = int16(clamp(v, math.MinInt16, math.MaxInt16))
		}
		*column = [maxBlock]int16{}
	}
	p, top := &d.Planes[b.plane], int32(1)<<d.Depth-1
	for y := range size {
		if sine {
			inverseSine(samples, &rows[y], secondShift)
		} else {
			inverse(samples, &rows[y], columns, b.log, secondShift)
		}
		row := p.Samples[(b.y+y)*p.Width+b.x:][:size]
		for x, v := range row {
			row[x] = uint16(clamp(int32(v)+samples[x&31], 0, top))
		}
	}
	c.columns = 0
	c.heights = [maxBlock]uint8{}
}

// addUntransformed is addTransformed for coefficients that are samples, once they are
// shifted up and then down.
func (d *Decoder) addUntransformed(b block, up, down int) {
	c, p, top := &d.blocks.coefficients, &d.Planes[b.plane], 1<<d.Depth-1
	for x := range c.columns {
		column := c.values[x*maxBlock:][:c.heights[x]]
		for y, v := range column {
			sample := &p.Samples[(b.y+y)*p.Width+b.x+x]
			*sample = uint16(clamp(int(*sample)+(int(v)<<up+1<<down>>1)>>down, 0, top))
		}
		clear(column)
	}
	c.columns = 0
	c.heights = [maxBlock]uint8{}
}
