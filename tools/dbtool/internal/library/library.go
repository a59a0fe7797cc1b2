// Package library finds the copies among a person's files that can go with nothing
// lost. The store knows what the pictures hold. This adds what is true of their
// files now: where they are, what lies beside them, and what links to them.
package library

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/catalogue"
	"github.com/axialdb/axialdb/tools/dbtool/internal/companion"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// Options say which copies to find.
type Options struct {
	Threshold                         float64
	AnyOrientation, AllPairs, Partial bool

	Paths   []string // absolute; nothing outside them is offered, unless there are none
	Keep    []string // absolute folders that are preferred and never touched
	Exclude walk.Globs
}

// A Library is the groups of copies in a store.
type Library struct {
	Options
	*disk.Decoder
	Groups []*Group // sorted by their first key
	Images int      // how many were compared

	memory     memory
	pictures   map[string]int // how many are in each folder that was walked
	ranks      map[string]int // of each of Paths
	realKeep   []string       // Keep, without links
	companions *companions
	update     *catalogue.Update

	mu          sync.Mutex // guards what follows
	files       map[string]*File
	folders     map[string]*folder
	places      walk.Places
	linkedTo    map[walk.Identity]bool // what symbolic links point to
	differing   int                    // images that matched another, and were not confirmed
	gone        int
	unconfirmed map[string]bool
}

// A Group is a file to keep, the others that must stay too, and their copies.
type Group struct {
	Members []*Member
	Partial bool // each of the others shares only a part with the first, and all stay
}

// A Member is a file in a group.
type Member struct {
	*File
	Match  db.Match // with its keeper, or else with the first member
	Keeper *File    // nil if it stays
	Reason string   // why it can go, or must stay

	// Confirmed says that it has been compared with its keeper at full resolution.
	Confirmed bool
}

// Offered reports whether a member's file can be deleted with nothing lost.
func (m *Member) Offered() bool {
	return m.Keeper != nil && m.Confirmed && m.Where == disk.Current && m.Keeper.Where == disk.Current
}

// Copies returns the members that have a keeper.
func (g *Group) Copies() []*Member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(m *Member) bool { return m.Keeper == nil })
}

// Spare returns the bytes that deleting the copies would free.
func (g *Group) Spare() (bytes int64) {
	for _, m := range g.Members {
		if m.Keeper != nil {
			bytes += m.Spare
		}
	}
	return bytes
}

// Find groups the images of a store, after an update of Paths and Keep, if there are any.
func Find(ctx context.Context, update *catalogue.Update, options Options) (*Library, error) {
	l := &Library{
		Options: options, Decoder: update.Decoder, ranks: map[string]int{}, files: map[string]*File{}, folders: map[string]*folder{},
		linkedTo: map[walk.Identity]bool{}, unconfirmed: map[string]bool{}, companions: newCompanions(), update: update,
	}
	if err := l.prepare(ctx); err != nil {
		return nil, err
	}
	report, end := l.Progress("comparing")
	how := l.grouping(ctx)
	how.Memory = &l.memory.matches
	how.Progress = report
	how.Partial = l.Partial
	groups, err := l.Store.Duplicates(ctx, l.Threshold, how)
	end()
	if errors.Is(err, db.ErrCorrupt) {
		l.Skip("%v", err)
	} else if err != nil {
		return nil, err
	}
	l.Groups = l.settle(groups)
	l.reportLeftOut()
	return l, ctx.Err()
}

func (l *Library) prepare(ctx context.Context) error {
	for i, path := range slices.Backward(l.Paths) {
		l.ranks[path] = i
	}
	for _, dir := range l.Keep {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return err
		}
		l.realKeep = append(l.realKeep, resolved)
	}
	l.noteLinks()
	stats, err := l.Store.Stats(ctx)
	if err != nil {
		return err
	}
	l.Images = stats.Images
	err = l.Store.View(ctx, l.recall)
	l.places = walk.Places{Exclude: l.Exclude, Named: slices.Concat(l.Paths, l.Keep, l.memory.named)}
	return err
}

// PicturesIn returns how many pictures a folder has. It is not safe for concurrent use.
func (l *Library) PicturesIn(folder string) int {
	if l.pictures == nil {
		l.pictures = map[string]int{}
		for _, in := range l.update.Listing.Inputs {
			if in.Expected || companion.IsRaw(in.Path) {
				l.pictures[filepath.Dir(in.Path)]++
			}
		}
	}
	return l.pictures[folder]
}

func (l *Library) grouping(ctx context.Context) *db.Grouping {
	file := func(key string) *File { return l.file(ctx, key) }
	return &db.Grouping{
		AnyOrientation: l.AnyOrientation,
		AllPairs:       l.AllPairs,
		Last:           func(key string) bool { return file(key).Symbolic },
		Prefer:         func(a, b string) int { return prefer(file(a), file(b)) },
		Accept:         func(_ *db.Txn, keeper, duplicate string) bool { return l.accept(file(keeper), file(duplicate)) },
		Stays:          func(keeper, duplicate string) string { return l.stays(ctx, file(keeper), file(duplicate)) },
		File:           func(key string) ([]byte, error) { return l.read(file(key)) },
		Unconfirmed:    l.noteUnconfirmed,
	}
}

// errLeftOut is for a file that has been reported already, if that was called for.
var errLeftOut = errors.New("the file is left out")

func (l *Library) read(f *File) ([]byte, error) {
	if f.Where == disk.NotAFile {
		return nil, errors.New("it is index-only, and its key names no file")
	}
	if !l.sound(f, false) {
		return nil, errLeftOut
	}
	return l.ReadFile(f.Key)
}

func (l *Library) accept(keeper, duplicate *File) bool {
	if keeper.place != "" || duplicate.place != "" || l.memory.dismissed(keeper, duplicate) {
		return false
	}
	// A file that only the store still has may stand for another such, but not
	// for one on disk.
	keeperSound := l.sound(keeper, duplicate.Where != disk.Current)
	copySound := l.sound(duplicate, true)
	return keeperSound && copySound
}

// sound reports whether the store's image still speaks for a key, and notes once if not.
func (l *Library) sound(f *File, storedWillDo bool) bool {
	if f.Where == disk.Current || f.Where == disk.NotAFile || f.Where == disk.Gone && !f.IndexOnly && storedWillDo {
		return true
	}
	f.reported.Do(func() {
		switch {
		case f.place != "":
		case f.Where == disk.Gone:
			l.mu.Lock()
			defer l.mu.Unlock()
			l.gone++
		case f.Where == disk.Hidden:
			l.Skip("not confirmed: %s: the file cannot be read", console.Plain(f.Key))
		default:
			l.Skip("not confirmed: %s: the file has changed since it was added; run 'dbtool add' on it", console.Plain(f.Key))
		}
	})
	return false
}

func (l *Library) noteUnconfirmed(key string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err == nil:
		l.differing++
	case errors.Is(err, errLeftOut), l.unconfirmed[key]:
	default:
		l.unconfirmed[key] = true
		l.Skip("not confirmed: %s: %s", console.Plain(key), console.Plain(err.Error()))
	}
}

func (l *Library) reportLeftOut() {
	if l.differing > 0 {
		l.Warn("not confirmed: %s alike, but not the same at full resolution; --threshold edited shows them",
			console.Count(l.differing, "image")+english.PluralWord(l.differing, " looks", " look"))
	}
	if l.gone > 0 {
		l.Warn("left out %s that had gone from the disk; 'dbtool add --prune' removes such keys", console.Count(l.gone, "file"))
	}
}

// settle turns the store's groups into those that people see. Each file appears under
// one name, and a group has something to say about Paths.
func (l *Library) settle(found []db.Group) (groups []*Group) {
	for _, f := range l.files { // without a walk, links come to light only now
		if f.Symbolic {
			l.linkedTo[f.id] = true
		}
	}
	for _, g := range found {
		groups = append(groups, l.membersOf(g))
	}
	if l.AllPairs {
		l.dropAliases(groups)
	} else {
		l.settleCompanions(slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return g.Partial }))
	}
	return slices.DeleteFunc(groups, func(g *Group) bool {
		return len(g.Members) < 2 || !slices.ContainsFunc(g.Members, func(m *Member) bool { return !m.outside })
	})
}

func (l *Library) membersOf(found db.Group) *Group {
	g := &Group{Partial: found.Partial}
	names := map[walk.Identity]*File{}
	add := func(m *Member) {
		if m.Where == disk.Current && names[m.id] != nil && !l.AllPairs {
			return
		}
		names[m.id] = m.File
		g.Members = append(g.Members, m)
	}
	add(&Member{File: l.files[found.Keeper], Reason: found.Reason})
	for _, c := range found.Others {
		add(&Member{File: l.files[c.Key], Match: c.Match, Reason: c.Reason})
	}
	for _, c := range found.Copies {
		m := &Member{File: l.files[c.Key], Match: c.Match, Keeper: l.files[c.Keeper], Reason: c.Reason, Confirmed: c.Confirmed}
		if m.Keeper.Where == disk.Current {
			m.Keeper = names[m.Keeper.id]
		}
		if why := l.Locked(m.File); why != "" && !l.AllPairs {
			m.Keeper = nil
			m.Reason = why
		}
		add(m)
	}
	return g
}

// dropAliases leaves, of the pairs that a file is in, those under its best name.
func (l *Library) dropAliases(groups []*Group) {
	best := map[walk.Identity]*File{}
	for _, f := range l.files {
		other := best[f.id]
		if f.Where == disk.Current && (other == nil || cmp.Or(prefer(f, other), strings.Compare(f.Key, other.Key)) < 0) {
			best[f.id] = f
		}
	}
	alias := func(m *Member) bool { return m.Where == disk.Current && best[m.id] != m.File }
	for _, g := range groups {
		if alias(g.Members[0]) {
			g.Members = nil
		}
		g.Members = slices.DeleteFunc(g.Members, alias)
	}
}

// Regroup groups some files again, with the first as a keeper whatever it lacks.
func (l *Library) Regroup(ctx context.Context, files []*File) ([]*Member, error) {
	chosen := files[0]
	how := l.grouping(ctx)
	for _, f := range files {
		how.Keys = append(how.Keys, f.Key)
	}
	how.Memory = new(l.memory.matches) // a copy, as it would forget all the other files
	how.Unconfirmed = nil
	how.Last = func(key string) bool { return key != chosen.Key }
	groups, err := l.Store.Duplicates(ctx, l.Threshold, how)
	if err != nil {
		return nil, err
	}
	judged := map[*File]*Member{}
	l.mu.Lock()
	var regrouped []*Group
	for _, g := range groups {
		regrouped = append(regrouped, l.membersOf(g))
	}
	l.mu.Unlock()
	for _, g := range regrouped {
		for _, m := range g.Members {
			judged[m.File] = m
		}
	}
	judged[chosen] = &Member{File: chosen}
	var members []*Member
	for _, f := range files {
		members = append(members, cmp.Or(judged[f], &Member{File: f, Reason: "does not match the keeper"}))
	}
	return members, nil
}
