package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

const exact, tie = 1e-9, 0.01

// within is the percentage of the chosen outcomes whose excess is at most some.
func within(outcomes []outcome, excess float64, chosen func(outcome) bool) float64 {
	var good, all float64
	for _, o := range outcomes {
		if chosen == nil || chosen(o) {
			if all++; o.excess <= excess {
				good++
			}
		}
	}
	return 100 * good / max(all, 1)
}

func meanTime(outcomes []outcome) (total time.Duration) {
	for _, o := range outcomes {
		total += o.time
	}
	return total / time.Duration(len(outcomes))
}

func printOutcomes(outcomes map[plan.Planner][]outcome) {
	fmt.Println("| planner | best order | within 1% of it | mean time, planning included | over the best order's | gain over `perf` |\n|---|---|---|---|---|---|")
	for _, p := range append(plan.Planners(), best) {
		o, mean := outcomes[p], meanTime(outcomes[p])
		fmt.Printf("| `%s` | %.1f%% | %.1f%% | %s | %+.1f%% | %.0f%% |\n", p, within(o, exact, nil), within(o, tie, nil), measure.Show(mean),
			100*(measure.Ratio(mean, meanTime(outcomes[best]))-1), 100*(1-measure.Ratio(mean, meanTime(outcomes[plan.Perf]))))
	}
}

// predictions are the errors of predicted counts, as shares of all images.
type predictions struct {
	single map[plan.Planner]map[string][]float64 // of one layer, by feature
	pairs  map[plan.Planner][]float64            // of two layers
	passed map[string][]float64
}

var predictors = []plan.Planner{plan.Joint, plan.OrdA, plan.OrdARel}

func newPredictions() *predictions {
	p := &predictions{map[plan.Planner]map[string][]float64{}, map[plan.Planner][]float64{}, map[string][]float64{}}
	for _, planner := range predictors {
		p.single[planner] = map[string][]float64{}
	}
	return p
}

func (p *predictions) note(t *plan.Tally, m *model) {
	for _, planner := range predictors {
		predict := planner.Predictor(t, m.layers)
		for i, l := range m.layers {
			name := l.Feature.Name()
			p.single[planner][name] = append(p.single[planner][name], math.Abs(predict(1<<i)-m.passes(1<<i)))
			p.passed[name] = append(p.passed[name], m.passes(1<<i))
		}
		p.pairs[planner] = append(p.pairs[planner], math.Abs(predict(3)-m.passes(3)))
	}
}

func (p *predictions) print() {
	fmt.Println("\nAccuracy of one layer's count: 1 - |predicted - actual| / images (and, in brackets, / actual, summed)")
	fmt.Println("\n| feature | `joint` | the array alone |\n|---|---|---|")
	var means [2][]float64
	for _, f := range builtin.All() {
		fmt.Printf("| %s |", f.Name())
		for i, planner := range predictors[:2] {
			miss := stat.Mean(p.single[planner][f.Name()], nil)
			means[i] = append(means[i], 100*(1-miss))
			fmt.Printf(" %.1f%% (%.0f%%) |", 100*(1-miss), 100*(1-miss/stat.Mean(p.passed[f.Name()], nil)))
		}
		fmt.Println()
	}
	fmt.Printf("| mean | %.1f%% | %.1f%% |\n\nAccuracy for two layers:", stat.Mean(means[0], nil), stat.Mean(means[1], nil))
	for _, planner := range predictors {
		fmt.Printf(" %s %.1f%%", planner, 100*(1-stat.Mean(p.pairs[planner], nil)))
	}
	fmt.Println()
}

// drawOutcomes draws the paper's figures 3 and 4.
func drawOutcomes(prefix string, outcomes map[plan.Planner][]outcome) error {
	draw := func(name, title, x, y string, xs []float64, at func([]outcome, float64) float64) error {
		p := plot.New()
		p.Title.Text, p.X.Label.Text, p.Y.Label.Text = fmt.Sprintf("%s, %d images", title, *images), x, y
		var lines []any
		for _, planner := range plan.Planners() {
			var points plotter.XYs
			for _, x := range xs {
				points = append(points, plotter.XY{X: x, Y: at(outcomes[planner], x)})
			}
			lines = append(lines, string(planner), points)
		}
		err := plotutil.AddLinePoints(p, lines...)
		p.Y.Min, p.Y.Max, p.X.Max, p.Legend.Top = 0, 100, 1.2*p.X.Max, true
		return errors.Join(err, p.Save(6*vg.Inch, 3.6*vg.Inch, prefix+"-"+name+".png"))
	}
	return errors.Join(
		draw("orders", "Correct orders", "layers in the model", "% within 1% of the best order", []float64{2, 3, 4, 5, 6, 7, 8, 9, 10},
			func(o []outcome, layers float64) float64 {
				return within(o, tie, func(o outcome) bool { return o.layers == int(layers) })
			}),
		draw("errors", "Size of error", "cost over the best order's, at most (%)", "% of the wrong orders", []float64{1, 2, 5, 10, 20, 30, 40, 50},
			func(o []outcome, excess float64) float64 {
				return within(o, excess/100, func(o outcome) bool { return o.excess > exact })
			}),
	)
}
