package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

// A groupRow has the first keeper and the copies in four lists of one length.
type groupRow struct {
	Keys       []console.Name `json:"keys"`
	Distances  []float64      `json:"distances"`
	SpareBytes int64          `json:"spare_bytes"`
	Keepers    []console.Name `json:"keepers"`
	Reasons    []string       `json:"reasons"`
	Others     []otherRow     `json:"others,omitempty"`
}

// An otherRow is a file that must stay beside the first keeper.
type otherRow struct {
	Key      console.Name `json:"key"`
	Distance float64      `json:"distance"`
	Reason   string       `json:"reason"`
	Part     *outlines    `json:"part,omitempty"` // with this file as the query
}

type pairRow struct {
	A        console.Name `json:"a"`
	B        console.Name `json:"b"`
	Distance float64      `json:"distance"`
}

type reasonedPairRow struct {
	pairRow
	Reason string `json:"reason"`
}

type copyRow struct {
	Key    console.Name `json:"key"`
	Keeper console.Name `json:"keeper,omitempty"`
	Reason string       `json:"reason,omitempty"`
	With   console.Name `json:"with,omitempty"` // the copy that a companion goes with
}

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
		found, err := g.find(g.writePage)
		switch {
		case err != nil:
			return err
		case onlyCopies:
			return g.printCopies(found)
		case g.AllPairs:
			g.printPairs(found)
		default:
			g.printGroups(found)
		}
		return nil
	}
	return cmd
}

func summarise(l *library.Library) string {
	var copies, groups, undecided, parts int
	var spare int64
	for _, group := range l.Groups {
		if group.Partial {
			parts += len(group.Members) - 1
			continue
		}
		n := len(group.Copies())
		copies += n
		groups += min(n, 1)
		undecided += min(len(group.Members)-n-1, 1)
		spare += group.Spare()
	}
	among := "among " + console.Count(l.Images, "image")
	summary := fmt.Sprintf("%s in %s %s; deleting them would free %s", console.Count(copies, "copy"), console.Count(groups, "group"), among, console.Size(spare))
	switch {
	case copies == 0:
		summary = "no copies " + among
	case l.AllPairs:
		summary = console.Count(copies, "pair") + " " + among
	}
	if undecided > 0 {
		summary += "; in " + console.Count(undecided, "group") + ", more than one file must stay"
	}
	if parts > 0 {
		summary += "; " + console.Count(parts, "pair") + english.PluralWord(parts, " shares", " share") + " only a part"
	}
	return summary
}

func (g *grouping) printGroups(l *library.Library) {
	for _, group := range l.Groups {
		first := group.Members[0]
		row := groupRow{SpareBytes: group.Spare()}
		for _, m := range group.Members {
			role := "keep"
			if m.Keeper != nil {
				role = fmt.Sprintf("%.4f", m.Match.Distance)
			}
			if !g.JSON {
				size := fmt.Sprintf("%dx%d", m.Width, m.Height)
				g.Result(nil, "%-6s  %11s  %8s  %s%s", role, size, console.Size(m.Size), console.Plain(m.Key), remark(m, first))
			}
			if m.Keeper == nil && m != first {
				row.Others = append(row.Others, otherRow{console.Name(m.Key), m.Match.Distance, m.Reason, outlinesOf(m.Match)})
				continue
			}
			row.Keys = append(row.Keys, console.Name(m.Key))
			row.Distances = append(row.Distances, m.Match.Distance)
			row.Keepers = append(row.Keepers, console.Name(cmp.Or(m.Keeper, m.File).Key))
			row.Reasons = append(row.Reasons, m.Reason)
		}
		g.Result(row, "%s", "")
	}
	g.Result(nil, "%s", summarise(l))
}

// reason names a copy's keeper, unless that is the first of its group.
func reason(m, first *library.Member) string {
	if m.Keeper != nil && m.Keeper != first.File {
		return "beside " + console.Plain(m.Keeper.Key) + ": " + m.Reason
	}
	return m.Reason
}

func remark(m, first *library.Member) string {
	remarks := []string{reason(m, first)}
	switch {
	case m.Where == disk.Gone:
		remarks = append(remarks, "only in the store")
	case m.Where == disk.Current && m.Spare == 0 && !m.Symbolic:
		remarks = append(remarks, "has other hard links")
	}
	remarks = slices.DeleteFunc(remarks, func(s string) bool { return s == "" })
	if len(remarks) == 0 {
		return ""
	}
	return "  (" + strings.Join(remarks, "; ") + ")"
}

func (g *grouping) printPairs(l *library.Library) {
	for _, group := range l.Groups {
		better := group.Members[0].Key
		for _, m := range group.Members[1:] {
			row := reasonedPairRow{pairRow{console.Name(better), console.Name(m.Key), m.Match.Distance}, m.Reason}
			g.Result(row, "%.4f\t%s\t%s", m.Match.Distance, console.Plain(better), console.Plain(m.Key))
		}
	}
}

// printCopies checks each copy and its keeper, and prints it at once. It leaves out keys
// that are not paths: to rm, they would name files that were never compared.
func (g *grouping) printCopies(l *library.Library) error {
	offers := library.Offers(l.Groups)
	plan := l.NewPlan(offers)
	for _, offer := range offers {
		along, err := plan.Clear(g.ctx, offer)
		if g.ctx.Err() != nil {
			return g.ctx.Err()
		}
		key := offer.Copy.Key
		if err != nil {
			g.Skip("not listed: %s: %v", console.Plain(key), err)
			continue
		}
		for _, path := range along {
			g.Keyed(path, copyRow{Key: console.Name(path), With: console.Name(key)}, "%s", console.Plain(path))
		}
		g.Keyed(key, copyRow{Key: console.Name(key), Keeper: console.Name(offer.Keeper.Key), Reason: offer.Reason}, "%s", console.Plain(key))
		if err := g.Flush(); err != nil {
			return err
		}
	}
	unlisted := -len(offers)
	for _, group := range l.Groups {
		unlisted += len(group.Copies())
	}
	if unlisted > 0 {
		g.Warn("not listed: %s that only the store has", console.Count(unlisted, "copy"))
	}
	return nil
}

func (g *grouping) writePage(l *library.Library) error {
	if g.html == "" {
		return nil
	}
	p := &page.Page{Title: "Duplicates", Summary: summarise(l) + "; threshold " + g.threshold.String()}
	for _, group := range l.Groups {
		first := group.Members[0]
		s := &page.Section{Lead: &page.Figure{Key: first.Key, Role: "keep", Reason: first.Reason}}
		if group.Partial {
			s.Note = "each shares only a part, and all are to be kept"
			for _, m := range group.Members[1:] {
				s.AddPart(m.Match, m.Match.Part.Stored, m.Match.Part.Query)
			}
			p.Sections = append(p.Sections, s)
			continue
		}
		if g.AllPairs {
			s.Lead.Role = "better"
		} else {
			s.Note = console.Size(group.Spare()) + " to free"
		}
		for _, m := range group.Members[1:] {
			var ofFirst db.Rect
			if m.Keeper == nil || m.Keeper == first.File {
				ofFirst = m.Match.Stored
			}
			f := s.Add(m.Match, ofFirst, m.Match.Query)
			f.Reason = reason(m, first)
			if m.Keeper == nil {
				f.Keeps = true
				f.Role += ": keep"
			}
		}
		p.Sections = append(p.Sections, s)
	}
	return l.Store.View(g.ctx, func(tx *db.Txn) error { return p.Write(g.ctx, l.Decoder, tx, g.html) })
}
