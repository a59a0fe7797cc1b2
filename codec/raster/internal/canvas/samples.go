package canvas

import (
	"math"

	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// A Layout describes interleaved samples of any depth, each in a word of its own.
type Layout struct {
	// Colours is 1 for grey, 3 for RGB, or 4 for CMYK in which the highest value is full ink.
	Colours       int
	Alpha         bool // follows the colours
	Premultiplied bool
	// Bits is 8 to 32. An integer runs from 0 to the highest that has so many bits.
	Bits int
	// Float says that each word is the bits of a float32, which runs from 0 to 1 on a
	// screen. Bits is then 16 if the file has half precision.
	Float bool
}

func layoutOf(m pixels.Model) Layout {
	l := Layout{Colours: int(m), Bits: 8}
	if m.HasAlpha() {
		l.Colours--
		l.Alpha, l.Premultiplied = true, true
	}
	return l
}

// Channels returns the number of samples in a pixel.
func (l Layout) Channels() int {
	if l.Alpha {
		return l.Colours + 1
	}
	return l.Colours
}

// model returns the model in which the samples are shown.
func (l Layout) model() pixels.Model {
	l.Colours = min(l.Colours, 3)
	return pixels.Model(l.Channels())
}

// Top returns the value of white.
func (l Layout) Top() float64 {
	if l.Float {
		return 1
	}
	return float64(uint64(1)<<l.Bits - 1)
}

// Value returns the number in a word.
func (l Layout) Value(word uint32) float64 {
	if l.Float {
		return float64(math.Float32frombits(word))
	}
	return float64(word)
}

// A SampleWriter is like a Writer, for the rows of a Layout.
type SampleWriter struct {
	size, rowsLeft int
	write          func(row []uint32)
}

// Write takes the next row.
func (w *SampleWriter) Write(row []uint32) {
	if w.rowsLeft > 0 {
		w.rowsLeft--
		w.write(row[:w.size])
	}
}

// Done reports whether every row has been written.
func (w *SampleWriter) Done() bool { return w.rowsLeft == 0 }

// Samples starts a picture whose samples have more than 8 bits.
func (c *Canvas) Samples(l Layout, width, height int) *SampleWriter {
	w := &SampleWriter{size: l.Channels() * width, rowsLeft: height}
	if c.tap != nil {
		w.write = func(row []uint32) { c.tap(l, row) }
		return w
	}
	deep := make([]uint16, w.size)
	show := c.showDeep(l, width, height)
	surveyed := !c.Stretched() && (c.source.Exact || l.Float)
	if surveyed {
		c.survey.start(l)
	}
	w.write = func(row []uint32) {
		if surveyed {
			c.survey.add(row)
		}
		l.toDeep(deep, row, c.band)
		show(deep)
	}
	return w
}

const deepTop = 1<<16 - 1

// toDeep turns a row into 16-bit samples that are not premultiplied. The band, if
// there is one, gives the colours' black and white.
func (l Layout) toDeep(dst []uint16, src []uint32, b *band) {
	n := l.Channels()
	if b == nil && l.Bits == 16 && !l.Float {
		dst := dst[:len(src)]
		for i, word := range src {
			dst[i] = uint16(word)
		}
	} else {
		for c := range n {
			black, gain := 0.0, deepTop/l.Top()
			if b != nil && c < l.Colours {
				black, gain = b.black[c], deepTop/b.width
			}
			l.scaleChannel(dst[c:], src[c:], black, gain)
		}
	}
	for ; l.Alpha && l.Premultiplied && len(dst) > 0; dst = dst[n:] {
		alpha := uint32(dst[n-1])
		for c := 0; c < l.Colours && 0 < alpha && alpha < deepTop; c++ {
			dst[c] = uint16(min((uint32(dst[c])*deepTop+alpha/2)/alpha, deepTop))
		}
	}
}

func (l Layout) scaleChannel(dst []uint16, src []uint32, black, gain float64) {
	n := l.Channels()
	for i := 0; i < len(src); i += n {
		switch v := float64((l.Value(src[i]) - black) * gain); {
		case v >= deepTop:
			dst[i] = deepTop
		case v > 0:
			dst[i] = uint16(v + 0.5)
		default: // also not-a-number
			dst[i] = 0
		}
	}
}

// showDeep returns a function that brings each row of toDeep to sRGB and resizes it.
// Colours are converted before they are rounded, as a linear or a wide space needs.
func (c *Canvas) showDeep(l Layout, width, height int) func(row []uint16) {
	x, y, model := scale.Pixels(width), scale.Pixels(height), l.model()
	converter, needed := c.converter()
	if l.Colours == 4 {
		show, buffer := c.showInks(l, x, y), make([]uint8, l.Channels()*width)
		return func(row []uint16) { show(pixels.Narrow16(buffer, row)) }
	}
	if !needed || c.reducesFirst(x, y) {
		out, buffer := c.Packed(model, x, y), make([]uint8, int(model)*width)
		return func(row []uint16) { out.Write(premultiplied(pixels.Narrow16(buffer, row), model)) }
	}
	l.Colours = 3
	out, buffer := c.start(l.model(), x, y), make([]uint8, l.Channels()*width)
	coloured := make([]uint16, len(buffer))
	return func(row []uint16) {
		if model < pixels.RGB {
			row = pixels.GreyToRGB(coloured, row, model)
		}
		converter.ConvertDeep(buffer, row, l.Channels())
		for i := 3; l.Alpha && i < len(row); i += 4 {
			buffer[i] = pixels.Round16(row[i])
		}
		out.Write(premultiplied(buffer, l.model()))
	}
}

// tapBytes returns a function that hands each row of 8-bit samples to the tap.
func (c *Canvas) tapBytes(l Layout, size int) func(row []uint8) {
	words := make([]uint32, size)
	return func(row []uint8) {
		for i, v := range row {
			words[i] = uint32(v)
		}
		c.tap(l, words)
	}
}
