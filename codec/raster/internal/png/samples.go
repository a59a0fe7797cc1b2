package png

import (
	"bytes"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

// writer starts the picture on a canvas. It returns a function that takes each row, in
// which a sample takes the given bits, and does not change it.
func (f *file) writer(c *canvas.Canvas, bits int) func(row []byte) {
	// A key is the one colour that is transparent.
	var key []byte
	if (f.colourType == grey || f.colourType == rgb) && len(f.transparency) == 2*f.channels {
		key = f.transparency
	}
	switch {
	case f.colourType == indexed || f.depth < 8:
		return f.indexWriter(c, bits, key)
	case f.depth == 16:
		return f.deepWriter(c, key)
	}
	model := pixels.Model(f.channels)
	switch {
	case key != nil:
		out, buffer := c.Rows(model+1, f.width, f.height), make([]byte, 4*f.width)
		return func(row []byte) { out.Write(applyKey(buffer[:0], row, key)) }
	case model.HasAlpha():
		return c.Straight(model, f.width, f.height).Write
	}
	return c.Rows(model, f.width, f.height).Write
}

func (f *file) indexWriter(c *canvas.Canvas, bits int, key []byte) func(row []byte) {
	palette := f.paletteOf(key)
	model := palette.Model()
	out, indices, buffer := c.Rows(model, f.width, f.height), make([]byte, f.width), make([]byte, 4*f.width)
	return func(row []byte) {
		if bits < 8 {
			pixels.Unpack(indices, row, bits)
			row = indices
		}
		out.Write(palette.Expand(buffer, row, model))
	}
}

func (f *file) paletteOf(key []byte) *pixels.Palette {
	if f.colourType == grey {
		palette := pixels.Ramp(f.depth)
		if key != nil {
			palette.Set(int(key[1]), 0, 0, 0, 0)
		}
		return palette
	}
	palette := pixels.NewPalette()
	for i := range len(f.palette) / 3 {
		alpha := byte(255)
		if i < len(f.transparency) {
			alpha = f.transparency[i]
		}
		palette.Set(i, f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], alpha)
	}
	return palette
}

func (f *file) deepWriter(c *canvas.Canvas, key []byte) func(row []byte) {
	layout := canvas.Layout{Colours: f.colours(), Alpha: key != nil || f.channels > f.colours(), Bits: 16}
	out, words := c.Samples(layout, f.width, f.height), make([]uint32, layout.Channels()*f.width)
	if key == nil {
		return func(row []byte) { out.Write(appendWords(words[:0], row)) }
	}
	return func(row []byte) {
		words = words[:0]
		for ; len(row) > 0; row = row[len(key):] {
			alpha := uint32(0xffff)
			if bytes.HasPrefix(row, key) {
				alpha = 0
			}
			words = append(appendWords(words, row[:len(key)]), alpha)
		}
		out.Write(words)
	}
}

// appendWords appends 16-bit samples to a slice that has room for them.
func appendWords(words []uint32, samples []byte) []uint32 {
	added := words[len(words):][:len(samples)/2]
	rest := added
	for ; len(rest) >= 4 && len(samples) >= 8; rest, samples = rest[4:], samples[8:] {
		four := binary.BigEndian.Uint64(samples)
		rest[0], rest[1], rest[2], rest[3] = uint32(four>>48), uint32(uint16(four>>32)), uint32(uint16(four>>16)), uint32(uint16(four))
	}
	for i := range rest {
		rest[i] = uint32(binary.BigEndian.Uint16(samples[2*i:]))
	}
	return words[:len(words)+len(added)]
}

// applyKey appends a row of 8-bit samples with an alpha channel that hides pixels equal
// to the key, whose samples have 16 bits.
func applyKey(dst, row, key []byte) []byte {
	for n := len(key) / 2; len(row) > 0; row = row[n:] {
		alpha := byte(0)
		for i, v := range row[:n] {
			if v != key[2*i+1] {
				alpha = 255
			}
		}
		for _, v := range row[:n] {
			dst = append(dst, v&alpha)
		}
		dst = append(dst, alpha)
	}
	return dst
}
