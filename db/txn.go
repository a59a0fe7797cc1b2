package db

import (
	"context"
	"time"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// MaxKeySize is the longest key, in bytes. A key is any bytes, but not none.
const MaxKeySize = engine.MaxKeySize

// A Txn is a transaction: it sees one snapshot of the store, and its own writes.
// It is valid until its closure returns, and safe for concurrent use until then.
type Txn struct {
	db    *DB
	inner *txn.Txn
}

// View runs fn in a read-only transaction, and returns its error. It never
// waits for a writer and never holds one up.
func (db *DB) View(ctx context.Context, fn func(tx *Txn) error) error {
	return txn.View(ctx, db.set, func(tx *txn.Txn) error { return fn(&Txn{db, tx}) })
}

// Update runs fn in a writable transaction. If fn returns nil, its writes are
// committed, all or none, and are on disk when Update returns. If fn returns an
// error or panics, they are discarded.
//
// Transactions are serializable. If another has meanwhile committed something
// that would change what fn read or found, fn is run again, until it commits or
// ctx ends. So fn must be safe to repeat. Unrelated writers do not conflict, and
// share one sync of the disk.
//
// If Update returns the context's error, nothing was committed. If ctx ends while the
// disk is being written, and that takes long, it returns [ErrCommitUnknown].
func (db *DB) Update(ctx context.Context, fn func(tx *Txn) error) error {
	return txn.Update(ctx, db.set, func(tx *txn.Txn) error { return fn(&Txn{db, tx}) })
}

// Get returns the image under a key, with its file and metadata, or [ErrNotFound].
func (tx *Txn) Get(key string) (*Image, error) {
	item, err := tx.inner.Find(records.Images, key)
	if err != nil {
		return nil, err
	}
	img, err := item.Image()
	if err != nil {
		return nil, err
	}
	return &Image{*img}, nil
}

// Stat is Get without the cost of reading the file and the picture.
func (tx *Txn) Stat(key string) (Info, error) {
	item, err := tx.inner.Find(records.Images, key)
	if err != nil {
		return Info{}, err
	}
	return stat(item)
}

func stat(item txn.Item) (Info, error) {
	e, metadata, err := item.Describe()
	return newInfo(e, metadata), err
}

// Put stores an image under a key, in place of any that it has. A transaction
// can hold about 3,000 photos and 2 GiB; past that, Put returns [ErrTxnTooLarge].
func (tx *Txn) Put(key string, img *Image) error {
	inner := img.inner()
	storedHere := inner.Origin != nil && *inner.Origin == tx.db.set.Magic
	if tx.db.options.IndexOnly && !storedHere && inner.File != nil {
		inner.Unkept = inner.File
		inner.File = nil
	}
	return tx.inner.Put(key, inner)
}

// Delete removes the image under a key, if there is one.
func (tx *Txn) Delete(key string) error { return tx.inner.Delete(records.Images, key) }

// Rename moves an image to another key, in place of any that is there, or returns
// [ErrNotFound]. It writes nothing but the keys.
func (tx *Txn) Rename(from, to string) error { return tx.inner.Rename(from, to) }

// SetMetadata replaces an image's metadata and writes nothing else, or returns [ErrNotFound].
func (tx *Txn) SetMetadata(key string, metadata []byte) error {
	return tx.inner.SetMetadata(key, metadata)
}

// SetModTime is SetMetadata for the time of [Image.WithModTime].
func (tx *Txn) SetModTime(key string, t time.Time) error { return tx.inner.SetModTime(key, t) }
