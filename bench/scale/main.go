// Scale times every public call and every dbtool command on index-only stores of
// real photos, at several sizes:
//
//	go run ./bench/scale -work DIR [-n 1000,100000] FOLDER...
//
// It keeps the stores in the work folder, for later runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
)

var (
	work  = flag.String("work", os.TempDir(), "a folder for the stores")
	sizes = flag.String("n", "1000,100000", "how many images, for each store")
	skip  = flag.String("skip", "^$", "a pattern of rows to leave out")
)

// A column is the measurements of one store.
type column struct {
	ctx    context.Context
	dir    string
	images int
	files  [][]byte // to query by
	table  *table
}

type table struct {
	rows  []string
	cells map[string][]string
}

// row runs a measurement, unless it is to be skipped.
func (c *column) row(name string, measure func() any) {
	if regexp.MustCompile(*skip).MatchString(name) {
		return
	}
	if c.table.cells[name] == nil {
		c.table.rows = append(c.table.rows, name)
	}
	cell := fmt.Sprint(measure())
	fmt.Fprintf(os.Stderr, "%d: %s: %s\n", c.images, name, cell)
	c.table.cells[name] = append(c.table.cells[name], cell)
}

func main() {
	flag.Parse()
	photos, tool := measure.Must(corpus.Open(flag.Args()...)), measure.BuildTool(*work)
	t, files := &table{cells: map[string][]string{}}, photos.Queries(200)
	for size := range strings.SplitSeq(*sizes, ",") {
		c := &column{context.Background(), filepath.Join(*work, "store-"+size), measure.Must(strconv.Atoi(size)), files, t}
		measure.Check(photos.Fill(c.ctx, c.dir, c.images))
		c.reads()
		c.writes()
		c.deadlines()
		c.manyCopies()
		c.commands(tool)
	}
	fmt.Printf("| images | %s |\n|---%s|\n", strings.ReplaceAll(*sizes, ",", " | "), strings.Repeat("|---", strings.Count(*sizes, ",")+1))
	for _, name := range t.rows {
		fmt.Printf("| %s | %s |\n", name, strings.Join(t.cells[name], " | "))
	}
}
