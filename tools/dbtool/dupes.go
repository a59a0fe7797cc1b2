package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

type groupRow struct {
	Keys       []console.Name `json:"keys"`
	Distances  []float64      `json:"distances"`
	SpareBytes int64          `json:"spare_bytes"`
}

type pairRow struct {
	A        console.Name `json:"a"`
	B        console.Name `json:"b"`
	Distance float64      `json:"distance"`
}

type copyRow struct {
	Key    console.Name `json:"key"`
	Keeper console.Name `json:"keeper"`
}

func (a *app) dupesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dupes [--db DIR] [PATH...]",
		Short: "Find the images that are copies of each other",
		Long: `Print groups of copies among the images in PATHs, or in a store. Given both, it
adds the PATHs to the store and groups all of it. It never changes your files.

A group starts with the one to keep: a real file before a symbolic link, then the
most pixels, then the largest file, then the first key. Each other member matches
that one itself. A file with several names, by links, appears under one.

At the threshold "same" or below, every match is confirmed from the two files at
full resolution. A pair that fails is named on standard error, not printed. So is
a file that has changed or gone since it was added. Above "same", a group can hold
pictures that differ, so look before you delete.`,
		Example: `  dbtool dupes ~/Pictures
  dbtool dupes --threshold edited --html dupes.html ~/Pictures
  dbtool dupes --db photos.db --pairs --json
  dbtool dupes -0 ~/Pictures | xargs -0 rm --    # delete the copies`,
	}
	g := grouping{app: a, threshold: db.Same}
	g.threshold.register(cmd)
	cmd.Flags().BoolVar(&g.allPairs, "pairs", false, "print every matching pair, not groups")
	onlyCopies := cmd.Flags().Bool("copies", false, "print only the confirmed copies, which can be deleted")
	a.nullFlag(cmd, "print as --copies does, with a NUL after each, for xargs -0")
	a.htmlFlag(cmd)
	a.addFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		switch *onlyCopies = *onlyCopies || a.Null; {
		case a.dir == "" && len(paths) == 0:
			return errors.New("give --db or a PATH")
		case *onlyCopies && g.allPairs:
			return errors.New("--pairs has no keepers, so it cannot go with --copies or -0")
		case *onlyCopies && g.threshold > db.Same:
			return errors.New("--copies and -0 list only confirmed copies, so the threshold must be same or less; review others with --html or --json")
		}
		if err := a.start(); err != nil {
			return err
		}
		// Printing comes last, as a closed pipe would kill us before the clean-up.
		if err := g.find(paths); err != nil {
			return err
		}
		switch {
		case *onlyCopies:
			g.printCopies()
		case g.allPairs:
			g.printPairs()
		default:
			g.printGroups()
		}
		return nil
	}
	return cmd
}

func (g *grouping) find(paths []string) error {
	open := g.withStore
	if len(paths) == 0 {
		open = g.reading
	} else if g.dir == "" {
		open = g.withTemporaryStore
	}
	return open(func(store *db.DB) error {
		job := adding{app: g.app, anyKind: true, changed: func(string, string) {}}
		if err := job.run(store, paths); err != nil {
			return err
		}
		if err := g.run(store); err != nil || g.html == "" {
			return err
		}
		return store.View(g.ctx, func(tx *db.Txn) error { return g.page().Write(g.ctx, g.decoder, tx, g.html) })
	})
}

func (g *grouping) spare(group db.Group) (bytes int64) {
	for _, m := range group.Copies {
		bytes += g.members[m.Key].spare
	}
	return bytes
}

func (g *grouping) summary() string {
	copies, spare := 0, int64(0)
	for _, group := range g.groups {
		copies, spare = copies+len(group.Copies), spare+g.spare(group)
	}
	among := "among " + console.Count(len(g.members), "image")
	if copies == 0 {
		return "no copies " + among
	} else if g.allPairs {
		return console.Count(copies, "pair") + " " + among
	}
	return fmt.Sprintf("%s in %s %s; deleting them would free %s", console.Count(copies, "copy"), console.Count(len(g.groups), "group"), among, console.Size(spare))
}

func (g *grouping) printGroups() {
	line := func(first, key string) {
		m := g.members[key]
		g.Result(nil, "%-6s  %11s  %8s  %s%s", first, fmt.Sprintf("%dx%d", m.Width, m.Height), console.Size(m.Size), console.Plain(key), m.remark())
	}
	for _, group := range g.groups {
		row := groupRow{[]console.Name{console.Name(group.Keeper)}, []float64{0}, g.spare(group)}
		line("keep", group.Keeper)
		for _, m := range group.Copies {
			row.Keys, row.Distances = append(row.Keys, console.Name(m.Key)), append(row.Distances, m.Distance)
			line(fmt.Sprintf("%.4f", m.Distance), m.Key)
		}
		g.Result(row, "%s", "")
	}
	g.Result(nil, "%s", g.summary())
}

func (m *member) remark() string {
	switch {
	case m.symbolic:
		return "  (a symbolic link)"
	case m.where == disk.Gone:
		return "  (only in the store)"
	case m.where == disk.Current && m.spare == 0:
		return "  (has other hard links)"
	}
	return ""
}

func (g *grouping) printPairs() {
	for _, group := range g.groups {
		for _, m := range group.Copies {
			g.Result(pairRow{console.Name(group.Keeper), console.Name(m.Key), m.Distance}, "%.4f\t%s\t%s", m.Distance, console.Plain(group.Keeper), console.Plain(m.Key))
		}
	}
}

// printCopies leaves out keys that are not paths: to rm, they would name files in
// the current folder that were never compared.
func (g *grouping) printCopies() {
	for _, group := range g.groups {
		for _, m := range group.Copies {
			if g.members[m.Key].where == disk.Current && g.members[group.Keeper].where == disk.Current {
				g.Keyed(m.Key, copyRow{console.Name(m.Key), console.Name(group.Keeper)}, "%s", console.Plain(m.Key))
			} else {
				g.Warn("not listed: %s or its keeper is not a file on disk", console.Plain(m.Key))
			}
		}
	}
}

func (g *grouping) page() *page.Page {
	p := &page.Page{Title: "Duplicates", Summary: g.summary() + "; threshold " + g.threshold.String()}
	for _, group := range g.groups {
		s := &page.Section{Lead: &page.Figure{Key: group.Keeper, Role: "keep"}}
		if g.allPairs {
			s.Lead.Role = "better"
		} else {
			s.Note = console.Size(g.spare(group)) + " to free"
		}
		for _, m := range group.Copies {
			s.Add(m, m.Stored, m.Query)
		}
		p.Sections = append(p.Sections, s)
	}
	return p
}
