package vp8

// The kinds of block, each with odds of its own.
const (
	lumaDetail = iota // luma whose mean is in the block of means
	lumaMeans
	chromaBlock
	lumaBlock
)

// blockOdds holds the odds of a token's branches, by place in the block and by context.
// The sizes are padded to powers of two.
type blockOdds [17][4][16]uint8

// A strip is four blocks side by side, as coefficients and then as residuals: four rows of 16.
type strip [64]int16

func (s *strip) block(x int) *block { return (*block)(s[4*x:]) }

// A block starts at a block's first number in a strip.
type block = [3*16 + 4]int16

// zigzag gives the place in a block of each coefficient, in the order of the file.
var zigzag = [16]uint8{0, 1, 16, 32, 17, 2, 3, 18, 33, 48, 49, 34, 19, 35, 50, 51}

// endsInZeros is what readBlock returns for a block that spells out zeros up to its end.
const endsInZeros = 17

// readBlockGo reads a block's coefficients from place first on (RFC 6386, section 13). The
// context is how many of the blocks above and to the left have any. It returns the place
// after the last that it read.
func readBlockGo(p *partition, odds *blockOdds, context, first int, s steps, b *block) int {
	c, data := p.coder, p.data
	place, o := first, &odds[first][context&3]
	for place < 16 {
		c = c.refill(data)
		split := c.split(o[0])
		if !c.above(split) {
			c = c.low(split)
			break
		}
		c = c.high(split)
		for split = c.split(o[1]); !c.above(split); split = c.split(o[1]) {
			c = c.low(split).refill(data)
			place++
			if place >= 16 {
				p.coder = c
				return endsInZeros
			}
			o = &odds[place][0]
		}
		c = c.high(split)
		value := 1
		split = c.split(o[2])
		if c.above(split) {
			p.coder = c.high(split)
			value = p.large(o)
			c, o = p.coder, &odds[place+1][2]
		} else {
			c, o = c.low(split), &odds[place+1][1]
		}
		// The sign has even odds, and is read without a branch.
		split = c.span / 2
		negative := uint64(int64(split-c.window>>56) >> 63)
		c.window -= (split + 1) << 56 & negative
		c = c.low(split ^ (split^(c.span+^split))&negative)
		b[zigzag[place]] = (int16(value) ^ int16(negative) - int16(negative)) * s[min(place, 1)]
		place++
	}
	p.coder = c
	return place
}

// sizes tells apart 2, 3, 4 and six ranges of larger values. It uses a token's odds from the fourth on.
var sizes = tree{{1, 3}, {leaf, 2}, {leaf + 1, leaf + 2}, {4, 5}, {leaf + 3, leaf + 4}, {6, 7}, {leaf + 5, leaf + 6}, {leaf + 7, leaf + 8}}

// A valueRange has its least value, and the odds of the bits that are added to that, up to a zero.
type valueRange struct {
	least uint8
	odds  [15]uint8
}

// ranges is by leaf of sizes. The assembly knows its layout.
var ranges = [9]valueRange{
	{least: 2}, {least: 3}, {least: 4},
	{5, [15]uint8{159}},
	{7, [15]uint8{165, 145}},
	{11, [15]uint8{173, 148, 140}},
	{19, [15]uint8{176, 155, 140, 135}},
	{35, [15]uint8{180, 157, 141, 134, 130}},
	{67, [15]uint8{254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129}},
}

// large reads a value above 1, and leaves the bits for its sign.
func (p *partition) large(odds *[16]uint8) int {
	r, extra := &ranges[p.choose(sizes, odds[3:])], 0
	for i := 0; r.odds[i] != 0; i++ {
		extra = extra<<1 | p.bit(r.odds[i])
	}
	return int(r.least) + extra
}

// A border says which blocks along one side of a macroblock have coefficients, as 0 or 1.
type border struct {
	luma   [4]uint8
	chroma [4]uint8 // two of Cb, then two of Cr
	means  uint8
}

// readCoefficients fills d.strips, and returns the set of those that have any.
func (d *Decoder) readCoefficients(p *partition, m *macroblock, above, left *border) (filled uint8) {
	read := func(kind, first int, s steps, above, left *uint8, b *block) uint8 {
		end := readBlock(p, &d.odds[kind], int(*above+*left), first, s, b)
		d.wasted += end / endsInZeros
		*above = uint8(uint(first-end) >> 31 & 1)
		*left = *above
		return *above
	}
	kind, first := lumaBlock, 0
	if !m.inSubblocks {
		kind, first = lumaDetail, 1
		if read(lumaMeans, 0, m.segment.means, &above.means, &left.means, d.means.block(0)) == 1 {
			filled = d.spreadMeans()
		}
	}
	for i := range 16 {
		x, y := i%4, i/4
		filled |= read(kind, first, m.segment.luma, &above.luma[x], &left.luma[y], d.strips[y].block(x)) << y
	}
	for i := range 8 {
		plane := i / 4 * 2
		x, y := plane+i%2, i/2%2
		filled |= read(chromaBlock, 0, m.segment.chroma, &above.chroma[x], &left.chroma[plane+y], d.strips[4+y].block(x)) << (4 + y)
	}
	return filled
}

// spreadMeans gives each luma block its mean by the inverse Walsh-Hadamard transform
// (section 14.3). It returns the set of strips that get any but zero.
func (d *Decoder) spreadMeans() (filled uint8) {
	var t [4][4]int32
	for x := range 4 {
		a, b, c, e := int32(d.means[x]), int32(d.means[16+x]), int32(d.means[32+x]), int32(d.means[48+x])
		t[0][x], t[1][x], t[2][x], t[3][x] = a+e+b+c, a-e+b-c, a+e-b-c, a-e-b+c
	}
	for y := range t {
		a, b, c, e := t[y][0]+3, t[y][1], t[y][2], t[y][3]
		s := &d.strips[y]
		s[0], s[4], s[8], s[12] = int16((a+e+b+c)>>3), int16((a-e+b-c)>>3), int16((a+e-b-c)>>3), int16((a-e-b+c)>>3)
		if s[0]|s[4]|s[8]|s[12] != 0 {
			filled |= 1 << y
		}
	}
	d.means = strip{}
	return filled
}
