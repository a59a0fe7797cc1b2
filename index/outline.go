package index

import (
	"math"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// An outline is a row in 24 bytes. A search by one probe waits for memory, so it reads the
// outlines first. They are made from the coefficients, and only a checkpoint stores them.
//
// Each of the first coefficients c is kept as a nibble n, with c = step n - middle + g. With the
// names of Basis, let e and v be the values of the row and the probe for E. Let T and U be the
// lengths of all their other values at the whole level: the later coefficients, and the three
// for the residual. By Cauchy-Schwarz, that level's dot product is at most
//
//	c·d + T U + e v <= step n·d - middle Σd + T U + (|g| + e 127/scale) L
//
// where L is the greater of |d| and v scale/127. Three more nibbles add up to T, and one holds
// the factor of L, each in steps of its own and rounded up. So a row that passes the whole level
// passes its outline. A row for which those nibbles are too small is peaked, and always passes.
const (
	outlineSize   = kernel.Nibbles - terms // coefficients
	outlineStep   = 10                     // a third of a typical coefficient, which rounds normal values best
	outlineMiddle = outlineStep * 15 / 2

	restStep  = 4.7 // 45 of them reach the T of a row with no first coefficients
	errorStep = 4   // one photo in a thousand is then peaked
)

// splitRow returns the first coefficients of a row or a probe, its T or U, and its e or v.
func (b *Basis) splitRow(row []int8) (first []int8, rest, e float64) {
	first = row[terms:][:min(b.Size(), outlineSize)]
	return first, lengthOf(row[terms+len(first) : len(row)-1]), float64(row[len(row)-1])
}

func lengthOf(values []int8) float64 {
	squares := 0
	for _, v := range values {
		squares += int(v) * int(v)
	}
	return math.Sqrt(float64(squares))
}

// addOutlines adds those of the tail, which has just filled.
func (s *segment) addOutlines() {
	var tile [kernel.NibbleTileSize]uint8
	values := make([]int8, s.width())
	for row := range kernel.TileRows {
		for at := 0; at < len(values); at += kernel.Lanes {
			*group(values, at) = *group(s.tail, kernel.Offset(row, at))
		}
		first, rest, e := s.basis.splitRow(values)
		var nibbles [kernel.Nibbles]uint8
		for i, c := range first {
			n := max(0, min((int(c)+outlineMiddle+outlineStep/2)/outlineStep, 15))
			nibbles[terms+i] = uint8(n)
			first[i] = int8(int(c) + outlineMiddle - outlineStep*n) // g
		}
		rests := int(math.Ceil(rest / restStep))
		errors := int(math.Ceil((lengthOf(first) + e*127/scale) / errorStep))
		if rests > 3*15 || errors > 15 {
			s.peaked[len(s.outlines)/len(tile)] |= 1 << row
			continue
		}
		copy(nibbles[:], []uint8{uint8(rests / 3), uint8((rests + 1) / 3), uint8((rests + 2) / 3), uint8(errors)})
		kernel.SetNibbles(&tile, row, &nibbles)
	}
	s.outlines = append(s.outlines, tile[:]...)
}

// An outlineProbe passes every row that some probe does at the whole level.
type outlineProbe struct {
	weights [kernel.Nibbles]int8
	floor   int32
}

// outlineProbe takes a probe as a row. As |d|, U and L are under 215, the sizes of the weights
// add up to under 1,900, which is within what kernel.ScanNibbles needs.
func (b *Basis) outlineProbe(row []int8, floor int32) (p outlineProbe) {
	first, rest, v := b.splitRow(row)
	total := 0
	for i, d := range first {
		p.weights[terms+i] = d
		total += int(d)
	}
	forRest := int8(math.Ceil(rest * restStep / outlineStep))
	forError := int8(math.Ceil(max(lengthOf(first), v*scale/127) * errorStep / outlineStep))
	copy(p.weights[:], []int8{forRest, forRest, forRest, forError})
	p.floor = int32(math.Floor(float64(int(floor)+outlineMiddle*total)/outlineStep)) - 1 // 1 is for the floats
	return p
}

// scanOutlines returns a mask for each full tile, in the memory of masks.
func (s *segment) scanOutlines(masks []uint64, p *outlineProbe) []uint64 {
	masks = masks[:len(s.ids)/kernel.TileRows]
	kernel.ScanNibbles(masks, s.outlines, &p.weights, p.floor)
	for tile := range masks {
		masks[tile] |= s.peaked[tile]
	}
	return masks
}
