package catalogue

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// gone returns the keys under the roots whose files are known not to exist.
func (u *Update) gone() (keys []string) {
	folders := slices.DeleteFunc(slices.Clone(u.Listing.Roots), func(root string) bool {
		info, err := os.Stat(root)
		return err != nil || !info.IsDir()
	})
	doubts := map[string]doubt{} // by the folder of a key
	spared := map[doubt]int{}
	for key, old := range u.known {
		if old.present || !slices.ContainsFunc(folders, func(root string) bool { return walk.Holds(root, key) }) {
			continue
		}
		if _, err := os.Lstat(key); !walk.IsGone(err) {
			continue
		}
		d, known := doubts[filepath.Dir(key)]
		if !known {
			d = u.doubtAbout(key)
			doubts[filepath.Dir(key)] = d
		}
		if d == (doubt{}) {
			keys = append(keys, key)
		} else {
			spared[d]++
		}
	}
	for _, d := range slices.SortedFunc(maps.Keys(spared), func(a, b doubt) int { return strings.Compare(a.folder, b.folder) }) {
		u.Skip("%s: not pruned, as it %s; if no disk is missing, remove its %s with 'dbtool rm'",
			console.Plain(d.folder), d.why, console.Count(spared[d], "key"))
	}
	slices.Sort(keys)
	return keys
}

// A doubt is a folder that looks like a disk which is not mounted.
type doubt struct{ folder, why string }

// doubtAbout takes a key whose file is missing.
func (u *Update) doubtAbout(key string) doubt {
	if mount := u.absentDisk(key); mount != "" {
		return doubt{mount, "is not on the disk that it was on"}
	}
	folder := filepath.Dir(key)
	entries, err := os.ReadDir(folder)
	for walk.IsGone(err) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		entries, err = os.ReadDir(folder)
	}
	if len(entries) == 0 {
		return doubt{folder, "is empty or unreadable"}
	}
	return doubt{}
}

// absentDisk returns the folder above a key where a disk was mounted and is not now,
// or "".
func (u *Update) absentDisk(key string) string {
	if u.absent == nil {
		u.absent = []string{}
		for _, m := range u.mounts {
			if walk.DeviceOf(string(m.Folder)) != m.Device && !u.anyPresent(string(m.Folder)) {
				u.absent = append(u.absent, string(m.Folder))
			}
		}
	}
	for _, folder := range u.absent {
		if walk.Holds(folder, key) {
			return folder
		}
	}
	return ""
}

// anyPresent reports whether a folder still has a file as it was stored. It is then the
// same disk, whatever number the system has given it this time.
func (u *Update) anyPresent(folder string) bool {
	start := walk.Within(folder)
	return slices.ContainsFunc(u.Listing.Inputs, func(in walk.Input) bool {
		old := u.known[in.Path]
		return old != nil && strings.HasPrefix(in.Path, start) && old.stamp() == in.Stamp
	})
}

// deletesAtOnce fit in what a full disk leaves.
const deletesAtOnce = 64

// Remove deletes keys in small groups, and compacts when the disk's reserve is used up.
func Remove(ctx context.Context, store *db.DB, remove func(*db.Txn, string) error, keys []string, removed func(key string)) error {
	for group := range slices.Chunk(keys, deletesAtOnce) {
		err := updateMakingRoom(ctx, store, func(tx *db.Txn) error {
			for _, key := range group {
				if err := remove(tx, key); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, key := range group {
			removed(key)
		}
	}
	return nil
}

// updateMakingRoom is store.Update, tried again after compacting if the disk is full.
func updateMakingRoom(ctx context.Context, store *db.DB, change func(*db.Txn) error) error {
	err := store.Update(ctx, change)
	if !errors.Is(err, db.ErrDiskFull) {
		return err
	}
	err = store.Compact(ctx)
	if err != nil && !errors.Is(err, db.ErrDiskFull) { // even then, it may have freed enough
		return err
	}
	return store.Update(ctx, change)
}
