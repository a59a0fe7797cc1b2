package vp8

import (
	"sync"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// A Decoder gives the rows of one picture, from the top.
type Decoder struct {
	header
	data     []byte
	height   int
	smooths  bool
	rowsDone int // of macroblocks
	wasted   int // blocks that end in zeros
	planes   [3]plane
	columns  []column

	// These are for the current macroblock. The first four strips are luma. In the
	// other two, Cb is to the left of Cr.
	strips [6]strip
	means  strip
	luma   [17 * pitch]uint8
	chroma [8 * pitch]uint8
}

// A plane holds the current row of macroblocks, below the last kept rows of the one before.
type plane struct {
	samples []uint8
	stride  int
	side    int // of a macroblock
	// above is the last row before the current macroblocks, as it was before smoothing.
	above []uint8
}

// kept rows cover those that smoothing may still change, and the chroma next to them.
const kept = 8

// margin is the room to the left of each row, and half of that to its right.
const margin = 8

// at returns the place of a sample, counted from the first of the current macroblocks.
func (p *plane) at(x, y int) int { return (kept+y)*p.stride + margin + x }

// A column is what a macroblock passes on to the one below it, and to the filter.
type column struct {
	border   border
	modes    [4]uint8
	strength strength
	inner    bool // the edges inside the macroblock are smoothed too
}

type macroblock struct {
	segment     *segment
	skipped     bool
	inSubblocks bool
	modes       [16]uint8 // only the first, unless it is in subblocks
	chromaMode  uint8
}

var decoders = sync.Pool{New: func() any { return new(Decoder) }}

// maxPooled is the longest frame whose buffers are kept.
const maxPooled = 16 << 20

// Memory returns the most that decoding a frame allocates.
func Memory(frame []byte, width int) int64 { return 1<<19 + int64(len(frame)) + 64*int64(width) }

// NewDecoder returns a decoder, which the caller must Release. Without smoothing, samples
// next to the edges of blocks are a little off, and means over blocks hardly change.
func NewDecoder(frame []byte, smooth bool) (*Decoder, error) {
	width, height, err := Size(frame)
	if err != nil {
		return nil, err
	}
	d := decoders.Get().(*Decoder)
	err = d.readHeader(frame)
	if err != nil {
		return nil, err
	}
	d.height, d.smooths, d.rowsDone, d.wasted = height, smooth && d.filtered, 0, 0
	d.columns = scale.Zeroed(d.columns, (width+15)/16)
	for i, side := range [...]int{16, 8, 8} {
		p := &d.planes[i]
		p.side, p.stride = side, margin+side*len(d.columns)+margin
		p.samples = scale.Resize(p.samples, (kept+side)*p.stride)
		p.above = scale.Resize(p.above, p.stride)
	}
	return d, nil
}

// Release gives the decoder up for reuse.
func (d *Decoder) Release() {
	if len(d.data) <= maxPooled {
		decoders.Put(d)
	}
}

// Reach decodes up to luma row y, and the chroma rows on either side of it.
func (d *Decoder) Reach(y int) error {
	for y >= 16*d.rowsDone-kept && 16*d.rowsDone < d.height {
		err := d.readRow()
		if err != nil {
			return err
		}
	}
	return nil
}

// Row returns a row of Y, Cb or Cr that the latest call of Reach covers, with some padding.
func (d *Decoder) Row(plane, y int) []uint8 {
	p := &d.planes[plane]
	return p.samples[p.at(0, y-p.side*(d.rowsDone-1)):][:p.stride-margin]
}

func (d *Decoder) readRow() error {
	for i := range d.planes {
		d.planes[i].advance(d.rowsDone == 0)
	}
	tokens := &d.tokens[d.rowsDone%len(d.tokens)]
	var left column
	var m macroblock
	for x := range d.columns {
		c := &d.columns[x]
		d.readModes(&m, &c.modes, &left.modes)
		var filled uint8
		switch {
		case !m.skipped:
			filled = d.readCoefficients(tokens, &m, &c.border, &left.border)
		case m.inSubblocks: // which have no block of means
			c.border, left.border = border{means: c.border.means}, border{means: left.border.means}
		default:
			c.border, left.border = border{}, border{}
		}
		if d.first.overrun() || tokens.overrun() {
			d.strips = [6]strip{}
			return fault.ErrCutOff
		}
		d.rebuild(&m, x, filled)
		c.strength, c.inner = m.segment.filters[0], filled != 0 || m.inSubblocks
		if m.inSubblocks {
			c.strength = m.segment.filters[1]
		}
	}
	// Such blocks can take almost no bits, and encoders have no use for them.
	if d.wasted > len(d.data) {
		return fault.TooLarge("most blocks are runs of zeros, which take far longer to read than a picture")
	}
	for i := range d.planes {
		d.planes[i].keepLastRow()
	}
	if d.smooths {
		d.smoothRow()
	}
	d.rowsDone++
	return nil
}

// What prediction finds outside the picture.
const (
	aboveTop   = 127
	beforeLeft = 129
)

// advance makes room for the next row of macroblocks.
func (p *plane) advance(first bool) {
	copy(p.samples, p.samples[p.side*p.stride:])
	for y := range p.side {
		p.samples[p.at(-1, y)] = beforeLeft
	}
	for i := 0; first && i < len(p.above); i++ {
		p.above[i] = aboveTop
	}
}

func (p *plane) keepLastRow() {
	copy(p.above, p.samples[p.at(-margin, p.side-1):])
	end := p.above[p.stride-margin-1:]
	for i := range end {
		end[i] = end[0]
	}
}

// The trees of RFC 6386, sections 9.3 and 11.2, and their fixed odds.
var (
	segmentTree = tree{{1, 2}, {leaf, leaf + 1}, {leaf + 2, leaf + 3}}

	lumaTree = tree{{leaf + modes, 1}, {2, 3}, {leaf + flat, leaf + vertical}, {leaf + horizontal, leaf + gradient}}
	lumaOdds = []uint8{145, 156, 163, 128}

	chromaTree = tree{{leaf + flat, 1}, {leaf + vertical, 2}, {leaf + horizontal, leaf + gradient}}
	chromaOdds = []uint8{142, 114, 183}

	subblockTree = tree{
		{leaf + flat, 1}, {leaf + gradient, 2}, {leaf + vertical, 3}, {4, 6}, {leaf + horizontal, 5},
		{leaf + rightDown, leaf + verticalRight}, {leaf + leftDown, 7}, {leaf + verticalLeft, 8},
		{leaf + horizontalDown, leaf + horizontalUp},
	}
)

// readModes fills m, and updates the modes along its top and its left side.
func (d *Decoder) readModes(m *macroblock, above, left *[4]uint8) {
	p := &d.first
	m.segment = &d.segments[0]
	if d.hasMap {
		m.segment = &d.segments[p.choose(segmentTree, d.segmentOdds[:])]
	}
	m.skipped = d.canSkip && p.bit(d.skipOdds) == 1
	mode := p.choose(lumaTree, lumaOdds)
	m.inSubblocks = mode == modes
	if m.inSubblocks {
		for i := range m.modes {
			x, y := i%4, i/4
			mode = p.choose(subblockTree, subblockOdds[above[x]][left[y]][:])
			m.modes[i], above[x], left[y] = mode, mode, mode
		}
	} else {
		m.modes[0] = mode
		*above = [4]uint8{mode, mode, mode, mode}
		*left = *above
	}
	m.chromaMode = p.choose(chromaTree, chromaOdds)
}
