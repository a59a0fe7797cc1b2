package heif

import (
	"bytes"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

// codes describe colours by the numbers of ITU-T H.273. The coded picture may give them,
// and an nclx property of the container overrides it.
type codes struct {
	primaries, transfer, matrix int
	fullRange                   bool
}

const (
	matrixGBR   = 0
	unspecified = 2
)

var unspecifiedCodes = codes{primaries: unspecified, transfer: unspecified, matrix: unspecified}

func (c *codes) read(r *bitstream.Reader, bits int) {
	c.primaries = r.Bits(bits)
	c.transfer = r.Bits(bits)
	c.matrix = r.Bits(bits)
}

// property returns the codes as an nclx property.
func (c codes) property() bmff.Box {
	body := []byte("nclx")
	for _, code := range []int{c.primaries, c.transfer, c.matrix} {
		body = be.AppendUint16(body, uint16(code))
	}
	if c.fullRange {
		return bmff.Box{Kind: "colr", Body: append(body, 0x80)}
	}
	return bmff.Box{Kind: "colr", Body: append(body, 0)}
}

// toRGB returns the matrix for planes that are subsampled or not.
func (c codes) toRGB(subsampled bool) pixels.Matrix {
	switch {
	case c.matrix == matrixGBR && !subsampled:
		return pixels.GBR
	case c.matrix == 1:
		return pixels.NewMatrix(2126, 722, c.fullRange)
	case c.matrix == 9 || c.matrix == 10:
		return pixels.NewMatrix(2627, 593, c.fullRange)
	}
	return pixels.BT601(c.fullRange)
}

// colourProperty returns the rest of the first colour property of one of the kinds that
// one of the items has, or nil.
func colourProperty(items []*item, kinds ...string) []byte {
	for _, it := range items {
		for _, p := range it.properties {
			for _, kind := range kinds {
				if p.Kind == "colr" && bytes.HasPrefix(p.Body, []byte(kind)) {
					return p.Body[len(kind):]
				}
			}
		}
	}
	return nil
}

// declaredCodes returns the codes of the first item that has them, or else the fallback.
func declaredCodes(fallback codes, items ...*item) codes {
	r := bitstream.New(colourProperty(items, "nclx"))
	var c codes
	c.read(r, 16)
	c.fullRange = r.Flag()
	if r.Overrun() {
		return fallback
	}
	return c
}

// space returns the colour space of a picture. As in browsers, a profile comes before codes.
func (g *grid) space() *colour.Space {
	first := g.tiles[0]
	profile := colourProperty([]*item{g.item, first.item}, "prof", "rICC")
	if len(profile) < 40 || string(profile[36:40]) != "acsp" { // the signature of a profile
		return colour.FromCodes(first.primaries, first.transfer)
	}
	if first.grey {
		return colour.FromICC(profile, 1)
	}
	return colour.FromICC(profile, 3)
}
