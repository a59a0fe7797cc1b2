// Package disk reads image files, and relates stored images to them.
package disk

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A Presence is how a stored image stands to the file that its key names.
type Presence string

// The presences.
const (
	NotAFile Presence = "none" // a program chose the key
	Current  Presence = "unchanged"
	Changed  Presence = "changed"
	Gone     Presence = "gone"
	Hidden   Presence = "unreadable"
)

// NamesFile reports whether a key is the path that add gave a file.
func NamesFile(info db.Info) bool { return filepath.IsAbs(info.Key) && !info.ModTime.IsZero() }

// Locate looks for an image's file. It describes one that is current.
func Locate(ctx context.Context, info db.Info) (Presence, fs.FileInfo) {
	if !filepath.IsAbs(info.Key) {
		return NotAFile, nil
	}
	file, err := os.Stat(info.Key)
	switch was := StampOf(info); {
	case err != nil && !NamesFile(info):
		return NotAFile, nil
	case walk.IsGone(err):
		return Gone, nil
	case err != nil:
		return Hidden, nil
	case file.Mode().IsRegular() && (walk.StampOf(file) == was || file.Size() == was.Size && sameBytes(ctx, info)):
		return Current, file
	}
	return Changed, nil
}

// Contents returns the file on disk if it is current, and else the stored one.
func (d *Decoder) Contents(tx *db.Txn, info db.Info, where Presence) ([]byte, error) {
	if where == Current {
		return d.ReadFile(info.Key)
	}
	if info.IndexOnly {
		return nil, errors.New("the file is neither stored nor on disk as it was added")
	}
	img, err := tx.Get(info.Key)
	if err != nil {
		return nil, err
	}
	return img.Bytes(), nil
}

// sameBytes reports whether the file at a key is the one that was added.
func sameBytes(ctx context.Context, info db.Info) bool {
	digest, err := Digest(ctx, info.Key)
	return err == nil && digest == info.SHA256
}

// Digest returns the SHA-256 of a regular file.
func Digest(ctx context.Context, path string) (digest [sha256.Size]byte, err error) {
	f, _, err := openRegular(path)
	if err != nil {
		return digest, err
	}
	defer f.Close() //nolint:errcheck // only read
	buffer := digestBuffers.Get().(*[64 << 10]byte)
	defer digestBuffers.Put(buffer)
	hash := sha256.New()
	_, err = io.CopyBuffer(hash, Interruptible(ctx, f), buffer[:])
	return [sha256.Size]byte(hash.Sum(nil)), err
}

var digestBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// openRegular looks first, as opening a named pipe would wait.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%w: it is not a regular file", db.ErrNotImage)
	}
	f, err := os.Open(path)
	return f, info, err
}

// Interruptible returns a reader that fails once a context has ended.
func Interruptible(ctx context.Context, r io.Reader) io.Reader { return interruptible{ctx, r} }

type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}

// StampOf returns the stamp that a stored image's file had.
func StampOf(info db.Info) walk.Stamp {
	stamp := walk.Stamp{Size: int64(info.Size)}
	if !info.ModTime.IsZero() {
		stamp.Modified = info.ModTime.UnixNano()
	}
	return stamp
}
