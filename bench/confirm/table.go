package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A table counts right answers by kind of pair and set of images.
type table struct {
	title         string
	verbose       bool
	rows, columns []string
	counts        map[[2]string]count
}

type count struct{ right, all int }

const total = "all"

func newTable(title string, verbose bool) *table {
	return &table{title: title, verbose: verbose, counts: map[[2]string]count{}}
}

// expect compares two files and counts whether the answer is the wanted one.
func (t *table) expect(same bool, row, column, name string, a, b []byte) error {
	r, err := confirm.Files(a, b, raster.Limits{})
	if err != nil {
		return fmt.Errorf("%s: %s: %w", name, row, err)
	}
	t.count(r.Same == same, row, column, name, r)
	return nil
}

// count records one answer.
func (t *table) count(right bool, row, column, name string, answer any) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	for _, key := range [][2]string{{row, column}, {row, total}, {total, column}, {total, total}} {
		c := t.counts[key]
		c.all++
		if right {
			c.right++
		}
		t.counts[key] = c
	}
	if t.verbose && !right {
		fmt.Printf("wrong: %s: %s: %+v\n", name, row, answer)
	}
}

// print writes the table as Markdown.
func (t *table) print() {
	if len(t.rows) == 0 {
		return
	}
	columns := append(slices.Clip(t.columns), total)
	fmt.Printf("\n| %-42s |", t.title+", %")
	for _, column := range columns {
		fmt.Printf(" %8s |", column)
	}
	fmt.Println(" pairs |\n|" + strings.Repeat("---|", len(columns)+2))
	for _, row := range append(slices.Clip(t.rows), total) {
		fmt.Printf("| %-42s |", row)
		for _, column := range columns {
			if c := t.counts[[2]string{row, column}]; c.all > 0 {
				fmt.Printf(" %8.1f |", 100*float64(c.right)/float64(c.all))
			} else {
				fmt.Printf(" %8s |", "")
			}
		}
		fmt.Printf(" %5d |\n", t.counts[[2]string{row, total}].all)
	}
}
