package vp8

import "github.com/axialdb/axialdb/codec/raster/internal/pixels"

// Each function here has a twin in assembly. All arithmetic on coefficients wraps at 16
// bits, so that any input gives the same result on every processor.

// pitch is the distance between the rows of a workspace.
const pitch = 32

// transformGo turns a strip's coefficients into residuals (RFC 6386, section 14.4).
func transformGo(s *strip) {
	for x := range 16 {
		s[x], s[16+x], s[32+x], s[48+x] = butterfly(s[x], s[16+x], s[32+x], s[48+x])
	}
	for i := 0; i < len(s); i += 4 {
		a, b, c, d := butterfly(s[i]+4, s[i+1], s[i+2], s[i+3])
		s[i], s[i+1], s[i+2], s[i+3] = a>>3, b>>3, c>>3, d>>3
	}
}

// The cosine and the sine of pi/8, times the root of two, with 16 fractional bits.
const (
	cosineLessOne = 20091
	sine          = 35468
)

func butterfly(a, b, c, d int16) (int16, int16, int16, int16) {
	times := func(v int16, factor int32) int16 { return int16(int32(v) * factor >> 16) }
	outer := b + times(b, cosineLessOne) + times(d, sine)
	inner := times(b, sine) - d - times(d, cosineLessOne)
	return a + c + outer, a - c + inner, a - c - inner, a + c - outer
}

// rows starts at the first of four rows of 16 samples in a workspace.
type rows = [3*pitch + 16]uint8

// addStripGo adds a strip's residuals to samples, and zeroes them.
func addStripGo(dst *rows, s *strip) {
	for i, residual := range s {
		at := i/16*pitch + i%16
		dst[at] = pixels.Clamp(int32(int16(dst[at]) + residual))
	}
	*s = strip{}
}

// The ways to predict samples from those above and to the left. A whole macroblock has the first four.
const (
	flat = iota
	gradient
	vertical
	horizontal
	rightDown
	verticalRight
	leftDown
	verticalLeft
	horizontalDown
	horizontalUp
	modes
)

// A subblock's edge runs up its left side, round the corner and along eight samples above
// it, with each end twice. Most modes copy from it, smoothed. In picks, a number below
// half stands for that sample of the edge weighed with both neighbours, and half+i for the
// mean of samples i and i+1.
const half = 16

var picks = [modes][16]uint8{
	vertical:       {6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9},
	horizontal:     {4, 4, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1},
	rightDown:      {5, 6, 7, 8, 4, 5, 6, 7, 3, 4, 5, 6, 2, 3, 4, 5},
	verticalRight:  {half + 5, half + 6, half + 7, half + 8, 5, 6, 7, 8, 4, half + 5, half + 6, half + 7, 3, 5, 6, 7},
	leftDown:       {7, 8, 9, 10, 8, 9, 10, 11, 9, 10, 11, 12, 10, 11, 12, 13},
	verticalLeft:   {half + 6, half + 7, half + 8, half + 9, 7, 8, 9, 10, half + 7, half + 8, half + 9, 11, 8, 9, 10, 12},
	horizontalDown: {half + 4, 5, 6, 7, half + 3, 4, half + 4, 5, half + 2, 3, half + 3, 4, half + 1, 2, half + 2, 3},
	horizontalUp:   {half + 3, 3, half + 2, 2, half + 2, 2, half + 1, 1, half + 1, 1, half, half, half, half, half, half},
}

// surround starts at the sample above and to the left of a subblock in a workspace.
type surround = [4*pitch + 5]uint8

// subblockGo predicts 4x4 samples and adds their residuals.
func subblockGo(w *surround, residuals *block, mode uint8) {
	edge := [15]int16{int16(w[4*pitch]), int16(w[4*pitch]), int16(w[3*pitch]), int16(w[2*pitch]), int16(w[pitch])}
	for i := 5; i < len(edge); i++ {
		edge[i] = int16(w[min(i-5, 8)])
	}
	mean := (edge[1] + edge[2] + edge[3] + edge[4] + edge[6] + edge[7] + edge[8] + edge[9] + 4) >> 3
	for i, pick := range &picks[mode] {
		x, y, v := i%4, i/4, mean
		switch {
		case mode == flat:
		case mode == gradient:
			v = min(max(edge[4-y]+edge[6+x]-edge[5], 0), 255)
		case pick < half:
			v = (edge[pick-1] + 2*edge[pick] + edge[pick+1] + 2) >> 2
		default:
			v = (edge[pick-half] + edge[pick-half+1] + 1) >> 1
		}
		w[(y+1)*pitch+x+1] = pixels.Clamp(int32(v + residuals[16*y+x]))
	}
}
