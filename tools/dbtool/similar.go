package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
)

type matchRow struct {
	Query       string     `json:"query"`
	Key         string     `json:"key"`
	Distance    float64    `json:"distance"`
	Orientation string     `json:"orientation"`
	QueryPart   [4]float64 `json:"query_part"`
	StoredPart  [4]float64 `json:"stored_part"`
}

func (a *app) similarCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "similar --db DIR PATH...",
		Short:   "Find the stored copies of images",
		Long:    "Print, for each image in files and folders, the stored ones within the threshold,\nnearest first.",
		Example: "  dbtool similar --db photos.db --any-orientation download.jpg",
		Args:    cobra.MinimumNArgs(1),
	}
	within := threshold(db.Edited)
	within.register(cmd)
	turned := cmd.Flags().Bool("any-orientation", false, "also match mirrored and turned copies")
	prefix := cmd.Flags().String("prefix", "", "match only keys that start with this")
	limit := cmd.Flags().Uint16("limit", 0, "print at most this many matches for each image")
	a.decodeFlags(cmd)
	return a.action(cmd, func(paths []string) error {
		a.options.IndexOnly = true // a query needs no copy of its file
		options := []db.SearchOption{db.Prefix(*prefix), db.Limit(int(*limit))}
		if *turned {
			options = append(options, db.AnyOrientation())
		}
		return a.viewing(func(store *db.DB, tx *db.Txn) error {
			return a.similar(store, paths, func(img *db.Image) ([]db.Match, error) {
				return tx.Similar(img, float64(within), options...)
			})
		})
	})
}

func (a *app) similar(store *db.DB, paths []string, search func(*db.Image) ([]db.Match, error)) error {
	inputs, err := a.walk(paths)
	if err != nil {
		return err
	}
	// Results are printed in the order of the inputs, whichever ends first.
	var mu sync.Mutex
	waiting, printed := map[int]func(){}, 0
	inOrder := func(i int, show func()) error {
		mu.Lock()
		defer mu.Unlock()
		for waiting[i] = show; waiting[printed] != nil; printed++ {
			waiting[printed]()
			delete(waiting, printed)
		}
		return a.flush()
	}
	d := a.newDecoder(store)
	return a.inParallel(a.ctx, "searching", len(inputs), func(ctx context.Context, i int) error {
		query, err := d.decode(ctx, inputs[i])
		if query == nil || err != nil {
			return errors.Join(err, inOrder(i, func() {}))
		}
		defer query.release()
		matches, err := search(query.image)
		if errors.Is(err, db.ErrCorrupt) {
			a.skipFile(query.path, err)
		} else if err != nil {
			return err
		}
		return inOrder(i, func() { a.printMatches(query.path, matches) })
	})
}

func (a *app) printMatches(query string, matches []db.Match) {
	if len(matches) > 0 {
		a.result(nil, "%s", plain(query))
	}
	corners := func(r db.Rect) [4]float64 { return [4]float64{r.X0, r.Y0, r.X1, r.Y1} }
	for _, m := range matches {
		a.result(matchRow{query, m.Key, m.Distance, m.Orientation.String(), corners(m.Query), corners(m.Stored)}, "  %s", describe(m))
	}
}

func describe(m db.Match) string {
	text := fmt.Sprintf("%.4f  %s", m.Distance, plain(m.Key))
	if m.Orientation != 0 {
		text += "  (" + m.Orientation.String() + ")"
	}
	return text
}
