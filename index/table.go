package index

import (
	"iter"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
)

// A Table is one version of the values of some features, a row for each image.
type Table struct {
	features []feature.Feature
	layout   layout
	segments []*segment
	trainers []trainer // by column, and shared by all versions
}

// A Row is one image's values, in the order of the table's features.
type Row struct {
	ID     uint64
	Values [][]byte
}

// NewTable returns an empty table.
func NewTable(features []feature.Feature) *Table {
	t := &Table{features: features, trainers: make([]trainer, len(features))}
	for _, f := range features {
		t.layout.sizes = append(t.layout.sizes, f.Size())
	}
	return t
}

// Features must not be changed.
func (t *Table) Features() []feature.Feature { return t.features }

func (t *Table) column(f feature.Feature) int {
	return slices.IndexFunc(t.features, func(g feature.Feature) bool { return g.Name() == f.Name() })
}

// Has reports whether the table has a feature's values.
func (t *Table) Has(f feature.Feature) bool { return t.column(f) >= 0 }

// Apply is as for Columns.
func (t *Table) Apply(added iter.Seq[Row], removed []uint64) *Table {
	e := edit(t.segments)
	for row := range added {
		e.add(item{id: row.ID, layout: t.layout, rows: 1, values: row.Values})
	}
	return &Table{t.features, t.layout, e.finish(removed), t.trainers}
}

// Memory is the bytes that this version holds.
func (t *Table) Memory() int64 { return memory(t.segments) }
