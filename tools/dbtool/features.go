package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

type featureRow struct {
	Name         string    `json:"name"`
	Description  string    `json:"description"`
	Size         int       `json:"size"`
	Weight       float64   `json:"nearest_weight"`
	Distribution [][]int64 `json:"distribution,omitempty"`
}

func (a *app) featuresCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "features [--db DIR --plot FEATURE FILE]",
		Short: "List the features that a layer can use, or plot one",
		Long: `List the features, each with its bytes an image and its weight in the default model
of 'dbtool nearest'.

With --plot, draw one feature's order distribution in a store as an SVG file: the
share of the images that a layer passes, by its threshold and the query's class.
It helps to choose a threshold. With --json, the counts are printed too.`,
		Example: `  dbtool features
  dbtool features --db photos.db --plot edges edges.svg`,
	}
	plotted := cmd.Flags().String("plot", "", "draw the order distribution of `FEATURE`")
	flags.Complete(cmd, "plot", flags.FeatureNames())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *plotted == "" && len(args) == 0 {
			for _, row := range featureRows() {
				a.Result(row, "%-16s  %3d B  %4.2f  %s", row.Name, row.Size, row.Weight, row.Description)
			}
			a.started = true
			return nil
		}
		if *plotted == "" || len(args) != 1 || !a.given() {
			return errors.New("to plot, give --db DIR --plot FEATURE FILE")
		}
		if err := flags.CheckFeature(*plotted); err != nil {
			return err
		}
		a.started = true
		return a.viewing(func(_ *db.DB, tx *db.Txn) (err error) {
			row := featureRows()[slices.Index(flags.FeatureNames(), *plotted)]
			if row.Distribution, err = tx.Distribution(row.Name); err != nil {
				return err
			}
			if err = page.PlotOutput.Write(args[0], func(w io.Writer) error { return page.Plot(w, row.Name, row.Distribution) }); err == nil {
				a.Result(row, "")
			}
			return err
		})
	}
	return cmd
}

func featureRows() (rows []featureRow) {
	weights := builtin.LooksLike()
	for _, f := range builtin.All() {
		rows = append(rows, featureRow{Name: f.Name(), Description: builtin.Description(f.Name()), Size: f.Size(), Weight: weights[f.Name()]})
	}
	return rows
}
