// Package disk reads image files, and relates stored images to them.
package disk

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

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

// Locate looks for an image's file. It describes one that is current.
func Locate(store *db.DB, tx *db.Txn, info db.Info) (Presence, fs.FileInfo) {
	if !filepath.IsAbs(info.Key) {
		return NotAFile, nil
	}
	file, err := os.Stat(info.Key)
	switch was := StampOf(info); {
	case err != nil && info.ModTime.IsZero():
		return NotAFile, nil
	case IsGone(err):
		return Gone, nil
	case err != nil:
		return Hidden, nil
	case file.Mode().IsRegular() && (walk.StampOf(file) == was || file.Size() == was.Size && SameBytes(store, tx, info.Key)):
		return Current, file
	}
	return Changed, nil
}

// Contents returns the file on disk if it is current, and else the stored one.
func (d *Decoder) Contents(tx *db.Txn, info db.Info, where Presence) ([]byte, error) {
	if where == Current {
		f, file, err := d.open(walk.Input{Path: info.Key, Expected: true})
		if err != nil {
			return nil, err
		}
		data := make([]byte, file.Size())
		_, err = io.ReadFull(f, data)
		return data, errors.Join(err, f.Close())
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

// An Identity is equal for all the names of one file.
type Identity struct{ device, number uint64 }

// SameBytes reports whether the file at a key is the one that was added.
func SameBytes(store *db.DB, tx *db.Txn, key string) bool {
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

// IsGone reports whether an error says that there is no such file.
func IsGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// StampOf returns the stamp that a stored image's file had.
func StampOf(info db.Info) walk.Stamp {
	stamp := walk.Stamp{Size: int64(info.Size)}
	if !info.ModTime.IsZero() {
		stamp.Modified = info.ModTime.UnixNano()
	}
	return stamp
}
