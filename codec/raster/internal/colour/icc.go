package colour

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"io"

	"github.com/klauspost/compress/flate"
)

// The profile format is ICC.1:2022, which also covers version 2.

// MaxProfile is the size of the largest profile that is used. Those for printing
// presses, which are the largest, have up to 3 MB.
const MaxProfile = 4 << 20

// A profileKey stands for the bytes of a profile, and how they are used.
type profileKey struct {
	hash       uint64
	channels   int
	compressed bool
}

var profileSeed = maphash.MakeSeed()

// FromICC returns the space of a profile, for a picture with 1 (grey), 3 (RGB) or
// 4 (CMYK) colour channels. As in browsers, a profile that is broken or is for other
// channels is ignored, except that a grey picture may have an RGB profile.
func FromICC(profile []byte, channels int) *Space {
	if len(profile) < tagTable || len(profile) > MaxProfile {
		return nil
	}
	key := profileKey{hash: maphash.Bytes(profileSeed, profile), channels: channels}
	s, _ := remembered(key, func() *Space { return parse(profile, channels) })
	return s
}

// FromCompressedICC is FromICC for a zlib stream. It also reports whether the profile is sound.
func FromCompressedICC(stream []byte, channels int) (s *Space, sound bool) {
	if len(stream) > MaxProfile {
		return nil, false
	}
	key := profileKey{maphash.Bytes(profileSeed, stream), channels, true}
	return remembered(key, func() *Space { return parse(inflate(stream, mostInflated(stream)), channels) })
}

// InflatingMemory returns the most memory that FromCompressedICC takes for its stream.
func InflatingMemory(stream []byte) int64 {
	const inflater = 1 << 17
	return inflater + mostInflated(stream)
}

func mostInflated(stream []byte) int64 {
	const maxRatio = 1032
	return min(maxRatio*int64(len(stream)), MaxProfile)
}

// inflate returns the profile in a stream, or nil if it is broken or has more than most bytes.
func inflate(stream []byte, most int64) []byte {
	const zlibHeader, maxBlocks = 2, 1 << 12 // each block takes long to start
	input, blocks := bytes.NewReader(stream[min(zlibHeader, len(stream)):]), 0
	r := flate.NewReaderOpts(input, flate.WithEobCallback(func(flate.InflateCheckpoint) {
		blocks++
		if blocks > maxBlocks {
			input.Reset(nil)
		}
	}))
	var head [4]byte
	_, err := io.ReadFull(r, head[:])
	size := int64(binary.BigEndian.Uint32(head[:]))
	if err != nil || size < tagTable || size > most {
		return nil
	}
	profile := make([]byte, size)
	copy(profile, head[:])
	_, err = io.ReadFull(r, profile[len(head):])
	if err != nil {
		return nil
	}
	return profile
}

// A span is part of a profile. What lies past its end reads as zero.
type span []byte

func (s span) from(at int) span {
	if at < 0 || at > len(s) {
		return nil
	}
	return s[at:]
}

func (s span) number(at, size int) (n int) {
	if len(s.from(at)) < size {
		return 0
	}
	for _, b := range s[at : at+size] {
		n = n<<8 | int(b)
	}
	return n
}

// fixed reads a signed number with 16 fractional bits.
func (s span) fixed(at int) float64 { return float64(int32(s.number(at, 4))) / (1 << 16) }

func (s span) vector(at int) vector { return vector{s.fixed(at), s.fixed(at + 4), s.fixed(at + 8)} }

func (s span) says(at int, signature string) bool {
	return bytes.HasPrefix(s.from(at), []byte(signature))
}

// Offsets in a profile.
const (
	dataSpace       = 16
	connectionSpace = 20
	fileSignature   = 36
	tagCount        = 128
	tagTable        = 132
)

// tag returns the data of a profile's tag, or nil.
func (s span) tag(signature string) span {
	const entrySize = 12
	for i := range min(s.number(tagCount, 4), len(s)/entrySize) {
		entry := s.from(tagTable + i*entrySize)
		if !entry.says(0, signature) {
			continue
		}
		data, size := s.from(entry.number(4, 4)), entry.number(8, 4)
		if size < 0 || size > len(data) {
			return nil
		}
		return data[:size]
	}
	return nil
}

func parse(p span, channels int) *Space {
	isLab := p.says(connectionSpace, "Lab ")
	if !p.says(fileSignature, "acsp") || p.number(0, 4) > len(p) || !isLab && !p.says(connectionSpace, "XYZ ") {
		return nil
	}
	switch {
	case p.says(dataSpace, "GRAY") && channels == 1:
		return parseGrey(p, isLab)
	case p.says(dataSpace, "RGB ") && channels <= 3:
		return parseRGB(p, isLab)
	case p.says(dataSpace, "CMYK") && channels == 4:
		return parseTable(p, 4, isLab)
	}
	return nil
}

func parseGrey(p span, isLab bool) *Space {
	stored, _ := readCurve(p.tag("kTRC"))
	if stored == nil {
		return nil
	}
	f := stored
	if isLab {
		f = func(x float64) float64 { return labToXYZ(mul(100, stored(x)), 0, 0)[1] }
	}
	return newMatrixSpace([3]curve{f, f, f}, srgbPrimaries.toXYZ())
}

func parseRGB(p span, isLab bool) *Space {
	// The tables of an HDR profile are for programs that do not know its codes.
	codes := p.tag("cicp")
	if transfer := codes.number(9, 1); transfer == transferPQ || transfer == transferHLG {
		return FromCodes(codes.number(8, 1), transfer) // which is never sRGB
	}
	if s := parseTable(p, 3, isLab); s != nil {
		return s
	}
	var curves [3]curve
	var columns matrix
	for c, name := range []string{"r", "g", "b"} {
		const xyzSize = 20
		primary := p.tag(name + "XYZ")
		curves[c], _ = readCurve(p.tag(name + "TRC"))
		columns[c] = primary.vector(8)
		if curves[c] == nil || !primary.says(0, "XYZ ") || len(primary) < xyzSize || columns[c] == (vector{}) {
			return nil
		}
	}
	return newMatrixSpace(curves, columns.transposed())
}

// curveBody is the offset of a curve's points or parameters.
const curveBody = 12

// readCurve returns a curve and the bytes that it takes, or nil.
func readCurve(s span) (f curve, size int) {
	if s.says(0, "para") {
		return readParametric(s)
	}
	points := s.number(8, 4)
	if !s.says(0, "curv") || len(s) < curveBody || points < 0 || points > (len(s)-curveBody)/2 {
		return nil, 0
	}
	size = curveBody + 2*points
	switch points {
	case 0:
		return power(1), size
	case 1:
		return power(float64(s.number(curveBody, 2)) / 256), size
	}
	return tabulated(s[curveBody:size], 2), size
}

// tabulated returns the curve through two or more evenly spaced points of width bytes.
func tabulated(points span, width int) curve {
	last, top := len(points)/width-1, float64(int(1)<<(8*width)-1)
	return func(x float64) float64 {
		position := mul(clamp(x, 0, 1), float64(last))
		i := min(int(position), last-1)
		below, above := float64(points.number(i*width, width)), float64(points.number((i+1)*width, width))
		return (below + mul(above-below, position-float64(i))) / top
	}
}

// parameterCounts is for each kind of parametric curve.
var parameterCounts = [...]int{1, 3, 4, 5, 7}

func readParametric(s span) (curve, int) {
	kind := s.number(8, 2)
	if kind >= len(parameterCounts) || len(s) < curveBody+4*parameterCounts[kind] {
		return nil, 0
	}
	// Every kind is a case of the last: (ax+b)^g + e from d on, and cx + f before.
	const g, a, b, c, d, e, f = 0, 1, 2, 3, 4, 5, 6
	p := [7]float64{a: 1}
	for i := range parameterCounts[kind] {
		p[i] = s.fixed(curveBody + 4*i)
	}
	if kind == 2 {
		p[e], p[c] = p[c], 0
	}
	return func(x float64) float64 {
		if x < p[d] {
			return mul(p[c], x) + p[f]
		}
		return pow(mul(p[a], x)+p[b], p[g]) + p[e]
	}, curveBody + 4*parameterCounts[kind]
}
