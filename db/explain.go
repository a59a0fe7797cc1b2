package db

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// A Planner is a way to order the layers of a model. It changes the time of a
// query, never its result.
type Planner = plan.Planner

// Planners lists them, the default first: "joint", "prob", "perf", "orda" and
// "ordarel".
func Planners() []Planner { return plan.Planners() }

// PlanBy makes Query or Nearest use a planner other than the default.
func PlanBy(planner Planner) SearchOption { return func(s *search) { s.planner = planner } }

// Explain makes Query or Nearest say in e how it ran.
func Explain(e *Explanation) SearchOption { return func(s *search) { s.explanation = e } }

// An Explanation is the plan of a query, and what came of it.
type Explanation struct {
	Planner  Planner
	Planning time.Duration
	Steps    []Step // in the order run
}

// A Step is one layer of a plan. The counts are of the snapshot's images, before
// any Prefix or Filter. With a limit, a layer also drops those that are already
// too far to be within it, which the prediction leaves out.
type Step struct {
	Layer
	Predicted, Actual Work
}

// Work is what a layer examines and passes on, and the time of all cores on it.
type Work struct {
	Examined, Passed int
	Time             time.Duration
}

func (e *Explanation) note(work []index.Work) {
	for i := 0; e != nil && i < len(work); i++ {
		e.Steps[i].Actual = Work(work[i])
	}
}

// order plans a model's layers.
func (tx *Txn) order(s *search, layers []index.Layer) ([]index.Layer, error) {
	planner := cmp.Or(s.planner, plan.Joint)
	if !slices.Contains(Planners(), planner) {
		return nil, fmt.Errorf("%w: there is no planner %q, only %v", ErrInvalidArgument, planner, Planners())
	}
	t := plan.NewTally(nil, 0)
	if s.explanation != nil || planner.Predicts(layers) {
		var err error
		if t, err = tx.db.recentTally(tx.ctx, tx.snapshot); err != nil {
			return nil, err
		}
	}
	start, costs := time.Now(), make([]plan.Cost, len(layers))
	for i, l := range layers {
		costs[i] = tx.db.costs.Of(l.Feature)
	}
	order := planner.Order(t, layers, costs)
	ordered := make([]index.Layer, len(order))
	for i, layer := range order {
		ordered[i] = layers[layer]
	}
	if e := s.explanation; e != nil {
		*e = Explanation{Planner: planner, Planning: time.Since(start)}
		images := float64(tx.snapshot.head.Images)
		for _, step := range plan.Steps(order, costs, planner.Predictor(t, layers)) {
			examined := images * step.Examined
			predicted := Work{int(examined + 0.5), int(images*step.Passed + 0.5), time.Duration(examined * step.Cost)}
			e.Steps = append(e.Steps, Step{Layer: s.model[step.Layer], Predicted: predicted})
		}
	}
	return ordered, nil
}
