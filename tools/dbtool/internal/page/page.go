// Package page draws results as HTML and SVG.
package page

import (
	"context"
	_ "embed" // the template
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/outfile"
)

//go:embed page.html
var pageTemplate string

// Output is the kind of file that a page is.
var Output = outfile.Kind{Name: "a page by dbtool", Recognise: outfile.StartsWith(`<!doctype html><meta name="generator" content="dbtool">`)}

// A Page shows results in one file, with no script and nothing to fetch.
type Page struct {
	Title, Summary string
	Sections       []*Section
}

// A Section is a query or a keeper, and its matches.
type Section struct {
	Lead    *Figure
	Matches []*Figure
	Note    string
}

// A Figure is one picture.
type Figure struct {
	Key    string
	Role   string // or else, a match's number
	Keeps  bool   // it is not to be deleted
	Reason string
	Match  *db.Match
	Parts  []part
	Shapes []shape
	Layers []db.Measure
	*Thumbnail

	Outside *db.Info // of a query, which need not be stored
}

// A part is where on a picture another lies, in per cent.
type part struct {
	Label                    string
	Left, Top, Width, Height float64
}

// Add takes the part of the lead and of the match that the other covers.
func (s *Section) Add(m db.Match, ofLead, ofMatch db.Rect) *Figure {
	f := &Figure{Key: m.Key, Role: fmt.Sprint(len(s.Matches) + 1), Match: &m}
	s.Lead.outline(ofLead, f.Role)
	f.outline(ofMatch, "")
	s.Matches = append(s.Matches, f)
	return f
}

// A shape is a part with any corners. Its label is at its middle, in per cent.
type shape struct {
	Label, Points string
	Left, Top     float64
}

// AddPart is Add for a partial match, and takes the outlines of its part.
func (s *Section) AddPart(m db.Match, ofLead, ofMatch []db.Point) *Figure {
	f := s.Add(m, db.Rect{}, db.Rect{})
	s.Lead.addShape(ofLead, f.Role)
	f.addShape(ofMatch, "")
	return f
}

func (f *Figure) addShape(corners []db.Point, label string) {
	s := shape{Label: label, Points: Polygon(corners)}
	for _, corner := range corners {
		s.Left += 100 * corner.X / float64(len(corners))
		s.Top += 100 * corner.Y / float64(len(corners))
	}
	if len(f.Shapes) < mostParts {
		f.Shapes = append(f.Shapes, s)
	}
}

// Polygon returns some corners as SVG's points.
func Polygon(corners []db.Point) string {
	points := make([]string, len(corners))
	for i, corner := range corners {
		points[i] = fmt.Sprintf("%.3f,%.3f", corner.X, corner.Y)
	}
	return strings.Join(points, " ")
}

// mostParts are drawn on one picture. More would hide it.
const mostParts = 8

// outline marks a part, unless it is nothing or all but the whole.
func (f *Figure) outline(r db.Rect, label string) {
	if Outline(r) != "" && len(f.Parts) < mostParts {
		f.Parts = append(f.Parts, part{label, 100 * r.X0, 100 * r.Y0, 100 * (r.X1 - r.X0), 100 * (r.Y1 - r.Y0)})
	}
}

// Outline returns the corners of a part as SVG's points, in fractions of the picture. It is
// empty for nothing, and for all but the whole.
func Outline(r db.Rect) string {
	const nearlyWhole = 0.98
	if r.X1 <= r.X0 || min(r.X1-r.X0, r.Y1-r.Y0) >= nearlyWhole {
		return ""
	}
	return fmt.Sprintf("%.3f,%.3f %.3[3]f,%.3[2]f %.3[3]f,%.3[4]f %.3[1]f,%.3[4]f", r.X0, r.Y0, r.X1, r.Y1)
}

// Write draws the pictures, and writes the page to path.
func (p *Page) Write(ctx context.Context, d *disk.Decoder, tx *db.Txn, path string) error {
	type source struct {
		key     string
		outside *db.Info
	}
	users := map[source][]*Figure{}
	for _, s := range p.Sections {
		for _, f := range append([]*Figure{s.Lead}, s.Matches...) {
			users[source{f.Key, f.Outside}] = append(users[source{f.Key, f.Outside}], f)
		}
	}
	sources := slices.Collect(maps.Keys(users))
	err := d.InParallel(ctx, "drawing", len(sources), func(ctx context.Context, i int) error {
		t := newThumbnail(ctx, d, tx, sources[i].key, sources[i].outside, thumbnailSide(len(sources)))
		for _, f := range users[sources[i]] {
			f.Thumbnail = t
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return Output.Write(path, p.Render)
}

// Render writes a page whose pictures are drawn.
func (p *Page) Render(w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{"plain": console.Plain, "size": console.Size[int], "count": console.Count}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
