package pixels

import "encoding/binary"

// A Palette maps indices to premultiplied RGBA, with red in the lowest byte.
type Palette [256]uint32

// NewPalette returns a palette of opaque black, which is what viewers show for
// an index that a file does not define.
func NewPalette() *Palette {
	p := new(Palette)
	for i := range p {
		p.Set(i, 0, 0, 0, 255)
	}
	return p
}

// Ramp returns the palette of grey samples with that many bits.
func Ramp(bits int) *Palette {
	p, top := NewPalette(), 1<<bits-1
	for i := range top + 1 {
		v := uint8(i * 255 / top)
		p.Set(i, v, v, v, 255)
	}
	return p
}

// Set defines a colour that is not yet premultiplied.
func (p *Palette) Set(i int, r, g, b, a uint8) {
	p[i] = premultiplied(binary.LittleEndian.Uint32([]uint8{r, g, b, a}))
}

// Model returns Grey if that holds every colour, and otherwise RGBA.
func (p *Palette) Model() Model {
	for _, c := range p {
		if c != 0xff000000|c&255*0x010101 {
			return RGBA
		}
	}
	return Grey
}

// Expand writes the colours of the indices to dst in the model Grey or RGBA,
// and returns them.
func (p *Palette) Expand(dst, indices []uint8, m Model) []uint8 {
	if m == Grey {
		dst = dst[:len(indices)]
		for i, index := range indices {
			dst[i] = uint8(p[index])
		}
		return dst
	}
	for i, index := range indices {
		binary.LittleEndian.PutUint32(dst[4*i:4*i+4:4*i+4], p[index])
	}
	return dst[:4*len(indices)]
}
