package hevc

import (
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
)

// A blockState is what one block of a tree leaves for the next.
type blockState struct {
	failed bool

	// The latest mode in each column and each row of a tree, in steps of 4 pixels.
	modeAbove, modeLeft [1 << (maxTreeLog - 2)]uint8

	// Of the current group of quantisation.
	qp, predictedQP int
	qpIsRead        bool

	// Of the current coding block.
	x, y, log              int
	lossless, quartered    bool
	lumaModes, chromaModes [4]int

	// Room for the current transform block.
	coefficients coefficients
	border       border
	line         reference
}

// readCodingTree follows section 7.3.8.4.
func (d *Decoder) readCodingTree(x, y, log int) {
	size, depth := 1<<log, d.tree-log
	split := log > d.minCoding
	if split && x+size <= d.Coded.X && y+size <= d.Coded.Y {
		index := splitCodingModel
		if d.seesBefore(x-1, y) && int(d.cellAt(x-1, y).depth) > depth {
			index++
		}
		if d.seesBefore(x, y-1) && int(d.cellAt(x, y-1).depth) > depth {
			index++
		}
		split = d.flag(index)
	}
	if depth <= d.slice.qpDepth {
		d.predictQP(x, y)
	}
	if !split {
		d.readCodingBlock(x, y, log)
		return
	}
	for i := range 4 {
		u, v := x+i%2*size/2, y+i/2*size/2
		if u < d.Coded.X && v < d.Coded.Y {
			d.readCodingTree(u, v, log-1)
		}
	}
}

// seesBefore reports whether a pixel just left of a block, or just above it, may be used.
func (d *Decoder) seesBefore(x, y int) bool { return d.sees(x>>d.tree, y>>d.tree) }

// predictQP starts a group of quantisation (section 8.6.1).
func (d *Decoder) predictQP(x, y int) {
	b, inTree := &d.blocks, 1<<d.tree-1
	left, above := b.qp, b.qp
	if x&inTree != 0 {
		left = int(d.cellAt(x-1, y).qp)
	}
	if y&inTree != 0 {
		above = int(d.cellAt(x, y-1).qp)
	}
	b.predictedQP = (left + above + 1) >> 1
	b.qpIsRead = false
}

// readCodingBlock follows section 7.3.8.5.
func (d *Decoder) readCodingBlock(x, y, log int) {
	b := &d.blocks
	b.x, b.y, b.log = x, y, log
	if !b.qpIsRead {
		b.qp = b.predictedQP
	}
	b.lossless = d.slice.allowsLossless && d.flag(losslessModel)
	b.quartered = log == d.minCoding && !d.flag(partitionModel)
	raw := d.raw && !b.quartered && d.minRaw <= log && log <= d.maxRaw && d.ends()
	if raw {
		d.readRawBlock()
	} else {
		d.readModes()
		d.readTransformTree(x, y, log, [2]int{1, 1})
	}
	for v := y; v < y+1<<log; v += 1 << cellLog {
		for u := x; u < x+1<<log; u += 1 << cellLog {
			c := d.cellAt(u, v)
			c.depth = uint8(d.tree - log)
			c.qp = int8(b.qp)
			c.unfiltered = b.lossless || raw && d.rawUnfiltered
		}
	}
}

func (d *Decoder) readRawBlock() {
	b, r := &d.blocks, bitstream.New(d.rest())
	for c := range d.Planes {
		shift, depth := d.shift(c), d.rawDepth[min(c, 1)]
		for y := range 1 << b.log >> shift.Y {
			row := d.Planes[c].Row(b.y>>shift.Y + y)[b.x>>shift.X:]
			for x := range 1 << b.log >> shift.X {
				row[x] = uint16(r.Bits(depth) << (d.Depth - depth))
			}
		}
	}
	if !d.start(r.Rest()) || r.Overrun() {
		b.failed = true
		d.start(nil)
	}
	d.noteMode(b.x, b.y, b.log, flatMode)
	d.noteEdges(b.x, b.y, b.log)
}

// readModes reads how each part of a coding block is predicted (sections 8.4.2 and 8.4.3).
func (d *Decoder) readModes() {
	b := &d.blocks
	parts, log := 1, b.log
	if b.quartered {
		parts, log = 4, log-1
	}
	var isLikely [4]bool
	for i := range parts {
		isLikely[i] = d.flag(likelyModeModel)
	}
	for i := range parts {
		x, y := b.x+i%2<<log, b.y+i/2<<log
		b.lumaModes[i] = d.readLumaMode(d.likelyModes(x, y), isLikely[i])
		d.noteMode(x, y, log, b.lumaModes[i])
	}
	for i := range parts {
		switch {
		case d.Chroma == Chroma444 || d.Chroma != Grey && i == 0:
			b.chromaModes[i] = d.readChromaMode(b.lumaModes[i])
		default:
			b.chromaModes[i] = b.chromaModes[0]
		}
	}
}

func (d *Decoder) likelyModes(x, y int) [3]int {
	inTree := 1<<d.tree - 1
	left, above := flatMode, flatMode
	if d.seesBefore(x-1, y) {
		left = int(d.blocks.modeLeft[y&inTree/4])
	}
	if y&inTree != 0 {
		above = int(d.blocks.modeAbove[x&inTree/4])
	}
	switch {
	case left == above && left <= flatMode:
		return [3]int{planarMode, flatMode, verticalMode}
	case left == above:
		return [3]int{left, 2 + (left+29)%32, 2 + (left-1)%32}
	case left != planarMode && above != planarMode:
		return [3]int{left, above, planarMode}
	case left != flatMode && above != flatMode:
		return [3]int{left, above, flatMode}
	}
	return [3]int{left, above, verticalMode}
}

func (d *Decoder) readLumaMode(likely [3]int, isLikely bool) int {
	if isLikely {
		return likely[d.unary(2)]
	}
	mode := d.plain(5)
	slices.Sort(likely[:])
	for _, passed := range likely {
		if mode >= passed {
			mode++
		}
	}
	return mode
}

// narrowModes is table 8-3: each mode, for chroma of half the width and the full height.
var narrowModes = [...]uint8{
	0, 1, 2, 2, 2, 2, 3, 5, 7, 8, 10, 12, 13, 15, 17, 18, 19, 20, 21, 22, 23, 23, 24, 24, 25, 25, 26, 27, 27, 28, 28, 29, 29, 30, 31,
}

func (d *Decoder) readChromaMode(luma int) int {
	mode := luma
	if d.flag(chromaModeModel) {
		mode = [...]int{planarMode, verticalMode, horizontalMode, flatMode}[d.plain(2)]
		if mode == luma {
			mode = lastMode
		}
	}
	if d.Chroma == Chroma422 {
		return int(narrowModes[mode])
	}
	return mode
}

func (d *Decoder) noteMode(x, y, log, mode int) {
	inTree := 1<<d.tree - 1
	for i := range 1 << (log - 2) {
		d.blocks.modeAbove[x&inTree/4+i] = uint8(mode)
		d.blocks.modeLeft[y&inTree/4+i] = uint8(mode)
	}
}

// readTransformTree follows section 7.3.8.8. Coded has a bit for each block of Cb, and of
// Cr, that has coefficients in the parent: there are two in 4:2:2.
func (d *Decoder) readTransformTree(x, y, log int, coded [2]int) {
	b := &d.blocks
	depth, deepest := b.log-log, d.transformDepth
	if b.quartered {
		deepest++
	}
	split := log > d.maxTransform || b.quartered && depth == 0
	if !split && log > d.minTransform && depth < deepest {
		split = d.flag(splitBlockModel + maxBlockLog - log)
	}
	for c := range coded {
		switch {
		case d.Chroma == Grey:
			coded[c] = 0
		case coded[c] != 0 && (log > 2 || d.Chroma == Chroma444):
			coded[c] = d.bit(chromaCodedModel + depth)
			if d.Chroma == Chroma422 && (!split || log == 3) {
				coded[c] |= d.bit(chromaCodedModel+depth) << 1
			}
		}
	}
	if !split {
		d.readTransformBlock(x, y, log, coded)
		return
	}
	for i := range 4 {
		d.readTransformTree(x+i%2<<(log-1), y+i/2<<(log-1), log-1, coded)
	}
}

// readTransformBlock follows section 7.3.8.10, and makes the samples.
func (d *Decoder) readTransformBlock(x, y, log int, coded [2]int) {
	b := &d.blocks
	index, part := lumaCodedModel, 0
	if log == b.log {
		index++
	}
	lumaCoded := d.flag(index)
	if d.slice.varyingQP && !b.qpIsRead && (lumaCoded || coded != [2]int{}) {
		d.readQP()
	}
	if b.quartered {
		part = (x-b.x)>>(b.log-1) + (y-b.y)>>(b.log-1)*2
	}
	d.noteEdges(x, y, log)
	d.makeBlock(block{0, x, y, log, b.lumaModes[part]}, lumaCoded)

	shift := d.Chroma.Shift()
	if log == 2 && shift.X == 1 { // four blocks share their chroma, which follows the last
		if x&y&4 == 0 {
			return
		}
		x, y, log = x-4, y-4, 3
	}
	log -= shift.X
	for c := 1; c < len(d.Planes); c++ {
		for i := range 1 + shift.X - shift.Y {
			d.makeBlock(block{c, x >> shift.X, y>>shift.Y + i<<log, log, b.chromaModes[part]}, coded[c-1]>>i&1 != 0)
		}
	}
}

// A block is a square of one plane that is predicted and transformed as one.
type block struct {
	plane, x, y, log int
	mode             int
}

func (d *Decoder) makeBlock(b block, coded bool) {
	d.predict(b)
	if coded {
		d.addResidual(b)
	}
}

func (d *Decoder) readQP() {
	const longestPrefix, longestSuffix = 5, 7
	delta := 0
	for delta < longestPrefix && d.flag(qpDeltaModel+min(delta, 1)) {
		delta++
	}
	if delta == longestPrefix {
		n := d.unary(longestSuffix)
		delta += 1<<n - 1 + d.plain(n)
	}
	if delta > 0 && d.plain(1) == 1 {
		delta = -delta
	}
	b, span := &d.blocks, maxQP+1+d.qpOffset()
	b.qp = ((b.predictedQP+delta+d.qpOffset())%span+span)%span - d.qpOffset()
	b.qpIsRead = true
}

// chromaQP maps a parameter of luma to one of chroma (table 8-10).
func (s *sequence) chromaQP(qp int) int {
	const first, last = 30, 43
	switch {
	case s.Chroma != Chroma420:
		return min(qp, maxQP)
	case qp < first:
		return qp
	case qp > last:
		return qp - 6
	}
	return [...]int{29, 30, 31, 32, 33, 33, 34, 34, 35, 35, 36, 36, 37, 37}[qp-first]
}

// planeQP returns the current parameter of a plane, counted from zero.
func (d *Decoder) planeQP(plane int) int {
	qp := d.blocks.qp
	if plane > 0 {
		qp = d.chromaQP(clamp(qp+d.slice.allChromaOffsets[plane-1], -d.qpOffset(), maxQP+6))
	}
	return qp + d.qpOffset()
}
