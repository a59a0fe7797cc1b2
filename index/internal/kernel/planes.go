package kernel

import "math"

// The functions in this file and the next do the same to each sample of some
// planes of floats. Their first plane sets the length, a multiple of PlaneLanes,
// and the others may be longer. Each body is the twin of a loop in planes.h, and
// rounds as it does: after every operation.

// PlaneLanes divides the length of every plane.
const PlaneLanes = 8

// The loops of planes.h.
const (
	loopSubtract = iota
	loopSoften
	loopSmooth
	loopLocate
	loopBlend
	loopContrasts
	loopFitTerms
	loopBends
	loopSobel
	loopSlopeProducts
)

// vectorised runs a loop in assembly, if this CPU can.
func vectorised(loop int, constants []float32, planes ...[]float32) bool {
	n := len(planes[0])
	for _, p := range planes {
		if len(p) < n || n%PlaneLanes != 0 || n == 0 {
			panic("kernel: bad plane length")
		}
	}
	return active != portable && planeLoop(loop, n, planes, constants)
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// mul forbids a fused multiply-add.
func mul(a, b float32) float32 { return float32(a * b) }

// Subtract sets difference to a - b, and size to its absolute value.
func Subtract(difference, size, a, b []float32) {
	if vectorised(loopSubtract, nil, difference, size, a, b) {
		return
	}
	for i := range difference {
		d := a[i] - b[i]
		difference[i], size[i] = d, abs(d)
	}
}

// Soften brings samples between -1 and 1. One of size faint becomes a half.
func Soften(plane []float32, faint float32) {
	if vectorised(loopSoften, []float32{faint}, plane) {
		return
	}
	for i, v := range plane {
		plane[i] = v / (abs(v) + faint)
	}
}

// Smooth weighs five neighbouring lines, symmetrically about the middle one.
func Smooth(dst []float32, lines *[5][]float32, centre, near, far float32) {
	if vectorised(loopSmooth, []float32{centre, near, far}, dst, lines[0], lines[1], lines[2], lines[3], lines[4]) {
		return
	}
	for i := range dst {
		dst[i] = mul(centre, lines[2][i]) + (mul(near, lines[1][i]+lines[3][i]) + mul(far, lines[0][i]+lines[4][i]))
	}
}

// An Axis takes a point (x, y) to X*x + Y*y + Offset, and holds that between Low,
// which is not negative, and High.
type Axis struct{ X, Y, Offset, Low, High float32 }

// Locate splits where each point lies on an axis into a whole number and a
// fraction. It adds outside to beyond where it had to hold the point.
func Locate(whole, fraction, beyond, x, y []float32, a Axis, outside float32) {
	if vectorised(loopLocate, []float32{a.X, a.Y, a.Offset, a.Low, a.High, outside}, whole, fraction, beyond, x, y) {
		return
	}
	for i := range whole {
		at := mul(a.X, x[i]) + mul(a.Y, y[i]) + a.Offset
		held := min(max(at, a.Low), a.High)
		whole[i] = float32(int32(held))
		fraction[i] = held - whole[i]
		if held != at {
			beyond[i] += outside
		}
	}
}

// Blend adds to dst a point between four corners: top left, top right, bottom left
// and bottom right.
func Blend(dst []float32, corners *[4][]float32, across, down []float32) {
	if vectorised(loopBlend, nil, dst, corners[0], corners[1], corners[2], corners[3], across, down) {
		return
	}
	mix := func(a, b, t float32) float32 { return a + mul(b-a, t) }
	for i := range dst {
		dst[i] += mix(mix(corners[0][i], corners[1][i], across[i]), mix(corners[2][i], corners[3][i], across[i]), down[i])
	}
}
