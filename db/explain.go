package db

import (
	"time"

	"github.com/axialdb/axialdb/db/internal/txn"
	"github.com/axialdb/axialdb/index/plan"
)

// A Planner is a way to order the layers of a model. It changes the time of a
// query, never its result.
type Planner string

// Planners lists them, the default first: "joint", "prob", "perf", "orda" and
// "ordarel".
func Planners() []Planner {
	return each(plan.Planners(), func(p plan.Planner) Planner { return Planner(p) })
}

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

// A Step is one layer of a plan. The counts are of the snapshot's images under any
// Prefix, before any Filter. With a limit, a layer also drops those that are already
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

func (e *Explanation) fill(from *txn.Explanation) {
	e.Planner = Planner(from.Planner)
	e.Planning = from.Planning
	e.Steps = each(from.Steps, func(s txn.Step) Step { return Step{Layer(s.Layer), Work(s.Predicted), Work(s.Actual)} })
}
