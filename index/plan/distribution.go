package plan

import "github.com/axialdb/axialdb/index/feature"

// An image's class is one of Classes equal steps from 0 to 1. Bin 0 is for a
// distance of exactly 0, which is common in the simplest features, and the other
// Bins are equal steps up to 1, each with its upper end.
const (
	Classes = 32
	Bins    = 64
)

// A Distribution is one feature's order-distribution array. It counts the pairs
// of a witness and another image, by the witness's class and by their distance.
type Distribution [Classes][Bins]int64

// binOf is past the last for feature.Absent.
func binOf(distance float32) int {
	const bits = 40 // rounding up in fixed point has no branch
	return int((int64(distance*((Bins-1)<<bits)) + 1<<bits - 1) >> bits)
}

// Class is the step of a value's distance from its feature's orientation point,
// or Classes if it is no value.
func Class(f feature.Feature, value []byte) int {
	var d [1]float32
	f.Distances(d[:], f.OrientationPoint(), value, nil)
	if d[0] > 1 {
		return Classes
	}
	return min(int(d[0]*Classes), Classes-1)
}

// Share predicts the share of images within threshold of a query of some class.
// If no witness is of that class, the nearest classes that have one stand in.
func (d *Distribution) Share(class int, threshold float64) float64 {
	if threshold >= 1 {
		return 1
	}
	var within, straddling, all int64
	last := int(threshold * (Bins - 1)) // bin that is wholly within
	for reach := 0; all == 0 && reach <= Classes; reach++ {
		for c := max(class-reach, 0); c <= min(class+reach, Classes-1); c++ {
			for bin, pairs := range d[c] {
				if all += pairs; bin <= last {
					within += pairs
				} else if bin == last+1 {
					straddling += pairs
				}
			}
		}
	}
	if all == 0 {
		return threshold
	}
	return (float64(within) + float64(straddling)*(threshold*(Bins-1)-float64(last))) / float64(all)
}
