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
	key, packed, err := records.ReadKeyed(store.Raster, e.ID)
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
	if file, _ := records.Part(e, store.File); file != nil {
		if r, err := raster.Decode(file, db.options.limits()); err == nil {
			return newPicture(r, nil, e.Size), nil
		}
	}
	return nil, damage
}

func (db *DB) readImage(records store.Snapshot, e *store.Entry) (*Image, error) {
	p, errPicture := db.readPicture(records, e)
	file, errFile := records.Part(e, store.File)
	metadata, errMetadata := records.Part(e, store.Metadata)
	record, errAttached := records.Part(e, store.Attached)
	if err := cmp.Or(errFile, errPicture, errMetadata, errAttached); err != nil {
		return nil, err
	}
	attached, err := codec.DecodeNamed(record)
	if err != nil {
		return nil, corrupt(err)
	}
	return &Image{picture: p, file: file, metadata: metadata, modTime: e.ModTime, attached: attached}, nil
}

func readInfo(records store.Snapshot, e *store.Entry) (Info, error) {
	metadata, err := records.Part(e, store.Metadata)
	info := newInfo(e.Entry, metadata)
	info.Key = e.Key
	return info, err
}

// newPut prepares all that committing an image takes.
func (db *DB) newPut(key string, img *Image) (*write, error) {
	p, computed := img.picture, codec.Features{Attached: len(img.attached) > 0}
	if err := cmp.Or(db.features.checkAttached(img), db.features.complete(&computed, p)); err != nil {
		return nil, err
	}
	records := store.Put(store.Entry{Key: key, Entry: img.entry()}, map[store.Kind][]byte{
		store.File:     img.file,
		store.Raster:   p.packed(),
		store.Vector:   p.vectorIn(db.basis.Load()).record,
		store.Features: computed.Append(nil),
		store.Metadata: img.metadata,
		store.Attached: codec.AppendNamed(nil, img.attached),
	})
	return &write{change{key, img, db.features.values(nil, &computed, img.attached)}, records}, nil
}

var errUncatalogued = corrupt(errors.New("the index has an image that the catalogue lacks"))

func readMetadata(records store.Snapshot, key string) ([]byte, error) {
	e, err := records.Entry(key)
	if e == nil || err != nil {
		return nil, cmp.Or(err, errUncatalogued)
	}
	return records.Part(e, store.Metadata)
}

// entryByID reads the whole catalogue. It is for when a record that
// otherwise gives the key is damaged.
func entryByID(records store.Snapshot, id uint64) (*store.Entry, error) {
	for e, err := range records.Entries("") {
		if e == nil || e.ID == id {
			return e, err
		}
	}
	return nil, errUncatalogued
}
