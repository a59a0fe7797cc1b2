package txn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"
	"weak"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// MaxValueSize bounds a plain value, and an image's metadata.
const MaxValueSize = 1 << 20

func checkSize(what string, value []byte) error {
	if len(value) > MaxValueSize {
		return fmt.Errorf("%w: the %s has %d bytes, and the limit is %d", fault.ErrInvalidArgument, what, len(value), MaxValueSize)
	}
	return nil
}

// PutValue stores a copy of a plain value.
func (tx *Txn) PutValue(space records.Space, key string, value []byte) error {
	if err := cmp.Or(tx.writableWith(key), checkSize("value", value)); err != nil {
		return err
	}
	return tx.write(&commit.Write{Change: commit.Change{Space: space, Key: key}, Records: records.PutValue(space, key, bytes.Clone(value))})
}

// Delete removes what is under a key, if anything.
func (tx *Txn) Delete(space records.Space, key string) error {
	if err := tx.writableWith(key); err != nil {
		return err
	}
	return tx.write(deletion(space, key))
}

func deletion(space records.Space, key string) *commit.Write {
	return &commit.Write{Change: commit.Change{Space: space, Key: key}, Records: records.Delete(space, key)}
}

// Put stores an image under a key. If this transaction got the image from that key, and has
// changed only its metadata or its time, nothing else is written again.
func (tx *Txn) Put(key string, img *content.Image) error {
	if err := cmp.Or(tx.writableWith(key), img.Check(), checkSize("metadata", img.Metadata)); err != nil {
		return err
	}
	var unchanged bool
	tx.inUpdate(func() {
		unchanged = tx.pending.got[weak.Make(img.Picture)] == key && tx.pending.writes[records.Images.Name(key)] == nil
	})
	if !unchanged || img.DropsFile || len(img.Unchecked) > 0 {
		return tx.PutWhole(key, img)
	}
	return tx.amend(key, key, func(stored *content.Image) {
		stored.Metadata = img.Metadata
		stored.ModTime = img.ModTime
	})
}

// PutWhole writes all of an image.
func (tx *Txn) PutWhole(key string, img *content.Image) error {
	w, err := tx.newPut(key, img, nil)
	if err != nil {
		return err
	}
	return tx.write(w)
}

// newPut takes over the stored file of an entry, if that is not nil.
func (tx *Txn) newPut(key string, img *content.Image, fileOf *records.Entry) (*commit.Write, error) {
	if err := tx.set.Features.CheckAttached(img); err != nil {
		return nil, fault.OfKey(key, err)
	}
	img = new(*img)
	lacksItsFile := img.File == nil && fileOf != nil && fileOf.Has(records.File)
	if tx.set.UsesLocal.Load() && !lacksItsFile {
		if err := tx.set.Workshop.AddLocal(tx.ctx, img); err != nil {
			return nil, err
		}
	}
	img.Unkept = nil
	write, values, err := img.Put(key, tx.set.Features, tx.snapshot.Basis)
	if err != nil {
		return nil, fault.OfKey(key, err)
	}
	if fileOf != nil {
		write.KeepFile(fileOf)
	}
	if img.Stale() && write.Has(records.File) {
		write.Stamp = records.Unfinished
	}
	return &commit.Write{Change: commit.Change{Key: key, Image: img, Values: values}, Records: write}, nil
}

// SetMetadata stores a copy of some metadata with the image under a key.
func (tx *Txn) SetMetadata(key string, metadata []byte) error {
	if err := checkSize("metadata", metadata); err != nil {
		return err
	}
	return tx.amend(key, key, func(img *content.Image) { img.Metadata = append([]byte(nil), metadata...) })
}

// SetModTime changes the time of the image under a key.
func (tx *Txn) SetModTime(key string, t time.Time) error {
	return tx.amend(key, key, func(img *content.Image) { img.ModTime = content.ModTime(t) })
}

// Rename moves an image to another key.
func (tx *Txn) Rename(from, to string) error { return tx.amend(from, to, func(*content.Image) {}) }

// amend moves an image to a key, which may be its own, and lets change set its metadata and
// time. To searches, here and in other transactions, that is a delete and a put.
func (tx *Txn) amend(from, to string, change func(*content.Image)) error {
	if err := tx.writableWith(to); err != nil {
		return err
	}
	item, err := tx.Find(records.Images, from)
	if err != nil {
		return err
	}
	img, err := item.withoutFile()
	if err != nil {
		return err
	}
	oldMetadata := img.Metadata
	change(img)
	var w *commit.Write
	if item.ID == 0 || item.Outdated() {
		w, err = tx.newPut(to, img, item.Entry)
	} else {
		w, err = item.amended(to, img, bytes.Equal(img.Metadata, oldMetadata))
	}
	if err != nil {
		return err
	}
	if from == to {
		return tx.write(w)
	}
	return tx.write(deletion(records.Images, from), w)
}

// amended is the write of an image that keeps its ID.
func (it Item) amended(key string, img *content.Image, sameMetadata bool) (*commit.Write, error) {
	w := &commit.Write{Change: commit.Change{Key: key, Image: img}, Records: records.Amend(*it.Entry, key, img.ModTime)}
	if stored := it.Part(records.Metadata).ID != 0; !stored || !sameMetadata {
		w.Records.SetPart(records.Metadata, img.Metadata)
	}
	reader := it.tx.reader
	decoder := reader.Values(it.tx.set.Features)
	member, err := content.Decode(reader, decoder, it.ID)
	if errors.Is(err, fault.ErrCorrupt) {
		member, err = decoder.Derive(it.Entry)
	}
	w.Values = member.Values
	return w, fault.OfKey(it.Key, err)
}
