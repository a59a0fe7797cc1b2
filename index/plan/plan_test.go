package plan_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/plan"
	"github.com/axialdb/axialdb/index/vector"
)

// number is a feature of one float from 0 to 1, whose orientation point is 1.
func number(name string) *vector.Feature {
	return vector.New(name, 1, func(a, b []float32) float64 { return math.Abs(float64(a[0] - b[0])) })
}

// Of these, twin follows first closely, other is unrelated, and some is often absent.
var first, twin, other, some = number("first"), number("twin"), number("other"), number("some")

// wide has enough elements to fill the map, as the built-in features do.
var wide = vector.New("wide", 100, nil)

var features = []feature.Feature{first, twin, other, some, wide}

func member(rng *rand.Rand, id uint64) plan.Member {
	x, noise := rng.Float32(), make([]float32, 100)
	for i := range noise {
		noise[i] = rng.Float32()
	}
	return plan.Member{ID: id, Hash: rng.Uint64(), Values: [][]byte{
		first.Value([]float32{x}), twin.Value([]float32{x + rng.Float32()/100}), other.Value([]float32{rng.Float32()}),
		some.Value([]float32{rng.Float32()}[:rng.IntN(2)]), wide.Value(noise),
	}}
}

func recount(members []plan.Member, limit int) []plan.Distribution {
	arrays := make([]plan.Distribution, len(features))
	slices.SortFunc(members, func(a, b plan.Member) int { return int(a.Hash>>1) - int(b.Hash>>1) })
	for i, f := range features {
		for _, w := range members[:min(limit, len(members))] {
			for _, m := range members {
				var class, d [1]float32
				f.Distances(class[:], w.Values[i], f.OrientationPoint(), nil)
				if f.Distances(d[:], w.Values[i], m.Values[i], nil); m.ID != w.ID && d[0] <= 1 {
					arrays[i][min(int(class[0]*plan.Classes), plan.Classes-1)][int(math.Ceil(float64(d[0]*(plan.Bins-1))))]++
				}
			}
		}
	}
	return arrays
}

func TestATallyEqualsARecount(t *testing.T) {
	for _, limit := range []int{1, 12, math.MaxInt32} {
		rng, tally := rand.New(rand.NewPCG(1, 1)), plan.NewTally(features, limit)
		members, id := map[uint64]plan.Member{}, uint64(0)
		for step := range 60 {
			var added, removed []plan.Member
			for _, id := range slices.Sorted(maps.Keys(members)) {
				if rng.IntN(20) == 0 || step == 40 {
					removed = append(removed, members[id])
					delete(members, id)
				}
			}
			for range rng.IntN(12) {
				id++
				members[id] = member(rng, id)
				added = append(added, members[id])
			}
			tally = tally.Update(slices.Values(added), slices.Values(removed), maps.Values(members))
			if !slices.Equal(tally.Arrays, recount(slices.Collect(maps.Values(members)), limit)) {
				t.Fatalf("limit %d, step %d: the arrays differ", limit, step)
			}
		}
	}
}

func timeOf(order []int, costs []plan.Cost, passes func(plan.Set) float64) (time float64) {
	for _, step := range plan.Steps(order, costs, passes) {
		time += step.Examined * step.Cost
	}
	return time
}

func permutations(order []int, fixed int, visit func([]int)) {
	if fixed == len(order) {
		visit(order)
	}
	for i := fixed; i < len(order); i++ {
		order[fixed], order[i] = order[i], order[fixed]
		permutations(order, fixed+1, visit)
		order[fixed], order[i] = order[i], order[fixed]
	}
}

func TestBestIsTheBestPermutation(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 200 {
		costs, images := make([]plan.Cost, []int{1, 2, 3, 4, 5, 6, 20}[trial%7]), make([]plan.Set, 50)
		for i := range costs {
			costs[i] = plan.Cost{First: rng.Float64(), Later: rng.Float64()}
		}
		for i := range images {
			images[i] = plan.Set(rng.Uint64() | rng.Uint64()) // the layers that it passes
		}
		passes := func(set plan.Set) (share float64) {
			for _, passed := range images {
				if passed&set == set {
					share += 1.0 / 50
				}
			}
			return share
		}
		best := plan.Best(costs, passes)
		order := slices.Compact(slices.Sorted(slices.Values(best)))
		if len(order) != len(costs) || len(best) != len(costs) {
			t.Fatalf("%v is no order of %d layers", best, len(costs))
		}
		if len(costs) < 20 {
			permutations(order, 0, func(order []int) {
				if timeOf(order, costs, passes) < timeOf(best, costs, passes)-1e-12 {
					t.Fatalf("%v beats %v", order, best)
				}
			})
		}
	}
}

func TestPredictions(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var members []plan.Member
	for id := range uint64(2000) {
		members = append(members, member(rng, id))
	}
	all := slices.Values(members)
	tally := plan.NewTally(features, 512).Update(all, slices.Values(members[:0]), all)
	layer := func(f *vector.Feature, value float32, threshold float64) index.Layer {
		return index.Layer{Feature: f, Value: f.Value([]float32{value}), Threshold: threshold}
	}
	layers := []index.Layer{layer(first, 0.5, 0.1), layer(twin, 0.5, 0.15), layer(other, 0.5, 0.2), layer(other, 0.01, 0.2)}
	for _, c := range []struct {
		planner   plan.Planner
		set       plan.Set
		low, high float64
	}{
		{plan.OrdA, 0b0001, 0.18, 0.22},
		{plan.OrdA, 0b0100, 0.37, 0.43},
		{plan.OrdA, 0b1000, 0.18, 0.24}, // the class knows that it is at an edge
		{plan.OrdA, 0b0011, 0.05, 0.07},
		{plan.OrdARel, 0b0011, 0.09, 0.2}, // the map knows the twins
		{plan.Joint, 0b0011, 0.15, 0.25},
		{plan.Joint, 0b0101, 0.05, 0.11},
	} {
		if share := c.planner.Predictor(tally, layers)(c.set); share < c.low || share > c.high {
			t.Errorf("%+v: got %v", c, share)
		}
	}
	// Of the images that a layer rejects, the part that the first had rejected already.
	shared := func(layer plan.Set) float64 {
		passes := plan.OrdARel.Predictor(tally, layers)
		return 1 - (1-passes(1|layer)/passes(1))/(1-passes(layer))
	}
	if shared(0b0010) <= shared(0b0100) {
		t.Errorf("the twin shares %v, and the unrelated layer %v", shared(0b0010), shared(0b0100))
	}
	costs := []plan.Cost{{First: 1, Later: 1}, {First: 1.1, Later: 1.1}, {First: 1.05, Later: 1.2}}
	for planner, want := range map[plan.Planner][]int{plan.Prob: {0, 1, 2}, plan.Perf: {0, 1, 2}, plan.OrdA: {0, 1, 2}, plan.Joint: {0, 2, 1}} {
		if got := planner.Order(tally, layers[:3], costs); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", planner, got, want)
		}
	}
}

func TestCostsFollowMeasurements(t *testing.T) {
	var costs plan.Costs
	for range 100 {
		costs.Observe([]index.Layer{{Feature: first}, {Feature: other}}, []index.Work{{Examined: 10_000, Time: 500_000}, {Examined: 1000, Time: 200_000}})
	}
	if a, b := costs.Of(first), costs.Of(other); math.Abs(a.First-50) > 2 || a.Later > 10 || math.Abs(b.Later-200) > 10 {
		t.Errorf("got %+v and %+v", a, b)
	}
}
