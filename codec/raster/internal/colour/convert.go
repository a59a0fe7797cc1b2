package colour

// A Converter turns rows of one space into sRGB. The pixels of a row are step samples
// apart. Each starts with its three colours, or four inks, and gives its first three
// samples in the result, which may be the row itself. Other samples are left alone.
type Converter struct {
	space *Space
	// seen holds the latest results of a grid, each above its samples. Graphics have
	// few colours, and take far less time to decode than to interpolate.
	seen *[1 << seenBits]uint64
}

const seenBits = 12

// Converter returns a converter for one goroutine. The space must not be nil.
func (s *Space) Converter() Converter {
	if s.grid == nil {
		return Converter{space: s}
	}
	return Converter{space: s, seen: new([1 << seenBits]uint64)}
}

// Convert converts a row of 8-bit samples.
func (c Converter) Convert(dst, src []uint8, step int) {
	if c.space.shaper != nil {
		c.space.shaper.convert(dst, src, step)
		return
	}
	const filled, goldenRatio = 1 << 32, 0x9e3779b1
	encoded, channels := encoding(), c.space.channels
	for i := 0; i+channels <= len(src); i += step {
		in := src[i : i+3 : i+3]
		key := uint32(in[0]) | uint32(in[1])<<8 | uint32(in[2])<<16
		if channels == 4 {
			key |= uint32(src[i+3]) << 24
		}
		entry := &c.seen[key*goldenRatio>>(32-seenBits)]
		if *entry&(2*filled-1) != filled|uint64(key) {
			r, g, b := c.space.grid.at([4]uint16{257 * uint16(in[0]), 257 * uint16(in[1]), 257 * uint16(in[2]), 257 * uint16(key>>24)}, encoded)
			*entry = uint64(r)<<40 | uint64(g)<<48 | uint64(b)<<56 | filled | uint64(key)
		}
		out := dst[i : i+3 : i+3]
		out[0], out[1], out[2] = uint8(*entry>>40), uint8(*entry>>48), uint8(*entry>>56)
	}
}

// ConvertDeep converts a row of 16-bit samples.
func (c Converter) ConvertDeep(dst []uint8, src []uint16, step int) {
	if c.space.shaper != nil {
		c.space.shaper.convertDeep(dst, src, step)
		return
	}
	encoded, channels := encoding(), c.space.channels
	for i := 0; i+channels <= len(src); i += step {
		samples := [4]uint16{src[i], src[i+1], src[i+2]}
		if channels == 4 {
			samples[3] = src[i+3]
		}
		dst[i], dst[i+1], dst[i+2] = c.space.grid.at(samples, encoded)
	}
}

// Greys returns what each grey sample shows, or false if some are not grey.
func (c Converter) Greys() (shown [256]uint8, ok bool) {
	for v := range shown {
		pixel := [3]uint8{uint8(v), uint8(v), uint8(v)}
		c.Convert(pixel[:], pixel[:], len(pixel))
		if max(pixel[0], pixel[1], pixel[2])-min(pixel[0], pixel[1], pixel[2]) > 1 {
			return shown, false
		}
		shown[v] = pixel[1]
	}
	return shown, true
}
