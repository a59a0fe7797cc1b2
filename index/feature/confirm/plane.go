package confirm

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/axialdb/axialdb/codec/raster"
)

// A plane is one channel of a picture, row by row.
type plane struct {
	w, h   int
	stride int // from the start of one row to the next
	pix    []uint8
}

func newPlane(w, h int) plane { return plane{w, h, w, make([]uint8, w*h)} }

func opaquePlane(w, h int) plane { return plane{w, h, w, bytes.Repeat([]uint8{255}, w*h)} }

// row returns row y, or the nearest one if y is outside the plane.
func (p plane) row(y int) []uint8 {
	y = min(max(y, 0), p.h-1)
	return p.pix[y*p.stride:][:p.w]
}

// crop returns a part of the plane that shares its pixels. An empty plane stays empty.
func (p plane) crop(r image.Rectangle) plane {
	if p.pix == nil {
		return plane{}
	}
	return plane{r.Dx(), r.Dy(), p.stride, p.pix[r.Min.Y*p.stride+r.Min.X:]}
}

// paste copies all of src into the plane, with its corner at the given point.
func (p plane) paste(src plane, at image.Point) {
	for y := range src.h {
		copy(p.row(at.Y + y)[at.X:], src.row(y))
	}
}

func (p plane) clone() plane {
	out := newPlane(p.w, p.h)
	out.paste(p, image.Point{})
	return out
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
	return plane{w, h, w, pix[:w*h]}
}

// A picture is a decoded file, or a part of one. Its alpha plane may be empty if it
// is opaque.
type picture struct{ y, cb, cr, alpha plane }

func newPicture(size image.Point) picture {
	return picture{y: newPlane(size.X, size.Y), cb: newPlane(size.X, size.Y), cr: newPlane(size.X, size.Y)}
}

func planesOf(p *raster.Picture) picture {
	of := func(pix []uint8) plane { return plane{p.Width, p.Height, p.Width, pix} }
	return picture{of(p.Y), of(p.Cb), of(p.Cr), of(p.Alpha)}
}

func (p picture) crop(r image.Rectangle) picture {
	return picture{p.y.crop(r), p.cb.crop(r), p.cr.crop(r), p.alpha.crop(r)}
}

// paste copies the planes that src has into the picture.
func (p *picture) paste(src picture, at image.Point) {
	p.y.paste(src.y, at)
	p.cb.paste(src.cb, at)
	p.cr.paste(src.cr, at)
	if src.alpha.pix != nil {
		p.alpha = p.alphaOrOpaque()
		p.alpha.paste(src.alpha, at)
	}
}

// alphaOrOpaque returns the alpha plane, filled in if it is empty.
func (p picture) alphaOrOpaque() plane {
	if p.alpha.pix == nil {
		return opaquePlane(p.y.w, p.y.h)
	}
	return p.alpha
}
