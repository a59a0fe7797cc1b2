package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A grouping is what dupes, clean and review share.
type grouping struct {
	*app
	library.Options
	threshold flags.Threshold
}

func (a *app) newGrouping(cmd *cobra.Command) *grouping {
	g := &grouping{app: a, threshold: db.Same}
	cmd.Flags().StringArrayVar(&g.Keep, "keep", nil, "prefer the files in `DIR`, and never offer them; repeat it for more")
	_ = cmd.MarkFlagDirname("keep")
	a.addFlags(cmd)
	return g
}

// looseFlags adds the flags that find more than can be deleted unseen.
func (g *grouping) looseFlags(cmd *cobra.Command) {
	g.threshold.Register(cmd)
	cmd.Flags().BoolVar(&g.AnyOrientation, "any-orientation", false, "also group mirrored and turned copies")
	g.partialFlag(cmd)
}

// setPaths completes the options. A folder to keep must exist, as a slip in its name
// would leave it unprotected.
func (g *grouping) setPaths(paths []string) (err error) {
	for _, dir := range g.Keep {
		info, err := os.Stat(dir)
		if err != nil || !info.IsDir() {
			return fmt.Errorf("--keep must name a folder, and %q is none", dir)
		}
	}
	g.Threshold = float64(g.threshold)
	g.Partial = g.options.Partial
	g.Exclude = g.exclude
	g.Paths, err = walk.Absolute(paths)
	if err != nil {
		return err
	}
	g.Keep, err = walk.Absolute(g.Keep)
	return err
}

// find groups the images, and calls use, which may be nil, while the store is open.
func (g *grouping) find(use func(*library.Library) error) (found *library.Library, err error) {
	roots := slices.Concat(g.Paths, g.Keep)
	temporary := !g.given()
	open := g.withStore
	switch {
	case temporary:
		open = g.withTemporaryStore
	case len(roots) == 0:
		open = g.reading
		if err := g.preparePartial(); err != nil {
			return nil, err
		}
	}
	saveLater := false
	err = open(func(store *db.DB) error {
		found, err = g.findIn(store, roots)
		if err != nil {
			return err
		}
		if g.options.ReadOnly {
			// Opening a store of an earlier release for writing would upgrade it.
			stats, err := store.Stats(g.ctx)
			saveLater = err == nil && stats.Format == codec.Format && found.Learned()
		} else if !temporary {
			g.warnIfUnsaved(found.Save(g.ctx, store))
		}
		if use == nil {
			return nil
		}
		return use(found)
	})
	if err == nil && saveLater {
		g.options.LockWait = 0
		g.warnIfUnsaved(g.changing(func(store *db.DB) error { return found.Save(g.ctx, store) }))
	}
	return found, err
}

func (g *grouping) findIn(store *db.DB, roots []string) (*library.Library, error) {
	update := g.newUpdate(g.newDecoder(store))
	update.Lenient = true
	update.Checked = g.Paths
	if len(roots) > 0 {
		if err := update.Run(g.ctx, roots); err != nil {
			return nil, err
		}
	}
	return library.Find(g.ctx, update, g.Options)
}

// warnIfUnsaved takes the error of saving what only makes the next run quicker.
func (g *grouping) warnIfUnsaved(err error) {
	if err != nil && g.ctx.Err() == nil && !errors.Is(err, db.ErrLocked) && !errors.Is(err, os.ErrPermission) {
		g.Warn("the matches were not saved for next time: %v", err)
	}
}
