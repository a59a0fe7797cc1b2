package canvas

import (
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// A Writer takes the rows of a picture of interleaved 8-bit channels. It does not
// change them, and it ignores padding past the end of a row or of the picture.
type Writer struct {
	size, rowsLeft int
	write          func(row []uint8)
}

// Write takes the next row.
func (w *Writer) Write(row []uint8) {
	if w.rowsLeft > 0 {
		w.rowsLeft--
		w.write(row[:w.size])
	}
}

// Done reports whether every row has been written.
func (w *Writer) Done() bool { return w.rowsLeft == 0 }

// Rows starts a picture with one sample of each channel for every pixel.
func (c *Canvas) Rows(m pixels.Model, width, height int) *Writer {
	return c.Packed(m, scale.Pixels(width), scale.Pixels(height))
}

// Straight is like Rows, for a model with alpha whose colours are not premultiplied.
func (c *Canvas) Straight(m pixels.Model, width, height int) *Writer {
	_, needed := c.converter()
	c.straight = needed && c.tap == nil && !c.reducesFirst(scale.Pixels(width), scale.Pixels(height))
	w := c.Rows(m, width, height)
	if !c.straight {
		write, buffer := w.write, make([]uint8, w.size)
		w.write = func(row []uint8) { write(pixels.Premultiply(buffer, row, m)) }
	}
	return w
}

// Packed starts a picture of interleaved channels.
func (c *Canvas) Packed(m pixels.Model, x, y scale.Axis) *Writer {
	w := &Writer{size: int(m) * x.Samples(), rowsLeft: y.Samples()}
	switch {
	case c.tap != nil:
		w.write = c.tapBytes(layoutOf(m), w.size)
	case c.labels != nil:
		w.write = c.stretchLabels(m, x, y)
	case c.source.Exact && c.band == nil:
		show := c.show(m, x, y)
		c.mask.start(m, x.Samples(), y.Samples())
		w.write = func(row []uint8) {
			c.mask.add(row)
			show(row)
		}
	default:
		w.write = c.show(m, x, y)
	}
	return w
}

// Inks starts a picture of cyan, magenta, yellow and black, in which 255 is full ink.
// Alpha, if there is any, follows them, and they are not premultiplied.
func (c *Canvas) Inks(alpha bool, x, y scale.Axis) *Writer {
	l := Layout{Colours: 4, Alpha: alpha, Bits: 8}
	w := &Writer{size: l.Channels() * x.Samples(), rowsLeft: y.Samples()}
	if c.tap != nil {
		w.write = c.tapBytes(l, w.size)
	} else {
		w.write = c.showInks(l, x, y)
	}
	return w
}

func (c *Canvas) showInks(l Layout, x, y scale.Axis) func(row []uint8) {
	if !l.Alpha && c.reducesFirst(x, y) {
		return c.reduceFirst(l.Channels(), x, y, func(x, y scale.Axis) func([]uint8) { return c.showInks(l, x, y) })
	}
	n, model := l.Channels(), l.model()
	out, buffer := c.start(model, x, y), make([]uint8, n*x.Samples())
	toRGB := func(row []uint8) { pixels.FromInks(buffer[:copy(buffer, row)], n, false) }
	if c.source.Colour.Inks() {
		converter := c.source.Colour.Converter()
		toRGB = func(row []uint8) {
			converter.Convert(buffer, row, n)
			for i := range x.Samples() {
				from, to := buffer[i*n:], buffer[i*int(model):]
				to[0], to[1], to[2] = from[0], from[1], from[2]
				if l.Alpha {
					to[3] = row[i*n+4]
				}
			}
		}
	}
	return func(row []uint8) {
		toRGB(row)
		out.Write(premultiplied(buffer[:int(model)*x.Samples()], model))
	}
}

// premultiplied works in place, if the model has alpha.
func premultiplied(row []uint8, m pixels.Model) []uint8 {
	if m.HasAlpha() {
		return pixels.Premultiply(row, row, m)
	}
	return row
}

// converter returns what converts grey or RGB to sRGB, or false if nothing need.
func (c *Canvas) converter() (colour.Converter, bool) {
	if c.source.Colour == nil || c.source.Colour.Inks() || c.Stretched() {
		return colour.Converter{}, false
	}
	return c.source.Colour.Converter(), true
}

// tableSide is the side to which a large picture is reduced before its raster's colours
// are converted by a table.
const tableSide = 768

// ReducingMemory is what that takes.
const ReducingMemory = 5 * tableSide * tableSide

func (c *Canvas) reducesFirst(x, y scale.Axis) bool {
	return c.source.Colour.Slow() && !c.target.Exacting && int64(x.Samples())*int64(y.Samples()) > tableSide*tableSide
}

// reduceFirst returns a function that takes each row. After the last, it passes the reduced
// rows to what start returns.
func (c *Canvas) reduceFirst(channels int, x, y scale.Axis, start func(x, y scale.Axis) func([]uint8)) func(row []uint8) {
	width, height := min(x.Samples(), tableSide), min(y.Samples(), tableSide)
	show, reduced := start(scale.Pixels(width), scale.Pixels(height)), new(scale.Scaler)
	reduced.Reset(x, y, channels, width, height)
	return func(row []uint8) {
		reduced.Write(row)
		for at := 0; reduced.Done() && at < len(reduced.Out) && c.Err() == nil; at += width * channels {
			show(reduced.Out[at:][:width*channels])
		}
	}
}

// show returns a function that brings each row to sRGB and resizes it.
func (c *Canvas) show(m pixels.Model, x, y scale.Axis) func(row []uint8) {
	converter, needed := c.converter()
	if !needed {
		return c.start(m, x, y).Write
	}
	if m >= pixels.RGB && c.reducesFirst(x, y) {
		return c.reduceFirst(int(m), x, y, func(x, y scale.Axis) func([]uint8) { return c.show(m, x, y) })
	}
	convert := func(dst, src []uint8) { converter.Convert(dst, src, int(m)) }
	if m < pixels.RGB {
		greys, neutral := converter.Greys()
		if !neutral {
			coloured := m + pixels.RGB - pixels.Grey
			show, buffer := c.show(coloured, x, y), make([]uint8, int(coloured)*x.Samples())
			return func(row []uint8) { show(pixels.GreyToRGB(buffer, row, m)) }
		}
		convert = func(dst, src []uint8) { pixels.Map(dst, src, &greys, int(m)) }
	}
	out, buffer := c.start(m, x, y), make([]uint8, int(m)*x.Samples())
	return func(row []uint8) {
		switch {
		case c.straight:
			copy(buffer, row) // for its alpha
		case m.HasAlpha():
			row = pixels.Unpremultiply(buffer, row, m)
		}
		convert(buffer, row)
		out.Write(premultiplied(buffer, m))
	}
}
