package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

type damageRow struct {
	Key     console.Name `json:"key,omitempty"`
	Error   console.Name `json:"error"`
	Derived bool         `json:"derived"`
	Value   bool         `json:"value,omitempty"` // the key is that of a plain value
}

type reportRow struct {
	Images  int `json:"images"`
	Damaged int `json:"damaged"`
	Values  int `json:"values,omitempty"`
	Stale   int `json:"stale,omitempty"`
}

// printReport prints what was done to how many images, after the damage.
func (a *app) printReport(done string, report db.Report, stale int, err error) error {
	if err != nil && len(report.Damage) == 0 {
		return err
	}
	for _, d := range report.Damage {
		text := console.Plain(d.Err.Error())
		if d.Key != "" {
			text = console.Plain(d.Key) + ": " + text
		}
		if d.Value {
			text = "plain value " + text
		}
		a.Result(damageRow{console.Name(d.Key), console.Name(d.Err.Error()), d.Derived, d.Value}, "%s", text)
		a.Skipped.Store(true)
	}
	summary := console.Count(report.Images, "image")
	if report.Values > 0 {
		summary += " and " + console.Count(report.Values, "plain value")
	}
	summary += " " + done + "; " + console.Count(len(report.Damage), "problem")
	if stale > 0 {
		summary += "; " + console.Count(stale, "image") + " stale, which is no damage"
	}
	a.Result(reportRow{report.Images, len(report.Damage), report.Values, stale}, "%s", summary)
	return a.Flush()
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify --db DIR",
		Short:   "Check every record, and name the damaged keys",
		Long:    "Check every record, and the index against the records. If anything is damaged it\nis named, and the exit status is 1.",
		Example: "  dbtool verify --db photos.db",
		Args:    cobra.NoArgs,
	}
	return a.action(cmd, func([]string) error {
		return a.reading(func(store *db.DB) error {
			report, err := store.Verify(a.ctx)
			stats, _ := store.Stats(a.ctx) // the report says why, if it fails
			err = a.printReport("sound", report, stats.Stale, err)
			switch {
			case slices.ContainsFunc(report.Damage, func(d db.Damage) bool { return d.Key == "" && !d.Derived }):
				a.Warn("copy the sound images to a new store with 'dbtool salvage'")
			case slices.ContainsFunc(report.Damage, func(d db.Damage) bool { return d.Derived }):
				a.Warn("'dbtool rebuild' can mend derived records; 'add --force' or 'rm' any other damaged images")
			case len(report.Damage) > 0:
				a.Warn("store the damaged images again with 'dbtool add --force', or 'dbtool rm' them")
			}
			return err
		})
	})
}

func (a *app) rebuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rebuild --db DIR",
		Short:   "Make damaged rasters and vectors again",
		Long:    "Make damaged records again where they are derived: a vector from its raster, and a\nraster from its file. Damage that remains is named, and the exit status is 1.",
		Example: "  dbtool rebuild --db photos.db",
		Args:    cobra.NoArgs,
	}
	return a.action(cmd, func([]string) error {
		return a.changing(func(store *db.DB) error {
			report, err := store.Rebuild(a.ctx)
			return a.printReport("rebuilt", report, 0, err)
		})
	})
}

func (a *app) salvageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "salvage --db DIR NEWDIR",
		Short: "Copy the sound images of a damaged store to a new one",
		Long: `Copy every sound image of a damaged store to a new store, even if some of its files
are missing. The old store is not changed. If any image is lost, the exit status is 1.`,
		Example: "  dbtool salvage --db photos.db saved.db",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		report, err := a.salvageStore(args[0])
		return a.printReport("saved", report, 0, err)
	})
}
