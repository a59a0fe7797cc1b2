package tiff

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/jpeg"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

// streams reports whether each row can be used as soon as it is expanded.
func (p *page) streams() bool { return p.across() == 1 && p.planes == 1 && p.compression != newJPEG }

// bandHeight returns how many rows are expanded before any is used.
func (p *page) bandHeight() int {
	if p.streams() {
		return 1
	}
	return min(p.blockHeight, p.height)
}

func (p *page) paint(c *canvas.Canvas) error {
	model, convert := p.converter()
	out := c.Rows(model, p.width, p.height)
	e := newExpander(p)
	across, down, rowSize := p.across(), ceilDiv(p.height, p.blockHeight), p.rowSize()
	blockSize := rowSize * p.bandHeight()
	band := make([]byte, across*p.planes*blockSize)
	samples := make([]byte, p.blockWidth*p.channels/p.planes)
	row := make([]byte, across*p.blockWidth*p.channels)
	emit := func(y int) {
		for i := range across * p.planes {
			src, dst := band[i*blockSize+y*rowSize:][:rowSize], row[i%across*p.blockWidth*p.channels:][:p.blockWidth*p.channels]
			if p.planes == 1 {
				p.toBytes(dst, src)
			} else {
				p.toBytes(samples, src)
				pixels.Spread(dst[i/across:], samples, p.channels, 1, 1)
			}
		}
		out.Write(convert(row[:p.width*p.channels]))
	}
	for j := range down {
		rows := min(p.blockHeight, p.height-j*p.blockHeight)
		if p.streams() {
			if err := e.expand(j, band, rows, func() { emit(0) }); err != nil {
				return err
			}
			continue
		}
		for i := range across * p.planes {
			index := (i/across*down+j)*across + i%across
			if err := e.expand(index, band[i*blockSize:][:rows*rowSize], 1, func() {}); err != nil {
				return err
			}
		}
		for y := range rows {
			emit(y)
		}
	}
	return nil
}

// expand fills dst from a block the given number of times, and calls use after each.
func (e *expander) expand(index int, dst []byte, times int, use func()) error {
	coded, err := e.block(index)
	if err != nil {
		return err
	}
	if e.budget -= len(coded) + len(e.jpegTables); e.budget < 0 {
		return fault.Damaged("strips or tiles overlap")
	}
	if e.compression == newJPEG {
		return jpeg.DecodeTile(dst, coded, e.jpegTables, e.blockWidth, e.channels/e.planes, e.photometric == yCbCr)
	}
	r, err := e.open(coded)
	for ; times > 0 && err == nil; times-- {
		if _, err = io.ReadFull(r, dst); err == nil {
			use()
		}
	}
	if err == nil && r == io.Reader(e.inflater) {
		// The checksum is verified at the end of the stream, unless padding comes first.
		if _, err = r.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if err != nil {
		return fault.Classify(err)
	}
	return nil
}

// Predictors.
const (
	differences      = 2
	floatDifferences = 3
)

// toBytes turns a row of a block into one byte for each sample. It may change src.
func (p *page) toBytes(dst, src []byte) {
	n := p.channels / p.planes
	switch p.depth {
	case 8:
		if copy(dst, src); p.predictor == differences {
			accumulate(dst, n)
		}
	case 16:
		for i := 2 * n; p.predictor == differences && i < len(src); i += 2 {
			p.Order.PutUint16(src[i:], p.Order.Uint16(src[i:])+p.Order.Uint16(src[i-2*n:]))
		}
		pixels.Narrow(dst, src, p.Order == binary.BigEndian)
	case 32:
		p.wordsToBytes(dst, src, n)
	default:
		pixels.Unpack(dst, src, p.depth)
		if p.photometric != indexed {
			factor := 255 / byte(1<<p.depth-1)
			for i := range dst {
				dst[i] *= factor
			}
		}
	}
}

func accumulate(row []byte, step int) {
	for i := step; i < len(row); i++ {
		row[i] += row[i-step]
	}
}

func (p *page) wordsToBytes(dst, src []byte, step int) {
	if p.predictor == floatDifferences {
		accumulate(src, step)
	}
	for i, n := 0, len(dst); i < n; i++ {
		word := p.Order.Uint32(src[4*i:])
		if p.predictor == floatDifferences { // each byte of the words has its own run
			word = binary.BigEndian.Uint32([]byte{src[i], src[n+i], src[2*n+i], src[3*n+i]})
		} else if p.predictor == differences && i >= step {
			word += p.Order.Uint32(src[4*(i-step):])
			p.Order.PutUint32(src[4*i:], word)
		}
		switch v := math.Float32frombits(word); {
		case !p.float:
			dst[i] = pixels.Round16(uint16(word >> 16))
		case v > 0:
			dst[i] = uint8(float32(min(v, 1)*255) + 0.5)
		default: // also not-a-number
			dst[i] = 0
		}
	}
}

// converter returns the picture's model and a function that brings a row to it,
// which may change the row.
func (p *page) converter() (pixels.Model, func([]byte) []byte) {
	const premultiplied, straight = 1, 2
	colours, extra := colourChannels[p.photometric], p.Int(tagExtraSamples, straight)
	hasAlpha := p.channels > colours && (extra == premultiplied || extra == straight) && p.photometric != indexed
	kept := colours
	if hasAlpha {
		kept++
	}
	if p.photometric == indexed {
		palette, buffer := p.palette(), make([]byte, 4*p.width)
		model := palette.Model()
		return model, func(row []byte) []byte { return palette.Expand(buffer, keep(row, 1, p.channels), model) }
	}
	model := pixels.Model(kept)
	if p.photometric == inks {
		model--
	}
	return model, func(row []byte) []byte {
		switch row = keep(row, kept, p.channels); p.photometric {
		case inks:
			row = pixels.FromInks(row, kept, false)
		case whiteIsZero:
			for i := 0; i < len(row); i += kept {
				row[i] ^= 255
			}
		}
		if hasAlpha && (extra == straight || p.photometric == inks) {
			return pixels.Premultiply(row, row, model)
		}
		return row
	}
}

// keep drops all but the first n channels of each pixel, in place.
func keep(row []byte, n, channels int) []byte {
	if n == channels {
		return row
	}
	out := row[:0]
	for ; len(row) > 0; row = row[channels:] {
		out = append(out, row[:n]...)
	}
	return out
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
