package aside

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// Reopen is Open for a folder that must have a manifest.
func Reopen(path string) (*Folder, error) {
	_, err := os.Stat(filepath.Join(path, walk.Manifest))
	if walk.IsGone(err) {
		return nil, fmt.Errorf("%q has no %s, so there is nothing to undo", path, walk.Manifest)
	}
	return Open(path)
}

// Undo puts the files of some entries back, the latest first, and overwrites
// nothing. It reports each file that it put back, with a nil error, or could not.
func (f *Folder) Undo(ctx context.Context, entries []Entry, report func(Entry, error)) error {
	stuck := map[console.Name]bool{}
	lost := map[console.Name]Entry{}
	for _, e := range slices.Backward(entries) {
		if err := ctx.Err(); err != nil {
			return err
		}
		path := f.PathOf(e)
		_ = os.Remove(partName(path))
		_ = os.Remove(partName(string(e.From)))
		_, err := os.Lstat(path)
		switch {
		case walk.IsGone(err): // the move never ended, or has been undone
			lost[e.From] = e
			continue
		case stuck[e.With]:
			err = errors.New("it stays with its picture")
		case err == nil:
			err = putBack(ctx, path, e)
		}
		stuck[e.From] = err != nil
		report(e, err)
	}
	for _, from := range slices.Sorted(maps.Keys(lost)) {
		if !stuck[from] && !occupied(string(from)) {
			report(lost[from], errors.New("it is no longer in the folder"))
		}
	}
	return nil
}

func putBack(ctx context.Context, path string, e Entry) error {
	home := string(e.From)
	if !occupied(home) {
		if err := move(ctx, path, home, nil); err != nil {
			return err
		}
		return restoreTime(home, e.Modified)
	}
	if !twins(ctx, path, home) {
		return fmt.Errorf("another file has taken its place; it stays at %s", console.Plain(path))
	}
	return os.Remove(path)
}

// coarsestTime is how far a file system may round a time: FAT's two seconds.
const coarsestTime = 2 * time.Second

// restoreTime undoes the rounding of a time by the folder's file system.
func restoreTime(path string, modified time.Time) error {
	info, err := os.Lstat(path)
	if err != nil || info.ModTime().Equal(modified) || info.ModTime().Sub(modified).Abs() > coarsestTime {
		return err
	}
	return os.Chtimes(path, time.Time{}, modified)
}

// twins reports whether two paths are separate files with equal bytes and times, as
// a kill between copying and removing leaves them.
func twins(ctx context.Context, a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	if errA != nil || errB != nil || !infoA.Mode().IsRegular() || !infoB.Mode().IsRegular() || os.SameFile(infoA, infoB) {
		return false
	}
	if infoA.ModTime().Sub(infoB.ModTime()).Abs() > coarsestTime {
		return false
	}
	digestA, errA := disk.Digest(ctx, a)
	digestB, errB := disk.Digest(ctx, b)
	return errA == nil && errB == nil && digestA == digestB
}

// CloseAndTidy is Close, and then removes the folder if no file is set aside in it.
func (f *Folder) CloseAndTidy() error {
	var folders []string
	files := 0
	err := filepath.WalkDir(f.Path, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			files++
		case entry.IsDir():
			folders = append(folders, path)
		case path != f.manifest.Name() && path != f.lock.Path():
			files++
		}
		return nil
	})
	if err != nil || files > 0 {
		return errors.Join(err, f.Close())
	}
	// The manifest goes after the folders, so that Check accepts what a kill leaves.
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder)
	}
	err = errors.Join(f.manifest.Close(), os.Remove(f.manifest.Name()), f.lock.Unlock())
	_ = os.Remove(f.lock.Path())
	_ = os.Remove(f.Path)
	return err
}
