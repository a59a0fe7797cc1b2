package main

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/catalogue"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
)

type changeRow struct {
	Key    console.Name     `json:"key"`
	Change catalogue.Change `json:"change"`
	From   console.Name     `json:"from,omitempty"` // of a move
}

func (a *app) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add --db DIR PATH...",
		Short: "Store images under their absolute paths",
		Long: `Store the images in files and folders, each under its absolute path. The store is
made if there is none.

A file that is stored with the same size and time of change is not read again, so
run add again to catch up with a folder, or to go on after Ctrl-C. A file that has
moved takes its image along. What is index-only stays so, unless you give
--index-only=false.

A bad image is named, the rest are stored, and the exit status is 1. Other files
in a folder are passed over, as are bins, caches and apps' libraries. With --json,
each change is printed once it is on disk.`,
		Example: `  dbtool add --db photos.db ~/Pictures
  dbtool add --db photos.db --index-only --prune ~/Pictures`,
		Args: cobra.MinimumNArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "read unchanged files too")
	prune := cmd.Flags().Bool("prune", false, "remove the keys of files that are gone from the folders")
	a.addFlags(cmd)
	return a.action(cmd, func(paths []string) error {
		return a.withStore(func(store *db.DB) error {
			changes := map[catalogue.Change]int{}
			update := a.newUpdate(a.newDecoder(store))
			update.Force = *force
			update.Prune = *prune
			update.SayIndexOnly = true
			update.Changed = func(key string, change catalogue.Change, from string) {
				changes[change]++
				a.Result(changeRow{console.Name(key), change, console.Name(from)}, "")
			}
			err := update.Run(a.ctx, paths)
			changes["unchanged"] = update.Unchanged
			a.Result(nil, "%s", summariseChanges(changes))
			return err
		})
	})
}

func summariseChanges(changes map[catalogue.Change]int) string {
	summary := "added " + console.Count(changes[catalogue.Added], "image")
	for _, change := range []catalogue.Change{catalogue.Updated, catalogue.Moved, "unchanged", catalogue.Removed} {
		if changes[change] > 0 {
			summary += fmt.Sprintf(", %s %s", humanize.Comma(int64(changes[change])), change)
		}
	}
	return summary
}

// addFlags adds the flags of a command that stores the files in PATHs.
func (a *app) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolFunc("index-only", "store what searches need, but not the files; =false stores them", func(value string) error {
		indexOnly, err := strconv.ParseBool(value)
		a.keeping = catalogue.Whole
		if indexOnly {
			a.keeping = catalogue.IndexOnly
		}
		return err
	})
	a.excludeFlag(cmd)
	a.decodeFlags(cmd)
}

func (a *app) newUpdate(d *disk.Decoder) *catalogue.Update {
	return &catalogue.Update{Decoder: d, Dir: a.dir, Shared: a.url != "", Exclude: a.exclude, Keeping: a.keeping}
}
