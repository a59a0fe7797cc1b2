package tiff

import (
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A faxReader expands the codings of ITU-T T.4 and T.6 to rows of bits, with 1
// for black. golang.org/x/image/ccitt lacks two that fax software writes: Group 3
// with fill bits, and two-dimensional Group 3.
type faxReader struct {
	bits         *bitstream.Reader
	width        int
	scheme       int
	mixed        bool  // in Group 3, a bit says how each row is coded
	edges, above []int // where the colour changes; rows start white
	row, pending []byte
}

func newFaxReader(coded []byte, width, scheme int, mixed bool) *faxReader {
	return &faxReader{bits: bitstream.New(coded), width: width, scheme: scheme, mixed: mixed, row: make([]byte, (width+7)/8)}
}

func (r *faxReader) Read(dst []byte) (int, error) {
	if len(r.pending) == 0 {
		if ok := r.readRow(); r.bits.Overrun() {
			return 0, fault.ErrCutOff
		} else if !ok {
			return 0, fault.Damaged("bad fax code")
		}
		r.draw()
	}
	n := copy(dst, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

func (r *faxReader) readRow() bool {
	r.above, r.edges = r.edges, r.above[:0]
	switch r.scheme {
	case faxGroup4:
		return r.readRelative()
	case faxRuns:
		r.bits.Align()
	case faxGroup3:
		const endOfLineZeros = 11
		if r.bits.Peek(endOfLineZeros) == 0 {
			for done := false; !done; {
				done = r.bits.Flag() || r.bits.Overrun()
			}
		}
		if r.mixed && !r.bits.Flag() {
			return r.readRelative()
		}
	}
	for x := 0; x < r.width; {
		var ok bool
		if x, ok = r.readRun(x); !ok {
			return false
		}
	}
	return true
}

// readRun reads a run that starts at x, and returns its end.
func (r *faxReader) readRun(x int) (int, bool) {
	table := &runCodes()[len(r.edges)%2]
	for {
		code := table[r.bits.Peek(longestCode)]
		r.bits.Skip(int(code.length))
		if x += int(code.run); code.length == 0 || x > r.width {
			return 0, false
		}
		if code.run < 64 {
			r.change(x)
			return x, true
		}
	}
}

// change notes an edge. Two at one place cancel.
func (r *faxReader) change(x int) {
	if last := len(r.edges) - 1; last >= 0 && r.edges[last] == x {
		r.edges = r.edges[:last]
	} else {
		r.edges = append(r.edges, x)
	}
}

// readRelative reads a row that is coded against the one above.
func (r *faxReader) readRelative() bool {
	edgeAbove := func(i int) int {
		if i < len(r.above) {
			return r.above[i]
		}
		return r.width
	}
	for x, next := -1, 0; x < r.width; {
		for edgeAbove(next) <= x {
			next++
		}
		match := next + (next+len(r.edges))%2 // the first edge past x that leaves this colour
		zeros := 7 - bits.Len(uint(r.bits.Peek(7)))
		r.bits.Skip(zeros + 1)
		switch zeros {
		case 2: // two runs
			for range 2 {
				var ok bool
				if x, ok = r.readRun(max(x, 0)); !ok {
					return false
				}
			}
		case 3: // pass below a run of the row above
			x = edgeAbove(match + 1)
		case 6, 7:
			return false
		default: // an edge near the one above
			offset := [...]int{0: 0, 1: 1, 4: 2, 5: 3}[zeros]
			if offset > 0 && !r.bits.Flag() {
				offset = -offset
			}
			edge := edgeAbove(match) + offset
			if edge < max(x, 0) || edge > r.width {
				return false
			}
			x = edge
			r.change(x)
		}
	}
	return true
}

func (r *faxReader) draw() {
	clear(r.row)
	for i := 0; i < len(r.edges); i += 2 {
		end := r.width
		if i+1 < len(r.edges) {
			end = r.edges[i+1]
		}
		for x := r.edges[i]; x < end; x++ {
			r.row[x/8] |= 0x80 >> (x % 8)
		}
	}
	r.pending = r.row
}
