package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
	"github.com/axialdb/axialdb/tools/dbtool/internal/report"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

type matchRow struct {
	Query    console.Name `json:"query"`
	Key      console.Name `json:"key"`
	Distance float64      `json:"distance"`
	*overlap
}

// An overlap is how a copy lies on its query.
type overlap struct {
	Orientation string           `json:"orientation"`
	QueryPart   [4]float64       `json:"query_part"`
	StoredPart  [4]float64       `json:"stored_part"`
	Part        *report.Outlines `json:"part,omitempty"`
}

func overlapOf(m db.Match) *overlap {
	corners := func(r db.Rect) [4]float64 { return [4]float64{r.X0, r.Y0, r.X1, r.Y1} }
	return &overlap{m.Orientation.String(), corners(m.Query), corners(m.Stored), report.OutlinesOf(m)}
}

// A search is what similar, nearest and query share.
type search struct {
	*app
	title   string
	prefix  string
	limit   uint
	model   flags.Layers // none for similar
	planner flags.Choice
	explain bool

	find func(*db.Txn, *db.Image, ...db.SearchOption) ([]db.Match, error)
}

func (a *app) similarCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "similar --db DIR PATH...",
		Short: "Find the stored copies of images",
		Long: `Print, for each image in files and folders, the stored ones within the threshold,
nearest first. An image that is stored finds itself.`,
		Example: `  dbtool similar --db photos.db download.jpg
  dbtool similar --db photos.db --any-orientation --html matches.html ~/Downloads`,
	}
	within := flags.Threshold(db.Edited)
	within.Register(cmd)
	turned := cmd.Flags().Bool("any-orientation", false, "also match mirrored and turned copies")
	a.partialFlag(cmd)
	s := &search{app: a, title: "Copies"}
	s.find = func(tx *db.Txn, img *db.Image, options ...db.SearchOption) ([]db.Match, error) {
		if *turned {
			options = append(options, db.AnyOrientation())
		}
		if a.options.Partial {
			options = append(options, db.Partial())
		}
		return tx.Similar(img, float64(within), options...)
	}
	return s.command(cmd)
}

func (a *app) nearestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nearest --db DIR [-k N] PATH...",
		Short: "Find the stored images that look most like others",
		Long: `Print, for each image in files and folders, the k stored ones that look most like
it, nearest first. Layers, if given, replace the default model of likeness.`,
		Example: `  dbtool nearest --db photos.db -k 5 beach.jpg
  dbtool nearest --db arms.db --layer shape:1 --layer division:1:2 shield.png`,
	}
	s := &search{app: a, title: "Nearest images", limit: 10}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if s.limit == 0 {
			return errors.New("-k must be 1 or more")
		} else if s.model == nil {
			s.model = flags.Layers(db.LooksLike())
		}
		return nil
	}
	s.find = func(tx *db.Txn, img *db.Image, options ...db.SearchOption) ([]db.Match, error) {
		return tx.Nearest(img, s.most(), append(options, db.Using(db.Model(s.model)))...)
	}
	s.modelFlags(cmd)
	return s.command(cmd)
}

func (a *app) queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query --db DIR --layer FEATURE:THRESHOLD[:WEIGHT]... PATH...",
		Short: "Find the stored images that pass a model of your own",
		Long: `Print, for each image in files and folders, the stored ones that are within the
threshold of every layer, ranked by the weighted mean of the layers' distances.

A threshold is a distance from 0 to 1, or a share: 5% passes about the nearest 5% of
this store. A weight is 1 unless given. 'dbtool features' lists the features, and
'dbtool compare' shows how far apart two files are by each.`,
		Example: `  dbtool query --db photos.db --layer colour-histogram:0.3:2 --layer edges:5% beach.jpg
  dbtool query --db photos.db --layer aspect:0 --layer texture:0.2 --explain beach.jpg`,
	}
	s := &search{app: a, title: "Query"}
	s.find = func(tx *db.Txn, img *db.Image, options ...db.SearchOption) ([]db.Match, error) {
		return tx.Query(img, db.Model(s.model), options...)
	}
	s.modelFlags(cmd)
	_ = cmd.MarkFlagRequired("layer")
	return s.command(cmd)
}

func (s *search) modelFlags(cmd *cobra.Command) {
	s.model.Register(cmd)
	s.planner = flags.NewChoice(db.Planners()[0], db.Planners())
	s.planner.Register(cmd, "planner", "how to order the layers, which changes only the time")
	cmd.Flags().BoolVar(&s.explain, "explain", false, "show the order of the layers, and their predicted and actual work")
}

func (s *search) command(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.Flags().StringVar(&s.prefix, "prefix", "", "match only keys that start with `TEXT`")
	cmd.Flags().UintVarP(&s.limit, "limit", "k", s.limit, "print at most `N` matches for each image")
	s.nullFlag(cmd, "print only the matches' keys, with a NUL after each, for xargs -0")
	s.htmlFlag(cmd)
	s.excludeFlag(cmd)
	s.decodeFlags(cmd)
	return s.action(cmd, func(paths []string) error {
		s.options.IndexOnly = true // a query needs no copy of its file
		if err := s.preparePartial(); err != nil {
			return err
		}
		return s.viewing(func(store *db.DB, tx *db.Txn) error { return s.run(s.newDecoder(store), tx, paths) })
	})
}

func (s *search) most() int { return int(min(s.limit, 1<<30)) }

// An answer is the outcome of one image's search.
type answer struct {
	query       string
	matches     []db.Match
	explanation db.Explanation
	section     *page.Section // with --html
}

func (s *search) run(d *disk.Decoder, tx *db.Txn, paths []string) error {
	defer d.Finish()
	listing, err := walk.Files(s.ctx, s.Console, paths, s.dir, s.exclude)
	if err != nil {
		return err
	}
	inputs := listing.Inputs
	// Answers are printed in the order of the inputs, whichever ends first.
	var mu sync.Mutex
	waiting, next := map[int]*answer{}, 0
	p, queries, matches := &page.Page{Title: s.title}, 0, 0
	err = s.InParallel(s.ctx, "searching", len(inputs), func(ctx context.Context, i int) error {
		found, err := s.answer(ctx, d, tx, inputs[i])
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for waiting[i] = found; waiting[next] != nil; next++ {
			found := waiting[next]
			if delete(waiting, next); found.query != "" {
				queries, matches = queries+1, matches+len(found.matches)
				s.print(found)
			}
			if found.section != nil {
				p.Sections = append(p.Sections, found.section)
			}
		}
		return s.Flush()
	})
	if err != nil {
		return err
	}
	if p.Summary = console.Count(matches, "match") + " for " + console.Count(queries, "image"); matches == 0 && s.ForPeople() {
		s.Warn("%s", p.Summary)
	}
	if s.html == "" {
		return nil
	}
	return p.Write(s.ctx, d, tx, s.html)
}

// answer returns an empty one for a file that is not a sound image.
func (s *search) answer(ctx context.Context, d *disk.Decoder, tx *db.Txn, in walk.Input) (*answer, error) {
	query, err := d.Decode(ctx, in)
	if query == nil || err != nil {
		return new(answer), err
	}
	found := &answer{query: in.Path}
	options := []db.SearchOption{db.Prefix(s.prefix), db.Limit(s.most())}
	if s.model != nil {
		options = append(options, db.PlanBy(db.Planner(s.planner.Value)))
	}
	if s.explain {
		options = append(options, db.Explain(&found.explanation))
	}
	if found.matches, err = s.find(tx, query, options...); errors.Is(err, db.ErrCorrupt) {
		s.SkipFile(in.Path, err)
	} else if err != nil {
		return nil, err
	}
	if s.html != "" && len(found.matches) > 0 {
		info := query.Info()
		found.section = &page.Section{Lead: &page.Figure{Key: in.Path, Role: "query", Outside: &info}}
		for _, m := range found.matches {
			if m.Part != nil {
				found.section.AddPart(m, m.Part.Query, m.Part.Stored)
				continue
			}
			found.section.Add(m, m.Query, m.Stored).Layers = s.layersOf(d.Store, tx, query, m.Key)
		}
	}
	return found, nil
}

// layersOf returns a match's distance by each feature of the model. If it cannot
// be read, that is reported with its thumbnail.
func (s *search) layersOf(store *db.DB, tx *db.Txn, query *db.Image, key string) []db.Measure {
	if s.model == nil {
		return nil
	}
	stored, err := tx.Get(key)
	if err != nil {
		return nil
	}
	c, _ := store.Compare(query, stored)
	return slices.DeleteFunc(c.Features, func(m db.Measure) bool {
		return !slices.ContainsFunc(s.model, func(l db.Layer) bool { return l.Feature == m.Name })
	})
}

func (s *search) print(found *answer) {
	if len(found.matches) > 0 || s.explain {
		s.Result(nil, "%s", console.Plain(found.query))
	}
	for _, m := range found.matches {
		row, remark := matchRow{Query: console.Name(found.query), Key: console.Name(m.Key), Distance: m.Distance}, ""
		if s.model == nil {
			row.overlap = overlapOf(m)
		}
		switch {
		case m.Part != nil && m.Orientation != 0:
			remark = fmt.Sprintf("  (in part, %v)", m.Orientation)
		case m.Part != nil:
			remark = "  (in part)"
		case m.Orientation != 0:
			remark = fmt.Sprintf("  (%v)", m.Orientation)
		}
		s.Keyed(m.Key, row, "  %.4f  %s%s", m.Distance, console.Plain(m.Key), remark)
	}
	if s.explain {
		report.Explanation(s.Console, found.query, found.explanation)
	}
}
