// Package scale resizes a plane that arrives row by row. It reduces by exact
// area averaging and enlarges by interpolation, in integers, rounding once.
package scale

import (
	"cmp"
	"image"
)

// ProbeSide is the side of the grid of unaveraged samples that a Scaler keeps.
const ProbeSide = 48

// A Scaler resizes one plane of up to four interleaved 8-bit channels. The zero value is
// ready for Reset, which reuses its memory.
type Scaler struct {
	// Out is the resized plane, and Probes holds the samples at the centres of
	// a grid of ProbeSide cells a side. Both are complete once Done.
	Out, Probes []uint8

	y            Axis
	channels     int
	across, down filter
	divisor      divisor
	probeColumns [ProbeSide]int
	sums         []int32 // the weighted rows of the current output row
	recent       []uint8 // when enlarging, a ring of the latest rows
	widened      []int32 // the same when enlarging both ways, once interpolated across
	rowsIn       int
	rowsOut      int
	rowsProbed   int
	nextProbed   int // the row that the next probes are in
	height       int // of the plane, in samples

	// narrower, if it is in use, takes each row first.
	narrower *Scaler
	narrows  bool
}

// Reset prepares to resize a plane with the given axes to width by height.
func (s *Scaler) Reset(x, y Axis, channels, width, height int) {
	s.ResetPart(x, y, channels, image.Pt(width, height), image.Rect(0, 0, width, height))
}

// maxEnlarged is the longest row that is enlarged downwards before it is reduced across.
// A longer one is reduced first and so rounded twice, or a ribbon would cost as much as
// if it had the height of the output.
const maxEnlarged = 1 << 14

// ResetPart is like Reset, but Out receives only a part of the resized plane.
func (s *Scaler) ResetPart(x, y Axis, channels int, size image.Point, part image.Rectangle) {
	s.narrows = x.Samples() > maxEnlarged && x.Samples() > 2*size.X && int64(y.Step)*int64(size.Y) > int64(y.Extent)
	if s.narrows {
		s.narrower = cmp.Or(s.narrower, new(Scaler))
		s.narrower.Reset(x, Pixels(1), channels, size.X, 1)
		x = Pixels(size.X)
	}
	width, height := part.Dx(), part.Dy()
	s.y, s.channels = y, channels
	s.rowsIn, s.rowsOut, s.rowsProbed = 0, 0, 0
	s.height, s.nextProbed = y.Samples(), y.centre(0, ProbeSide)
	s.across.reset(x, size.X, part.Min.X, part.Max.X)
	s.down.reset(y, size.Y, part.Min.Y, part.Max.Y)
	s.divisor = newDivisor(int64(s.across.total) * int64(s.down.total))
	for i := range s.probeColumns {
		s.probeColumns[i] = x.centre(i, ProbeSide) * channels
	}
	s.Out = Resize(s.Out, width*height*channels+growSlack)[:width*height*channels]
	s.Probes = Resize(s.Probes, ProbeSide*ProbeSide*channels)
	s.sums = Zeroed(s.sums, x.Samples()*channels+lanes)[:x.Samples()*channels]
	if s.down.enlarges {
		s.recent = Resize(s.recent, reach*len(s.sums)+growSlack)
	}
	if s.down.enlarges && s.across.enlarges {
		s.widened = Resize(s.widened, reach*(width*channels+growSlack))
	}
}

// Resize returns a slice of length n with any contents, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		// Some room to spare lets the next picture, of much the same size, reuse it.
		return make([]T, n, n+min(n/4, 1<<18))
	}
	return s[:n]
}

// Zeroed is like Resize, but the contents are zero.
func Zeroed[T any](s []T, n int) []T {
	clear(s[:min(n, cap(s))])
	return Resize(s, n)
}

// Done reports whether every row has been written.
func (s *Scaler) Done() bool { return s.rowsIn == s.height }

// Write takes the next row. It ignores padding: samples past the end of the
// row, and rows past the end of the plane.
func (s *Scaler) Write(row []uint8) {
	if s.Done() {
		return
	}
	if s.narrows {
		s.narrower.rowsIn, s.narrower.rowsOut = 0, 0
		s.narrower.Write(row)
		row = s.narrower.Out
	}
	row = row[:len(s.sums)]
	s.probe(row)
	switch {
	case s.across.identity && s.down.identity:
		s.keep(row)
	case s.down.enlarges && s.across.enlarges:
		s.grow(row)
	case s.down.enlarges:
		s.enlarge(row)
	default:
		s.reduce(row)
	}
	s.rowsIn++
}

// WriteAll takes every row of a plane whose rows start stride bytes apart.
func (s *Scaler) WriteAll(plane []uint8, stride int) {
	for !s.Done() {
		s.Write(plane[s.rowsIn*stride:])
	}
}

func (s *Scaler) probe(row []uint8) {
	for s.rowsIn == s.nextProbed {
		out, n := s.Probes[s.rowsProbed*ProbeSide*s.channels:], s.channels
		for c := range n {
			pick(out[c:], row[c:], &s.probeColumns, n)
		}
		s.rowsProbed++
		s.nextProbed = -1
		if s.rowsProbed < ProbeSide {
			s.nextProbed = s.y.centre(s.rowsProbed, ProbeSide)
		}
	}
}

// pick writes some samples of a row to every step-th place in dst. It is not inlined, as
// its loop would then run short of registers.
//
//go:noinline
func pick(dst, row []uint8, columns *[ProbeSide]int, step int) {
	at := 0
	for _, x := range columns {
		dst[at] = row[x]
		at += step
	}
}

// SkipProbes leaves Probes for the caller to fill.
func (s *Scaler) SkipProbes() { s.nextProbed = -1 }

// keep copies what is wanted of a row that needs no resizing.
func (s *Scaler) keep(row []uint8) {
	if s.rowsOut == len(s.down.taps) || int(s.down.taps[s.rowsOut].first) != s.rowsIn {
		return
	}
	size := len(s.across.taps) * s.channels
	copy(s.Out[s.rowsOut*size:][:size], row[int(s.across.taps[0].first)*s.channels:])
	s.rowsOut++
}

// reduce adds the row to the one or two output rows that it overlaps.
func (s *Scaler) reduce(row []uint8) {
	for s.rowsOut < len(s.down.taps) {
		t := s.down.taps[s.rowsOut]
		if int(t.first) > s.rowsIn {
			return
		}
		accumulate(s.sums, row, s.down.weights[int(t.from-t.first)+s.rowsIn])
		if t.last() > s.rowsIn {
			return
		}
		s.emit()
	}
}

// enlarge emits the output rows that were waiting for this row.
func (s *Scaler) enlarge(row []uint8) {
	slot := func(y int) []uint8 { return s.recent[y%reach*len(row):][:len(row)] }
	copy(slot(s.rowsIn), row)
	for s.rowsOut < len(s.down.taps) && s.down.taps[s.rowsOut].last() <= s.rowsIn {
		t := s.down.taps[s.rowsOut]
		for k, weight := range s.down.weights[t.from:t.to] {
			accumulate(s.sums, slot(int(t.first)+k), weight)
		}
		s.emit()
	}
}

// emit resizes the summed rows across, into the next output row.
func (s *Scaler) emit() {
	const spare = lanes - 1
	weigh(s.Out[s.rowsOut*len(s.across.taps)*s.channels:len(s.Out)+spare], s.sums[:len(s.sums)+spare], &s.across, s.channels, s.divisor)
	clear(s.sums)
	s.rowsOut++
}
