// Planner repeats the evaluation of the feature-ordering paper: it generates
// plausible query models of 2 to 10 layers, and sets the order that each planner
// picks beside the best one.
//
//	go run ./bench/planner [-n 444] [-plots PREFIX] FOLDER...
//
// The best order is that of equation 1 with the true counts and the measured
// costs. Each order is then also run and timed, on one thread.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

var (
	images = flag.Int("n", 444, "how many images")
	models = flag.Int("models", 1000, "how many query models")
	plots  = flag.String("plots", "", "write PREFIX-orders.png and PREFIX-errors.png")
)

// A world is the images, as the table and the tally hold them.
type world struct {
	members []plan.Member
	columns [][]byte
	queries [][][]byte
	table   *index.Table
	tally   *plan.Tally
	costs   plan.Costs
}

func values(file []byte) (values [][]byte, err error) {
	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		return nil, err
	}
	all := builtin.Extract(r)
	for _, f := range builtin.All() {
		values, all = append(values, all[:f.Size()]), all[f.Size():]
	}
	return values, nil
}

func newWorld(photos *corpus.Photos) *world {
	w, members := &world{columns: make([][]byte, len(builtin.All()))}, make([]plan.Member, *images)
	measure.Check(photos.Images(len(members), func(i int, file []byte) (err error) {
		members[i].Values, err = values(file)
		return err
	}))
	rng, rows := rand.New(rand.NewPCG(1, 1)), make([]index.Row, len(members))
	for i := range members {
		members[i].ID, members[i].Hash = uint64(i), rng.Uint64()
		rows[i] = index.Row{ID: uint64(i), Values: members[i].Values}
		for f, value := range members[i].Values {
			w.columns[f] = append(w.columns[f], value...)
		}
	}
	for _, file := range photos.Queries(200) {
		w.queries = append(w.queries, measure.Must(values(file)))
	}
	w.members = members
	w.table = index.NewTable(builtin.All()).Apply(slices.Values(rows), nil)
	w.tally = plan.NewTally(builtin.All(), 512).Update(slices.Values(members), slices.Values(members[:0]), slices.Values(members))
	return w
}

// insertCost averages over enough inserts that some change a witness. Each is
// into the same images, so that their number stays as it is.
func (w *world) insertCost(rng *rand.Rand) time.Duration {
	const inserts = 10_000
	return measure.Time(func() {
		for range inserts {
			all := append(w.members, plan.Member{ID: uint64(len(w.members)), Hash: rng.Uint64(), Values: w.queries[0]}) //nolint:gocritic // the last is overwritten each time
			w.members = all[:len(w.members)]
			w.tally.Update(slices.Values(all[len(w.members):]), slices.Values(all[:0]), slices.Values(all))
		}
	}) / inserts
}

// A model knows the truth about its layers.
type model struct {
	layers []index.Layer
	shares []float64 // that pass each set of layers
}

func (m *model) passes(set plan.Set) float64 { return m.shares[set] }

// generate picks different features and a query. Each threshold is the distance
// within which lie 5 to 80% of the pairs of images: one that a user would find
// useful for that feature, without regard to this query.
func (w *world) generate(rng *rand.Rand, size int) *model {
	m, query := &model{shares: make([]float64, 1<<size)}, w.queries[rng.IntN(len(w.queries))]
	passed, distances := make([]plan.Set, *images), make([]float32, *images)
	for i, number := range rng.Perm(len(w.columns))[:size] {
		f, column := builtin.All()[number], w.columns[number]
		typical := make([]float32, 200)
		for j := range typical {
			f.Distances(typical[j:j+1], column[rng.IntN(*images)*f.Size():][:f.Size()], column[rng.IntN(*images)*f.Size():], nil)
		}
		slices.Sort(typical)
		l := index.Layer{Feature: f, Value: query[number], Threshold: min(float64(typical[10+rng.IntN(150)]), 0.99), Weight: 1 / float64(size)}
		m.layers = append(m.layers, l)
		f.Distances(distances, l.Value, column, nil)
		for row, d := range distances {
			if float64(d) <= l.Threshold {
				passed[row] |= 1 << i
			}
		}
	}
	for _, set := range passed {
		m.shares[set] += 1 / float64(*images)
	}
	for bit := range size { // an image that passes a set passes its subsets
		for set := range m.shares {
			if set>>bit&1 == 0 {
				m.shares[set] += m.shares[set|1<<bit]
			}
		}
	}
	return m
}

func (w *world) run(m *model, order []int) (hits []index.Hit) {
	layers := make([]index.Layer, len(order))
	for i, layer := range order {
		layers[i] = m.layers[layer]
	}
	hits, work := w.table.Query(context.Background(), layers, 0, nil)
	w.costs.Observe(layers, work)
	return hits
}

// An outcome is how one planner did on one model.
type outcome struct {
	layers int
	excess float64 // of its order's cost over the best one's, as a share
	time   time.Duration
}

const best = plan.Planner("best")

func (w *world) try(m *model, outcomes map[plan.Planner][]outcome) {
	costs := make([]plan.Cost, len(m.layers))
	for i, l := range m.layers {
		costs[i] = w.costs.Of(l.Feature)
	}
	cost := func(order []int) (total float64) {
		for _, step := range plan.Steps(order, costs, m.passes) {
			total += step.Examined * step.Cost
		}
		return total
	}
	ideal, planners := plan.Best(costs, m.passes), append(plan.Planners(), best)
	orders, times := map[plan.Planner][]int{best: ideal}, map[plan.Planner][]time.Duration{}
	for range 5 {
		rand.Shuffle(len(planners), func(i, j int) { planners[i], planners[j] = planners[j], planners[i] }) // none always meets a cold cache
		for _, p := range planners {
			times[p] = append(times[p], measure.Time(func() {
				if p != best {
					orders[p] = p.Order(w.tally, m.layers, costs)
				}
				if got, want := len(w.run(m, orders[p])), m.shares[len(m.shares)-1]*float64(*images); math.Abs(float64(got)-want) > 0.5 {
					panic(fmt.Sprintf("%s returns %d images, and the layers have %.0f in common", p, got, want))
				}
			}))
		}
	}
	for _, p := range planners {
		outcomes[p] = append(outcomes[p], outcome{len(m.layers), cost(orders[p])/cost(ideal) - 1, slices.Min(times[p])})
	}
}

func main() {
	flag.Parse()
	w, rng := newWorld(measure.Must(corpus.Open(flag.Args()...))), rand.New(rand.NewPCG(2, 2))
	runtime.GOMAXPROCS(1)
	for i := range 300 { // the costs are measured in normal operation
		m := w.generate(rng, 2+i%9)
		w.run(m, rng.Perm(len(m.layers)))
	}
	outcomes, predictions := map[plan.Planner][]outcome{}, newPredictions()
	for i := range *models {
		m := w.generate(rng, 2+i%9)
		w.try(m, outcomes)
		predictions.note(w.tally, m)
	}
	fmt.Printf("%d models on %d images\n\n", *models, *images)
	printOutcomes(outcomes)
	predictions.print()
	fmt.Printf("Counting one insert into the arrays, in memory: %s on average\n", measure.Show(w.insertCost(rng)))
	if *plots != "" {
		measure.Check(drawOutcomes(*plots, outcomes))
	}
}
