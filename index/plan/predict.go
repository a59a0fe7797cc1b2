package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/index"
)

// Predictor returns the planner's estimate of the share of images that pass a
// set of layers.
func (p Planner) Predictor(t *Tally, layers []index.Layer) func(Set) float64 {
	t.prepare()
	columns, shares := make([]int, len(layers)), make([]float64, len(layers))
	for i, l := range layers {
		columns[i] = t.find(l.Feature)
		shares[i] = t.Arrays[columns[i]].Share(Class(l.Feature, l.Value), l.Threshold)
	}
	switch p {
	case OrdARel:
		return related(shares, func(a, b int) float64 { return t.related()[columns[a]][columns[b]] })
	case Joint:
		return t.joint(layers, columns, shares)
	}
	return func(set Set) float64 {
		share := 1.0
		for ; set != 0; set &= set - 1 {
			share *= shares[bits.TrailingZeros64(uint64(set))]
		}
		return share
	}
}

// overlap is the slope of the paper's linear function. Of the images that a
// layer rejects, the part that a stricter one rejects too is that of chance if
// they are unrelated, and rises with their relationship by this much of the rest.
const overlap = 0.3

func related(shares []float64, relationship func(a, b int) float64) func(Set) float64 {
	strictest := slices.SortedStableFunc(numbers(len(shares)), func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
	return func(set Set) float64 {
		share, before := 1.0, Set(0)
		for _, layer := range strictest {
			if set>>layer&1 == 0 {
				continue
			}
			closest := 0.0
			for others := before; others != 0; others &= others - 1 {
				closest = max(closest, relationship(layer, bits.TrailingZeros64(uint64(others))))
			}
			share *= 1 - (1-shares[layer])*(1-overlap*closest)
			before |= 1 << layer
		}
		return share
	}
}

// sampleSize bounds the cost of planning when every image is a witness.
const sampleSize = 512

// joint measures on the witnesses, who are a random sample, which layers reject
// the same images for this very query. The arrays count as one more witness, and
// so decide among sets that no witness passes.
func (t *Tally) joint(layers []index.Layer, columns []int, shares []float64) func(Set) float64 {
	type mask [sampleSize / 64]uint64
	n := min(len(t.Witnesses), sampleSize)
	masks, distances := make([]mask, len(layers)), make([]float32, n)
	for i, l := range layers {
		if n > 0 {
			l.Feature.Distances(distances, l.Value, t.columns[columns[i]], nil)
		}
		for w, d := range distances {
			var bit uint64
			if float64(d) <= l.Threshold {
				bit = 1
			}
			masks[i][w/64] |= bit << (w % 64)
		}
	}
	return func(set Set) float64 {
		if set == 0 {
			return 1
		}
		passing, prior := masks[bits.TrailingZeros64(uint64(set))], 1.0
		for ; set != 0; set &= set - 1 {
			layer := bits.TrailingZeros64(uint64(set))
			prior *= shares[layer]
			for i := range passing {
				passing[i] &= masks[layer][i]
			}
		}
		count := 0
		for _, word := range passing {
			count += bits.OnesCount64(word)
		}
		return (float64(count) + prior) / float64(n+1)
	}
}
