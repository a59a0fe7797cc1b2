package main

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
)

// A record is what the store knows of a file. That of a damaged image matches none.
type record struct {
	stamp
	whole bool // the file itself is stored
}

func recordOf(info db.Info) record {
	r := record{stamp{size: int64(info.Size)}, !info.IndexOnly}
	if !info.ModTime.IsZero() {
		r.modified = info.ModTime.UnixNano()
	}
	return r
}

// survey returns the files that are new or have changed, and prunes if asked.
func (j *adding) survey(paths []string) (inputs []input, err error) {
	roots, err := absolute(paths)
	if err != nil {
		return nil, err
	}
	var both errgroup.Group
	both.Go(func() (err error) { inputs, err = j.walk(roots); return err })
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
		inputs = slices.DeleteFunc(inputs, func(in input) bool { return j.upToDate(tx, in) })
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
				j.known[info.Key] = recordOf(info)
			case info.Key != "":
				j.known[info.Key] = record{stamp: stamp{size: -1}}
			default:
				return err
			}
		}
	}
	return nil
}

func (j *adding) upToDate(tx *db.Txn, in input) bool {
	old, ok := j.known[in.path]
	if !ok || !old.whole && !j.options.IndexOnly && !j.anyKind {
		return false
	}
	// A file that was only touched must not lose its stored bytes.
	return old.stamp == in.stamp || old.whole && j.options.IndexOnly && old.size == in.size && sameBytes(j.store, tx, in.path)
}

// sameBytes reports whether the file at a key is the one that was added.
func sameBytes(store *db.DB, tx *db.Txn, key string) bool {
	img, err := tx.Get(key)
	if err != nil {
		return false
	}
	stored, err := store.Analyse(img)
	if err != nil {
		return false
	}
	f, err := os.Open(key)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only read
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return err == nil && [sha256.Size]byte(hash.Sum(nil)) == stored.SHA256
}

// gone returns the keys under roots whose files are known not to exist. A folder
// that is missing, unreadable or bare may be a disk that is not mounted.
func (j *adding) gone(roots []string, inputs []input) (keys []string) {
	present := make(map[string]bool, len(inputs))
	for _, in := range inputs {
		present[in.path] = true
	}
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			continue
		}
		start, before := within(root), len(keys)
		for key := range j.known {
			if !present[key] && strings.HasPrefix(key, start) {
				if _, err := os.Lstat(key); isGone(err) {
					keys = append(keys, key)
				}
			}
		}
		if entries, _ := os.ReadDir(root); len(entries) == 0 && len(keys) > before {
			j.skip("%s: not pruned, as it is empty or unreadable; if its disk is mounted, remove its %s with 'dbtool rm'",
				plain(root), count(len(keys)-before, "key"))
			keys = keys[:before]
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
