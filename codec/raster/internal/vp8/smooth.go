package vp8

import "github.com/axialdb/axialdb/codec/raster/internal/pixels"

// A strength says which steps between blocks are smoothed (RFC 6386, section 15).
type strength struct {
	edge     int32 // the most across an edge inside a macroblock; zero turns smoothing off
	interior int32 // the most between neighbours on either side
	busy     int32 // a step beside the edge that is above this narrows the filter
}

func newStrength(level, sharpness int) strength {
	if level <= 0 {
		return strength{}
	}
	level = min(level, 63)
	interior := level
	if sharpness > 0 {
		interior = min(level>>((sharpness+3)/4), 9-sharpness)
	}
	interior = max(interior, 1)
	s := strength{edge: int32(2*level + interior), interior: int32(interior)}
	switch {
	case level >= 40:
		s.busy = 2
	case level >= 15:
		s.busy = 1
	}
	return s
}

// smoothRow smooths the left and then the upper edges of each block in the current macroblocks.
func (d *Decoder) smoothRow() {
	planes := d.planes[:]
	if d.simpleFilter {
		planes = planes[:1]
	}
	for i := range planes {
		p := &planes[i]
		for x := range d.columns {
			c := &d.columns[x]
			if c.strength.edge > 0 {
				d.smoothEdges(p, c, p.at(p.side*x, 0), 1, p.stride, x > 0)
				d.smoothEdges(p, c, p.at(p.side*x, 0), p.stride, 1, d.rowsDone > 0)
			}
		}
	}
}

// smoothEdges smooths a macroblock's parallel edges. Samples lie across and along them by the given steps.
func (d *Decoder) smoothEdges(p *plane, c *column, first, across, along int, hasOuter bool) {
	for offset := 0; offset < p.side; offset += 4 {
		outer := offset == 0
		if outer && hasOuter || !outer && c.inner {
			e := edge{strength: c.strength, outer: outer, simple: d.simpleFilter, across: across}
			if outer {
				e.edge += 4
			}
			for i := range p.side {
				e.smooth(p.samples, first+offset*across+i*along)
			}
		}
	}
}

type edge struct {
	strength
	outer, simple bool
	across        int
}

func distance(a, b int32) int32 { return max(a-b, b-a) }
func signed(v int32) int32      { return min(max(v, -128), 127) }

// smooth changes up to three samples on each side of the edge that lies before sample at.
func (e *edge) smooth(s []uint8, at int) {
	step := e.across
	p1, p0, q0, q1 := int32(s[at-2*step]), int32(s[at-step]), int32(s[at]), int32(s[at+step])
	if p0 == q0 && p1 == q1 || 2*distance(p0, q0)+distance(p1, q1)/2 > e.edge {
		return
	}
	narrow := e.simple
	p3, p2, q2, q3 := int32(s[at-4*step]), int32(s[at-3*step]), int32(s[at+2*step]), int32(s[at+3*step])
	if !e.simple {
		beside := max(distance(p1, p0), distance(q1, q0))
		if max(beside, distance(p3, p2), distance(p2, p1), distance(q3, q2), distance(q2, q1)) > e.interior {
			return
		}
		narrow = beside > e.busy
	}
	w := 3 * (q0 - p0)
	if narrow || e.outer {
		w += signed(p1 - q1)
	}
	w = signed(w)
	if e.outer && !narrow {
		near, middle, far := (27*w+63)>>7, (18*w+63)>>7, (9*w+63)>>7
		s[at-3*step], s[at-2*step], s[at-step] = pixels.Clamp(p2+far), pixels.Clamp(p1+middle), pixels.Clamp(p0+near)
		s[at], s[at+step], s[at+2*step] = pixels.Clamp(q0-near), pixels.Clamp(q1-middle), pixels.Clamp(q2-far)
		return
	}
	change := min(w+4, 127) >> 3
	s[at-step], s[at] = pixels.Clamp(p0+min(w+3, 127)>>3), pixels.Clamp(q0-change)
	if !narrow {
		change = (change + 1) >> 1
		s[at-2*step], s[at+step] = pixels.Clamp(p1+change), pixels.Clamp(q1-change)
	}
}
