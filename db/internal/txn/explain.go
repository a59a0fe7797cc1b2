package txn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// An Explanation is the plan of a query, and what came of it.
type Explanation struct {
	Planner  plan.Planner
	Planning time.Duration
	Steps    []Step // in the order run
}

// A Step is one layer of a plan.
type Step struct {
	Layer
	Predicted, Actual index.Work
}

func (e *Explanation) note(work []index.Work) {
	if e == nil {
		return
	}
	for i := range work {
		e.Steps[i].Actual = work[i]
	}
}

// plan returns the layers in the order in which to run them on so many images.
func (c *layers) plan(tx *Txn, images float64) (ordered []index.Layer, err error) {
	planner := cmp.Or(c.Planner, plan.Joint)
	if !slices.Contains(plan.Planners(), planner) {
		return nil, fmt.Errorf("%w: there is no planner %q, only %v", fault.ErrInvalidArgument, planner, plan.Planners())
	}
	tally := plan.NewTally(nil, 0)
	if c.Explanation != nil || planner.Predicts(c.layers) {
		tally, err = tx.set.RecentTally(tx.ctx, tx.snapshot)
		if err != nil {
			return nil, err
		}
	}
	start := time.Now()
	costs := make([]plan.Cost, len(c.layers))
	for i, l := range c.layers {
		costs[i] = tx.set.Costs.Of(l.Feature)
	}
	order := planner.Order(tally, c.layers, costs)
	for _, layer := range order {
		ordered = append(ordered, c.layers[layer])
	}
	if c.Explanation == nil {
		return ordered, nil
	}
	*c.Explanation = Explanation{Planner: planner, Planning: time.Since(start)}
	for _, step := range plan.Steps(order, costs, planner.Predictor(tally, c.layers)) {
		predicted := index.Work{
			Examined: int(math.Round(images * step.Examined)),
			Passed:   int(math.Round(images * step.Passed)),
			Time:     time.Duration(images * step.Examined * step.Cost),
		}
		c.Explanation.Steps = append(c.Explanation.Steps, Step{Layer: c.Model[step.Layer], Predicted: predicted})
	}
	return ordered, nil
}
