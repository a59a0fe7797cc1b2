package imagetest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// A Space is an RGB colour space.
type Space struct {
	// Primaries are the XYZ of red, green and blue, with white adapted to D50.
	Primaries [3][3]float64
	// Gamma is the power from a sample to light, or zero for sRGB's curve.
	Gamma float64
}

// Common spaces.
var (
	SRGB      = Space{[3][3]float64{{0.43607, 0.22249, 0.01392}, {0.38515, 0.71687, 0.09708}, {0.14307, 0.06061, 0.71410}}, 0}
	DisplayP3 = Space{[3][3]float64{{0.51512, 0.24120, -0.00105}, {0.29198, 0.69225, 0.04189}, {0.15710, 0.06657, 0.78407}}, 0}
	AdobeRGB  = Space{[3][3]float64{{0.60974, 0.31111, 0.01947}, {0.20528, 0.62567, 0.06087}, {0.14919, 0.06322, 0.74457}}, 2.19921875}
	ProPhoto  = Space{[3][3]float64{{0.79767, 0.28804, 0}, {0.13519, 0.71188, 0}, {0.03134, 0.00009, 0.82491}}, 1.8}
)

// Fixed returns numbers as an ICC profile stores them.
func Fixed(numbers ...float64) (out []byte) {
	for _, v := range numbers {
		out = binary.BigEndian.AppendUint32(out, uint32(int32(math.Round(v*(1<<16)))))
	}
	return out
}

// Tags returns the tags of the space's ICC profile.
func (s Space) Tags() map[string][]byte {
	curve := append([]byte("para\x00\x00\x00\x00\x00\x00\x00\x00"), Fixed(s.Gamma)...)
	if s.Gamma == 0 {
		curve = append([]byte("para\x00\x00\x00\x00\x00\x03\x00\x00"), Fixed(2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)...)
	}
	tags := map[string][]byte{}
	for c, name := range []string{"r", "g", "b"} {
		tags[name+"TRC"] = curve
		tags[name+"XYZ"] = append([]byte("XYZ \x00\x00\x00\x00"), Fixed(s.Primaries[c][:]...)...)
	}
	return tags
}

// Profile returns the space's ICC profile.
func (s Space) Profile() []byte { return Profile("RGB ", "XYZ ", s.Tags()) }

// Profile returns an ICC profile from one space to another, each named by its signature.
func Profile(from, to string, tags map[string][]byte) []byte {
	be, white := binary.BigEndian, Fixed(63190.0/(1<<16), 1, 54061.0/(1<<16))
	tags = maps.Clone(tags)
	tags["wtpt"] = append([]byte("XYZ \x00\x00\x00\x00"), white...)
	tags["cprt"] = []byte("text\x00\x00\x00\x00Made up for tests; libpng refuses a very short profile.\x00")
	out := slices.Concat(make([]byte, 8), []byte("\x04\x30\x00\x00mntr"+from+to), make([]byte, 12), []byte("acsp"),
		make([]byte, 28), white, make([]byte, 48), be.AppendUint32(nil, uint32(len(tags))))
	start, bodies := len(out)+12*len(tags), []byte(nil)
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		out = be.AppendUint32(be.AppendUint32(append(out, name...), uint32(start+len(bodies))), uint32(len(tags[name])))
		bodies = slices.Concat(bodies, tags[name], make([]byte, -len(tags[name])&3))
	}
	out = append(out, bodies...)
	be.PutUint32(out, uint32(len(out)))
	return out
}

// WithProfile returns a copy of a JPEG or PNG file with an ICC profile.
func WithProfile(file, profile []byte) []byte {
	if file[0] != 0xff {
		body := bytes.NewBufferString("profile\x00\x00")
		z := zlib.NewWriter(body)
		_, _ = z.Write(profile) // writing to memory cannot fail
		_ = z.Close()
		return WithChunk(file, "iCCP", body.Bytes())
	}
	pieces := slices.Collect(slices.Chunk(profile, 65_000))
	for i, piece := range slices.Backward(pieces) {
		file = WithSegment(file, 0xe2, slices.Concat([]byte("ICC_PROFILE\x00"), []byte{byte(i + 1), byte(len(pieces))}, piece))
	}
	return file
}

// Some kinds of further picture in the Multi-Picture Format.
const (
	MPOUndefined = 0x000000
	MPOPreview   = 0x010002
	MPOStereo    = 0x020002
	MPOGainMap   = 0x050000
)

// MPO returns a JPEG file with further pictures of one kind.
func MPO(first []byte, kind uint32, further ...[]byte) []byte {
	const primary, tagEntries, indexAt, headSize = 0x030000, 0xb002, 10, 26
	le := binary.LittleEndian
	entries := slices.Concat(le.AppendUint32(nil, primary), make([]byte, 12))
	offset := len(first) + 8 + headSize + 16*(1+len(further)) - indexAt
	for _, picture := range further {
		entries = le.AppendUint32(le.AppendUint32(le.AppendUint32(entries, kind), uint32(len(picture))), uint32(offset))
		entries = le.AppendUint32(entries, 0)
		offset += len(picture)
	}
	index := le.AppendUint16(le.AppendUint16([]byte("MPF\x00II*\x00\x08\x00\x00\x00\x01\x00"), tagEntries), 7)
	index = le.AppendUint32(le.AppendUint32(le.AppendUint32(index, uint32(len(entries))), headSize), 0)
	return slices.Concat(WithSegment(first, 0xe2, append(index, entries...)), slices.Concat(further...))
}
