package main

import (
	"time"

	"github.com/axialdb/axialdb/db"
)

// An explainRow shares no field with a matchRow.
type explainRow struct {
	Explain  name      `json:"explain"` // the query's path
	Planner  string    `json:"planner"`
	Planning int64     `json:"planning_ns"`
	Steps    []stepRow `json:"steps"`
}

type stepRow struct {
	Feature   string  `json:"feature"`
	Threshold float64 `json:"threshold"`
	Weight    float64 `json:"weight"`
	Predicted workRow `json:"predicted"`
	Actual    workRow `json:"actual"`
}

type workRow struct {
	Examined int           `json:"examined"`
	Passed   int           `json:"passed"`
	Time     time.Duration `json:"time_ns"`
}

func (c *console) printExplanation(query string, e db.Explanation) {
	const columns = "    %-16v %9v  %9v %8v %9v  %9v %8v %9v"
	round := func(d time.Duration) time.Duration { return d.Round(time.Microsecond) }
	c.result(nil, "  planned by %s in %v", e.Planner, round(e.Planning))
	c.result(nil, "%32s%-30s%s", "", "-------- predicted ---------", "---------- actual ----------")
	c.result(nil, columns, "layer", "threshold", "examined", "passed", "time", "examined", "passed", "time")
	row := explainRow{Explain: name(query), Planner: string(e.Planner), Planning: e.Planning.Nanoseconds()}
	for _, s := range e.Steps {
		row.Steps = append(row.Steps, stepRow{s.Feature, s.Threshold, s.Weight, workRow(s.Predicted), workRow(s.Actual)})
		c.result(nil, columns, s.Feature, s.Threshold,
			s.Predicted.Examined, s.Predicted.Passed, round(s.Predicted.Time), s.Actual.Examined, s.Actual.Passed, round(s.Actual.Time))
	}
	c.result(row, "")
}
