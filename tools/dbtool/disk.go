package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/axialdb/axialdb/db"
)

// A presence is how a stored image stands to the file that its key names.
type presence string

const (
	notAFile presence = "none" // a program chose the key
	current  presence = "unchanged"
	changed  presence = "changed"
	gone     presence = "gone"
	hidden   presence = "unreadable"
)

// locate looks for an image's file. It describes one that is current.
func locate(store *db.DB, tx *db.Txn, info db.Info) (presence, fs.FileInfo) {
	if !filepath.IsAbs(info.Key) {
		return notAFile, nil
	}
	file, err := os.Stat(info.Key)
	switch was := recordOf(info).stamp; {
	case err != nil && info.ModTime.IsZero():
		return notAFile, nil
	case isGone(err):
		return gone, nil
	case err != nil:
		return hidden, nil
	case file.Mode().IsRegular() && (stampOf(file) == was || file.Size() == was.size && sameBytes(store, tx, info.Key)):
		return current, file
	}
	return changed, nil
}

// contents returns the file on disk if it is current, and else the stored one.
func (d *decoder) contents(tx *db.Txn, info db.Info, where presence) ([]byte, error) {
	if where == current {
		f, file, err := d.open(input{path: info.Key, expected: true})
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

// An identity is equal for all the names of one file.
type identity struct{ device, number uint64 }
