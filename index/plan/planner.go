package plan

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/index"
)

// A Planner is a way to order layers.
type Planner string

// The first four are the paper's.
const (
	Prob    Planner = "prob"    // as the caller wrote them
	Perf    Planner = "perf"    // cheapest first
	OrdA    Planner = "orda"    // by the arrays, taking the layers to be independent
	OrdARel Planner = "ordarel" // by the arrays and the relationship model
	Joint   Planner = "joint"   // by running the layers on the witnesses
)

// Planners lists them, the default first.
func Planners() []Planner { return []Planner{Joint, Prob, Perf, OrdA, OrdARel} }

// A Step is one layer of a plan.
type Step struct {
	Layer            int     // in the model
	Examined, Passed float64 // as shares of all images
	Cost             float64 // nanoseconds for each image examined
}

// A Set has a bit for each layer of a model.
type Set uint64

// MaxLayers is the most in one model.
const MaxLayers = 64

func rejects(l index.Layer) bool { return l.Threshold < 1 }

// Predicts reports whether Order needs a tally for these layers.
func (p Planner) Predicts(layers []index.Layer) bool {
	return p != Prob && p != Perf && len(layers) > 1 && slices.ContainsFunc(layers, rejects)
}

// Order returns the numbers of a model's layers in the order to run them.
func (p Planner) Order(t *Tally, layers []index.Layer, costs []Cost) []int {
	if p.Predicts(layers) {
		return Best(costs, p.Predictor(t, layers))
	}
	key := func(layer int) float64 {
		switch p {
		case Prob:
			return 0
		case Perf:
			return costs[layer].Later
		}
		// No threshold rejects anything, so only a limit can: see index.Table.Query.
		return -layers[layer].Weight / costs[layer].Later
	}
	return slices.SortedStableFunc(numbers(len(layers)), func(a, b int) int { return cmp.Compare(key(a), key(b)) })
}

func numbers(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); {
			i++
		}
	}
}

// Steps follows equation 2 along an order. Passes gives the share of images that
// pass all of a set of layers.
func Steps(order []int, costs []Cost, passes func(Set) float64) []Step {
	steps, done, left := make([]Step, len(order)), Set(0), 1.0
	for i, layer := range order {
		steps[i] = Step{layer, left, passes(done | 1<<layer), costs[layer].after(done)}
		done, left = done|1<<layer, steps[i].Passed
	}
	return steps
}

func (c Cost) after(done Set) float64 {
	if done == 0 {
		return c.First
	}
	return c.Later
}

// exhaustive is the most layers for which Best is sure to find the best order.
const exhaustive = 12

// A way is the quickest found so far to run a set of layers.
type way struct {
	time float64
	set  Set
	last int
}

var wayTables = sync.Pool{New: func() any { return new([1 << exhaustive]way) }}

// Best returns the order that minimises equation 1. What the remaining layers
// cost depends on which have run and not on their order, so the best way to run
// each set follows from those of its subsets: n 2^n steps, not n!. With more
// than 12 layers, the first are those of the greedy order.
func Best(costs []Cost, passes func(Set) float64) (order []int) {
	greedy, limit := greedyOrder(costs, passes)
	picked := max(len(costs)-exhaustive, 0)
	order, rest := greedy[:picked:picked], greedy[picked:]
	var done Set
	for _, layer := range order {
		done |= 1 << layer
	}

	table := wayTables.Get().(*[1 << exhaustive]way)
	defer wayTables.Put(table)
	ways := table[:1<<len(rest)]
	for i := range ways {
		ways[i].time = math.Inf(1)
	}
	ways[0] = way{set: done}
	for subset := range len(ways) - 1 {
		w := ways[subset]
		if w.time > limit { // it is dearer already than a whole order
			continue
		}
		left := passes(w.set)
		for open := uint(len(ways) - 1 - subset); open != 0; open &= open - 1 {
			i := bits.TrailingZeros(open)
			if time := w.time + left*costs[rest[i]].after(w.set); time < ways[subset|1<<i].time {
				ways[subset|1<<i] = way{time, w.set | 1<<rest[i], i}
			}
		}
	}
	for subset := len(ways) - 1; subset != 0; subset &^= 1 << ways[subset].last {
		order = append(order, rest[ways[subset].last])
	}
	slices.Reverse(order[picked:])
	return order
}

// greedyOrder always takes next the layer with the least cost for each image that
// it rejects, which is best if the layers are independent. It returns the time too.
func greedyOrder(costs []Cost, passes func(Set) float64) (order []int, time float64) {
	order = slices.Collect(numbers(len(costs)))
	var done Set
	for i := range order {
		left, least := passes(done), math.Inf(1)
		for j := i; j < len(order); j++ {
			if rank := costs[order[j]].after(done) / max(left-passes(done|1<<order[j]), 1e-12); rank < least {
				least, order[i], order[j] = rank, order[j], order[i]
			}
		}
		time, done = time+left*costs[order[i]].after(done), done|1<<order[i]
	}
	return order, time * (1 + 1e-9) // so that rounding cannot rule out this very order
}
