package hevc

import (
	"math"
	"math/bits"
)

// coefficients are those of one block. Between blocks, all values are zero.
type coefficients struct {
	values        woven
	rows, columns int // how many may have a value other than zero

	halfway, samples matrix // the block after each pass of the transform
}

// A residual is the state of reading one block's coefficients (section 7.3.8.11). They
// come in groups of 4 by 4, from the last that is not zero back to the first.
type residual struct {
	block
	order  int
	chroma int // 1 for a plane of chroma
	// oneState chooses the model that says whether a level is above one.
	oneState int

	// A level times its weight and the gain, shifted down, is a coefficient.
	list  *scalingList // nil if all weights are in the gain
	gain  int64
	shift uint
}

func (d *Decoder) addResidual(b block) {
	r := residual{block: b, chroma: min(b.plane, 1), oneState: 1}
	lossless := d.blocks.lossless
	skipped := !lossless && b.log <= d.slice.maxSkipped && d.flag(skipModel+r.chroma)
	if b.log == 2 || b.log == 3 && (b.plane == 0 || d.Chroma == Chroma444) {
		switch {
		case distance(b.mode, horizontalMode) <= 4:
			r.order = vertical
		case distance(b.mode, verticalMode) <= 4:
			r.order = horizontal
		}
	}
	d.setScaling(&r, skipped)
	d.readGroups(&r)
	switch {
	case lossless:
		d.addUntransformed(b, 0, 0)
	case skipped:
		d.addUntransformed(b, 5+b.log, 20-d.Depth)
	default:
		d.addTransformed(b)
	}
}

func distance(a, b int) int { return max(a-b, b-a) }

// setScaling follows section 8.6.3.
func (d *Decoder) setScaling(r *residual, skipped bool) {
	const flatWeight = 16
	if d.blocks.lossless {
		r.gain, r.shift = 2, 1
		return
	}
	qp := d.planeQP(r.plane)
	r.gain = [...]int64{40, 45, 51, 57, 64, 72}[qp%6] << (qp / 6)
	r.shift = uint(d.Depth + r.log - 5)
	switch {
	case d.scaling == nil || skipped && r.log > 2:
		r.gain *= flatWeight
	case d.slice.scaling != nil:
		r.list = &d.slice.scaling[r.log-2][r.plane]
	default:
		r.list = &d.scaling[r.log-2][r.plane]
	}
}

// readLast returns the column and the row of the last coefficient.
func (d *Decoder) readLast(r *residual) (x, y int) {
	offset, shift := 3*(r.log-2)+(r.log-1)>>2, (r.log+1)>>2
	if r.plane > 0 {
		offset, shift = 15, r.log-2
	}
	prefix := func(first int) (n int) {
		for n < 2*r.log-1 && d.flag(first+offset+n>>shift) {
			n++
		}
		return n
	}
	whole := func(prefix int) int {
		if prefix < 4 {
			return prefix
		}
		n := prefix/2 - 1
		return (2+prefix&1)<<n + d.plain(n)
	}
	x, y = prefix(lastXModel), prefix(lastYModel)
	x, y = whole(x), whole(y)
	if r.order == vertical {
		return y, x
	}
	return x, y
}

// ranks is the inverse of scans, for places 8 to a row.
var ranks = func() (all [4][3][64]uint8) {
	for log := range all {
		for order := range all[log] {
			for i, at := range scans[log][order] {
				all[log][order][8*at.y+at.x] = uint8(i)
			}
		}
	}
	return all
}()

// nonZeroModels gives the model for each rank in a group (section 9.3.4.2.5): by the order,
// and by which of the groups to the right and below are coded. The fifth is for a block of 4.
var nonZeroModels = func() (all [3][5][16]uint8) {
	smallest := [16]uint8{0, 1, 4, 5, 2, 3, 4, 5, 6, 6, 8, 8, 7, 7, 8, 8}
	for order := range all {
		for i, at := range scans[2][order] {
			all[order][0][i] = [...]uint8{2, 1, 1, 0, 0, 0, 0}[at.x+at.y]
			all[order][1][i] = 2 - min(at.y, 2)
			all[order][2][i] = 2 - min(at.x, 2)
			all[order][3][i] = 2
			all[order][4][i] = smallest[4*at.y+at.x]
		}
	}
	return all
}()

// A group is the coefficients of 4 by 4 frequencies that are not zero.
type group struct {
	index  int // in the order of the scan
	corner place
	count  int
	ranks  [17]uint8 // the highest first; one more is spare
}

func (d *Decoder) readGroups(r *residual) {
	x, y := d.readLast(r)
	last := int(ranks[r.log-2][r.order][y/4*8+x/4])
	var coded [9]uint16 // a bit for each group, by rows
	for i := last; i >= 0; i-- {
		at := scans[r.log-2][r.order][i]
		beside := int(coded[at.y]>>(at.x+1)&1 | coded[at.y+1]>>at.x&1<<1)
		g, next := group{index: i, corner: place{4 * at.x, 4 * at.y}}, 15
		inner := 0 < i && i < last
		if inner && !d.flag(groupModel+2*r.chroma+min(beside, 1)) {
			continue
		}
		if i == last {
			g.ranks[0] = ranks[2][r.order][y%4*8+x%4]
			g.count = 1
			next = int(g.ranks[0]) - 1
		}
		coded[at.y] |= 1 << at.x
		d.readNonZero(r, &g, next, beside, inner)
		if g.count > 0 {
			d.readLevels(r, &g)
		}
	}
}

// readNonZero finds the coefficients from a rank down. An inner group has at least one.
func (d *Decoder) readNonZero(r *residual, g *group, from, beside int, inner bool) {
	first := nonZeroModel + 27*r.chroma
	base := first
	switch {
	case r.log == 2:
		beside = 4
	case r.log == 3 && (r.plane > 0 || r.order == diagonal):
		base += 9
	case r.log == 3:
		base += 15
	default:
		base += 21 - 9*r.chroma
	}
	if r.plane == 0 && g.index > 0 {
		base += 3
	}
	models, count := &nonZeroModels[r.order][beside], g.count
	for rank := from; rank > 0; rank-- {
		g.ranks[count] = uint8(rank)
		count += d.bit(base + int(models[rank&15]))
	}
	g.ranks[count] = 0
	switch {
	case from < 0:
	case inner && count == 0:
		count = 1
	case g.index == 0:
		count += d.bit(first)
	default:
		count += d.bit(base + int(models[0]))
	}
	g.count = count
}

// mostFlagged is how many of a group's levels have a flag that says they are above one.
const mostFlagged = 8

// readFlags returns the least that each level can be, and a bit for each that may be more.
func (d *Decoder) readFlags(r *residual, g *group, levels *[16]int) (open uint) {
	set := 0
	if g.index > 0 && r.plane == 0 {
		set = 2
	}
	if r.oneState == 0 {
		set++
	}
	first, state := aboveOneModel+16*r.chroma+4*set, 1
	for i := range min(g.count, mostFlagged) {
		above := d.bit(first + state)
		levels[i] = above
		open |= uint(above) << i
		state = int([8]uint8{0, 2, 3, 3}[(4*above+state)&7])
	}
	r.oneState = state
	if open != 0 {
		i := bits.TrailingZeros(open)
		above := d.bit(aboveTwoModel + 4*r.chroma + set)
		levels[i] += above
		open ^= uint(1-above) << i
	}
	return open | math.MaxUint16>>mostFlagged<<mostFlagged
}

func (d *Decoder) readLevels(r *residual, g *group) {
	var aboveOne [16]int
	open := d.readFlags(r, g, &aboveOne)
	signCount := g.count
	hidden := d.slice.hidesSigns && !d.blocks.lossless && g.ranks[0]-g.ranks[g.count-1] > 3
	if hidden {
		signCount--
	}
	signs := d.plain(signCount) << (16 - signCount)
	c, scan := &d.blocks.coefficients, scans[2][r.order]
	rice, sum := 0, 0
	for i, rank := range g.ranks[:g.count] {
		level := 1 + aboveOne[i]
		if open>>i&1 != 0 {
			level += d.readRemainder(rice)
			if level > 3<<rice {
				rice = min(rice+1, 4)
			}
		}
		sum += level
		negative := signs >> (15 - i) & 1
		if i == signCount { // the hidden sign is in the parity of the sum
			negative = sum & 1
		}
		x, y := int(g.corner.x+scan[rank].x), int(g.corner.y+scan[rank].y)
		gain := r.gain
		if r.list != nil {
			gain *= r.list.weight(x, y, r.log)
		}
		value := (int64((level^-negative)+negative)*gain + 1<<(r.shift-1)) >> r.shift
		*c.values.at(y, x) = int16(clamp(value, math.MinInt16, math.MaxInt16))
		c.rows = max(c.rows, y+1)
		c.columns = max(c.columns, x+1)
	}
}

// readRemainder follows section 9.3.3.11.
func (d *Decoder) readRemainder(rice int) int {
	prefix := d.unary(leastAhead)
	if prefix <= 3 {
		return prefix<<rice + d.plain(rice)
	}
	if prefix == leastAhead {
		prefix += d.unary(3)
	}
	n := prefix - 3 + rice
	if n > leastAhead { // no level has so many bits
		d.blocks.failed = true
		return 0
	}
	return (1<<(prefix-3)+2)<<rice + d.plain(n)
}
