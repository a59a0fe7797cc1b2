package main

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A record is what the store knows of a file. That of a damaged image matches none.
type record struct {
	walk.Stamp
	whole bool // the file itself is stored
}

// survey returns the files that are new or have changed, and prunes if asked.
func (j *adding) survey(paths []string) (inputs []walk.Input, err error) {
	roots, err := walk.Absolute(paths)
	if err != nil {
		return nil, err
	}
	var both errgroup.Group
	both.Go(func() error {
		found, err := walk.Files(j.ctx, j.Console, roots, j.dir, j.exclude)
		if err == nil {
			inputs = found.Inputs
		}
		return err
	})
	both.Go(func() error { return j.store.View(j.ctx, func(tx *db.Txn) error { return j.list(tx, roots) }) })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	if j.prune { // first, as it makes room
		if err := j.removeAll(j.store, j.gone(roots, inputs), func(key string) { j.changed(key, "removed") }); err != nil {
			return nil, err
		}
	}
	if j.force {
		return inputs, nil
	}
	err = j.store.View(j.ctx, func(tx *db.Txn) error {
		all := len(inputs)
		inputs = slices.DeleteFunc(inputs, func(in walk.Input) bool { return j.upToDate(tx, in) })
		j.unchanged = all - len(inputs)
		return nil
	})
	return inputs, err
}

func (j *adding) list(tx *db.Txn, roots []string) error {
	j.known = map[string]record{}
	for _, root := range roots {
		if root == "" || len(root) > db.MaxKeySize {
			continue
		}
		for info, err := range tx.List(root) {
			switch {
			case err == nil:
				j.known[info.Key] = record{disk.StampOf(info), !info.IndexOnly}
			case info.Key != "":
				j.known[info.Key] = record{Stamp: walk.Stamp{Size: -1}}
			default:
				return err
			}
		}
	}
	return nil
}

func (j *adding) upToDate(tx *db.Txn, in walk.Input) bool {
	old, ok := j.known[in.Path]
	if !ok || !old.whole && !j.options.IndexOnly && !j.anyKind {
		return false
	}
	// A file that was only touched must not lose its stored bytes.
	return old.Stamp == in.Stamp || old.whole && j.options.IndexOnly && old.Size == in.Size && disk.SameBytes(j.store, tx, in.Path)
}

// gone returns the keys under roots whose files are known not to exist. A folder
// that is missing, unreadable or bare may be a disk that is not mounted.
func (j *adding) gone(roots []string, inputs []walk.Input) (keys []string) {
	present := make(map[string]bool, len(inputs))
	for _, in := range inputs {
		present[in.Path] = true
	}
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			continue
		}
		start, before := walk.Within(root), len(keys)
		for key := range j.known {
			if !present[key] && strings.HasPrefix(key, start) {
				if _, err := os.Lstat(key); walk.IsGone(err) {
					keys = append(keys, key)
				}
			}
		}
		if entries, _ := os.ReadDir(root); len(entries) == 0 && len(keys) > before {
			j.Skip("%s: not pruned, as it is empty or unreadable; if its disk is mounted, remove its %s with 'dbtool rm'",
				console.Plain(root), console.Count(len(keys)-before, "key"))
			keys = keys[:before]
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
