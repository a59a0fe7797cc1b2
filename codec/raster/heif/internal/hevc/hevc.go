// Package hevc decodes a still picture of ITU-T H.265, as a HEIC file holds it: intra
// slices of 8 to 12 bits, in any chroma format. Sections and tables are that standard's.
//
// It reads one picture and no more, so its work is bounded by that picture's size and
// the coded bytes.
package hevc

import (
	"bytes"
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// The largest blocks, as logarithms to base 2, and the coarsest quantisation.
const (
	maxTreeLog  = 6
	maxBlockLog = 5
	maxBlock    = 1 << maxBlockLog
	maxQP       = 51
)

// qpOffset returns how far below zero the quantisation parameter may go.
func (s *sequence) qpOffset() int { return 6 * (s.Depth - 8) }

// A Plane is one channel of a picture, at its coded size.
type Plane struct {
	Samples       []uint16
	Width, Height int
}

// Row returns the samples of a row.
func (p *Plane) Row(y int) []uint16 { return p.Samples[y*p.Width:][:p.Width] }

// A Config is a decoder configuration record of ISO/IEC 14496-15.
type Config struct {
	Format
	sequence   *sequence
	lengthSize int      // the bytes before each unit of a picture
	units      [][]byte // the picture parameter sets
}

// ReadConfig reads the body of an hvcC box. It refers to those bytes.
func ReadConfig(record []byte) (*Config, error) {
	// No encoder comes near this size, and every tile may have the same record.
	const fixedPart, mostBytes = 21, 1 << 13
	r := bitstream.New(record[:min(len(record), mostBytes)])
	r.Skip(8 * fixedPart)
	c := &Config{lengthSize: r.Bits(8)&3 + 1}
	for range r.Bits(8) {
		r.Skip(8)
		for range r.Bits(16) {
			size := r.Bits(16)
			if size < unitHeader || size > len(r.Rest()) {
				return nil, errHeader
			}
			if err := c.take(r.Rest()[:size]); err != nil {
				return nil, err
			}
			r.Skip(8 * size)
		}
	}
	if c.sequence == nil {
		return nil, errHeader
	}
	c.Format = c.sequence.Format
	return c, nil
}

func (c *Config) take(unit []byte) (err error) {
	switch kind := kindOf(unit); {
	case kind == sequenceUnit && c.sequence == nil:
		c.sequence, err = readSequence(bitstream.New(unescape(nil, unit)))
	case kind == parametersUnit:
		c.units = append(c.units, unit)
	}
	return err
}

const unitHeader = 2

// kindOf returns the kind of a unit of the base layer, or else -1.
func kindOf(unit []byte) int {
	if unit[0]&1 != 0 || unit[1]>>3 != 0 {
		return -1
	}
	return int(unit[0] >> 1 & 63)
}

// unescape appends a unit's body, without the bytes that keep it from looking like a start code.
func unescape(out, unit []byte) []byte {
	rest := unit[unitHeader:]
	for {
		before, after, found := bytes.Cut(rest, []byte{0, 0, 3})
		out = append(out, before...)
		if !found {
			return out
		}
		out = append(out, 0, 0)
		rest = after
	}
}

// Memory returns the most that a Decoder holds for a picture with so many coded bytes.
func (f Format) Memory(codedBytes int64) int64 {
	const perPixel = 2*4 + 2 // three planes and a copy of one, and what is kept of each block
	return 1<<18 + perPixel*int64(f.Coded.X+64)*int64(f.Coded.Y+64) + 3*codedBytes
}

// A Decoder decodes one picture after another, and reuses its memory.
type Decoder struct {
	// Planes are luma, Cb and Cr, or luma alone. The next picture overwrites them.
	Planes []Plane

	*sequence
	arithmetic
	planes     [3]Plane
	parameters map[int]*parameters
	body       []byte   // of the unit being read
	spare      []uint16 // a plane before its offsets

	// The trees, row by row, and in the order of decoding.
	across int
	trees  []tree
	order  []int32
	done   int // how many of order

	slice  *slice
	area   int    // numbers each stretch of one slice in one tile; blocks see only their own
	saved  models // as the row above left them, for wavefronts
	cells  []cell
	blocks blockState
}

// A tree is what is kept of a coding tree block.
type tree struct {
	slice    *slice
	area     int // 0 until it is decoded
	tile     int
	tileLeft int // the column of trees at which its tile starts
	offsets  [3]offsets
}

// A cell is what is kept of 8 by 8 pixels.
type cell struct {
	depth             uint8 // of its coding block in the tree
	qp                int8
	unfiltered        bool
	leftEdge, topEdge bool // are to be smoothed
}

const cellLog = 3

var errData = fault.Damaged("the coded picture does not decode")

// Decode decodes the first picture in data, whose units each follow their length. If rough
// is set, it leaves out the two filters that smooth the picture, which changes little once
// pixels are averaged.
func (d *Decoder) Decode(ctx context.Context, c *Config, data []byte, rough bool) error {
	d.reset(c.sequence)
	for _, unit := range c.units {
		if err := d.read(ctx, unit); err != nil {
			return err
		}
	}
	for d.done < len(d.trees) {
		r := bitstream.New(data)
		size := r.Bits(8 * c.lengthSize)
		if size < unitHeader || size > len(r.Rest()) {
			return errData
		}
		if err := d.read(ctx, r.Rest()[:size]); err != nil {
			return err
		}
		data = r.Rest()[size:]
	}
	if rough {
		return nil
	}
	d.smoothEdges(ctx)
	d.addOffsets(ctx)
	return ctx.Err()
}

func (d *Decoder) reset(s *sequence) {
	d.sequence = s
	d.Planes = d.planes[:3]
	if s.Chroma == Grey {
		d.Planes = d.planes[:1]
	}
	for c := range d.Planes {
		p, shift := &d.Planes[c], d.shift(c)
		p.Width, p.Height = s.Coded.X>>shift.X, s.Coded.Y>>shift.Y
		p.Samples = scale.Resize(p.Samples, p.Width*p.Height)
	}
	d.across = d.treesIn(s.Coded.X)
	d.trees = scale.Zeroed(d.trees, d.across*d.treesIn(s.Coded.Y))
	d.cells = scale.Zeroed(d.cells, s.Coded.X>>cellLog*(s.Coded.Y>>cellLog))
	d.parameters = map[int]*parameters{}
	d.done = 0
	d.slice = nil
}

func (s *sequence) treesIn(length int) int { return (length + 1<<s.tree - 1) >> s.tree }

// shift returns by how many bits a plane is smaller than the picture.
func (s *sequence) shift(plane int) image.Point {
	if plane == 0 {
		return image.Point{}
	}
	return s.Chroma.Shift()
}

func (d *Decoder) read(ctx context.Context, unit []byte) error {
	kind := kindOf(unit)
	if kind < 0 || kind > lastSliceUnit && kind != parametersUnit {
		return ctx.Err()
	}
	d.body = unescape(scale.Resize(d.body, len(unit))[:0], unit)
	r := bitstream.New(d.body)
	if kind != parametersUnit {
		return d.readSegment(ctx, r, kind)
	}
	id := small(r)
	p, err := readParameters(r)
	if err != nil {
		return err
	}
	d.parameters[id] = p
	return ctx.Err()
}

// readSegment reads a slice segment, which must start where the one before it ended.
func (d *Decoder) readSegment(ctx context.Context, r *bitstream.Reader, kind int) error {
	first := r.Flag()
	if firstRandomAccess <= kind && kind <= lastRandomAccess {
		r.Skip(1)
	}
	p := d.parameters[small(r)]
	if p == nil || first != (d.done == 0) || first && !d.layTiles(p) {
		return errHeader
	}
	dependent := !first && p.dependentSlices && r.Flag()
	if !first && r.Bits(indexBits(len(d.trees))) != int(d.order[d.done]) {
		return errData
	}
	if !dependent {
		s, err := readSlice(r, kind, d.sequence, p)
		if err != nil {
			return err
		}
		s.number = d.done + 1
		d.slice = s
		d.area++
		d.startAfresh()
	}
	p.skipToData(r)
	if r.Overrun() || !d.start(r.Rest()) {
		return errData
	}
	return d.readTrees(ctx)
}

// layTiles works out the order of the trees (section 6.5.1), and reports whether it can.
func (d *Decoder) layTiles(p *parameters) bool {
	columns, rows := p.columns.bounds(d.across), p.rows.bounds(len(d.trees)/d.across)
	if columns == nil || rows == nil {
		return false
	}
	d.order = scale.Resize(d.order, len(d.trees))[:0]
	for tile := range p.columns.count * p.rows.count {
		column, row := tile%p.columns.count, tile/p.columns.count
		for y := rows[row]; y < rows[row+1]; y++ {
			for x := columns[column]; x < columns[column+1]; x++ {
				d.trees[y*d.across+x] = tree{tile: tile, tileLeft: columns[column]}
				d.order = append(d.order, int32(y*d.across+x))
			}
		}
	}
	return true
}

func (d *Decoder) startAfresh() {
	d.models.reset(d.slice.qp)
	d.blocks.qp = d.slice.qp
}

// readTrees follows section 7.3.8.1.
func (d *Decoder) readTrees(ctx context.Context) error {
	for first := true; d.done < len(d.trees); first = false {
		if err := ctx.Err(); err != nil {
			return err
		}
		at := int(d.order[d.done])
		t := &d.trees[at]
		x, y := at%d.across, at/d.across
		newTile := d.done > 0 && t.tile != d.trees[d.order[d.done-1]].tile
		newRow := d.slice.wavefronts && x == t.tileLeft
		if !first && (newTile || newRow) && (!d.ends() || !d.start(d.rest())) {
			return errData
		}
		if newTile {
			d.area++
		}
		if newTile || newRow {
			d.startAfresh()
		}
		if newRow && d.sees(x+1, y-1) {
			d.models = d.saved
		}
		t.slice = d.slice
		t.area = d.area
		d.readOffsets(x, y)
		d.readCodingTree(x<<d.tree, y<<d.tree, d.tree)
		if x == t.tileLeft+1 {
			d.saved = d.models
		}
		d.done++
		ended := d.ends()
		if d.blocks.failed || d.used() > len(d.data) {
			d.blocks.failed = false
			return errData
		}
		if ended {
			return nil
		}
	}
	return errData
}

// sees reports whether the tree in a column and a row is decoded, and in the current area.
func (d *Decoder) sees(x, y int) bool {
	return x >= 0 && y >= 0 && x < d.across && d.trees[y*d.across+x].area == d.area
}

func (d *Decoder) treeAt(x, y int) *tree { return &d.trees[y>>d.tree*d.across+x>>d.tree] }

func (d *Decoder) cellAt(x, y int) *cell {
	return &d.cells[y>>cellLog*(d.Coded.X>>cellLog)+x>>cellLog]
}
