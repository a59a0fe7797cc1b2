package db

import (
	"cmp"
	"errors"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/store"
)

func storedRaster(records store.Snapshot, e *store.Entry) ([]byte, error) {
	key, packed, err := records.ReadKeyed(store.Raster, e.ID)
	if err == nil && key != e.Key {
		return nil, corrupt(errors.New("the raster is another key's"))
	}
	return packed, err
}

// readRaster is storedRaster, but makes a damaged one again from the file.
func (db *DB) readRaster(records store.Snapshot, e *store.Entry) ([]byte, error) {
	packed, damage := storedRaster(records, e)
	if !errors.Is(damage, ErrCorrupt) {
		return packed, damage
	}
	if file, err := records.Part(e, store.File); file != nil && err == nil {
		if r, err := raster.Decode(file, db.options.limits()); err == nil {
			return codec.AppendRaster(nil, r), nil
		}
	}
	return nil, damage
}

func (db *DB) readPicture(records store.Snapshot, e *store.Entry) (*picture, error) {
	packed, err := db.readRaster(records, e)
	if err != nil {
		return nil, err
	}
	r, err := codec.DecodeRaster(packed)
	if err != nil {
		return nil, corrupt(err)
	}
	return newPicture(r, packed, e.Size), nil
}

// readParts reads all of an image that cannot be derived, and decodes none of it.
func (db *DB) readParts(records store.Snapshot, e *store.Entry) (*codec.BackupImage, error) {
	img, errs := &codec.BackupImage{Key: e.Key, Size: e.Size, ModTime: e.ModTime}, [4]error{}
	img.File, errs[0] = records.Part(e, store.File)
	img.Raster, errs[1] = db.readRaster(records, e)
	img.Metadata, errs[2] = records.Part(e, store.Metadata)
	img.Attached, errs[3] = records.Part(e, store.Attached)
	return img, cmp.Or(errs[:]...)
}

func assemble(parts *codec.BackupImage) (*Image, error) {
	r, errRaster := codec.DecodeRaster(parts.Raster)
	attached, errAttached := codec.DecodeNamed(parts.Attached)
	img := &Image{picture: newPicture(r, parts.Raster, parts.Size), modTime: parts.ModTime, attached: attached}
	if len(parts.File) > 0 {
		img.file = parts.File
	}
	if len(parts.Metadata) > 0 {
		img.metadata = parts.Metadata
	}
	return img, cmp.Or(errRaster, errAttached)
}

func (db *DB) readImage(records store.Snapshot, e *store.Entry) (*Image, error) {
	parts, err := db.readParts(records, e)
	if err != nil {
		return nil, err
	}
	img, err := assemble(parts)
	if err != nil {
		return nil, corrupt(err)
	}
	return img, nil
}

func readInfo(records store.Snapshot, e *store.Entry) (Info, error) {
	metadata, err := records.Part(e, store.Metadata)
	info := newInfo(e.Entry, metadata)
	info.Key = e.Key
	return info, err
}

// newPut prepares all that committing an image takes.
func (db *DB) newPut(key string, img *Image) (*write, error) {
	values, computed, err := db.valuesOf(img, db.features)
	if err != nil {
		return nil, err
	}
	p := img.picture
	records := store.Put(store.Entry{Key: key, Entry: img.entry()}, map[store.Kind][]byte{
		store.File:     img.file,
		store.Raster:   p.packed(),
		store.Vector:   p.vectorIn(db.basis.Load()).record,
		store.Features: computed.Append(nil),
		store.Metadata: img.metadata,
		store.Attached: codec.AppendNamed(nil, img.attached),
	})
	return &write{change{key, img, values}, records}, nil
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
