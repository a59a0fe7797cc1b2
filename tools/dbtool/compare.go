package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/report"
)

type compareRow struct {
	report.Pair
	*overlap
	Verdict   string       `json:"verdict"` // "same", "edited", "partial" or "different"
	Confirmed bool         `json:"confirmed"`
	Reason    string       `json:"reason,omitempty"`
	Where     []int        `json:"where,omitempty"`
	Layers    []measureRow `json:"layers"`
	Features  []measureRow `json:"features"`
}

type measureRow struct {
	Name     string  `json:"name"`
	Distance float64 `json:"distance"`
}

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare FILE FILE",
		Short: "Say why two files do or do not match",
		Long: `Print the distance between two image files, the layers of which it is the largest,
what comparing them at full resolution finds, and their distance by each feature.
It needs no store, and the exit status is 0 whether or not they match.`,
		Example: "  dbtool compare --any-orientation cat.jpg download.jpg",
		Args:    cobra.ExactArgs(2),
	}
	turned := cmd.Flags().Bool("any-orientation", false, "also try mirroring and turning")
	a.partialFlag(cmd)
	a.decodeFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := a.start(); err != nil {
			return err
		}
		var options []db.SearchOption
		if *turned {
			options = append(options, db.AnyOrientation())
		}
		if a.options.Partial {
			options = append(options, db.Partial())
		}
		return a.compare(a.newDecoder(nil), paths, options)
	}
	return cmd
}

func (a *app) compare(d *disk.Decoder, paths []string, options []db.SearchOption) (err error) {
	var files [2][]byte
	var images [2]*db.Image
	for i, path := range paths {
		if paths[i], err = filepath.Abs(path); err == nil {
			files[i], err = d.ReadFile(paths[i])
		}
		if err == nil {
			images[i], err = db.Decode(a.ctx, files[i], &a.options)
		}
		if a.ctx.Err() != nil {
			return a.ctx.Err()
		}
		if err != nil {
			a.SkipFile(path, err)
			return nil
		}
	}
	c, errCompare := db.Compare(images[0], images[1], options...)
	confirmation, errConfirm := db.Confirm(a.ctx, files[0], files[1], &a.options)
	if err := cmp.Or(errCompare, errConfirm); err != nil {
		return err
	}
	row := compareRow{
		Pair: report.Pair{A: console.Name(paths[0]), B: console.Name(paths[1]), Distance: c.Distance}, overlap: overlapOf(c.Match),
		Confirmed: confirmation.Same, Reason: confirmation.Reason,
	}
	var why string
	switch {
	case c.Distance <= db.Same && confirmation.Same:
		row.Verdict, why = "same", "one picture, re-encoded or resized; dupes groups them"
	case c.Distance <= db.Same:
		row.Verdict, why = "edited", "within the threshold same, but not confirmed; similar finds them"
	case c.Distance <= db.Edited:
		row.Verdict, why = "edited", "similar finds them, but dupes only with --threshold edited"
	case c.Part != nil:
		row.Verdict, why = "partial", "they share only a part; similar and dupes find them with --partial"
	default:
		row.Verdict, why = "different", "past the threshold edited"
	}
	for i, part := range []db.Rect{c.Query, c.Stored} {
		info := images[i].Info()
		a.Result(nil, "%s\n  %s, %dx%d, %s", console.Plain(paths[i]), info.Format, info.Width, info.Height, console.Size(info.Size))
		if c.Distance <= db.Edited || c.Part != nil {
			a.Result(nil, "  shares %.0f to %.0f%% across and %.0f to %.0f%% down", 100*part.X0, 100*part.X1, 100*part.Y0, 100*part.Y1)
		}
	}
	a.Result(nil, "\n%-20s  %s: %s", "verdict", row.Verdict, why)
	a.Result(nil, "%-20s  %.4f, %v (same is up to %v, edited up to %v)", "distance", c.Distance, c.Orientation, db.Same, db.Edited)
	row.Layers = a.printMeasures(c.Layers)
	finding := cmp.Or(confirmation.Reason, "confirmed")
	if w := confirmation.Where; !w.Empty() {
		row.Where = []int{w.Min.X, w.Min.Y, w.Max.X, w.Max.Y}
		finding += fmt.Sprintf("; see %v in the smaller", w)
	}
	a.Result(nil, "%-20s  %s\nfeatures", "full resolution", finding)
	row.Features = a.printMeasures(c.Features)
	a.Result(row, "")
	return nil
}

func (a *app) printMeasures(measures []db.Measure) []measureRow {
	rows := make([]measureRow, len(measures))
	for i, m := range measures {
		rows[i] = measureRow(m)
		a.Result(nil, "  %-18s  %.4f", m.Name, m.Distance)
	}
	return rows
}
