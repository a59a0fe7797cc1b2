package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/report"
)

func (a *app) dupesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dupes [--db DIR] [PATH...]",
		Short: "Find the images that are copies of each other",
		Long: `Print groups of copies among the images in PATHs, or in a store. Given both, it
adds the PATHs to the store, and lists their copies of anything in it. It never
changes your files: 'dbtool clean' and 'dbtool review' do.

A file is a copy only if its keeper holds all that it holds: detail, depth of
colour, metadata, layers, films and sidecars. Where each has something, both are
marked "keep". Among equals, the keeper is in the earlier PATH, is not named like a
copy, or is the older.

At the threshold "same" or below, every match is confirmed from the two files at
full resolution. Above it, a group can hold pictures that differ.`,
		Example: `  dbtool dupes ~/Pictures
  dbtool dupes --threshold edited --html dupes.html ~/Pictures
  dbtool dupes --db photos.db /media/card
  dbtool dupes -0 ~/Pictures | xargs -0 rm -f --    # delete the copies for good`,
	}
	g := a.newGrouping(cmd)
	g.looseFlags(cmd)
	cmd.Flags().BoolVar(&g.AllPairs, "pairs", false, "print every matching pair, not groups")
	copies := cmd.Flags().Bool("copies", false, "print only the files that can be deleted")
	a.nullFlag(cmd, "print as --copies does, with a NUL after each, for xargs -0")
	a.htmlFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		onlyCopies := *copies || a.Null
		switch {
		case !a.given() && len(paths) == 0:
			return errors.New("give --db or a PATH")
		case onlyCopies && g.AllPairs:
			return errors.New("--pairs has no keepers, so it cannot go with --copies or -0")
		case onlyCopies && g.threshold > db.Same:
			return errors.New("--copies and -0 list only confirmed copies, so the threshold must be same or less; see others with 'dbtool review'")
		}
		a.options.Partial = a.options.Partial && !onlyCopies // a part is no copy
		if err := g.setPaths(paths); err != nil {
			return err
		}
		if err := a.start(); err != nil {
			return err
		}
		// Printing comes last, as a closed pipe would kill us before the clean-up.
		found, err := g.find(func(l *library.Library) error {
			if a.html == "" {
				return nil
			}
			return report.Page(a.ctx, l, a.html)
		})
		switch {
		case err != nil:
			return err
		case onlyCopies:
			return report.Copies(a.ctx, found)
		case g.AllPairs:
			report.Pairs(found)
		default:
			report.Groups(found)
		}
		return nil
	}
	return cmd
}
