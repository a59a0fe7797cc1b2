package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A grouping finds duplicates that are safe to delete. The store knows the
// pictures; this adds what is true of their files now.
type grouping struct {
	*app
	threshold threshold
	allPairs  bool

	decoder *disk.Decoder
	members map[string]*member
	groups  []db.Group
}

type member struct {
	db.Info
	where    disk.Presence
	symbolic bool
	alias    bool  // another key stands for the same file
	spare    int64 // what deleting it would free
	reported sync.Once
}

func (g *grouping) run(store *db.DB) error {
	g.decoder = g.newDecoder(store)
	if err := store.View(g.ctx, g.findFiles); err != nil {
		return err
	}
	report, end := g.Progress("comparing")
	report(0, len(g.members))
	isLink := func(key string) bool { return g.members[key] != nil && g.members[key].symbolic }
	groups, err := store.Duplicates(g.ctx, float64(g.threshold), &db.Grouping{AllPairs: g.allPairs, Last: isLink, Accept: g.accept, Progress: report})
	if end(); errors.Is(err, db.ErrCorrupt) {
		g.Skip("%v", err)
	} else if err != nil {
		return err
	}
	g.groups = groups
	return nil
}

// findFiles looks at every key's file, and picks one name for each.
func (g *grouping) findFiles(tx *db.Txn) error {
	g.members = map[string]*member{}
	names := map[walk.Identity]*member{}
	return g.eachImage(tx, "", func(info db.Info) error {
		info.Metadata = nil
		m := &member{Info: info}
		g.members[info.Key] = m
		var file fs.FileInfo
		if m.where, file = disk.Locate(g.decoder.Store, tx, info); m.where != disk.Current {
			if !info.IndexOnly {
				m.spare = int64(info.Size) // in the store
			}
			return nil
		}
		id, links, err := walk.Identify(info.Key, file)
		entry, errEntry := os.Lstat(info.Key)
		if err != nil || errEntry != nil {
			m.where = disk.Hidden
			return nil
		}
		if m.symbolic = entry.Mode()&fs.ModeSymlink != 0; !m.symbolic && links <= 1 {
			m.spare = file.Size()
		}
		if other := names[id]; other == nil {
			names[id] = m
		} else if m.indirection() < other.indirection() {
			names[id], other.alias = m, true
		} else {
			m.alias = true
		}
		return nil
	})
}

// indirection ranks the names of one file: its own, one through a linked folder, a link.
func (m *member) indirection() int {
	if m.symbolic {
		return 2
	} else if path, _ := filepath.EvalSymlinks(m.Key); path != m.Key {
		return 1
	}
	return 0
}

func (g *grouping) accept(tx *db.Txn, keeperKey, copyKey string) bool {
	keeper, duplicate := g.members[keeperKey], g.members[copyKey]
	if keeper == nil || duplicate == nil || keeper.alias || duplicate.alias {
		return false
	}
	// A file that only the store still has may stand for another such, but not
	// for one on disk.
	keeperSound, copySound := g.sound(keeper, duplicate.where != disk.Current), g.sound(duplicate, true)
	return keeperSound && copySound && g.confirm(tx, keeper, duplicate)
}

// sound reports whether the store's image still speaks for a key, and says so
// once if not.
func (g *grouping) sound(m *member, storedWillDo bool) bool {
	if m.where == disk.Current || m.where == disk.NotAFile || m.where == disk.Gone && !m.IndexOnly && storedWillDo {
		return true
	}
	m.reported.Do(func() {
		if m.where == disk.Hidden {
			g.Skip("not confirmed: %s: the file cannot be read", console.Plain(m.Key))
		} else {
			g.Skip("not confirmed: %s: the file has %s since it was added; run 'dbtool add --prune' on its folder", console.Plain(m.Key), m.where)
		}
	})
	return false
}

// confirm says why, if it returns false.
func (g *grouping) confirm(tx *db.Txn, a, b *member) bool {
	if g.threshold > db.Same {
		return true
	}
	// Confirm holds both pictures at the smaller one's size, and decodes both.
	pixelsA, pixelsB := int64(a.Width)*int64(a.Height), int64(b.Width)*int64(b.Height)
	release, err := g.decoder.Work.Take(g.ctx, int64(a.Size+b.Size)+12*min(pixelsA, pixelsB)+8*max(pixelsA, pixelsB))
	if err != nil {
		return false
	}
	defer release()
	fileA, errA := g.decoder.Contents(tx, a.Info, a.where)
	fileB, errB := g.decoder.Contents(tx, b.Info, b.where)
	var verdict db.Confirmation
	if err = cmp.Or(errA, errB); err == nil {
		verdict, err = g.decoder.Store.Confirm(fileA, fileB)
	}
	if err != nil {
		g.Skip("not confirmed: %s and %s: %s", console.Plain(a.Key), console.Plain(b.Key), console.Plain(err.Error()))
	} else if !verdict.Same {
		g.Warn("not confirmed: %s and %s: %s", console.Plain(a.Key), console.Plain(b.Key), verdict.Reason)
	}
	return err == nil && verdict.Same
}
