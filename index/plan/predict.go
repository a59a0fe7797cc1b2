package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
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
	// Each group has, for every set of its few layers, who passes and the prior.
	const groupSize = 4
	type outcome struct {
		passing [sampleSize / 64]uint64
		prior   float64
	}
	n := min(len(t.Witnesses), sampleSize)
	groups := make([][1 << groupSize]outcome, (len(layers)+groupSize-1)/groupSize)
	everyone := outcome{prior: 1}
	for w := range everyone.passing {
		everyone.passing[w] = math.MaxUint64
	}
	var distances [sampleSize]float32
	for w := n; w < sampleSize; w++ {
		distances[w] = feature.Absent
	}
	for i, l := range layers {
		alone := outcome{prior: shares[i]}
		if n > 0 {
			l.Feature.Distances(distances[:n], l.Value, t.columns[columns[i]], nil)
		}
		for w := 0; w < n; w += 64 {
			alone.passing[w/64] = index.Within((*[64]float32)(distances[w:]), l.Threshold)
		}
		group, bit := &groups[i/groupSize], 1<<(i%groupSize)
		group[0] = everyone
		for set := range bit {
			group[bit|set].prior = group[set].prior * alone.prior
			for w, word := range &alone.passing {
				group[bit|set].passing[w] = group[set].passing[w] & word
			}
		}
	}
	return func(set Set) float64 {
		if set == 0 {
			return 1
		}
		all := everyone
		for g := 0; set != 0; g, set = g+1, set>>groupSize {
			part := &groups[g][set%(1<<groupSize)]
			all.prior *= part.prior
			for w, word := range &part.passing {
				all.passing[w] &= word
			}
		}
		count := 0
		for _, word := range &all.passing {
			count += bits.OnesCount64(word)
		}
		return (float64(count) + all.prior) / float64(n+1)
	}
}
