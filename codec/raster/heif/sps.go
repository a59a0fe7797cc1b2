package heif

import (
	"bytes"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A sequence is what an HEVC sequence parameter set says about the samples. It is
// the only place where many files give their colour matrix and range.
type sequence struct {
	coded, size  image.Point // before and after the codec's own crop
	chromaFormat int         // 0 for grey, then 4:2:0, 4:2:2 and 4:4:4
	depth        int
	codes
}

var errHEVCHeader = fault.Damaged("bad HEVC header")

// readSequence reads the parameter set in a decoder configuration.
func readSequence(config []byte) (*sequence, error) {
	const fixedPart, parameterSet = 22, 33
	// No encoder comes near this size, and every tile may be read with one configuration.
	r := bitstream.New(config[:min(len(config), 1<<13)])
	r.Skip(8 * fixedPart)
	for range r.Bits(8) {
		kind := r.Bits(8) & 63
		for n := r.Bits(16); n > 0 && !r.Overrun(); n-- {
			size := r.Bits(16)
			if unit := r.Rest(); kind == parameterSet && size <= len(unit) {
				return readParameters(bitstream.New(bytes.ReplaceAll(unit[:size], []byte{0, 0, 3}, []byte{0, 0})))
			}
			r.Skip(8 * size)
		}
	}
	return nil, errHEVCHeader
}

// readParameters follows ITU-T H.265, section 7.3.2.2.
func readParameters(r *bitstream.Reader) (*sequence, error) {
	r.Skip(16 + 4)
	subLayers := r.Bits(3)
	r.Skip(1)
	skipProfiles(r, subLayers)
	golomb(r)
	format := golomb(r)
	if format == 3 {
		r.Skip(1)
	}
	s := &sequence{coded: image.Pt(golomb(r), golomb(r)), chromaFormat: format, codes: unspecifiedCodes}
	unit := [...]image.Point{{1, 1}, {2, 2}, {2, 1}, {1, 1}}[format&3]
	s.size = s.coded
	if r.Flag() {
		s.size = s.size.Sub(image.Pt(unit.X*(golomb(r)+golomb(r)), unit.Y*(golomb(r)+golomb(r))))
	}
	s.depth = 8 + golomb(r)
	chromaDepth := 8 + golomb(r)
	if chromaDepth != s.depth && format != 0 {
		return nil, fault.Unsupported("HEIC whose luma and chroma differ in depth")
	}
	skipCodingTools(r, subLayers)
	if r.Flag() {
		s.readColour(r)
	}
	const maxSide = 1 << 16
	if r.Overrun() || format > 3 || s.depth > 16 || min(s.size.X, s.size.Y) < 1 || max(s.coded.X, s.coded.Y) > maxSide {
		return nil, errHEVCHeader
	}
	return s, nil
}

// readColour reads the start of the video usability information (annex E.2.1).
func (s *sequence) readColour(r *bitstream.Reader) {
	const explicitAspect = 255
	if r.Flag() && r.Bits(8) == explicitAspect {
		r.Skip(32)
	}
	if r.Flag() { // overscan
		r.Skip(1)
	}
	if r.Flag() {
		r.Skip(3)
		s.fullRange = r.Flag()
		if r.Flag() {
			s.read(r, 8)
		}
	}
}

func skipProfiles(r *bitstream.Reader, subLayers int) {
	const profile, level = 88, 8
	r.Skip(profile + level)
	size := 0
	for range subLayers {
		size += profile*r.Bits(1) + level*r.Bits(1)
	}
	if subLayers > 0 {
		r.Skip(2*(8-subLayers) + size)
	}
}

func skipCodingTools(r *bitstream.Reader, subLayers int) {
	orderBits := min(golomb(r), 12) + 4
	skipGolombs(r, 3*(1+subLayers*r.Bits(1))+6) // buffering and block sizes
	scaled := r.Flag()
	if scaled && r.Flag() {
		skipScalingLists(r)
	}
	r.Skip(2)
	if r.Flag() { // raw samples
		r.Skip(8)
		skipGolombs(r, 2)
		r.Skip(1)
	}
	skipReferenceSets(r)
	if r.Flag() { // long-term references
		r.Skip(min(golomb(r), 32) * (orderBits + 1))
	}
	r.Skip(2)
}

func skipScalingLists(r *bitstream.Reader) {
	for size, lists := range [...]int{6, 6, 6, 2} {
		for range lists {
			if r.Flag() {
				skipGolombs(r, [...]int{16, 64, 65, 65}[size])
			} else {
				golomb(r)
			}
		}
	}
}

func skipReferenceSets(r *bitstream.Reader) {
	pictures := 0
	for i := range min(golomb(r), 64) {
		if i > 0 && r.Flag() { // predicted from the set before
			r.Skip(1)
			golomb(r)
			kept := 0
			for range pictures + 1 {
				used := r.Flag()
				if used || r.Flag() {
					kept++
				}
			}
			pictures = kept
			continue
		}
		pictures = min(golomb(r)+golomb(r), 32)
		for range pictures {
			golomb(r)
			r.Skip(1)
		}
	}
}

// golomb reads an exponential Golomb number.
func golomb(r *bitstream.Reader) int {
	zeros := 0
	for zeros < 31 && !r.Flag() {
		zeros++
	}
	return 1<<zeros - 1 + r.Bits(zeros)
}

func skipGolombs(r *bitstream.Reader, n int) {
	for range n {
		golomb(r)
	}
}
