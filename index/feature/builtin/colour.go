package builtin

import (
	"math/bits"
	"sync"
)

// A hue is the part of a colour that Cb and Cr decide.
type hue struct {
	angle  uint8
	chroma uint8 // the largest of R, G and B less the smallest
	lift   uint8 // the largest of R, G and B less Y
	vivid  uint8 // chroma, from 0 for grey through 64 for pale to 128 for vivid
}

// hueTable is indexed by Cb and Cr.
var hueTable = sync.OnceValue(func() *[256][256]hue {
	table := new([256][256]hue)
	for i := range 256 * 256 {
		cb, cr := i>>8-128, i&255-128
		r, g, b := 359*cr/256, (-88*cb-183*cr)/256, 454*cb/256
		chroma := max(r, g, b) - min(r, g, b)
		table[i>>8][i&255] = hue{
			angle:  turn(2*r-g-b, (g-b)*443/256),
			chroma: clamp(chroma),
			lift:   clamp(max(r, g, b)),
			vivid:  min(root(max(chroma-6, 0), 110, 128), 128),
		}
	}
	return table
})

// levels places the largest of R, G and B among the 8 greys and among the 3
// levels of a colour, in 256ths of a bin.
var levels = func() (table [512]struct{ grey, colour uint16 }) {
	for i := range table {
		table[i].grey = uint16(min(i, 255) * 7)
		table[i].colour = uint16(min(max(i-48, 0)*3, 2*256))
	}
	return table
}()

// colourHistogram has 8 greys, then 12 hues at 3 levels for pale and for vivid
// colours.
//
// A colour between bins must count towards each, or a flat field would jump
// from one to the next on re-encoding. Dithering the samples does that for less
// than interpolating would cost.
func colourHistogram(p *picture, value []byte) {
	hues := hueTable()
	var counts [128]int32
	var dither uint32 // three sequences of low discrepancy, in 10 bits each
	for y := range half {
		for i := y*half + y&1; i < (y+1)*half; i += 2 { // one colour of a chessboard
			dither = (dither + 839<<22 + 687<<11 + 563) &^ (1<<21 | 1<<10)
			h := &hues[p.half[1][i]][p.half[2][i]]
			level := &levels[uint(p.half[0][i])+uint(h.lift)]
			vivid, between := (uint32(h.vivid)+dither>>26)>>6, dither>>13&255
			bin := (uint32(level.grey) + between) >> 8
			if vivid > 0 {
				angle := uint32(uint16(uint32(h.angle)<<8 + (dither&1023)*16/3))
				bin = 8 + (vivid-1)*36 + (uint32(level.colour)+between)>>8*12 + angle*12>>16
			}
			counts[bin%128]++
		}
	}
	roots(value, counts[:], half*half/2, 255)
}

// colourLayout has the 16 cells of Y, then of Cb and of Cr. Chroma is stretched,
// and most near grey, where the colours of photos lie.
func colourLayout(p *picture, value []byte) {
	for c := range p.tiny {
		for i, sum := range cellSums(&p.tiny[c]) {
			v := (sum + 4) / 9
			if c > 0 {
				d := sum - 9*128
				v = 128 + d*170/(abs(d)+9*44)
			}
			value[c*16+i] = clamp(v)
		}
	}
}

// cellSums adds up the nine samples in each cell of a 4x4 grid.
func cellSums(plane *[tiny * tiny]uint8) (sums [16]int) {
	for y := range tiny {
		for x := range 4 {
			s := plane[y*tiny+3*x:][:3]
			sums[y/3*4+x] += int(s[0]) + int(s[1]) + int(s[2])
		}
	}
	return sums
}

// colourTexture has, for each plane, a histogram of the changes over a short
// step and one of those over a long step.
func colourTexture(p *picture, value []byte) {
	for c := range p.half {
		bins := &changeBins[min(c, 1)]
		changes(value[c*16:][:8], p.half[c][:], half, 1, bins)
		changes(value[c*16+8:][:8], p.coarse[c][:], coarse, 2, bins)
	}
}

// changeBins sorts a change in luminance, and one in chroma, into octaves.
var changeBins = func() (bins [2][256]uint8) {
	for d := range 256 {
		bins[0][d] = uint8(min(bits.Len(uint(d/2)), 7))
		bins[1][d] = uint8(min(bits.Len(uint(d*2/3)), 7))
	}
	return bins
}()

// changes counts how much each sample differs from those a step to its right
// and a step below, in all. It takes every second sample, four at a time, of
// as many rows as a coarse plane has.
func changes(value, plane []uint8, side, step int, bins *[256]uint8) {
	var counts [256]int32
	n := 0
	for y := 0; y < side-step; y += side / coarse {
		for x := y & 1; x < side; x += 8 {
			at := y*side + min(x, side-step-8)
			v := evenBytes(plane[at : at+8])
			d := apart(v, evenBytes(plane[at+step:at+step+8])) + apart(v, evenBytes(plane[at+step*side:at+step*side+8]))
			d |= d >> 8 & lanes * 255 // at most 255
			counts[bins[uint8(d)]]++
			counts[bins[uint8(d>>16)]]++
			counts[bins[uint8(d>>32)]]++
			counts[bins[uint8(d>>48)]]++
			n += 4
		}
	}
	roots(value, counts[:], n, 255)
}

// apart is the absolute difference of the byte in each lane.
func apart(a, b uint64) uint64 {
	d := a + 256*lanes - b
	negative := ^d >> 8 & lanes
	return (d&lowBytes ^ negative*255) + negative
}
