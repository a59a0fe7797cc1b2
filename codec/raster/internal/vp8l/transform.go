package vp8l

// The kinds of transform (RFC 9649, section 3.5).
const (
	prediction = iota
	crossColour
	lessGreen
	indexing
)

// A transform is a step that the encoder took before it coded the pixels.
type transform struct {
	kind  int
	width int // of the picture before it

	tiling *tiling
	above  []uint32 // for prediction: the latest row, and then the first pixel of the next

	palette *[256]uint32
	packing int // two to this power indices share a pixel
}

func (d *Decoder) readTransform(t *transform, height int) (err error) {
	switch t.kind {
	case prediction:
		t.above = make([]uint32, t.width+1)
		fallthrough
	case crossColour:
		t.tiling, err = d.readTiling(t.width, height, func([]uint32) {})
	case indexing:
		colours := 1 + d.number(8)
		for most := 16; colours <= most && t.packing < 3; most = 1 << (8 >> (t.packing + 1)) {
			t.packing++
		}
		t.palette = new([256]uint32)
		_, err = d.readWhole(colours, 1, func(changes []uint32) {
			var colour uint32
			for i, change := range changes {
				colour = add(colour, change)
				t.palette[i] = colour
			}
		})
	}
	return err
}

// undo fills dst with row y as it was before the transform.
func (t *transform) undo(dst, src []uint32, y int) error {
	var settings []uint32
	if t.tiling != nil {
		var err error
		settings, err = t.tiling.row(y)
		if err != nil {
			return err
		}
	}
	switch t.kind {
	case prediction:
		t.predictRow(dst, src, settings, y)
	case crossColour:
		for tile, factors := range settings {
			from := tile << t.tiling.shift
			uncross(dst[from:min(from+1<<t.tiling.shift, len(dst))], src[from:], factors)
		}
	case lessGreen:
		for x, pixel := range src[:len(dst)] {
			dst[x] = pixel&^lanes | (pixel&lanes+pixel>>8&255*0x10001)&lanes
		}
	case indexing:
		t.expand(dst, src)
	}
	return nil
}

func (t *transform) expand(dst, src []uint32) {
	palette := t.palette
	if t.packing == 0 {
		for x, pixel := range src[:len(dst)] {
			dst[x] = palette[uint8(pixel>>8)]
		}
		return
	}
	size, last := uint8(8)>>t.packing&7, 1<<t.packing-1
	mask := uint8(1)<<size - 1
	var indices uint8
	for x := range dst {
		if x&last == 0 {
			indices = uint8(src[0] >> 8)
			src = src[1:]
		}
		dst[x] = palette[indices&mask]
		indices >>= size
	}
}

func uncross(dst, src []uint32, factors uint32) {
	greenToRed, greenToBlue, redToBlue := int32(int8(factors)), int32(int8(factors>>8)), int32(int8(factors>>16))
	for x, pixel := range src[:len(dst)] {
		green := int32(int8(pixel >> 8))
		red := uint8(pixel>>16) + uint8(greenToRed*green>>5)
		blue := uint8(pixel) + uint8(greenToBlue*green>>5) + uint8(redToBlue*int32(int8(red))>>5)
		dst[x] = pixel&^lanes | uint32(red)<<16 | uint32(blue)
	}
}

const (
	black = 0xff000000
	// lanes picks red and blue, each with room to carry.
	lanes = 0x00ff00ff
)

// add adds each channel on its own.
func add(a, b uint32) uint32 {
	const low = 0x7f7f7f7f
	return (a&low + b&low) ^ (a^b)&^low
}

func mean(a, b uint32) uint32 { return a&b + (a^b)>>1&0x7f7f7f7f }

func (t *transform) predictRow(dst, src, modes []uint32, y int) {
	const fromLeft = 1
	if y == 0 {
		dst[0] = add(src[0], black)
		predict(dst, src, t.above, fromLeft)
	} else {
		dst[0] = add(src[0], t.above[0])
		t.above[len(dst)] = dst[0]
		for tile, mode := range modes {
			before, end := max(tile<<t.tiling.shift-1, 0), min((tile+1)<<t.tiling.shift, len(dst))
			predict(dst[before:end], src[before:], t.above[before:], mode>>8&15)
		}
	}
	copy(t.above, dst)
}

// predict fills dst after its first pixel. The other rows start at the same column.
func predict(dst, src, above []uint32, mode uint32) {
	left, src, above := dst[0], src[:len(dst)], above[:len(dst)+1]
	for x := 1; x < len(dst); x++ {
		corner, top, right := above[x-1], above[x], above[x+1]
		switch mode {
		case 1:
		case 2:
			left = top
		case 3:
			left = right
		case 4:
			left = corner
		case 5:
			left = mean(mean(left, right), top)
		case 6:
			left = mean(left, corner)
		case 7:
			left = mean(left, top)
		case 8:
			left = mean(corner, top)
		case 9:
			left = mean(top, right)
		case 10:
			left = mean(mean(left, corner), mean(top, right))
		case 11:
			c := widen(corner)
			if distance(widen(left), c) <= distance(widen(top), c) {
				left = top
			}
		case 12:
			left = narrow(widen(left) + widen(top) + 256*ones - widen(corner))
		case 13:
			a := widen(mean(left, top))
			change := a + 256*ones - widen(corner)
			change += ^change >> 8 & ones // so that halving rounds towards zero
			left = narrow(a + change>>1&(255*ones) + 128*ones)
		default:
			left = black
		}
		left = add(left, src[x])
		dst[x] = left
	}
}

// A wide pixel has each channel in 16 bits. Ones has 1 in each.
const ones = 0x0001_0001_0001_0001

func widen(p uint32) uint64 { return (uint64(p) | uint64(p)<<24) & (255 * ones) }

// narrow takes 256 from each channel, which must be below 768, and clamps it.
func narrow(w uint64) uint32 {
	w = w&(w>>8&ones*255) | w>>9&ones*255
	return uint32(w | w>>24)
}

// distance returns the sum of the differences between the channels of two wide pixels.
func distance(a, b uint64) uint64 {
	change := a + 256*ones - b
	below := ^change >> 8 & ones
	return ((change&(255*ones) ^ below*255) + below) * ones >> 48
}
