package report

import (
	"fmt"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

// An explainRow shares no field with a match's row.
type explainRow struct {
	Explain  console.Name `json:"explain"` // the query's path
	Planner  string       `json:"planner"`
	Planning int64        `json:"planning_ns"`
	Steps    []stepRow    `json:"steps"`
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

// Explanation prints the plan of one query.
func Explanation(c *console.Console, query string, e db.Explanation) {
	const columns = "    %-16v %9v  %9v %8v %9v  %9v %8v %9v"
	round := func(d time.Duration) time.Duration { return d.Round(time.Microsecond) }
	c.Result(nil, "  planned by %s in %v", e.Planner, round(e.Planning))
	c.Result(nil, "%32s%-30s%s", "", "-------- predicted ---------", "---------- actual ----------")
	c.Result(nil, columns, "layer", "threshold", "examined", "passed", "time", "examined", "passed", "time")
	row := explainRow{Explain: console.Name(query), Planner: string(e.Planner), Planning: e.Planning.Nanoseconds()}
	for _, s := range e.Steps {
		row.Steps = append(row.Steps, stepRow{s.Feature, s.Threshold, s.Weight, workRow(s.Predicted), workRow(s.Actual)})
		c.Result(nil, columns, s.Feature, fmt.Sprintf("%.4g", s.Threshold),
			s.Predicted.Examined, s.Predicted.Passed, round(s.Predicted.Time), s.Actual.Examined, s.Actual.Passed, round(s.Actual.Time))
	}
	c.Result(row, "")
}
