package txn

import (
	"bytes"
	"cmp"
	"slices"
	"weak"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// An Item is what a transaction finds under a key.
type Item struct {
	*records.Entry
	own *commit.Write // nil if the item is stored
	tx  *Txn
}

// ownItem returns one of the transaction's puts as it will be stored. One with no file keeps
// that of an equal image that it replaces, so this may have to read what the key has now.
func (tx *Txn) ownItem(w *commit.Write) (Item, error) {
	item := Item{new(w.Records.Entry), w, tx}
	if !w.Records.MayKeepFile() {
		return item, nil
	}
	tx.inUpdate(func() { tx.reads.addName(w.Name()) })
	stored, err := tx.reader.Entry(w.Key)
	if stored == nil || err != nil {
		return item, err
	}
	stored, err = tx.reader.Completed(stored)
	if stored.Hash == item.Hash && stored.Has(records.File) {
		item.Parts = append(slices.Clip(item.Parts), stored.Part(records.File))
	}
	return item, err
}

// Find looks in the transaction's own writes, and then in the snapshot. It returns
// ErrNotFound if the key has nothing.
func (tx *Txn) Find(space records.Space, key string) (Item, error) {
	if err := tx.usableWith(key); err != nil {
		return Item{}, err
	}
	var own *commit.Write
	tx.inUpdate(func() {
		own = tx.pending.writes[space.Name(key)]
		if own == nil {
			tx.reads.addName(space.Name(key))
		}
	})
	if own != nil && own.Records.Deletes() {
		return Item{}, fault.OfKey(key, fault.ErrNotFound)
	}
	if own != nil {
		item, err := tx.ownItem(own)
		return item, fault.OfKey(key, err)
	}
	e, err := tx.reader.EntryIn(space, key)
	if err == nil && e == nil {
		err = fault.ErrNotFound
	}
	return Item{Entry: e, tx: tx}, fault.OfKey(key, err)
}

// Value reads a plain value.
func (it Item) Value() ([]byte, error) {
	if it.own != nil {
		return append(append([]byte{}, it.Inline...), it.own.Records.Body(records.Plain)...), nil
	}
	value, err := it.tx.reader.Value(it.Entry)
	return value, fault.OfKey(it.Key, err)
}

// Describe returns an image's entry with every field filled in, and its metadata or nil.
func (it Item) Describe() (*records.Entry, []byte, error) {
	if it.own != nil {
		return it.Entry, bytes.Clone(it.own.Image.Metadata), nil
	}
	e, err := it.tx.reader.Completed(it.Entry)
	metadata, unread := it.tx.reader.Part(e, records.Metadata)
	return e, metadata, fault.OfKey(it.Key, cmp.Or(err, unread))
}

// Picture reads an image's picture.
func (it Item) Picture() (*content.Picture, error) {
	if it.own != nil {
		return it.own.Image.Picture, nil
	}
	p, err := it.tx.reader.Picture(it.Entry)
	return p, fault.OfKey(it.Key, err)
}

// Image reads a whole image.
func (it Item) Image() (img *content.Image, err error) {
	if it.own == nil {
		img, err = it.tx.reader.Image(it.Entry)
	} else {
		img = new(*it.own.Image)
		if keepsFile := it.Part(records.File).ID != 0; keepsFile {
			img.File, err = it.tx.reader.Part(it.Entry, records.File)
		}
	}
	if err != nil {
		return nil, fault.OfKey(it.Key, err)
	}
	img.Origin = &it.tx.set.Magic
	it.tx.inUpdate(func() { it.tx.pending.got[weak.Make(img.Picture)] = it.Key })
	return img, nil
}

// withoutFile returns a copy of the image that has its file only if that is not stored yet.
func (it Item) withoutFile() (*content.Image, error) {
	if it.own != nil {
		return new(*it.own.Image), nil
	}
	img, err := it.tx.reader.WithoutFile(it.Entry)
	return img, fault.OfKey(it.Key, err)
}
