// Package report prints what was found, as text or JSON.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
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
	Part     *Outlines    `json:"part,omitempty"` // with this file as the query
}

// A Pair is two images and their distance.
type Pair struct {
	A        console.Name `json:"a"`
	B        console.Name `json:"b"`
	Distance float64      `json:"distance"`
}

type reasonedPairRow struct {
	Pair
	Reason string `json:"reason"`
}

type copyRow struct {
	Key    console.Name `json:"key"`
	Keeper console.Name `json:"keeper,omitempty"`
	Reason string       `json:"reason,omitempty"`
	With   console.Name `json:"with,omitempty"` // the copy that a companion goes with
}

// Summary counts the copies in a sentence.
func Summary(l *library.Library) string {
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

// Groups prints each group, and the summary.
func Groups(l *library.Library) {
	for _, group := range l.Groups {
		first := group.Members[0]
		row := groupRow{SpareBytes: group.Spare()}
		for _, m := range group.Members {
			role := "keep"
			if m.Keeper != nil {
				role = fmt.Sprintf("%.4f", m.Match.Distance)
			}
			if !l.JSON {
				size := fmt.Sprintf("%dx%d", m.Width, m.Height)
				l.Result(nil, "%-6s  %11s  %8s  %s%s", role, size, console.Size(m.Size), console.Plain(m.Key), remark(m, first))
			}
			if m.Keeper == nil && m != first {
				row.Others = append(row.Others, otherRow{console.Name(m.Key), m.Match.Distance, m.Reason, OutlinesOf(m.Match)})
				continue
			}
			row.Keys = append(row.Keys, console.Name(m.Key))
			row.Distances = append(row.Distances, m.Match.Distance)
			row.Keepers = append(row.Keepers, console.Name(cmp.Or(m.Keeper, m.File).Key))
			row.Reasons = append(row.Reasons, m.Reason)
		}
		l.Result(row, "%s", "")
	}
	l.Result(nil, "%s", Summary(l))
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

// Pairs prints each pair, the better first.
func Pairs(l *library.Library) {
	for _, group := range l.Groups {
		better := group.Members[0].Key
		for _, m := range group.Members[1:] {
			row := reasonedPairRow{Pair{console.Name(better), console.Name(m.Key), m.Match.Distance}, m.Reason}
			l.Result(row, "%.4f\t%s\t%s", m.Match.Distance, console.Plain(better), console.Plain(m.Key))
		}
	}
}

// Copies checks each copy and its keeper, and prints it at once. It leaves out keys
// that are not paths: to rm, they would name files that were never compared.
func Copies(ctx context.Context, l *library.Library) error {
	offers := library.Offers(l.Groups)
	plan := l.NewPlan(offers)
	for _, offer := range offers {
		along, err := plan.Clear(ctx, offer)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		key := offer.Copy.Key
		if err != nil {
			l.Skip("not listed: %s: %v", console.Plain(key), err)
			continue
		}
		for _, path := range along {
			l.Keyed(path, copyRow{Key: console.Name(path), With: console.Name(key)}, "%s", console.Plain(path))
		}
		l.Keyed(key, copyRow{Key: console.Name(key), Keeper: console.Name(offer.Keeper.Key), Reason: offer.Reason}, "%s", console.Plain(key))
		if err := l.Flush(); err != nil {
			return err
		}
	}
	unlisted := -len(offers)
	for _, group := range l.Groups {
		unlisted += len(group.Copies())
	}
	if unlisted > 0 {
		l.Warn("not listed: %s that only the store has", console.Count(unlisted, "copy"))
	}
	return nil
}

// Page writes the groups as HTML, while their store is open.
func Page(ctx context.Context, l *library.Library, path string) error {
	p := &page.Page{Title: "Duplicates", Summary: Summary(l) + "; threshold " + new(flags.Threshold(l.Threshold)).String()}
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
		if l.AllPairs {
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
	return l.Store.View(ctx, func(tx *db.Txn) error { return p.Write(ctx, l.Decoder, tx, path) })
}
