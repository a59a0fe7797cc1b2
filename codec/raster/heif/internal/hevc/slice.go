package hevc

import "github.com/axialdb/axialdb/codec/raster/internal/bitstream"

// parameters are a picture parameter set.
type parameters struct {
	sequenceID int

	// What a slice's header holds.
	dependentSlices, outputFlag, sliceChromaOffsets, overridesFilter, headerExtension bool
	extraBits                                                                         int

	hidesSigns, allowsLossless bool
	maxSkipped                 int // the largest block that may skip its transform, or 0
	qp                         int // the quantisation parameter
	varyingQP                  bool
	qpDepth                    int
	chromaOffsets              [2]int
	scaling                    *scalingLists // nil for the sequence's

	// Tiles here are HEVC's own, within one coded picture.
	tiled, wavefronts bool
	columns, rows     tiling
	filterAcrossTiles bool

	filter      filtering
	offsetShift [2]int // luma, chroma
}

// A tiling cuts one side of a picture into tiles.
type tiling struct {
	count int
	sizes []int // in trees, of all but the last; nil if they are even
}

// bounds returns where each tile starts and the last one ends, or nil if they do not fit.
func (t tiling) bounds(trees int) []int {
	bounds := []int{0}
	for i := 1; i < t.count; i++ {
		next := i * trees / t.count
		if t.sizes != nil {
			next = bounds[i-1] + t.sizes[i-1]
		}
		if next <= bounds[i-1] || next >= trees {
			return nil
		}
		bounds = append(bounds, next)
	}
	return append(bounds, trees)
}

// A filtering says how the edges of a slice's blocks are smoothed.
type filtering struct {
	off, acrossSlices    bool
	betaOffset, tcOffset int
}

func (f *filtering) read(r *bitstream.Reader) {
	f.off = r.Flag()
	if !f.off {
		f.betaOffset = 2 * signed(r)
		f.tcOffset = 2 * signed(r)
	}
}

// readParameters follows section 7.3.2.3, after the set's own number.
func readParameters(r *bitstream.Reader) (*parameters, error) {
	p := &parameters{sequenceID: golomb(r), columns: tiling{count: 1}, rows: tiling{count: 1}}
	p.dependentSlices = r.Flag()
	p.outputFlag = r.Flag()
	p.extraBits = r.Bits(3)
	p.hidesSigns = r.Flag()
	r.Skip(1)
	skipGolombs(r, 2)
	p.qp = 26 + signed(r)
	r.Skip(1) // constrained intra prediction, which changes nothing where all is intra
	p.maxSkipped = 2 * r.Bits(1)
	p.varyingQP = r.Flag()
	if p.varyingQP {
		p.qpDepth = small(r)
	}
	p.chromaOffsets = [2]int{signed(r), signed(r)}
	p.sliceChromaOffsets = r.Flag()
	r.Skip(2)
	p.allowsLossless = r.Flag()
	p.tiled = r.Flag()
	p.wavefronts = r.Flag()
	if p.tiled {
		p.readTiles(r)
	}
	p.filter.acrossSlices = r.Flag()
	if r.Flag() {
		p.overridesFilter = r.Flag()
		p.filter.read(r)
	}
	if r.Flag() {
		p.scaling = readScalingLists(r)
	}
	r.Skip(1)
	golomb(r)
	p.headerExtension = r.Flag()
	const rangeExtension = 0x80
	if r.Flag() && r.Bits(8)&rangeExtension != 0 {
		if p.maxSkipped > 0 {
			p.maxSkipped += small(r)
		}
		if r.Bits(2) != 0 {
			return nil, errTool("the coding tools of an extended profile")
		}
		p.offsetShift = [2]int{min(golomb(r), 2), min(golomb(r), 2)}
	}
	if r.Overrun() {
		return nil, errHeader
	}
	return p, nil
}

func (p *parameters) readTiles(r *bitstream.Reader) {
	p.columns.count = small(r) + 1
	p.rows.count = small(r) + 1
	if !r.Flag() {
		for _, t := range []*tiling{&p.columns, &p.rows} {
			for range t.count - 1 {
				t.sizes = append(t.sizes, min(golomb(r), 1<<16)+1)
			}
		}
	}
	p.filterAcrossTiles = r.Flag()
}

// A slice is a run of trees that needs no other to be decoded. It comes in segments.
type slice struct {
	*parameters
	number           int // from 1, in the order of decoding
	qp               int
	allChromaOffsets [2]int
	offsets          [2]bool // luma and chroma have sample adaptive offsets
	filter           filtering
}

// The kinds of unit in a stream (table 7-1).
const (
	firstRandomAccess, lastRandomAccess = 16, 23
	firstRefresh, lastRefresh           = 19, 20
	lastSliceUnit                       = 21
	sequenceUnit, parametersUnit        = 33, 34
)

// readSlice reads the part of section 7.3.6.1 that only a slice's first segment has.
func readSlice(r *bitstream.Reader, kind int, seq *sequence, p *parameters) (*slice, error) {
	const intra = 2
	r.Skip(p.extraBits)
	if golomb(r) != intra {
		return nil, errTool("a picture that is predicted from another")
	}
	if p.outputFlag {
		r.Skip(1)
	}
	if kind < firstRefresh || kind > lastRefresh {
		seq.skipReferences(r)
	}
	s := &slice{parameters: p, allChromaOffsets: p.chromaOffsets, filter: p.filter}
	if seq.offsets {
		s.offsets[0] = r.Flag()
		s.offsets[1] = seq.Chroma != Grey && r.Flag()
	}
	s.qp = p.qp + signed(r)
	if p.sliceChromaOffsets {
		s.allChromaOffsets[0] += signed(r)
		s.allChromaOffsets[1] += signed(r)
	}
	if p.overridesFilter && r.Flag() {
		s.filter.read(r)
	}
	if p.filter.acrossSlices && (s.offsets[0] || s.offsets[1] || !s.filter.off) {
		s.filter.acrossSlices = r.Flag()
	}
	if s.qp < -seq.qpOffset() || s.qp > maxQP {
		return nil, errHeader
	}
	return s, nil
}

func (s *sequence) skipReferences(r *bitstream.Reader) {
	r.Skip(s.orderBits)
	if r.Flag() {
		r.Skip(indexBits(len(s.referenceSets)))
	} else {
		s.skipReferenceSet(r, len(s.referenceSets), true)
	}
	if s.longTerm {
		listed := 0
		if s.longTermSets > 0 {
			listed = small(r)
		}
		for i := range listed + small(r) {
			if i < listed {
				r.Skip(indexBits(s.longTermSets))
			} else {
				r.Skip(s.orderBits + 1)
			}
			skipGolombs(r, r.Bits(1))
		}
	}
	if s.temporal {
		r.Skip(1)
	}
}

// skipToData passes over the end of a segment's header. Its entry points are for decoding
// in parallel.
func (p *parameters) skipToData(r *bitstream.Reader) {
	if p.tiled || p.wavefronts {
		entries := min(golomb(r), 1<<20)
		if entries > 0 {
			r.Skip(entries * (small(r) + 1))
		}
	}
	if p.headerExtension {
		r.Skip(8 * min(golomb(r), 256))
	}
	r.Skip(1)
	r.Align()
}
