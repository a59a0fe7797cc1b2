package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/axialdb/axialdb/db"
)

// A grouping finds duplicates that are safe to delete. The store knows the
// pictures; this adds what is true of their files now.
type grouping struct {
	*app
	threshold threshold
	allPairs  bool

	decoder *decoder
	members map[string]*member
	groups  []db.Group
}

type member struct {
	db.Info
	where    presence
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
	report, end := g.progress("comparing")
	report(0, len(g.members))
	isLink := func(key string) bool { return g.members[key] != nil && g.members[key].symbolic }
	groups, err := store.Duplicates(g.ctx, float64(g.threshold), &db.Grouping{AllPairs: g.allPairs, Last: isLink, Accept: g.accept, Progress: report})
	if end(); errors.Is(err, db.ErrCorrupt) {
		g.skip("%v", err)
	} else if err != nil {
		return err
	}
	g.groups = groups
	return nil
}

// findFiles looks at every key's file, and picks one name for each.
func (g *grouping) findFiles(tx *db.Txn) error {
	g.members = map[string]*member{}
	names := map[identity]*member{}
	return g.eachImage(tx, "", func(info db.Info) error {
		info.Metadata = nil
		m := &member{Info: info}
		g.members[info.Key] = m
		var file fs.FileInfo
		if m.where, file = locate(g.decoder.store, tx, info); m.where != current {
			if !info.IndexOnly {
				m.spare = int64(info.Size) // in the store
			}
			return nil
		}
		id, links, err := identify(info.Key, file)
		entry, errEntry := os.Lstat(info.Key)
		if err != nil || errEntry != nil {
			m.where = hidden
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
	keeperSound, copySound := g.sound(keeper, duplicate.where != current), g.sound(duplicate, true)
	return keeperSound && copySound && g.confirm(tx, keeper, duplicate)
}

// sound reports whether the store's image still speaks for a key, and says so
// once if not.
func (g *grouping) sound(m *member, storedWillDo bool) bool {
	if m.where == current || m.where == notAFile || m.where == gone && !m.IndexOnly && storedWillDo {
		return true
	}
	m.reported.Do(func() {
		if m.where == hidden {
			g.skip("not confirmed: %s: the file cannot be read", plain(m.Key))
		} else {
			g.skip("not confirmed: %s: the file has %s since it was added; run 'dbtool add --prune' on its folder", plain(m.Key), m.where)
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
	release, err := g.decoder.work.take(g.ctx, int64(a.Size+b.Size)+12*min(pixelsA, pixelsB)+8*max(pixelsA, pixelsB))
	if err != nil {
		return false
	}
	defer release()
	fileA, errA := g.decoder.contents(tx, a.Info, a.where)
	fileB, errB := g.decoder.contents(tx, b.Info, b.where)
	var verdict db.Confirmation
	if err = cmp.Or(errA, errB); err == nil {
		verdict, err = g.decoder.store.Confirm(fileA, fileB)
	}
	if err != nil {
		g.skip("not confirmed: %s and %s: %s", plain(a.Key), plain(b.Key), plain(err.Error()))
	} else if !verdict.Same {
		g.warn("not confirmed: %s and %s: %s", plain(a.Key), plain(b.Key), verdict.Reason)
	}
	return err == nil && verdict.Same
}
