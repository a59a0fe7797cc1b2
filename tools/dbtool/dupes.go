package main

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
)

type groupRow struct {
	Keys      []string  `json:"keys"`
	Distances []float64 `json:"distances"`
}

type pairRow struct {
	A        string  `json:"a"`
	B        string  `json:"b"`
	Distance float64 `json:"distance"`
}

func (a *app) dupesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dupes [--db DIR] [PATH...]",
		Short: "Find the images that are copies of each other",
		Long: `Print groups of copies among the images in PATHs, or in a store. Given both, it
first adds the PATHs to the store. It never changes your files.

A group starts with the one to keep: that with the most pixels, then the largest
file, then the first key. Each other member matches that one itself.

At the threshold "same" or below, every match is confirmed from the two files at
full resolution. A pair that fails is named on standard error, not printed.`,
		Example: "  dbtool dupes ~/Pictures\n  dbtool dupes --db photos.db --threshold edited --pairs",
	}
	g := grouping{app: a, threshold: db.Same}
	g.threshold.register(cmd)
	cmd.Flags().BoolVar(&g.allPairs, "pairs", false, "print every matching pair, not groups")
	a.addFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if a.dir == "" && len(paths) == 0 {
			return errors.New("give --db or a PATH")
		}
		a.started = true
		// Printing comes last, as a closed pipe would kill us before the clean-up.
		if err := a.findDupes(&g, paths); err != nil {
			return err
		}
		if g.allPairs {
			a.printPairs(g.members)
		} else {
			a.printGroups(g.members)
		}
		return nil
	}
	return cmd
}

func (a *app) findDupes(g *grouping, paths []string) (err error) {
	if len(paths) == 0 {
		return a.viewing(g.run)
	}
	if a.dir == "" {
		if a.dir, err = os.MkdirTemp("", "dbtool"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(a.dir)) }()
		a.options.IndexOnly = true
	}
	return a.withStore(func(store *db.DB) error {
		if err := a.add(store, paths, func([]*decoded) error { return nil }); err != nil {
			return err
		}
		return store.View(a.ctx, func(tx *db.Txn) error { return g.run(store, tx) })
	})
}

// copiesOf inverts the members' matches: for each key, its worse copies, best first.
func copiesOf(members []*member) (keys []string, copies map[string][]db.Match) {
	copies = map[string][]db.Match{}
	for _, m := range members {
		for _, better := range m.copyOf {
			copies[better.Key] = append(copies[better.Key], db.Match{Key: m.key, Distance: better.Distance})
		}
	}
	return slices.Sorted(maps.Keys(copies)), copies
}

func (a *app) printGroups(members []*member) {
	keepers, copies := copiesOf(members)
	for _, keeper := range keepers {
		row := groupRow{[]string{keeper}, []float64{0}}
		a.result(nil, "%s", plain(keeper))
		for _, m := range copies[keeper] {
			row.Keys, row.Distances = append(row.Keys, m.Key), append(row.Distances, m.Distance)
			a.result(nil, "  %s", describe(m))
		}
		a.result(row, "")
	}
}

func (a *app) printPairs(members []*member) {
	keys, copies := copiesOf(members)
	for _, key := range keys {
		for _, m := range copies[key] {
			a.result(pairRow{key, m.Key, m.Distance}, "%.4f\t%s\t%s", m.Distance, plain(key), plain(m.Key))
		}
	}
}
