package jpeg

import (
	"cmp"
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A scan codes some coefficients of some components.
type scan struct {
	parts       []part
	from, to    int    // the band of coefficients
	band        uint64 // the same, as a set
	shift       uint8  // the lowest bit coded
	refines     bool
	emptyBlocks int32 // left in the current run of blocks with nothing new
}

// A part is one component's share of a scan.
type part struct {
	*component
	dc, ac       *table
	across, down int // blocks in each unit
	predictor    int16
}

var errBadScan = fault.Damaged("bad scan header")

// readScan reads a scan and returns the file after it. It skips a scan that the
// chosen size does not need.
func (d *decoder) readScan(body, rest []byte) ([]byte, error) {
	if len(body) < 6 || body[0] > 4 || len(body) != 4+2*int(body[0]) {
		return nil, errBadScan
	}
	sc := scan{to: 63, parts: d.parts[:0]}
	selectors, tail := body[1:len(body)-3], body[len(body)-3:]
	if d.progressive {
		sc.from, sc.to, sc.shift, sc.refines = int(tail[0]), int(tail[1]), tail[2]&15, tail[2]>>4 != 0
		if sc.from > sc.to || sc.to > 63 || sc.shift > 13 || sc.from == 0 && sc.to > 0 || sc.from > 0 && body[0] > 1 {
			return nil, errBadScan
		}
	}
	sc.band = uint64(2)<<sc.to - uint64(1)<<sc.from
	for ; len(selectors) > 0; selectors = selectors[2:] {
		c := d.claim(selectors[0], &sc)
		if c == nil || selectors[1]&0xcc != 0 {
			return nil, errBadScan
		}
		if err := d.start(c, &sc); err != nil {
			return nil, err
		}
		if sc.from > 0 && !d.readsAC(c.side) {
			return rest, nil
		}
		p := part{component: c, across: c.h, down: c.v}
		if err := d.chooseTables(&p, &sc, selectors[1]>>4, selectors[1]&3); err != nil {
			return nil, err
		}
		sc.parts = append(sc.parts, p)
	}
	return d.readUnits(&sc, rest)
}

// claim returns the first component with the id that is not yet in the scan.
// Some encoders give all components the same id.
func (d *decoder) claim(id byte, sc *scan) *component {
	for i := range d.planes {
		c := &d.planes[i]
		if c.id == id && !slices.ContainsFunc(sc.parts, func(p part) bool { return p.component == c }) {
			return c
		}
	}
	return nil
}

// start notes what the scan adds to a component.
func (d *decoder) start(c *component, sc *scan) error {
	first := sc.from == 0 && !sc.refines
	if first != (c.meanScans == 0) || sc.from == 0 && c.meanScans == maxMeanScans {
		return fault.Damaged("scans are missing or out of order")
	}
	if first {
		if !d.hasQuantiser[c.quantiser] {
			return fault.Damaged("a quantisation table is missing")
		}
		c.steps = d.quantisers[c.quantiser]
	}
	if sc.from == 0 {
		c.meanScans++
	}
	if sc.shift == 0 {
		c.finished |= sc.band
	}
	return nil
}

func (d *decoder) chooseTables(p *part, sc *scan, dc, ac byte) error {
	p.dc, p.ac = &d.tables[0][dc], &d.tables[1][ac]
	if sc.from > 0 {
		return p.ac.build(d.definitions[1][ac], forProgressiveAC)
	}
	if sc.refines {
		return nil
	}
	if err := p.dc.build(d.definitions[0][dc], forDC); err != nil || d.progressive {
		return err
	}
	if err := p.ac.build(d.definitions[1][ac], forSequentialAC); err != nil {
		return err
	}
	if p.stored == 1 {
		p.ac.buildSkip()
	}
	return nil
}

// readUnits reads a scan's coded data and returns the file after it.
func (d *decoder) readUnits(sc *scan, file []byte) ([]byte, error) {
	across, down := d.units()
	if len(sc.parts) == 1 {
		p := &sc.parts[0]
		p.across, p.down = 1, 1
		across, down = ceilDiv(d.width*p.h, 8*d.maxH), ceilDiv(d.height*p.v, 8*d.maxV)
	}
	r := &d.reader
	file = r.load(d.ctx, file)
	restarts, untilRestart := 0, cmp.Or(d.restartInterval, math.MaxInt)
	lastBits := 0 // in the latest whole unit
	for y := range down {
		if d.ctx.Err() != nil {
			return nil, d.ctx.Err()
		}
		row := y
		if d.oneScan {
			row = 0
		}
		for x := 0; x < across; {
			if untilRestart == 0 {
				rest, err := d.restart(sc, file, restarts)
				if err != nil {
					return file, d.endEarly(sc, file, shortfall{x, y, across, down, lastBits}, err)
				}
				file, restarts, untilRestart = rest, restarts+1, d.restartInterval
			}
			before := r.left()
			units := 1
			var ok bool
			if sc.from == 0 && !sc.refines {
				ok = d.readUnit(sc, x, row)
			} else {
				units, ok = d.readSome(sc, x, row, min(across-x, untilRestart))
			}
			if !ok || r.left() < 0 {
				return file, d.endEarly(sc, file, shortfall{x + units, y, across, down, lastBits}, d.failure(file, y, down))
			}
			x, untilRestart, lastBits = x+units, untilRestart-units, before-r.left()
		}
		if d.oneScan {
			d.output(0)
		}
	}
	if !d.cropped && !r.endsCleanly() {
		return nil, errMisaligned
	}
	return file, nil
}

// A shortfall is where the data of a scan ran out.
type shortfall struct {
	x, y         int // the first unit that has none
	across, down int
	unitBits     int // what the last whole unit took
}

// few reports whether only a few bytes seem to be missing, and a corner of the picture.
func (s shortfall) few() bool {
	const maxBits, share = 8 * 32, 64
	all := s.across * s.down
	missing := all - s.y*s.across - s.x
	return missing <= max(all/share, min(all/8, 1)) && missing*s.unitBits <= maxBits
}

// endEarly returns the error, unless the scan merely ends a few bytes early.
// Some encoders fail to flush their last bits, and viewers show such a file. As in
// libjpeg, the unit that is cut goes on in zeros, and those after it get nothing.
func (d *decoder) endEarly(sc *scan, file []byte, s shortfall, err error) error {
	marker, _ := nextMarker(file)
	if d.reader.left() >= 8 || standsAlone(marker) {
		return err
	}
	// A scan that adds one bit is not even read at a reduced size, if the end is marked.
	if !s.few() && (!sc.refines || marker != eoi) {
		return err
	}
	for x, y := s.x, s.y; d.oneScan && y < s.down; x, y = 0, y+1 {
		for _, p := range sc.parts {
			for row := range slices.Chunk(p.coefficients, p.columns*p.stored) {
				clear(row[x*p.across*p.stored:])
			}
		}
		d.output(0)
	}
	return nil
}

var errMisaligned = fault.Damaged("the coded data does not fit the picture")

func (d *decoder) failure(file []byte, y, down int) error {
	// An invalid code in the last two bytes is the start of one that is cut.
	if marker, _ := nextMarker(file); d.reader.left() < 16 && marker == endOfFile {
		return fault.ErrCutOff
	}
	return fault.Damaged("the coded data breaks %d%% of the way down the picture", 100*y/down)
}

// restart moves past restart marker number n.
func (d *decoder) restart(sc *scan, file []byte, n int) ([]byte, error) {
	switch marker, rest := nextMarker(file); {
	case marker == endOfFile:
		return nil, fault.ErrCutOff
	case marker != rst0+byte(n%8):
		return nil, fault.Damaged("a restart marker is missing")
	case !d.reader.endsCleanly():
		return nil, errMisaligned
	default:
		sc.emptyBlocks = 0
		for i := range sc.parts {
			sc.parts[i].predictor = 0
		}
		return d.reader.load(d.ctx, rest), nil
	}
}

// readSome reads at least one and up to most units of a scan that is not its components' first.
// It returns how many, and whether their codes were valid.
func (d *decoder) readSome(sc *scan, x, y, most int) (units int, ok bool) {
	if sc.from == 0 {
		const withinSlack = 256
		units = min(most, withinSlack)
		d.refineMeans(sc, x, y, units)
		return units, true
	}
	r, p := &d.reader, &sc.parts[0]
	at := y*p.columns + x
	if sc.emptyBlocks > 0 {
		units = min(int(sc.emptyBlocks), most)
		if sc.refines {
			units = d.refineRun(sc, p, at, units)
		}
		sc.emptyBlocks -= int32(units)
		return units, true
	}
	if sc.refines {
		ok = r.refineAC(sc, p.ac, d.block(p, at), &p.nonzero[at])
	} else {
		ok = r.firstAC(sc, p.ac, d.block(p, at), &p.nonzero[at])
	}
	d.keep(p, at)
	return 1, ok
}

// refineMeans reads one more bit of the mean of each block in some units of a row.
func (d *decoder) refineMeans(sc *scan, x, y, units int) {
	c, data := d.reader.cursor, d.reader.data
	for end := x + units; x < end; x++ {
		for i := range sc.parts {
			p := &sc.parts[i]
			for v := range p.down {
				first := (y*p.down+v)*p.columns + x*p.across
				for at := first; at < first+p.across; at++ {
					if c.held == 0 {
						c = c.refill(data)
					}
					p.coefficients[at*p.stored] |= int16(c.window>>63) << (sc.shift & 15)
					c = c.drop(1)
				}
			}
		}
	}
	d.reader.cursor = c
}

// refineRun corrects the known coefficients of some blocks. It returns how many blocks
// it has passed, which is fewer if the data runs out.
func (d *decoder) refineRun(sc *scan, p *part, first, blocks int) int {
	band := sc.band
	for i, nonzero := range p.nonzero[first:][:blocks] {
		if nonzero&band == 0 {
			continue
		}
		d.reader.correct(d.block(p, first+i), nonzero&band, 1<<sc.shift)
		d.keep(p, first+i)
		if d.reader.left() < 0 {
			return i + 1
		}
	}
	return blocks
}

// block returns the place for a block's coefficients. After changing them, call keep.
func (d *decoder) block(p *part, at int) *block {
	if p.stored == 64 {
		return (*block)(p.coefficients[64*at:])
	}
	for i := 0; p.stored == line && i < line; i++ {
		d.unkept[i*p.lineStep] = p.coefficients[line*at+i]
	}
	return &d.unkept
}

func (d *decoder) keep(p *part, at int) {
	for i := 0; p.stored == line && i < line; i++ {
		p.coefficients[line*at+i] = d.unkept[i*p.lineStep]
	}
}

// readUnit reads a unit of the first scan of some components.
func (d *decoder) readUnit(sc *scan, x, y int) bool {
	r := &d.reader
	for i := range sc.parts {
		p := &sc.parts[i]
		first := y*p.down*p.columns + x*p.across
		for range p.down {
			for at := first; at < first+p.across; at++ {
				var ok bool
				switch {
				case d.progressive:
					ok = r.difference(p)
					p.coefficients[at*p.stored] = p.predictor << (sc.shift & 15)
				case p.stored == line:
					ok = r.difference(p) && sequentialAC(r, p.ac, d.block(p, at))
					d.unkept[0] = p.predictor
					d.keep(p, at)
				case p.stored == 1:
					ok = r.difference(p) && skipAC(r, p.ac)
					p.coefficients[at] = p.predictor
				default:
					b := (*block)(p.coefficients[64*at:])
					ok = r.difference(p) && sequentialAC(r, p.ac, b)
					b[0] = p.predictor
				}
				if !ok {
					return false
				}
			}
			first += p.columns
		}
	}
	return true
}
