package codec

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/axialdb/axialdb/codec/raster"
)

// versionMark starts the record of every raster whose version is not 1. No record
// of version 1 starts so, as it would be a picture with no format and no width.
const versionMark = "\x00\x00"

// flags lists the facts that a record holds as bits, from the lowest.
func flags(r *raster.Raster) [4]*bool {
	return [...]*bool{&r.Lossless, &r.Raw, &r.WideGamut, &r.Stretched}
}

// AppendRaster appends r, losslessly compressed, to b.
func AppendRaster(b []byte, r *raster.Raster) []byte {
	if r.Version != 1 {
		var bits uint64
		for i, flag := range flags(r) {
			if *flag {
				bits |= 1 << i
			}
		}
		b = append(b, versionMark...)
		b = appendUints(b, uint64(r.Version), bits, uint64(r.Depth), r.Space)
	}
	b = appendBytes(b, r.Format)
	b = appendUints(b, uint64(r.Width), uint64(r.Height), uint64(r.Colours), uint64(r.Shades), uint64(r.Frames))
	b = append(append(b, r.Hash[:]...), r.LaterFrames[:]...)
	all := planes(r)
	b = appendUints(b, uint64(len(all)))
	residuals := make([]byte, len(r.Y))
	for _, p := range all {
		b = appendBlock(b, p.residuals(residuals))
	}
	return b
}

// DecodeRaster reverses AppendRaster.
func DecodeRaster(b []byte) (*raster.Raster, error) {
	in, r := reader{rest: b}, new(raster.Raster)
	in.versionedFacts(r)
	r.Format = string(in.bytes())
	for _, n := range []*int{&r.Width, &r.Height, &r.Colours, &r.Shades, &r.Frames} {
		*n = in.upTo(math.MaxInt32)
	}
	copy(r.Hash[:], in.take(len(r.Hash)))
	copy(r.LaterFrames[:], in.take(len(r.LaterFrames)))
	count := in.uint()
	if count == 4 {
		r.Alpha = new([raster.Side * raster.Side]uint8)
	}
	all := planes(r)
	if count != uint64(len(all)) || r.Width == 0 || r.Height == 0 {
		in.fail()
	}
	for _, p := range all {
		in.block(p.samples)
		p.restore()
	}
	return r, in.finish("raster")
}

// RasterVersion returns the Version of the raster in a record, from its first few
// bytes. It does not check the record.
func RasterVersion(b []byte) int {
	in := reader{rest: b}
	return in.rasterVersion()
}

func (r *reader) rasterVersion() int {
	if !bytes.HasPrefix(r.rest, []byte(versionMark)) {
		return 1
	}
	r.take(len(versionMark))
	version := r.upTo(math.MaxInt32)
	if version == 1 {
		r.fail()
	}
	return version
}

// versionedFacts reads the version, and the facts that version 1 lacks.
func (r *reader) versionedFacts(out *raster.Raster) {
	out.Version = r.rasterVersion()
	if out.Version == 1 {
		return
	}
	all := flags(out)
	bits := r.upTo(1<<len(all) - 1)
	for i, flag := range all {
		*flag = bits>>i&1 != 0
	}
	out.Depth = r.upTo(math.MaxUint8)
	out.Space = r.uint()
}

type plane struct {
	samples []uint8
	side    int
}

func planes(r *raster.Raster) []plane {
	all := []plane{{r.Y[:], raster.Side}, {r.Cb[:], raster.ChromaSide}, {r.Cr[:], raster.ChromaSide}}
	if r.Alpha != nil {
		all = append(all, plane{r.Alpha[:], raster.Side})
	}
	return all
}

// aboveFirstRow stands in for the row above the picture.
var aboveFirstRow [raster.Side]uint8

// minus subtracts eight samples at once, modulo 256 each.
func minus(a, b uint64) uint64 {
	const tops = 0x8080808080808080
	return ((a | tops) - b&^tops) ^ (a^^b)&tops
}

// residuals writes to dst what is left of each sample, modulo 256, after
// predicting it as left + above - above left.
func (p plane) residuals(dst []uint8) []uint8 {
	above := aboveFirstRow[:]
	for at := 0; at < len(p.samples); at += p.side {
		row, out := p.samples[at:at+p.side], dst[at:at+p.side]
		var left uint64
		for x := 0; x <= len(row)-8; x += 8 {
			steps := minus(binary.LittleEndian.Uint64(row[x:x+8]), binary.LittleEndian.Uint64(above[x:x+8]))
			binary.LittleEndian.PutUint64(out[x:x+8], minus(steps, steps<<8|left))
			left = steps >> 56
		}
		above = row
	}
	return dst[:len(p.samples)]
}

// restore turns residuals back into samples, in place.
func (p plane) restore() {
	const even, lanes = 0x00ff00ff00ff00ff, 0x0001000100010001
	above := aboveFirstRow[:]
	for at := 0; at < len(p.samples); at += p.side {
		row := p.samples[at : at+p.side]
		var left uint64
		for x := 0; x <= len(row)-8; x += 8 {
			// One product sums the pairs of residuals so far, in lanes of 16 bits.
			r, up := binary.LittleEndian.Uint64(row[x:x+8]), binary.LittleEndian.Uint64(above[x:x+8])
			odd := r >> 8 & even
			sums := (r&even + odd + left) * lanes
			binary.LittleEndian.PutUint64(row[x:x+8], (sums-odd+up&even)&even|(sums+up>>8&even)&even<<8)
			left = sums >> 48 & 255
		}
		above = row
	}
}
