package txn

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// An Item is what a transaction finds under a key.
type Item struct {
	*records.Entry
	own    *commit.Write // nil if the item is stored
	reader content.Reader
}

func (tx *Txn) ownItem(w *commit.Write) Item { return Item{&w.Records.Entry, w, tx.reader} }

// Metadata reads an image's metadata, or nil if it has none.
func (it Item) Metadata() ([]byte, error) {
	if it.own != nil {
		return bytes.Clone(it.own.Image.Metadata), nil
	}
	metadata, err := it.reader.Part(it.Entry, records.Metadata)
	return metadata, fault.OfKey(it.Key, err)
}

// Picture reads an image's picture.
func (it Item) Picture() (*content.Picture, error) {
	if it.own != nil {
		return it.own.Image.Picture, nil
	}
	p, err := it.reader.Picture(it.Entry)
	return p, fault.OfKey(it.Key, err)
}

// Image reads a whole image.
func (it Item) Image() (*content.Image, error) {
	if it.own != nil {
		return it.own.Image, nil
	}
	img, err := it.reader.Image(it.Entry)
	return img, fault.OfKey(it.Key, err)
}

// Find looks in the transaction's own writes, and then in the snapshot. It returns
// ErrNotFound if the key has nothing.
func (tx *Txn) Find(key string) (Item, error) {
	if err := tx.usableWith(key); err != nil {
		return Item{}, err
	}
	var own *commit.Write
	tx.inUpdate(func() {
		own = tx.pending.writes[key]
		if own == nil {
			tx.reads.addKey(key)
		}
	})
	if own != nil && own.Image != nil {
		return tx.ownItem(own), nil
	}
	if own != nil {
		return Item{}, fault.OfKey(key, fault.ErrNotFound)
	}
	e, err := tx.reader.Entry(key)
	if err == nil && e == nil {
		err = fault.ErrNotFound
	}
	return Item{Entry: e, reader: tx.reader}, fault.OfKey(key, err)
}

// MaxMetadataSize is db.MaxMetadataSize.
const MaxMetadataSize = 1 << 20

// Put stores an image under a key.
func (tx *Txn) Put(key string, img *content.Image) error {
	if err := cmp.Or(tx.writableWith(key), img.Check()); err != nil {
		return err
	}
	if len(img.Metadata) > MaxMetadataSize {
		return fmt.Errorf("%w: the metadata has %d bytes, and the limit is %d", fault.ErrInvalidArgument, len(img.Metadata), MaxMetadataSize)
	}
	write, values, err := img.Put(key, tx.set.Features, tx.snapshot.Basis)
	if err != nil {
		return fault.OfKey(key, err)
	}
	return tx.write(&commit.Write{Change: commit.Change{Key: key, Image: img, Values: values}, Records: write})
}

// Delete removes the image under a key, if there is one.
func (tx *Txn) Delete(key string) error {
	if err := tx.writableWith(key); err != nil {
		return err
	}
	return tx.write(&commit.Write{Change: commit.Change{Key: key}, Records: records.Delete(key)})
}
