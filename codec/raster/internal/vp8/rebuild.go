package vp8

import "encoding/binary"

// lumaOrigin is the place of a macroblock's first sample in Decoder.luma. The row above it
// and the column to its left are there too.
const lumaOrigin = pitch + 8

// rebuild predicts macroblock x of the current row, adds the strips that are filled, and
// puts the result in the planes (RFC 6386, section 12).
func (d *Decoder) rebuild(m *macroblock, x int, filled uint8) {
	for i := range d.strips {
		if filled>>i&1 != 0 {
			transform(&d.strips[i])
		}
	}
	luma := d.luma[lumaOrigin:]
	if m.inSubblocks {
		d.rebuildSubblocks(m, x)
	} else {
		d.predict(luma, m.modes[0], x, d.planes[:1])
		addStrips(luma, d.strips[:4], filled)
	}
	d.predict(d.chroma[:], m.chromaMode, x, d.planes[1:])
	addStrips(d.chroma[:], d.strips[4:], filled>>4)

	p := &d.planes[0]
	for y, at := 0, p.at(16*x, 0); y < 16; y, at = y+1, at+p.stride {
		*(*[16]uint8)(p.samples[at:]) = [16]uint8(d.luma[lumaOrigin+y*pitch:])
	}
	cb, cr := &d.planes[1], &d.planes[2]
	for y, at := 0, cb.at(8*x, 0); y < 8; y, at = y+1, at+cb.stride {
		*(*[8]uint8)(cb.samples[at:]) = [8]uint8(d.chroma[y*pitch:])
		*(*[8]uint8)(cr.samples[at:]) = [8]uint8(d.chroma[y*pitch+8:])
	}
}

func addStrips(dst []uint8, strips []strip, filled uint8) {
	for i := range strips {
		if filled>>i&1 != 0 {
			addStrip((*rows)(dst[4*i*pitch:]), &strips[i])
		}
	}
}

func (d *Decoder) rebuildSubblocks(m *macroblock, x int) {
	p := &d.planes[0]
	above := p.above[margin+16*x-1:]
	copy(d.luma[lumaOrigin-pitch-1:], above[:1+16+4])
	for y, at := 0, p.at(16*x-1, 0); y < 16; y, at = y+1, at+p.stride {
		d.luma[lumaOrigin+y*pitch-1] = p.samples[at]
	}
	// Every subblock on the right takes the samples beyond it from above the macroblock.
	for y := 3; y < 15; y += 4 {
		*(*[4]uint8)(d.luma[lumaOrigin+y*pitch+16:]) = [4]uint8(above[1+16:])
	}
	for i, mode := range &m.modes {
		across, down := i%4, i/4
		corner := lumaOrigin + (4*down-1)*pitch + 4*across - 1
		subblock((*surround)(d.luma[corner:]), d.strips[down].block(across), mode)
	}
	clear(d.strips[:4])
}

// predict fills 16 columns of a workspace with macroblock x of one plane, or of two side by side.
func (d *Decoder) predict(dst []uint8, mode uint8, x int, planes []plane) {
	const bytes = 0x0101010101010101
	le := binary.LittleEndian
	a, b := &planes[0], &planes[len(planes)-1] // for the left and the right eight columns
	side, start := a.side, a.side*x
	first := a.at(start-1, 0)
	left, right := le.Uint64(a.above[margin+start:]), le.Uint64(b.above[margin+start+side-8:])
	if mode == flat {
		left = bytes * d.mean(a, x)
		right = left
		if a != b {
			right = bytes * d.mean(b, x)
		}
	}
	for y := range side {
		if mode == horizontal {
			left, right = bytes*uint64(a.samples[first+y*a.stride]), bytes*uint64(b.samples[first+y*a.stride])
		}
		row := (*[16]uint8)(dst[y*pitch:])
		le.PutUint64(row[:], left)
		le.PutUint64(row[8:], right)
	}
	// A gradient adds to the row above how much the left column has changed since the corner.
	for y := 0; mode == gradient && y < side; y++ {
		l := int16(a.samples[first+y*a.stride]) - int16(a.above[margin+start-1])
		r := int16(b.samples[first+y*a.stride]) - int16(b.above[margin+start-1])
		*(*[16]int16)(d.means[y%4*16:]) = [16]int16{l, l, l, l, l, l, l, l, r, r, r, r, r, r, r, r}
		if y%4 == 3 {
			addStrip((*rows)(dst[(y-3)*pitch:]), &d.means)
		}
	}
}

// mean returns that of the samples above and to the left of a macroblock, where there are any.
func (d *Decoder) mean(p *plane, x int) uint64 {
	var sum, count uint32
	if d.rowsDone > 0 {
		for _, v := range p.above[margin+p.side*x:][:p.side] {
			sum += uint32(v)
		}
		count += uint32(p.side)
	}
	if x > 0 {
		for y, at := 0, p.at(p.side*x-1, 0); y < p.side; y, at = y+1, at+p.stride {
			sum += uint32(p.samples[at])
		}
		count += uint32(p.side)
	}
	if count == 0 {
		return 128
	}
	return uint64((sum + count/2) / count)
}
