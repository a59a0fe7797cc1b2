// Package vp8 decodes the key frame that is a lossy WebP picture (RFC 6386), a band of
// rows at a time. Unlike golang.org/x/image/vp8 it never holds the whole picture, can be
// stopped, and can leave out the filter that smooths the edges of blocks.
package vp8

import (
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

const (
	headSize  = 10
	startCode = "\x9d\x01\x2a"
)

// Size returns the size that a frame declares.
func Size(data []byte) (width, height int, err error) {
	if len(data) < headSize {
		return 0, 0, fault.ErrCutOff
	}
	if data[0]&1 != 0 || string(data[3:6]) != startCode {
		return 0, 0, fault.Damaged("the picture is not a key frame")
	}
	const sizeBits = 1<<14 - 1
	return int(binary.LittleEndian.Uint16(data[6:]) & sizeBits), int(binary.LittleEndian.Uint16(data[8:]) & sizeBits), nil
}

// A header is what a frame says before its macroblocks.
type header struct {
	first  partition   // the rest of the header, and then the modes
	tokens []partition // for rows of macroblocks in turn

	segments    [4]segment
	hasMap      bool // each macroblock names its segment
	segmentOdds [3]uint8

	simpleFilter bool
	filtered     bool

	odds     [4]blockOdds
	canSkip  bool // each macroblock says whether it has coefficients
	skipOdds uint8
}

// A segment holds the settings for some of the macroblocks.
type segment struct {
	luma, means, chroma steps
	filters             [2]strength // for whole macroblocks, and for those in subblocks
}

// steps are the quantiser's, for the first coefficient of a block and for the others.
type steps [2]int16

// An adjustment gives each segment a number of its own.
type adjustment struct {
	absolute bool
	values   [4]int
}

func (a adjustment) apply(segment, base int) int {
	if a.absolute {
		return a.values[segment]
	}
	return base + a.values[segment]
}

// readHeader reads a frame that Size accepts.
func (d *Decoder) readHeader(frame []byte) error {
	firstSize := int(binary.LittleEndian.Uint32(frame) & 0xffffff >> 5)
	size := len(frame) - headSize
	if firstSize > size {
		return fault.ErrCutOff
	}
	d.data = scale.Resize(d.data, size+slack)
	copy(d.data, frame[headSize:])
	clear(d.data[size:])
	d.header = header{first: newPartition(d.data, firstSize), tokens: d.tokens[:0]}
	d.first.number(2) // the colour space and whether to clamp, which decoders ignore
	quantisers, levels := d.readSegments()
	d.readFilter(levels)
	if !d.findPartitions(d.data[firstSize:], size-firstSize) {
		return fault.ErrCutOff
	}
	d.readQuantisers(quantisers)
	d.first.flag() // concerns later frames
	d.readOdds()
	return nil
}

func (h *header) readSegments() (quantisers, levels adjustment) {
	p := &h.first
	if !p.flag() {
		return quantisers, levels
	}
	h.hasMap = p.flag()
	hasValues := p.flag()
	quantisers.absolute = !hasValues || p.flag()
	levels.absolute = quantisers.absolute
	for i := 0; hasValues && i < 4; i++ {
		quantisers.values[i] = p.optional(7)
	}
	for i := 0; hasValues && i < 4; i++ {
		levels.values[i] = p.optional(6)
	}
	for i := 0; h.hasMap && i < 3; i++ {
		h.segmentOdds[i] = 255
		if p.flag() {
			h.segmentOdds[i] = uint8(p.number(8))
		}
	}
	return quantisers, levels
}

func (h *header) readFilter(levels adjustment) {
	p := &h.first
	h.simpleFilter = p.flag()
	base := p.number(6)
	sharpness := p.number(3)
	// Four changes are by kind of frame and four by mode. A key frame uses the first of each.
	var changes [8]int
	hasChanges := p.flag()
	if hasChanges && p.flag() {
		for i := range changes {
			changes[i] = p.optional(6)
		}
	}
	h.filtered = base > 0
	for i := range h.segments {
		level := levels.apply(i, base) + changes[0]
		h.segments[i].filters = [2]strength{newStrength(level, sharpness), newStrength(level+changes[4], sharpness)}
	}
}

// findPartitions reports whether all of them lie in the size bytes that start data.
func (h *header) findPartitions(data []byte, size int) bool {
	count := 1 << h.first.number(2)
	at := 3 * (count - 1) // after the sizes of all but the last
	for i := 0; i < count && at <= size; i++ {
		length := size - at
		if i < count-1 {
			length = int(binary.LittleEndian.Uint32(data[3*i:]) & 0xffffff)
		}
		h.tokens = append(h.tokens, newPartition(data[at:], length))
		at += length
	}
	return at <= size
}

func (h *header) readQuantisers(quantisers adjustment) {
	base := h.first.number(7)
	var changes [5]int
	for i := range changes {
		changes[i] = h.first.optional(4)
	}
	for i := range h.segments {
		step := func(table *[128]int16, change int) int16 {
			return table[min(max(quantisers.apply(i, base)+change, 0), 127)]
		}
		s := &h.segments[i]
		s.luma = steps{step(&meanSteps, changes[0]), step(&detailSteps, 0)}
		s.means = steps{2 * step(&meanSteps, changes[1]), max(int16(int(step(&detailSteps, changes[2]))*155/100), 8)}
		s.chroma = steps{min(step(&meanSteps, changes[3]), 132), step(&detailSteps, changes[4])}
	}
}

// bands gives the band of each place in a block's order, and one more to look ahead to.
var bands = [17]uint8{0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7}

func (h *header) readOdds() {
	p := &h.first
	for kind, byBand := range &defaultOdds {
		for i := range 8 * 3 * 11 {
			band, context, branch := i/33, i/11%3, i%11
			if p.bit(keepOdds[kind][band][context][branch]) == 1 {
				byBand[band][context][branch] = uint8(p.number(8))
			}
		}
		for place, band := range &bands {
			for context := range byBand[band] {
				copy(h.odds[kind][place][context][:], byBand[band][context][:])
			}
		}
	}
	h.canSkip = p.flag()
	if h.canSkip {
		h.skipOdds = uint8(p.number(8))
	}
}
