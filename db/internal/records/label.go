package records

import (
	"bytes"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// An index knows an image by its ID. The image's label repeats its key and its entry
// under that ID, and is the only record besides the entry that a new key changes.

// A Labelled image is one that was looked up by its ID.
type Labelled struct {
	*Entry // nil if Damage is set
	Damage error

	// These are nil unless they were read ahead.
	Raster, Metadata *Found
}

// Labelled looks up images that are stored. Where a call to the engine is a round
// trip, it reads their rasters or their metadata in the same call, if asked to.
func (r Reader) Labelled(ids []uint64, ahead ...Kind) ([]Labelled, error) {
	if !r.store.shared {
		ahead = nil
	}
	names := idNames(label, ids)
	for _, kind := range ahead {
		names = append(names, idNames(kind, ids)...)
	}
	found, err := r.get(names...)
	if err != nil {
		return nil, err
	}
	images := make([]Labelled, len(ids))
	for i, id := range ids {
		e, err := found[i].label(id)
		if err != nil {
			e, err = r.unlabelled(id)
		}
		if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
			return nil, err
		}
		images[i] = Labelled{Entry: e, Damage: err}
		for n, kind := range ahead {
			part := &found[(n+1)*len(ids)+i]
			if kind == Raster {
				images[i].Raster = part
			} else {
				images[i].Metadata = part
			}
		}
	}
	return images, nil
}

// Labels returns the entry of each image that is stored and has a sound label, and else nil.
func (r Reader) Labels(ids []uint64) ([]*Entry, error) {
	found, err := r.get(idNames(label, ids)...)
	entries := make([]*Entry, len(found))
	for i := range found {
		entries[i], _ = found[i].label(ids[i])
	}
	return entries, err
}

// MetadataOfEach is PartOfEach for images whose metadata may have been read ahead.
func (r Reader) MetadataOfEach(images []Labelled) ([]Found, error) {
	if len(images) == 0 || images[0].Metadata == nil {
		entries := make([]*Entry, len(images))
		for i, image := range images {
			entries[i] = image.Entry
		}
		return r.PartOfEach(entries, Metadata)
	}
	metadata := make([]Found, len(images))
	for i, image := range images {
		if image.Has(Metadata) {
			metadata[i].Body, metadata[i].Damage = image.Metadata.Required(Metadata)
		}
	}
	return metadata, nil
}

func (e *Entry) label() []byte { return codec.AppendKeyed(nil, e.Key, e.encode()) }

var errLabel = fault.Corrupt("the label does not fit the catalogue")

func (f Found) label(id uint64) (*Entry, error) {
	key, body, err := codec.DecodeKeyed(f.Body)
	if err != nil {
		return nil, errLabel
	}
	e, err := decodeEntry(Images, key, body)
	if err != nil || e.ID != id {
		return nil, errLabel
	}
	return e, nil
}

// unlabelled finds the entry of an image whose label is damaged, or that has none.
// Format 1 has none, but has the key at the start of the record of features.
func (r Reader) unlabelled(id uint64) (*Entry, error) {
	body, _ := r.Find(Features, id)
	if key, _, _ := codec.DecodeKeyed(body); key != "" {
		e, err := r.Entry(key)
		if err == nil && e != nil && e.ID == id {
			return e, nil
		}
	}
	for e, err := range r.Entries("") {
		if e == nil {
			return nil, err
		}
		if e.ID == id && err == nil {
			return e, nil
		}
	}
	return nil, fault.Corrupt("the index has an image that the catalogue lacks")
}

// CheckLabel checks the records that lead to an image's entry.
func (r Reader) CheckLabel(e *Entry) error {
	if e.Stamp == 0 {
		return nil
	}
	found, err := r.get(idName(label, e.ID), e.staleName())
	if err != nil {
		return err
	}
	if !bytes.Equal(found[0].Body, e.label()) {
		return errLabel
	}
	if e.Stamp == Stamp && e.Stale() {
		_, err = found[1].Required(stale)
	}
	return err
}
