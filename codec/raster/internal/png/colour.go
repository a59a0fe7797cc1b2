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

// memory returns what reading the chunks takes.
func (cc *colourChunks) memory() int64 {
	if cc.profile == nil {
		return 0
	}
	return colour.InflatingMemory(cc.profile)
}

// space follows the first chunk that can be used, in the order of precedence of the PNG
// specification, third edition.
func (cc *colourChunks) space(colours int) *colour.Space {
	const rgbMatrix, fullRange = 0, 1
	if c := cc.codes; len(c) == 4 && c[2] == rgbMatrix && c[3] == fullRange && colour.KnowsCodes(int(c[0]), int(c[1])) {
		return colour.FromCodes(int(c[0]), int(c[1]))
	}
	_, profile, _ := bytes.Cut(cc.profile, []byte{0})
	if len(profile) > 1 {
		s, sound := colour.FromCompressedICC(profile[1:], colours) // after its compression method
		if sound {
			return s
		}
	}
	if cc.srgb != nil || len(cc.gamma) != 4 {
		return nil
	}
	number := func(b []byte) float64 { return float64(binary.BigEndian.Uint32(b)) / 100_000 }
	gamma := 1 / number(cc.gamma)
	if len(cc.chromaticities) != 32 || colours == 1 {
		return colour.FromGamma(gamma, nil)
	}
	var c colour.Chromaticities
	for i := range c {
		c[i] = [2]float64{number(cc.chromaticities[8*i:]), number(cc.chromaticities[8*i+4:])}
	}
	return colour.FromGamma(gamma, &c)
}
