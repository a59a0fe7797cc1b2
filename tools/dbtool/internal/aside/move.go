package aside

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// move gives a file another path, which must be free. If check is not nil, it has
// the last word just before the file leaves its old one.
func move(ctx context.Context, from, to string, check func() error) error {
	if check == nil {
		check = func() error { return nil }
	}
	if err := makeFolders(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	err := renameFree(from, to)
	if errors.Is(err, errOtherDevice) {
		return moveByCopying(ctx, from, to, check)
	}
	if err != nil {
		return err
	}
	// The file has moved, and a power cut can only move it back.
	_ = syncFolder(filepath.Dir(to))
	return nil
}

// renameIfFree is renameFree where the system has no such call.
func renameIfFree(from, to string) error {
	if occupied(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

// partName is where a file is written until it is whole. Its length is fixed, as the
// file's own name may be as long as a name can be.
func partName(path string) string {
	digest := sha256.Sum256([]byte(filepath.Base(path)))
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".dbtool-%x.part", digest[:8]))
}

func moveByCopying(ctx context.Context, from, to string, check func() error) error {
	before, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if !before.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	part := partName(to)
	_ = os.Remove(part) // left by a kill
	err = copyFile(ctx, from, part, before)
	if err == nil {
		err = renameFree(part, to)
	}
	if err != nil {
		_ = os.Remove(part)
		return err
	}
	err = errors.Join(syncFolder(filepath.Dir(to)), check())
	after, errAfter := os.Lstat(from)
	switch {
	case walk.IsGone(errAfter):
		return nil // ours is the only copy now
	case errAfter != nil:
		err = errAfter
	case !os.SameFile(before, after) || walk.StampOf(before) != walk.StampOf(after):
		err = errors.New("it changed while it was being copied")
	case err == nil:
		err = os.Remove(from)
	}
	if err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

// copyFile makes a new file with the bytes, times, permissions and attributes of
// another, syncs it and reads it back.
func copyFile(ctx context.Context, from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	written := sha256.New()
	_, err = io.Copy(io.MultiWriter(target, written), disk.Interruptible(ctx, source))
	if err == nil {
		copyAttributes(source, target, info)
		_ = target.Chmod(info.Mode().Perm()) // a memory card has no permissions
		err = errors.Join(os.Chtimes(to, info.ModTime(), info.ModTime()), target.Sync())
	}
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}
	read, err := disk.Digest(ctx, to)
	if err == nil && read != [sha256.Size]byte(written.Sum(nil)) {
		err = errors.New("its copy did not read back the same")
	}
	return err
}

// makeFolders is os.MkdirAll, with each new folder's name on disk when it returns.
func makeFolders(path string, mode fs.FileMode) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(path)
	if parent == path {
		return err
	}
	if err := makeFolders(parent, 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(path, mode); err != nil {
		return err
	}
	return syncFolder(parent)
}
