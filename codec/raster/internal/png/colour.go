package png

import (
	"bytes"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/colour"
)

// colourChunks holds the body of the first sound chunk of each kind that describes colours.
type colourChunks struct{ codes, profile, srgb, gamma, chromaticities []byte }

func (cc *colourChunks) take(c chunk) {
	var body *[]byte
	switch c.kind() {
	case "cICP":
		body = &cc.codes
	case "iCCP":
		body = &cc.profile
	case "sRGB":
		body = &cc.srgb
	case "gAMA":
		body = &cc.gamma
	case "cHRM":
		body = &cc.chromaticities
	}
	if body != nil && *body == nil && c.verify() == nil {
		*body = c.body()
	}
}

// space follows the chunks in the order of precedence of the PNG specification, third
// edition. It also returns the memory that reading them takes.
func (cc *colourChunks) space(colours int) (*colour.Space, int64) {
	const rgbMatrix, fullRange = 0, 1
	_, profile, _ := bytes.Cut(cc.profile, []byte{0})
	switch {
	case len(cc.codes) == 4 && cc.codes[2] == rgbMatrix && cc.codes[3] == fullRange && colour.KnowsCodes(int(cc.codes[0]), int(cc.codes[1])):
		return colour.FromCodes(int(cc.codes[0]), int(cc.codes[1])), 0
	case len(profile) > 1:
		return colour.FromCompressedICC(profile[1:], colours) // after its compression method
	case cc.srgb != nil || len(cc.gamma) != 4:
		return nil, 0
	}
	number := func(b []byte) float64 { return float64(binary.BigEndian.Uint32(b)) / 100_000 }
	gamma := 1 / number(cc.gamma)
	if len(cc.chromaticities) != 32 || colours == 1 {
		return colour.FromGamma(gamma, nil), 0
	}
	var c colour.Chromaticities
	for i := range c {
		c[i] = [2]float64{number(cc.chromaticities[8*i:]), number(cc.chromaticities[8*i+4:])}
	}
	return colour.FromGamma(gamma, &c), 0
}
