package report

import "github.com/axialdb/axialdb/db"

// Outlines are where a part lies in two pictures, corner for corner.
type Outlines struct {
	Share  float64      `json:"share"`
	Query  [][2]float64 `json:"query"`
	Stored [][2]float64 `json:"stored"`
}

// OutlinesOf is nil unless a match is a partial one.
func OutlinesOf(m db.Match) *Outlines {
	if m.Part == nil {
		return nil
	}
	o := &Outlines{Share: m.Part.Share}
	for i, query := range m.Part.Query {
		o.Query = append(o.Query, [2]float64{query.X, query.Y})
		o.Stored = append(o.Stored, [2]float64{m.Part.Stored[i].X, m.Part.Stored[i].Y})
	}
	return o
}
