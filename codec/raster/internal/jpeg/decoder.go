package jpeg

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// maxScans bounds the work: every scan, however short, visits every block.
// Encoders write about ten.
const maxScans = 256

// maxMeanScans is how many scans can add to the means of a component: each must add a bit.
const maxMeanScans = 14

// A decoder reads the scans of one picture. If one scan holds everything, it
// keeps a single row of coding units; otherwise it keeps all coefficients.
type decoder struct {
	*header
	planes   []component
	parts    [4]part
	reader   reader
	unkept   block   // takes the coefficients of a block that is not kept whole
	expanded []int16 // a row of such blocks
	write    func()  // takes the samples of one row of units from planes

	definitions     [2][4][]byte // of Huffman tables: DC, then AC
	tables          [2][4]table
	quantisers      [4]block
	hasQuantiser    [4]bool
	restartInterval int
}

// A component is one plane of the picture.
type component struct {
	sampling
	side      int    // samples along a decoded block: 1, 2, 4 or 8
	stored    int    // coefficients kept for each block: 1, line or 64
	lineStep  int    // between those of a line, in a block
	columns   int    // blocks in a row
	meanScans int    // so far
	finished  uint64 // the coefficients whose lowest bit is known
	steps     block  // the quantisation table

	coefficients []int16
	nonzero      []uint64 // for each block, if progressive scans are read in full
	samples      []uint8  // one row of units
}

func (c *component) stride() int { return c.columns*c.side + idctSlack }

// row returns row y of the current samples.
func (c *component) row(y int) []uint8 { return c.samples[y*c.stride():] }

// sides holds the side of a decoded block for each component.
type sides [4]int

// line is how many coefficients of each block are kept for a long ribbon: those that vary
// only across the ribbon. Along it, the means of blocks are all that a raster needs.
const line = 8

// storage returns how many blocks of a component are kept, and how many
// coefficients of each.
func (h *header) storage(s sampling, side int) (blocks, stored int) {
	across, down := h.units()
	if h.oneScan {
		down = 1
	}
	if side > 1 && h.inLines {
		return across * s.h * down * s.v, line
	}
	if side > 1 {
		return across * s.h * down * s.v, 64
	}
	return across * s.h * down * s.v, 1
}

// readsAC reports whether progressive scans past the means are read. Without an end
// marker, only reading every scan shows that the last is whole.
func (h *header) readsAC(side int) bool { return h.progressive && (side > 1 || h.unterminated) }

// memory returns the bytes that decoding at the given sides can allocate.
func (h *header) memory(sides sides) int64 {
	total := int64(len(h.data)) + 1<<19
	if h.inLines {
		total += 20 * int64(h.width)
	}
	for i, s := range h.components {
		blocks, stored := h.storage(s, sides[i])
		total += int64(blocks)*int64(2*stored) + int64(h.width+64)*(8*4+1)
		if h.readsAC(sides[i]) {
			total += 8 * int64(blocks)
		}
	}
	return total
}

var decoders = sync.Pool{New: func() any { return &decoder{planes: make([]component, 4)} }}

// maxPooled is the most memory that a decoder keeps between pictures.
const maxPooled = 32 << 20

// decode calls write after each row of coding units. Tables, if not empty, is a
// file without a picture that defines tables for this one.
func (h *header) decode(tables []byte, sides sides, write func([]component)) error {
	// Every block takes at least a bit, which exposes most false sizes cheaply.
	if ceilDiv(h.width, 8*h.maxH)*ceilDiv(h.height, 8*h.maxV) > 8*len(h.data) {
		return fault.ErrCutOff
	}
	d := decoders.Get().(*decoder)
	d.reset(h, sides)
	d.write = func() { write(d.planes) }
	err := d.run(tables)
	if h.memory(sides) <= maxPooled {
		d.header, d.write, d.definitions = nil, nil, [2][4][]byte{}
		decoders.Put(d)
	}
	return err
}

func (d *decoder) reset(h *header, sides sides) {
	d.header, d.hasQuantiser, d.restartInterval = h, [4]bool{}, 0
	d.planes = d.planes[:len(h.components)]
	across, _ := h.units()
	for i, s := range h.components {
		c := &d.planes[i]
		blocks, stored := h.storage(s, sides[i])
		c.sampling, c.side, c.stored, c.columns = s, sides[i], stored, across*s.h
		c.meanScans, c.finished, c.lineStep = 0, 0, 1
		if h.width > h.height {
			c.lineStep = 8
		}
		c.samples = scale.Resize(c.samples, c.stride()*c.v*c.side)
		c.coefficients = scale.Zeroed(c.coefficients, blocks*stored)
		if h.readsAC(c.side) {
			c.nonzero = scale.Zeroed(c.nonzero, blocks)
		}
	}
}

func (d *decoder) run(tables []byte) error {
	if err := d.readHuffman(standardTables()); err != nil {
		return err
	}
	if len(tables) > 2 {
		if _, err := d.readSegments(tables[2:]); err != nil {
			return err
		}
	}
	terminated, err := d.readSegments(d.data)
	if err != nil {
		return err
	}
	for i := range d.planes {
		// Encoders may leave out refinements, but then they mark the end.
		c := &d.planes[i]
		if c.meanScans == 0 || !terminated && (c.finished != math.MaxUint64 || d.progressive && !d.readsAC(c.side)) {
			return fault.ErrCutOff
		}
	}
	_, down := d.units()
	for y := 0; y < down && !d.oneScan && d.ctx.Err() == nil; y++ {
		d.output(y)
	}
	return d.ctx.Err()
}

// readSegments reports whether the picture's end is certain.
func (d *decoder) readSegments(data []byte) (terminated bool, err error) {
	for scans := 0; err == nil; {
		if d.ctx.Err() != nil {
			return false, d.ctx.Err()
		}
		var marker byte
		var body []byte
		marker, body, data, err = nextSegment(data)
		switch marker {
		case endOfFile, eoi:
			return marker == eoi, err
		case dht:
			err = d.readHuffman(body)
		case dqt:
			err = d.readQuantisers(body)
		case dri:
			if len(body) != 2 {
				return false, fault.Damaged("bad restart interval")
			}
			d.restartInterval = int(binary.BigEndian.Uint16(body))
		case sos:
			scans++
			if scans > maxScans {
				return false, fault.Unsupported("JPEG with more than %d scans", maxScans)
			}
			data, err = d.readScan(body, data)
			if d.oneScan {
				return true, err
			}
		}
	}
	return false, err
}

func (d *decoder) readHuffman(body []byte) error {
	for len(body) > 0 {
		size := 17
		for _, count := range body[1:min(17, len(body))] {
			size += int(count)
		}
		if size > len(body) || size > 17+256 || body[0]&^0x13 != 0 {
			return fault.Damaged("bad Huffman table")
		}
		d.definitions[body[0]>>4][body[0]&3], body = body[1:size], body[size:]
	}
	return nil
}

func (d *decoder) readQuantisers(body []byte) error {
	for len(body) > 0 {
		width, id := 1+int(body[0]>>4), body[0]&15
		if width > 2 || id > 3 || len(body) < 1+64*width {
			return fault.Damaged("bad quantisation table")
		}
		for k, at := range zigzag {
			step := int16(body[(k+1)*width])
			if width == 2 {
				step |= int16(body[2*k+1]) << 8
			}
			d.quantisers[id][at] = step
		}
		d.hasQuantiser[id], body = true, body[1+64*width:]
	}
	return nil
}

// output turns stored row y of coding units into samples, and passes them on.
func (d *decoder) output(y int) {
	for i := range d.planes {
		c := &d.planes[i]
		size := c.columns * c.stored
		for v := range c.v {
			blocks, dst := c.coefficients[(y*c.v+v)*size:][:size], c.row(v*c.side)
			if c.stored == line {
				d.expanded = scale.Zeroed(d.expanded, 64*c.columns)
				for i, v := range blocks {
					d.expanded[i/line*64+i%line*c.lineStep] = v
				}
				blocks = d.expanded
			}
			if c.side == 1 {
				means(dst[:c.columns], blocks, c.stored, c.steps[0])
			} else {
				idct(dst, c.stride(), blocks, &c.steps, bases[c.side])
			}
		}
	}
	d.write()
}
