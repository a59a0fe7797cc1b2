package main

import (
	"context"
	_ "embed" // the template
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
)

//go:embed page.html
var pageTemplate string

var pageOutput = output{"a page by dbtool", startsWith(`<!doctype html><meta name="generator" content="dbtool">`)}

func (a *app) htmlFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.html, "html", "", "also write a page that shows the pictures to `FILE`")
	_ = cmd.MarkFlagFilename("html", "html")
}

// A page shows results in one file, with no script and nothing to fetch.
type page struct {
	Title, Summary string
	Sections       []*section
}

// A section is a query or a keeper, and its matches.
type section struct {
	Lead    *figure
	Matches []*figure
	Note    string
}

type figure struct {
	Key    string
	Role   string // or else, a match's number
	Match  *db.Match
	Parts  []part
	Layers []db.Measure
	*thumbnail

	outside *db.Info // of a query, which need not be stored
}

// A part is where on a picture another lies, in per cent.
type part struct {
	Label                    string
	Left, Top, Width, Height float64
}

// add takes the part of the lead and of the match that the other covers.
func (s *section) add(m db.Match, ofLead, ofMatch db.Rect) *figure {
	f := &figure{Key: m.Key, Role: fmt.Sprint(len(s.Matches) + 1), Match: &m}
	s.Lead.outline(ofLead, f.Role)
	f.outline(ofMatch, "")
	s.Matches = append(s.Matches, f)
	return f
}

// outline marks a part, unless it is nothing or all but the whole.
func (f *figure) outline(r db.Rect, label string) {
	const mostParts = 8 // more would hide the picture
	if width, height := r.X1-r.X0, r.Y1-r.Y0; width > 0 && min(width, height) < 0.98 && len(f.Parts) < mostParts {
		f.Parts = append(f.Parts, part{label, 100 * r.X0, 100 * r.Y0, 100 * width, 100 * height})
	}
}

func (p *page) write(d *decoder, tx *db.Txn) error {
	type source struct {
		key     string
		outside *db.Info
	}
	users := map[source][]*figure{}
	for _, s := range p.Sections {
		for _, f := range append([]*figure{s.Lead}, s.Matches...) {
			users[source{f.Key, f.outside}] = append(users[source{f.Key, f.outside}], f)
		}
	}
	sources := slices.Collect(maps.Keys(users))
	err := d.inParallel(d.ctx, "drawing", len(sources), func(ctx context.Context, i int) error {
		t := d.thumbnail(ctx, tx, sources[i].key, sources[i].outside, thumbnailSide(len(sources)))
		for _, f := range users[sources[i]] {
			f.thumbnail = t
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return pageOutput.write(d.html, p.render)
}

func (p *page) render(w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{"plain": plain, "size": size[int], "count": count}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
