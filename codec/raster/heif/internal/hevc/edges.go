package hevc

import "context"

// The deblocking filter of section 8.7.2. Between intra blocks, every edge has strength 2.

// noteEdges marks the left and the top of a block for smoothing.
func (d *Decoder) noteEdges(x, y, log int) {
	const inCell = 1<<cellLog - 1
	if d.slice.filter.off || (x|y)&inCell != 0 {
		return
	}
	own := d.treeAt(x, y)
	left := x > 0 && joins(d.treeAt(x-1, y), own)
	top := y > 0 && joins(d.treeAt(x, y-1), own)
	for i := 0; i < 1<<log; i += 1 << cellLog {
		d.cellAt(x, y+i).leftEdge = left
		d.cellAt(x+i, y).topEdge = top
	}
}

// joins reports whether filters may reach from one decoded tree into another.
func joins(a, b *tree) bool {
	if a.area == b.area {
		return true
	}
	later := a.slice
	if b.slice.number > later.number {
		later = b.slice
	}
	return (a.slice == b.slice || later.filter.acrossSlices) && (a.tile == b.tile || later.filterAcrossTiles)
}

// thresholds is the column for tc in table 8-12.
var thresholds = [maxQP + 3]uint8{
	18: 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 13, 14, 16, 18, 20, 22, 24,
}

// flatness is the column for beta in table 8-12.
func flatness(qp int) int {
	if qp < 16 {
		return 0
	}
	return max(qp-10, 2*qp-38)
}

// An edge is where two cells meet, in one plane.
type edge struct {
	samples       []uint16
	at            int // the first sample past the edge
	across, along int
	// limit is how far a sample may move, and top the highest that it may be.
	limit, top int
	// The samples on one side may have to stay as they are.
	keepsBefore, keepsAfter bool
}

// smoothEdges smooths all vertical edges, and then all horizontal ones.
func (d *Decoder) smoothEdges(ctx context.Context) {
	const side = 1 << cellLog
	for _, vertical := range []bool{true, false} {
		for y := 0; y < d.Coded.Y && ctx.Err() == nil; y += side {
			for x := 0; x < d.Coded.X; x += side {
				switch c := d.cellAt(x, y); {
				case vertical && c.leftEdge:
					d.smoothEdge(x, y, d.cellAt(x-1, y), true)
				case !vertical && c.topEdge:
					d.smoothEdge(x, y, d.cellAt(x, y-1), false)
				}
			}
		}
	}
}

func (d *Decoder) smoothEdge(x, y int, before *cell, vertical bool) {
	const side = 1 << cellLog
	after, s := d.cellAt(x, y), d.treeAt(x, y).slice
	qp := (int(before.qp) + int(after.qp) + 1) >> 1
	for c := range d.Planes {
		p, shift := &d.Planes[c], d.shift(c)
		u, v := x>>shift.X, y>>shift.Y
		e := edge{
			samples: p.Samples, at: v*p.Width + u, across: p.Width, along: 1,
			top: 1<<d.Depth - 1, keepsBefore: before.unfiltered, keepsAfter: after.unfiltered,
		}
		position, length := v, side>>shift.X
		if vertical {
			e.across, e.along = 1, p.Width
			position, length = u, side>>shift.Y
		}
		if position%side != 0 {
			return
		}
		own := qp
		if c > 0 {
			own = d.chromaQP(qp + s.chromaOffsets[c-1])
		}
		e.limit = int(thresholds[clamp(own+2+s.filter.tcOffset, 0, len(thresholds)-1)]) << (d.Depth - 8)
		switch {
		case e.limit == 0:
		case c > 0:
			e.smoothChroma(length)
		default:
			beta := flatness(clamp(qp+s.filter.betaOffset, 0, maxQP)) << (d.Depth - 8)
			e.smoothLuma(e.at, beta)
			e.smoothLuma(e.at+4*e.along, beta)
		}
	}
}

// A side is four samples, from an edge outwards.
type side struct{ a, b, c, d int }

func (e *edge) side(at, step int) side {
	return side{int(e.samples[at]), int(e.samples[at+step]), int(e.samples[at+2*step]), int(e.samples[at+3*step])}
}

func (e *edge) sides(at int) (before, after side) {
	return e.side(at-e.across, -e.across), e.side(at, e.across)
}

func (s side) bend() int { return distance(s.a+s.c, 2*s.b) }

// smoothLuma smooths four lines across the edge.
func (e *edge) smoothLuma(at, beta int) {
	p0, q0 := e.sides(at)
	p3, q3 := e.sides(at + 3*e.along)
	bendBefore, bendAfter := p0.bend()+p3.bend(), q0.bend()+q3.bend()
	if bendBefore+bendAfter >= beta {
		return
	}
	flat := func(p, q side) bool {
		return 2*(p.bend()+q.bend()) < beta>>2 && distance(p.d, p.a)+distance(q.a, q.d) < beta>>3 &&
			distance(p.a, q.a) < (5*e.limit+1)>>1
	}
	strong, nearlyStraight := flat(p0, q0) && flat(p3, q3), (beta+beta>>1)>>3
	for range 4 {
		p, q := e.sides(at)
		change := (9*(q.a-p.a) - 3*(q.b-p.b) + 8) >> 4
		switch {
		case strong:
			e.blend(at-e.across, -e.across, p, q, e.keepsBefore)
			e.blend(at, e.across, q, p, e.keepsAfter)
		case distance(change, 0) < 10*e.limit:
			change = clamp(change, -e.limit, e.limit)
			e.nudge(at-e.across, -e.across, p, change, bendBefore < nearlyStraight, e.keepsBefore)
			e.nudge(at, e.across, q, -change, bendAfter < nearlyStraight, e.keepsAfter)
		}
		at += e.along
	}
}

// blend is the strong filter, for one side.
func (e *edge) blend(at, step int, own, other side, keeps bool) {
	if keeps {
		return
	}
	near := func(v, old int) uint16 { return uint16(clamp(v, old-2*e.limit, old+2*e.limit)) }
	middle := own.b + own.a + other.a
	e.samples[at] = near((own.c+2*middle+other.b+4)>>3, own.a)
	e.samples[at+step] = near((own.c+middle+2)>>2, own.b)
	e.samples[at+2*step] = near((2*own.d+3*own.c+middle+4)>>3, own.c)
}

// nudge is the weak filter, for one side.
func (e *edge) nudge(at, step int, own side, change int, movesSecond, keeps bool) {
	if keeps {
		return
	}
	e.samples[at] = uint16(clamp(own.a+change, 0, e.top))
	if movesSecond {
		second := clamp(((own.c+own.a+1)>>1-own.b+change)>>1, -(e.limit >> 1), e.limit>>1)
		e.samples[at+step] = uint16(clamp(own.b+second, 0, e.top))
	}
}

func (e *edge) smoothChroma(length int) {
	for i := range length {
		at := e.at + i*e.along
		p, q := e.sides(at)
		change := clamp((4*(q.a-p.a)+p.b-q.b+4)>>3, -e.limit, e.limit)
		e.nudge(at-e.across, 0, p, change, false, e.keepsBefore)
		e.nudge(at, 0, q, -change, false, e.keepsAfter)
	}
}
