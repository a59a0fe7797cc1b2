package codec

import (
	"math"

	"github.com/axialdb/axialdb/codec/raster"
)

// AppendRaster appends r, losslessly compressed, to b.
func AppendRaster(b []byte, r *raster.Raster) []byte {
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

// residuals writes to dst what is left of each sample, modulo 256, after
// predicting it as left + above - above left.
func (p plane) residuals(dst []uint8) []uint8 {
	above := aboveFirstRow[:]
	for at := 0; at < len(p.samples); at += p.side {
		row := p.samples[at : at+p.side]
		out, up := dst[at:][:len(row)], above[:len(row)]
		var step uint8
		for x, v := range row {
			out[x], step = v-up[x]-step, v-up[x]
		}
		above = row
	}
	return dst[:len(p.samples)]
}

// restore turns residuals back into samples, in place.
func (p plane) restore() {
	above := aboveFirstRow[:]
	for at := 0; at < len(p.samples); at += p.side {
		row := p.samples[at : at+p.side]
		up := above[:len(row)]
		var step uint8
		for x, v := range row {
			step += v
			row[x] = up[x] + step
		}
		above = row
	}
}
