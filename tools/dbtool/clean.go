package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/tools/dbtool/internal/aside"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/report"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

func (a *app) cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean --into DIR PATH... | clean --undo DIR",
		Short: "Move copies into a folder, or put them back",
		Long: `Move the copies that 'dbtool dupes' lists into DIR, under their own paths and with
their times. Nothing is deleted: when you are content, delete DIR.

Each copy and its keeper are read again just before the move, and the move is on
disk in DIR's manifest before it starts. So a kill or a full disk loses nothing.
DIR must be new, empty, or one that clean has filled before.

--undo puts back all that is in DIR, and overwrites nothing.`,
		Example: `  dbtool clean --into ~/copies ~/Pictures
  dbtool clean --into ~/copies --keep ~/Pictures ~/Downloads
  dbtool clean --undo ~/copies`,
	}
	g := a.newGrouping(cmd)
	into := cmd.Flags().String("into", "", "move the copies into `DIR`")
	undo := cmd.Flags().String("undo", "", "put back the files in `DIR`")
	_ = cmd.MarkFlagDirname("into")
	_ = cmd.MarkFlagDirname("undo")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		cleaning := *into != "" && len(paths) > 0 && *undo == ""
		undoing := *undo != "" && len(paths) == 0 && *into == ""
		if !cleaning && !undoing {
			return errors.New("give --into DIR and a PATH, or only --undo DIR")
		}
		if err := g.setPaths(paths); err != nil {
			return err
		}
		if err := a.start(); err != nil {
			return err
		}
		if undoing {
			return a.undo(*undo)
		}
		return g.clean(*into)
	}
	return cmd
}

// checkInto refuses a folder that could not take the copies, or whose deletion would
// take more than copies with it.
func (g *grouping) checkInto(into string) error {
	resolved := walk.Resolve(into)
	for _, path := range slices.Concat(g.Paths, g.Keep, []string{g.dir}) {
		if path != "" && walk.Holds(resolved, walk.Resolve(path)) {
			return fmt.Errorf("%q is within %q, where the copies go; choose another folder", path, into)
		}
	}
	for _, dir := range append(slices.Clone(g.Keep), g.dir) {
		if dir != "" && walk.Holds(walk.Resolve(dir), resolved) {
			return fmt.Errorf("%q is within %q, which is not to be touched; choose another folder", into, dir)
		}
	}
	return aside.Check(into)
}

func (g *grouping) clean(into string) error {
	if err := g.checkInto(into); err != nil {
		return err
	}
	folder, err := aside.Open(into) // first, so that a folder which cannot be written fails at once
	if err != nil {
		return err
	}
	if slices.ContainsFunc(g.Paths, func(path string) bool { return walk.Holds(walk.Resolve(path), walk.Resolve(into)) }) {
		g.Warn("%s is within a PATH; dbtool passes over it, but other programs will still see the copies", console.Plain(into))
	}
	found, err := g.find(nil)
	if err == nil {
		err = g.moveCopies(found, folder)
	}
	return errors.Join(err, folder.CloseAndTidy())
}

func (g *grouping) moveCopies(l *library.Library, folder *aside.Folder) error {
	offers := library.Offers(l.Groups)
	if len(offers) == 0 {
		g.Result(nil, "%s", report.Summary(l))
		return nil
	}
	var copies, companions, done int
	var bytes int64
	progress, end := g.Progress("moving")
	err := l.Clean(g.ctx, offers, folder, func(offer library.Offer, entries []aside.Entry, err error) {
		done++
		progress(done, len(offers))
		if err != nil {
			g.Skip("not moved: %s: %v", console.Plain(offer.Copy.Key), err)
			return
		}
		copies++
		companions += len(entries) - 1
		for _, e := range entries {
			bytes += e.Size
			g.Result(e, "")
		}
		g.Result(nil, "moved  %s\n  for  %s (%s)", console.Plain(offer.Copy.Key), console.Plain(offer.Keeper.Key), offer.Reason)
	})
	end()
	moved := console.Count(copies, "copy")
	if companions > 0 {
		moved += " and " + console.Count(companions, "companion")
	}
	g.Result(nil, "moved %s, %s, into %s; 'dbtool clean --undo' with that folder puts them back", moved, console.Size(bytes), console.Plain(folder.Path))
	return err
}

func (a *app) undo(dir string) error {
	folder, err := aside.Reopen(dir)
	if err != nil {
		return err
	}
	entries, err := folder.Entries()
	if err != nil {
		return errors.Join(err, folder.Close())
	}
	restored := 0
	progress, end := a.Progress("putting back")
	err = folder.Undo(a.ctx, entries, func(e aside.Entry, err error) {
		if err != nil {
			a.Skip("not put back: %s: %v", console.Plain(string(e.From)), err)
			return
		}
		restored++
		progress(restored, len(entries))
		a.Result(e, "")
	})
	end()
	a.Result(nil, "put back %s", console.Count(restored, "file"))
	return errors.Join(err, folder.CloseAndTidy())
}
