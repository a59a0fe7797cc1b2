package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
)

type trainRow struct {
	Scheme string  `json:"scheme"`
	Size   int     `json:"size"`
	Sample int     `json:"sample"`
	Held   int     `json:"held_back"`
	Before float64 `json:"passed_before"`
	After  float64 `json:"passed_after"`
}

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --db DIR [--scheme NAME] [--size N]",
		Short: "Fit the index's basis to the stored images",
		Long: `Fit the basis of the index to a sample of the stored images, and say how many pairs
of unrelated images the old and the new basis rule out. That changes the speed of
searches, never their results. An interruption loses nothing.`,
		Example: `  dbtool train --db photos.db
  dbtool train --db arms.db --scheme pairwise --size 128 --seed 7`,
		Args: cobra.NoArgs,
	}
	var how db.Training
	scheme, sizes := flags.NewChoice(axial.PCA, axial.Schemes()), fmt.Sprintf("from %d to %d", axial.MinSize, axial.MaxSize)
	scheme.Register(cmd, "scheme", "how to choose the basis")
	cmd.Flags().IntVar(&how.Size, "size", index.DefaultSize, "the number of coefficients, "+sizes)
	cmd.Flags().Uint64Var(&how.Seed, "seed", 0, "equal seeds give an equal basis")
	flags.Complete(cmd, "size", []string{"16", "32", "64", "128", "256"})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if how.Size < axial.MinSize || how.Size > axial.MaxSize {
			return fmt.Errorf("--size is %d, and must be %s", how.Size, sizes)
		}
		return nil
	}
	return a.action(cmd, func([]string) error {
		return a.changing(func(store *db.DB) error {
			report, end := a.Progress("training")
			how.Scheme, how.Progress = scheme.Value, report
			t, err := store.Train(a.ctx, how)
			if end(); err != nil {
				return err
			}
			a.Result(trainRow(t), "trained %d coefficients by %s on %s", t.Size, t.Scheme, console.Count(t.Sample, "image"))
			if t.Held > 1 {
				a.Result(nil, "unrelated pairs pruned among %d others: %.4f%% by the old basis, %.4f%% by the new", t.Held, 100*(1-t.Before), 100*(1-t.After))
			} else {
				a.Result(nil, "there are too few images to measure how many pairs are pruned")
			}
			return nil
		})
	})
}
