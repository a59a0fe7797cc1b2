package tiff

import (
	"encoding/binary"
	"math"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// layout describes the channels that are shown, which come first in a pixel.
func (p *page) layout() canvas.Layout {
	const premultiplied, straight = 1, 2
	l := canvas.Layout{Colours: colourChannels[p.photometric], Bits: p.depth, Float: p.float}
	extra := p.Int(tagExtraSamples, straight)
	l.Alpha = p.channels > l.Colours && (extra == premultiplied || extra == straight) && p.photometric != indexed
	l.Premultiplied = l.Alpha && extra == premultiplied && p.photometric != inks
	return l
}

func (p *page) paint(c *canvas.Canvas) error {
	e, l := newExpander(c.Context(), p), p.layout()
	if p.depth <= 8 {
		return paintRows(e, l.Channels(), p.toBytes, p.byteWriter(c, l))
	}
	out := c.Samples(l, p.width, p.height)
	return paintRows(e, l.Channels(), p.toWords, func(row []uint32) {
		for i := 0; p.photometric == whiteIsZero && i < len(row); i += l.Channels() {
			row[i] = invert(l, row[i])
		}
		out.Write(row)
	})
}

func invert(l canvas.Layout, word uint32) uint32 {
	if l.Float {
		return math.Float32bits(1 - math.Float32frombits(word))
	}
	return uint32(l.Top()) - word
}

// paintRows writes each row with the first channels of its pixels. Unpack turns the start
// of a block's row into samples.
func paintRows[T uint8 | uint32](e *expander, shown int, unpack func(dst []T, src []byte), write func(row []T)) error {
	across, inPlane := e.across(), e.channels/e.planes
	row := make([]T, e.width*shown)
	samples := make([]T, min(e.blockWidth, e.width)*inPlane)
	return e.eachRow(func(inBlock func(int) []byte) {
		for i := range across * min(e.planes, shown) {
			left, plane := i%across*e.blockWidth, i/across
			width := min(e.blockWidth, e.width-left)
			dst := row[left*shown:][:width*shown]
			if inPlane == shown {
				unpack(dst, inBlock(i))
				continue
			}
			unpack(samples[:width*inPlane], inBlock(i))
			for c := range min(inPlane, shown) {
				for x := range width {
					dst[x*shown+plane+c] = samples[x*inPlane+c]
				}
			}
		}
		write(row)
	})
}

// Predictors.
const (
	differences      = 2
	floatDifferences = 3
)

// toBytes unpacks samples of up to 8 bits.
func (p *page) toBytes(dst, src []byte) {
	if p.depth == 8 {
		copy(dst, src)
		if p.predictor == differences {
			accumulate(dst, p.channels/p.planes)
		}
		return
	}
	pixels.Unpack(dst, src, p.depth)
	if p.photometric != indexed {
		factor := 255 / byte(1<<p.depth-1)
		for i := range dst {
			dst[i] *= factor
		}
	}
}

func accumulate[T uint8 | uint32](row []T, step int) {
	for i := step; i < len(row); i++ {
		row[i] += row[i-step]
	}
}

// toWords unpacks samples of 16 or 32 bits. It may change src.
func (p *page) toWords(dst []uint32, src []byte) {
	step := p.channels / p.planes
	if p.predictor == floatDifferences {
		accumulate(src, step)
		gatherRuns(dst, src, p.depth/8)
	} else {
		readWords(dst, src, p.depth, p.Order == binary.BigEndian)
	}
	if p.predictor == differences {
		accumulate(dst, step)
	}
	switch {
	case p.depth == 16 && p.float:
		for i, word := range dst {
			dst[i] = widenHalf(uint16(word))
		}
	case p.depth == 16 && p.predictor == differences:
		for i := range dst {
			dst[i] &= math.MaxUint16
		}
	}
}

func readWords(dst []uint32, src []byte, depth int, bigEndian bool) {
	for i := range dst {
		switch {
		case depth == 16 && bigEndian:
			dst[i] = uint32(binary.BigEndian.Uint16(src[2*i:]))
		case depth == 16:
			dst[i] = uint32(binary.LittleEndian.Uint16(src[2*i:]))
		case bigEndian:
			dst[i] = binary.BigEndian.Uint32(src[4*i:])
		default:
			dst[i] = binary.LittleEndian.Uint32(src[4*i:])
		}
	}
}

// gatherRuns reads a row in which each byte of the words has its own run, the highest first.
func gatherRuns(dst []uint32, src []byte, runs int) {
	clear(dst)
	for run := range runs {
		for i, b := range src[run*len(src)/runs:][:len(dst)] {
			dst[i] = dst[i]<<8 | uint32(b)
		}
	}
}

// widenHalf returns the bits of the float32 that equals an IEEE 754 half.
func widenHalf(half uint16) uint32 {
	const infinity = 0x7c00
	sign, rest := uint32(half>>15)<<31, uint32(half&0x7fff)
	if rest >= infinity {
		return sign | 0x7f800000 | rest<<13
	}
	// The exponents' biases are 112 apart. The product is exact, for subnormals too.
	return sign | math.Float32bits(math.Float32frombits(rest<<13)*0x1p112)
}

// byteWriter returns what takes rows of up to 8 bits. It may change them.
func (p *page) byteWriter(c *canvas.Canvas, l canvas.Layout) func(row []byte) {
	switch p.photometric {
	case inks:
		return c.Inks(l.Alpha, scale.Pixels(p.width), scale.Pixels(p.height)).Write
	case indexed:
		palette, buffer := p.palette(), make([]byte, 4*p.width)
		model := palette.Model()
		out := c.Rows(model, p.width, p.height)
		return func(row []byte) { out.Write(palette.Expand(buffer, row, model)) }
	}
	model := pixels.Model(l.Channels())
	out := c.Rows(model, p.width, p.height)
	return func(row []byte) {
		for i := 0; p.photometric == whiteIsZero && i < len(row); i += l.Channels() {
			row[i] ^= 255
		}
		if l.Alpha && !l.Premultiplied {
			row = pixels.Premultiply(row, row, model)
		}
		out.Write(row)
	}
}

func (p *page) palette() *pixels.Palette {
	values, size := p.Field(tagColourMap), 1<<p.depth
	factor := uint64(257) // some writers store 8-bit values in the 16-bit fields
	for i := range 3 * size {
		if values.At(i) > 255 {
			factor = 1
		}
	}
	at := func(i int) uint8 { return pixels.Round16(uint16(values.At(i) * factor)) }
	palette := pixels.NewPalette()
	for i := range size {
		palette.Set(i, at(i), at(size+i), at(2*size+i), 255)
	}
	return palette
}
