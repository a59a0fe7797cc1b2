package db

import (
	"cmp"
	"errors"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
)

// storedPicture decodes an image's raster record.
func storedPicture(records store.Snapshot, e *store.Entry) (*picture, error) {
	key, packed, err := records.Raster(e.ID)
	if err != nil {
		return nil, err
	}
	if key != e.Key {
		return nil, corrupt(errors.New("the raster is another key's"))
	}
	r, err := codec.DecodeRaster(packed)
	if err != nil {
		return nil, corrupt(err)
	}
	return newPicture(r, packed, e.Size), nil
}

// readPicture is storedPicture, but makes a damaged raster again from the file.
func (db *DB) readPicture(records store.Snapshot, e *store.Entry) (*picture, error) {
	p, damage := storedPicture(records, e)
	if !errors.Is(damage, ErrCorrupt) {
		return p, damage
	}
	if file, _ := records.File(e); file != nil {
		if r, err := raster.Decode(file, db.options.limits()); err == nil {
			return newPicture(r, nil, e.Size), nil
		}
	}
	return nil, damage
}

func (db *DB) readImage(records store.Snapshot, e *store.Entry) (*Image, error) {
	p, errPicture := db.readPicture(records, e)
	file, errFile := records.File(e)
	metadata, errMetadata := records.Metadata(e)
	if err := cmp.Or(errFile, errPicture, errMetadata); err != nil {
		return nil, err
	}
	return &Image{p, file, metadata}, nil
}

func readInfo(records store.Snapshot, e *store.Entry) (Info, error) {
	metadata, err := records.Metadata(e)
	return Info{e.Format, e.Width, e.Height, e.Size, e.Stored.File == 0, metadata}, err
}

// putRecords returns the write that stores img.
func putRecords(key string, img *Image, b *basis) *store.Write {
	p, r := img.picture, img.picture.raster
	e := store.Entry{Key: key, Entry: codec.Entry{Format: r.Format, Width: r.Width, Height: r.Height, Size: p.size}}
	return store.Put(e, img.file, p.packed(), p.vectorIn(b).record, img.metadata)
}

var errUncatalogued = corrupt(errors.New("the index has an image that the catalogue lacks"))

func readMetadata(records store.Snapshot, key string) ([]byte, error) {
	e, err := records.Entry(key)
	if e == nil || err != nil {
		return nil, cmp.Or(err, errUncatalogued)
	}
	return records.Metadata(e)
}

// entryByID reads the whole catalogue. It is for when the raster record, which
// otherwise gives the key, is damaged.
func entryByID(records store.Snapshot, id uint64) (*store.Entry, error) {
	for e, err := range records.Entries("") {
		if e == nil || e.ID == id {
			return e, err
		}
	}
	return nil, errUncatalogued
}
