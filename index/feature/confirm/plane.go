package confirm

import (
	"bytes"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster"
)

// A plane is one channel of a picture, row by row.
type plane struct {
	w, h int
	pix  []uint8
}

func newPlane(w, h int) plane { return plane{w, h, make([]uint8, w*h)} }

// row returns row y, or the nearest one if y is outside the plane.
func (p plane) row(y int) []uint8 {
	y = min(max(y, 0), p.h-1)
	return p.pix[y*p.w : (y+1)*p.w]
}

func (p plane) transposed() plane {
	out := newPlane(p.h, p.w)
	for y := range p.h {
		for x, v := range p.row(y) {
			out.pix[x*p.h+y] = v
		}
	}
	return out
}

// The loops over every pixel work on eight at once, as two words that each hold
// four 16-bit lanes: the even pixels and the odd ones.
const (
	lanes    = 0x0001_0001_0001_0001
	lowBytes = 0xff * lanes
)

// load reads the eight pixels from x on, repeating the row's last one as needed.
func load(row []uint8, x int) uint64 {
	if x+8 <= len(row) {
		return binary.LittleEndian.Uint64(row[x:])
	}
	var v uint64
	for i := range 8 {
		v |= uint64(row[min(x+i, len(row)-1)]) << (8 * i)
	}
	return v
}

// pairs sums neighbouring pixels.
func pairs(v uint64) uint64 { return v&lowBytes + v>>8&lowBytes }

// halved averages squares of four pixels.
func (p plane) halved() plane {
	w, h := (p.w+1)/2, (p.h+1)/2
	pix := make([]uint8, w*h+3) // a row's last store may run over
	for y := range h {
		upper, lower, out := p.row(2*y), p.row(2*y+1), pix[y*w:]
		for x := 0; x < p.w; x += 8 {
			v := (pairs(load(upper, x)) + pairs(load(lower, x)) + 2*lanes) >> 2 & lowBytes
			v = (v | v>>8) & 0x0000ffff_0000ffff
			binary.LittleEndian.PutUint32(out[x/2:], uint32(v|v>>16))
		}
	}
	return plane{w, h, pix[:w*h]}
}

// A picture is a decoded file. Its alpha plane is empty if it is opaque.
type picture struct{ y, cb, cr, alpha plane }

func planesOf(p *raster.Picture) picture {
	of := func(pix []uint8) plane { return plane{p.Width, p.Height, pix} }
	return picture{of(p.Y), of(p.Cb), of(p.Cr), of(p.Alpha)}
}

// orOpaque fills in an empty alpha plane.
func (p plane) orOpaque() plane {
	if p.pix == nil {
		p.pix = bytes.Repeat([]uint8{255}, p.w*p.h)
	}
	return p
}
