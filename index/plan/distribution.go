package plan

import "github.com/axialdb/axialdb/index/feature"

// Distances from 0 to 1 are split into this many equal steps.
const (
	Classes = 32
	Bins    = 64
)

// A Distribution is one feature's order-distribution array. It counts the pairs
// of a witness and another image, by the witness's class and by their distance.
type Distribution [Classes][Bins]int64

// step is the one of n that a distance falls in, or n if it is feature.Absent.
func step(distance float32, n int) int {
	if distance > 1 {
		return n
	}
	return min(int(distance*float32(n)), n-1)
}

// Class is the step of a value's distance from its feature's orientation point,
// or Classes if it is no value.
func Class(f feature.Feature, value []byte) int {
	var d [1]float32
	f.Distances(d[:], f.OrientationPoint(), value, nil)
	return step(d[0], Classes)
}

// Share predicts the share of images within threshold of a query of some class.
// If no witness is of that class, the nearest classes that have one stand in.
func (d *Distribution) Share(class int, threshold float64) float64 {
	if threshold >= 1 {
		return 1
	}
	var within, all float64
	for reach := 0; all == 0 && reach <= Classes; reach++ {
		for c := max(class-reach, 0); c <= min(class+reach, Classes-1); c++ {
			for bin, pairs := range d[c] {
				within += float64(pairs) * max(0, min(threshold*Bins-float64(bin), 1))
				all += float64(pairs)
			}
		}
	}
	if all == 0 {
		return threshold
	}
	return within / all
}
