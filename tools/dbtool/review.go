package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/report"
	"github.com/axialdb/axialdb/tools/dbtool/internal/review"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

type reviewRow struct {
	URL string `json:"url"`
}

// defaultInto is made in the first PATH, where a move is a rename and needs no room.
const defaultInto = "dbtool-copies"

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [--db DIR] [--into DIR] PATH...",
		Short: "Look at the copies in a browser, and choose which go",
		Long: `Serve a page of the groups that 'dbtool dupes' finds, until Ctrl-C. Open the address
that is printed; it works only on this machine. There you can compare files at full
size, change keepers, and move the ticked files as 'dbtool clean' does.

Above the threshold "same", nothing is ticked until you tick it. With --db, what you
call "not copies" is remembered.`,
		Example: `  dbtool review ~/Pictures
  dbtool review --db photos.db --index-only --threshold edited --into ~/copies ~/Pictures`,
		Args: cobra.MinimumNArgs(1),
	}
	g := a.newGrouping(cmd)
	g.looseFlags(cmd)
	into := cmd.Flags().String("into", "", "move files into `DIR` (default: "+defaultInto+" in the first PATH)")
	_ = cmd.MarkFlagDirname("into")
	port := cmd.Flags().Uint16("port", 0, "listen on port `N` of 127.0.0.1 (default: any free one)")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := g.setPaths(paths); err != nil {
			return err
		}
		if err := a.start(); err != nil {
			return err
		}
		dir, err := filepath.Abs(cmp.Or(*into, g.defaultInto()))
		if err != nil {
			return err
		}
		return g.review(dir, int(*port))
	}
	return cmd
}

// defaultInto is in the first PATH that is not to be kept.
func (g *grouping) defaultInto() string {
	first := slices.IndexFunc(g.Paths, func(path string) bool {
		return !slices.ContainsFunc(g.Keep, func(dir string) bool { return walk.Holds(dir, path) })
	})
	path := g.Paths[max(first, 0)]
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	return filepath.Join(path, defaultInto)
}

func (g *grouping) review(into string, port int) error {
	if err := g.checkInto(into); err != nil {
		return err
	}
	server, err := review.Listen(port) // first, so that a port in use fails at once
	if err != nil {
		return err
	}
	defer server.Close()
	lasting := g.given()
	_, err = g.find(func(l *library.Library) error {
		session := review.NewSession(l, into, lasting)
		g.Result(reviewRow{server.URL}, "%s\nopen this address, and press Ctrl-C here when you are done:\n%s", report.Summary(l), server.URL)
		if err := g.Flush(); err != nil {
			return err
		}
		err := server.Serve(g.ctx, session)
		if session.Moved() > 0 {
			g.Result(nil, "moved %s into %s; 'dbtool clean --undo' with that folder puts them back", console.Count(session.Moved(), "file"), console.Plain(into))
		}
		return errors.Join(err, g.Flush())
	})
	return err
}
