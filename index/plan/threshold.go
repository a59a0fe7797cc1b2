package plan

import (
	"math"
	"slices"
	"sort"

	"github.com/axialdb/axialdb/index/feature"
)

// leastWitnesses is how many witnesses must be within a threshold for their count to say more
// than the arrays do. Its error is then about a half.
const leastWitnesses = 4

// Threshold returns the threshold within which about a share of the images lie from a value.
//
// The witnesses are a sample of the images, so their own distances from the value give it
// best. For a share too small for that sample to show, the array of the value's class says how
// much nearer to go.
func (t *Tally) Threshold(f feature.Feature, value []byte, share float64) float64 {
	column := t.find(f)
	var distances []float64
	for _, w := range t.Witnesses {
		var d [1]float32
		f.Distances(d[:], value, w.Values[column], nil)
		if d[0] <= 1 {
			distances = append(distances, float64(d[0]))
		}
	}
	if share >= 1 || len(distances) == 0 {
		return 1
	}
	slices.Sort(distances)
	rank := share * float64(len(distances))
	if everyImage := len(t.Witnesses) < t.Limit; everyImage || rank >= leastWitnesses {
		return distances[int(math.Ceil(rank))-1]
	}
	anchor := distances[min(leastWitnesses, len(distances))-1]
	array := &t.Arrays[column]
	class := Class(f, value)
	wanted := array.Share(class, anchor) * rank / leastWitnesses
	const steps = 1 << 16
	return anchor / steps * float64(sort.Search(steps, func(step int) bool {
		return array.Share(class, anchor/steps*float64(step)) >= wanted
	}))
}
