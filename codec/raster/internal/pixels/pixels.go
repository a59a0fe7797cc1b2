// Package pixels converts rows of samples, as files store them, to the models
// that a canvas takes.
package pixels

import "encoding/binary"

// A Model is a layout of interleaved 8-bit channels. Its value is their number.
type Model int

// The models. Colours are premultiplied by alpha.
const (
	Grey Model = 1 + iota
	GreyAlpha
	RGB
	RGBA
)

// HasAlpha reports whether the last channel is alpha.
func (m Model) HasAlpha() bool { return m == GreyAlpha || m == RGBA }

// Unpack fills dst with samples of 1, 2 or 4 bits, the first in the highest bits.
func Unpack(dst, src []uint8, bits int) {
	if bits == 1 {
		for ; len(dst) >= 8; dst, src = dst[8:], src[1:] {
			// The product's copies of the byte do not overlap, so none carries.
			binary.LittleEndian.PutUint64(dst, uint64(src[0])*0x8040201008040201>>7&0x0101010101010101)
		}
	}
	for i := range dst {
		at := uint(i * bits)
		dst[i] = src[at/8] << (at % 8) >> (uint(8-bits) % 8)
	}
}

// Narrow fills dst with 16-bit samples rounded to 8 bits. It can work in place.
func Narrow(dst, src []uint8, bigEndian bool) {
	high := 1
	if bigEndian {
		high = 0
	}
	for i := range dst {
		dst[i] = Round16(uint16(src[2*i+high])<<8 | uint16(src[2*i+1-high]))
	}
}

// Narrow16 is Narrow for samples that are already numbers. It returns dst.
func Narrow16(dst []uint8, src []uint16) []uint8 {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = Round16(v)
	}
	return dst
}

// Round16 rounds a 16-bit sample to 8 bits.
func Round16(v uint16) uint8 { return uint8((uint32(v) + 128) / 257) }

// Mul returns a*b/255, rounded.
func Mul(a, b uint8) uint8 {
	t := uint32(a)*uint32(b) + 128
	return uint8((t + t>>8) >> 8)
}

// Premultiply multiplies the colours of a GreyAlpha or RGBA row by their alpha.
// If that changes nothing it returns src; otherwise it uses dst, which may be src.
func Premultiply(dst, src []uint8, m Model) []uint8 {
	if m == RGBA && opaque(src) {
		return src
	}
	dst = dst[:len(src)]
	if m == GreyAlpha {
		for i := 0; i+1 < len(src); i += 2 {
			dst[i], dst[i+1] = Mul(src[i], src[i+1]), src[i+1]
		}
		return dst
	}
	for i := 0; i+4 <= len(src); i += 4 {
		binary.LittleEndian.PutUint32(dst[i:i+4:i+4], premultiplied(binary.LittleEndian.Uint32(src[i:i+4:i+4])))
	}
	return dst
}

// premultiplied is Mul on the three colours of a pixel at once.
func premultiplied(p uint32) uint32 {
	const lanes = 0x00ff_00ff_00ff
	t := (uint64(p)&0xff00ff|uint64(p)&0xff00<<24)*uint64(p>>24) + 0x0080_0080_0080
	t = (t + t>>8&lanes) >> 8 & lanes
	return uint32(t) | uint32(t>>24)&0xff00 | p&0xff000000
}

// reciprocals holds 255/alpha with 16 fractional bits.
var reciprocals = func() (table [256]uint32) {
	for alpha := uint32(1); alpha < 256; alpha++ {
		table[alpha] = (255<<16 + alpha/2) / alpha
	}
	return table
}()

// Unpremultiply fills dst with a GreyAlpha or RGBA row whose colours are divided by
// their alpha, and returns it.
func Unpremultiply(dst, src []uint8, m Model) []uint8 {
	dst = dst[:copy(dst, src)]
	if m == RGBA && opaque(dst) {
		return dst
	}
	for n, i := int(m), 0; i+n <= len(dst); i += n {
		factor := reciprocals[dst[i+n-1]]
		for c := i; c < i+n-1; c++ {
			dst[c] = uint8(min((uint32(dst[c])*factor+1<<15)>>16, 255))
		}
	}
	return dst
}

// GreyToRGB fills dst with a Grey row as RGB, or a GreyAlpha row as RGBA, and returns it.
func GreyToRGB[T uint8 | uint16](dst, src []T, m Model) []T {
	dst = dst[:0]
	for i := 0; i < len(src); i += int(m) {
		dst = append(dst, src[i], src[i], src[i])
		if m == GreyAlpha {
			dst = append(dst, src[i+1])
		}
	}
	return dst
}

// Map looks every step-th sample of src up in a table, and writes the result to its place in dst.
func Map(dst, src []uint8, table *[256]uint8, step int) {
	dst = dst[:len(src)]
	for i := 0; i < len(src); i += step {
		dst[i] = table[src[i]]
	}
}

func opaque(row []uint8) bool {
	le := binary.LittleEndian
	for ; len(row) >= 32; row = row[32:] {
		const alphas = 0xff000000_ff000000
		if le.Uint64(row)&le.Uint64(row[8:])&le.Uint64(row[16:])&le.Uint64(row[24:])&alphas != alphas {
			return false
		}
	}
	for ; len(row) >= 4; row = row[4:] {
		if row[3] != 255 {
			return false
		}
	}
	return true
}

// FromInks converts CMYK (4 channels) to RGB, or CMYK and alpha (5) to RGBA. The
// inks are inverted if 255 means none. It works in place and returns the row.
func FromInks(row []uint8, channels int, inverted bool) []uint8 {
	flip := uint8(255)
	if inverted {
		flip = 0
	}
	out := row[:0]
	for ; len(row) >= channels; row = row[channels:] {
		k := row[3] ^ flip
		out = append(out, Mul(row[0]^flip, k), Mul(row[1]^flip, k), Mul(row[2]^flip, k))
		if channels > 4 {
			out = append(out, row[4])
		}
	}
	return out
}

// Invert replaces each sample by 255 minus it.
func Invert(row []uint8) {
	for i := range row {
		row[i] ^= 255
	}
}
