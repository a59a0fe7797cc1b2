// Retrieval measures the built-in features on folders of images.
//
//	retrieval [-per-class N] [-group N] [-held-out] [-tiles FOLDER]
//	          [-fit | -spread | -train FILE] FOLDER...
//
// It prints the mean average precision of each feature alone and of the default
// model, with each image querying the others of its group. An image's class is
// the subfolder of FOLDER that it is under or, if it has none, the number in its
// name divided by 100, as in Wang's set.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/axialdb/axialdb/index/feature/builtin"
)

var features = builtin.All()

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal("retrieval: ", err)
	}
}

func run(out io.Writer, args []string) error {
	flags := flag.NewFlagSet("retrieval", flag.ExitOnError)
	perClass := flags.Int("per-class", 100, "read at most this many images of a class")
	groupSize := flags.Int("group", 10, "split the classes at random into groups of this many")
	heldOut := flags.Bool("held-out", false, "use only every third class, which -train leaves out")
	fitting := flags.Bool("fit", false, "fit a model's weights to the folders, and measure that model too")
	tiled := flags.String("tiles", "", "add a set in which each photo of this `folder` is a class of its nine tiles")
	spreading := flags.Bool("spread", false, "print how the distances are spread instead")
	table := flags.String("train", "", "train the axes of the subject feature instead, and write them to this `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	folders := flags.Args()
	switch {
	case len(folders) == 0 || *perClass < 2 || *groupSize < 2:
		return errors.New("give at least one folder, and a -per-class and -group of 2 or more")
	case *spreading:
		return printSpread(out, folders, *perClass)
	}

	training, extract := *table != "", plain
	if training {
		extract = halfMirrored
	}
	sets, err := readSets(folders, *tiled, *perClass, extract)
	if err != nil {
		return err
	}
	names := append(folders, "tiles")[:len(sets)]
	groups := make([][]group, len(sets))
	for i := range sets {
		if training || *heldOut {
			sets[i] = part(sets[i], !training)
		}
		if len(sets[i]) < 2 {
			return fmt.Errorf("%s has too few classes: put each class in a subfolder", names[i])
		}
		groups[i] = split(sets[i], *groupSize)
	}
	if training {
		return train(*table, sets)
	}
	return printPrecision(out, names, groups, *fitting)
}

func readSets(folders []string, tiled string, perClass int, extract extractor) (sets [][]class, err error) {
	for _, folder := range folders {
		classes, err := readClasses(folder, perClass, extract)
		if err != nil {
			return nil, err
		}
		sets = append(sets, classes)
	}
	if tiled == "" {
		return sets, nil
	}
	classes, err := readTiles(tiled, extract)
	return append(sets, classes), err
}

func printSpread(out io.Writer, folders []string, perClass int) error {
	var table [][]string
	for _, folder := range folders {
		classes, err := readClasses(folder, perClass, withCopy)
		if err != nil {
			return err
		}
		table = append(append(table, []string{folder}), spread(classes)...)
	}
	return printTable(out, table)
}

func printPrecision(out io.Writer, folders []string, sets [][]group, fitting bool) error {
	defaults := make([]float64, len(features))
	for i, f := range features {
		defaults[i] = builtin.LooksLike()[f.Name()]
	}
	shown := defaults
	if fitting {
		shown = fit(sets)
	}
	table := [][]string{{"feature", "weight"}}
	for _, folder := range folders {
		table[0] = append(table[0], filepath.Base(folder))
	}
	measure := func(name, weight string, weights []float64) {
		row := []string{name, weight}
		for _, groups := range sets {
			row = append(row, fmt.Sprintf("%.3f", meanAveragePrecision(groups, weights)))
		}
		table = append(table, row)
	}
	for i, f := range features {
		alone := make([]float64, len(features))
		alone[i] = 1
		measure(f.Name(), fmt.Sprintf("%.2f", shown[i]), alone)
	}
	measure("default model", "", defaults)
	if fitting {
		measure("fitted model", "", shown)
	}
	return printTable(out, table)
}

func printTable(out io.Writer, table [][]string) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range table {
		if _, err := fmt.Fprintln(w, strings.Join(row, "\t")); err != nil {
			return err
		}
	}
	return w.Flush()
}
