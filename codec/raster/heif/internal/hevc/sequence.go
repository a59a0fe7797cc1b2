package hevc

import (
	"image"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A Chroma is a way of sampling colour.
type Chroma int

// The chroma formats, by their numbers in the stream.
const (
	Grey Chroma = iota
	Chroma420
	Chroma422
	Chroma444
)

// Shift returns by how many bits a chroma plane is smaller than the luma plane, each way.
func (c Chroma) Shift() image.Point { return [...]image.Point{{0, 0}, {1, 1}, {1, 0}, {0, 0}}[c] }

// A Format is what a caller must know of a picture before it is decoded.
type Format struct {
	Coded  image.Point
	Shown  image.Rectangle // what the codec's own crop leaves
	Chroma Chroma
	Depth  int

	// These are numbers of ITU-T H.273.
	Primaries, Transfer, Matrix int
	FullRange                   bool
}

// A sequence is a sequence parameter set. Sizes of blocks are logarithms to base 2.
type sequence struct {
	Format
	minCoding, tree            int // a tree is a coding tree block
	minTransform, maxTransform int
	transformDepth             int
	scaling                    *scalingLists // nil if they are not used
	offsets                    bool          // sample adaptive offsets may be used
	strongSmoothing            bool

	// Raw blocks hold their samples as they are. The standard calls that PCM.
	raw, rawUnfiltered bool
	rawDepth           [2]int // luma, chroma
	minRaw, maxRaw     int

	// A slice's header may refer to other pictures. These say how to pass over that.
	orderBits     int
	referenceSets []int // the pictures in each
	longTerm      bool
	longTermSets  int
	temporal      bool
}

var errHeader = fault.Damaged("bad HEVC header")

func errTool(name string) error { return fault.Unsupported("HEIC with %s", name) }

// readSequence follows section 7.3.2.2.
func readSequence(r *bitstream.Reader) (*sequence, error) {
	r.Skip(4)
	subLayers := r.Bits(3)
	r.Skip(1)
	skipProfiles(r, subLayers)
	golomb(r)
	s := new(sequence)
	if err := s.readSamples(r); err != nil {
		return nil, err
	}
	s.orderBits = min(golomb(r), 12) + 4
	skipGolombs(r, 3*(1+subLayers*r.Bits(1))) // buffering
	if !s.readBlocks(r) {
		return nil, errHeader
	}
	for i := range min(golomb(r), 64) {
		s.referenceSets = append(s.referenceSets, s.skipReferenceSet(r, i, false))
	}
	s.longTerm = r.Flag()
	if s.longTerm {
		s.longTermSets = min(golomb(r), 32)
		r.Skip(s.longTermSets * (s.orderBits + 1))
	}
	s.temporal = r.Flag()
	s.strongSmoothing = r.Flag()
	if r.Flag() {
		s.readUsability(r, subLayers)
	}
	if r.Overrun() {
		return nil, errHeader
	}
	// Of the nine tools of the range extension, two serve only prediction between pictures.
	const rangeExtension, screenContent, intraTools = 0x80, 0x10, 0b111_011_011
	if r.Flag() {
		extensions := r.Bits(8)
		if extensions&screenContent != 0 || extensions&rangeExtension != 0 && r.Bits(9)&intraTools != 0 {
			return nil, errTool("the coding tools of an extended profile")
		}
	}
	return s, nil
}

func (s *sequence) readSamples(r *bitstream.Reader) error {
	const unspecified, maxSide, maxDepth = 2, 1 << 16, 12
	s.Primaries, s.Transfer, s.Matrix = unspecified, unspecified, unspecified
	s.Chroma = Chroma(golomb(r))
	if s.Chroma > Chroma444 {
		return errHeader
	}
	if s.Chroma == Chroma444 && r.Flag() {
		return errTool("separate colour planes")
	}
	s.Coded = image.Pt(golomb(r), golomb(r))
	s.Shown.Max = s.Coded
	if r.Flag() {
		margin := func(shift int) int { return min(golomb(r), maxSide) << shift }
		shift := s.Chroma.Shift()
		s.Shown.Min.X = margin(shift.X)
		s.Shown.Max.X -= margin(shift.X)
		s.Shown.Min.Y = margin(shift.Y)
		s.Shown.Max.Y -= margin(shift.Y)
	}
	s.Depth = 8 + small(r)
	chromaDepth := 8 + small(r)
	switch {
	case r.Overrun() || s.Shown.Empty() || max(s.Coded.X, s.Coded.Y) > maxSide:
		return errHeader
	case chromaDepth != s.Depth && s.Chroma != Grey:
		return errTool("luma and chroma of different depths")
	case s.Depth > maxDepth:
		return errTool("more than 12 bits")
	}
	return nil
}

// readBlocks reports whether the sizes are allowed.
func (s *sequence) readBlocks(r *bitstream.Reader) bool {
	s.minCoding = 3 + small(r)
	s.tree = s.minCoding + small(r)
	s.minTransform = 2 + small(r)
	s.maxTransform = s.minTransform + small(r)
	golomb(r)
	s.transformDepth = small(r)
	if r.Flag() {
		s.scaling = defaultScaling
		if r.Flag() {
			s.scaling = readScalingLists(r)
		}
	}
	r.Skip(1)
	s.offsets = r.Flag()
	s.raw = r.Flag()
	if s.raw {
		s.rawDepth = [2]int{r.Bits(4) + 1, r.Bits(4) + 1}
		s.minRaw = 3 + small(r)
		s.maxRaw = s.minRaw + small(r)
		s.rawUnfiltered = r.Flag()
	}
	return 4 <= s.tree && s.tree <= maxTreeLog && s.minTransform < s.minCoding && s.maxTransform <= min(s.tree, maxBlockLog) &&
		(s.Coded.X|s.Coded.Y)&(1<<s.minCoding-1) == 0 && max(s.rawDepth[0], s.rawDepth[1]) <= s.Depth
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

// skipReferenceSet passes over a set of the given index (section 7.3.7), and returns how
// many pictures it has.
func (s *sequence) skipReferenceSet(r *bitstream.Reader, index int, inSlice bool) (pictures int) {
	if index == 0 || !r.Flag() {
		pictures = min(small(r)+small(r), 32)
		for range pictures {
			golomb(r)
			r.Skip(1)
		}
		return pictures
	}
	model := index - 1
	if inSlice {
		model = max(model-golomb(r), 0)
	}
	r.Skip(1)
	golomb(r)
	for range s.referenceSets[model] + 1 {
		used := r.Flag()
		if used || r.Flag() {
			pictures++
		}
	}
	return pictures
}

// readUsability reads the colours from annex E.2.1, and passes over the rest.
func (s *sequence) readUsability(r *bitstream.Reader, subLayers int) {
	const explicitAspect = 255
	if r.Flag() && r.Bits(8) == explicitAspect {
		r.Skip(32)
	}
	r.Skip(r.Bits(1)) // overscan
	if r.Flag() {
		r.Skip(3)
		s.FullRange = r.Flag()
		if r.Flag() {
			s.Primaries, s.Transfer, s.Matrix = r.Bits(8), r.Bits(8), r.Bits(8)
		}
	}
	skipGolombs(r, 2*r.Bits(1)) // where chroma lies
	r.Skip(3)
	skipGolombs(r, 4*r.Bits(1)) // a window for display
	if r.Flag() {               // timing
		r.Skip(64)
		skipGolombs(r, r.Bits(1))
		if r.Flag() {
			skipBufferModel(r, subLayers)
		}
	}
	if r.Flag() { // restrictions
		r.Skip(3)
		skipGolombs(r, 5)
	}
}

// skipBufferModel passes over annex E.2.2.
func skipBufferModel(r *bitstream.Reader, subLayers int) {
	models, subPictures := r.Bits(1)+r.Bits(1), 0
	if models > 0 {
		subPictures = r.Bits(1)
		r.Skip(23 + 23*subPictures)
	}
	for range subLayers + 1 {
		fixedRate := r.Flag()
		buffers := 1
		if fixedRate || r.Flag() {
			golomb(r)
			buffers += small(r)
		} else if !r.Flag() {
			buffers += small(r)
		}
		for range models * buffers {
			skipGolombs(r, 2+2*subPictures)
			r.Skip(1)
		}
	}
}

// golomb reads an exponential Golomb number.
func golomb(r *bitstream.Reader) int {
	zeros := min(bits.LeadingZeros32(uint32(r.Peek(32))), 30)
	r.Skip(zeros + 1)
	return 1<<zeros - 1 + r.Bits(zeros)
}

// small is golomb for a number that no sound file has above 60.
func small(r *bitstream.Reader) int { return min(golomb(r), 61) }

// signed reads a signed Golomb number, of which no sound file has one beyond 255.
func signed(r *bitstream.Reader) int {
	v := min(golomb(r), 512)
	if v%2 == 1 {
		return (v + 1) / 2
	}
	return -v / 2
}

func skipGolombs(r *bitstream.Reader, n int) {
	for range n {
		golomb(r)
	}
}

// indexBits returns the bits that number n things.
func indexBits(n int) int { return bits.Len(uint(max(n, 1) - 1)) }
