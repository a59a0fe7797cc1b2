package db

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/db/internal/store"
)

// MaxKeySize is the longest key, in bytes. A key is any bytes, but not none.
const MaxKeySize = store.MaxKeySize

// A Txn is a transaction: it sees one snapshot of the store, and its own writes.
// It is valid until its closure returns, and safe for concurrent use until then.
type Txn struct {
	db       *DB
	ctx      context.Context
	snapshot *snapshot
	done     atomic.Bool

	mu      sync.Mutex
	pending *pending // nil in View
	reads   reads    // kept only in Update
}

// View runs fn in a read-only transaction, and returns its error. It never
// waits for a writer and never holds one up.
func (db *DB) View(ctx context.Context, fn func(tx *Txn) error) error {
	if err := db.enter(ctx); err != nil {
		return err
	}
	defer db.calls.Done()
	s, _ := db.pin()
	return (&Txn{db: db, ctx: ctx, snapshot: s}).run(fn)
}

func (tx *Txn) run(fn func(*Txn) error) error {
	defer tx.db.release(tx.snapshot)
	defer tx.done.Store(true)
	return fn(tx)
}

func (tx *Txn) usable() error {
	if tx.done.Load() {
		return fmt.Errorf("%w: use it only within its closure", ErrTxnDone)
	}
	return tx.ctx.Err()
}

func (tx *Txn) usableWith(key string) error {
	if err := tx.usable(); err != nil {
		return err
	}
	if key == "" || len(key) > MaxKeySize {
		return fmt.Errorf("%w: it has %d bytes, and must have 1 to %d", ErrInvalidKey, len(key), MaxKeySize)
	}
	return nil
}

// inUpdate runs do on the state that only a writable transaction has.
func (tx *Txn) inUpdate(do func()) {
	if tx.pending != nil {
		tx.mu.Lock()
		defer tx.mu.Unlock()
		do()
	}
}

// lookup reads a key's image from the transaction's own writes, or else from
// the snapshot's records.
func lookup[T any](tx *Txn, key string, own func(*Image) T, stored func(store.Snapshot, *store.Entry) (T, error)) (v T, err error) {
	if err := tx.usableWith(key); err != nil {
		return v, err
	}
	var w *write
	tx.inUpdate(func() {
		if w = tx.pending.writes[key]; w == nil {
			tx.reads.addKey(key)
		}
	})
	if w != nil && w.image != nil {
		return own(w.image), nil
	}
	var e *store.Entry
	if w == nil {
		e, err = tx.snapshot.records.Entry(key)
	}
	if err == nil && e == nil {
		err = ErrNotFound
	} else if err == nil {
		v, err = stored(tx.snapshot.records, e)
	}
	return v, keyError(key, err)
}

// Get returns the image under a key, with its file and metadata, or [ErrNotFound].
func (tx *Txn) Get(key string) (*Image, error) {
	return lookup(tx, key, func(img *Image) *Image { return img }, tx.db.readImage)
}

// Stat is Get without the cost of reading the file and the picture.
func (tx *Txn) Stat(key string) (Info, error) {
	return lookup(tx, key, func(img *Image) Info { return change{key: key, image: img}.info() }, readInfo)
}

// Put stores an image under a key, in place of any that it has. A transaction
// can hold about 3,000 photos and 2 GiB; past that, Put returns [ErrTxnTooLarge].
func (tx *Txn) Put(key string, img *Image) error {
	if err := tx.writableWith(key); err != nil {
		return err
	}
	if err := img.check(); err != nil {
		return err
	}
	if len(img.metadata) > MaxMetadataSize {
		return fmt.Errorf("%w: the metadata has %d bytes, and the limit is %d", ErrInvalidArgument, len(img.metadata), MaxMetadataSize)
	}
	if tx.db.options.IndexOnly {
		img = img.withoutFile()
	}
	return tx.put(key, img)
}

func (tx *Txn) put(key string, img *Image) error {
	w, err := tx.db.newPut(key, img)
	if err != nil {
		return keyError(key, err)
	}
	return tx.write(w)
}

// Delete removes the image under a key, if there is one.
func (tx *Txn) Delete(key string) error {
	if err := tx.writableWith(key); err != nil {
		return err
	}
	return tx.write(&write{change{key: key}, store.Delete(key)})
}

func (tx *Txn) writableWith(key string) error {
	err := tx.usableWith(key)
	if err == nil && tx.pending == nil {
		return fmt.Errorf("%w: write in Update, not in View", ErrReadOnly)
	}
	return err
}

func (tx *Txn) write(w *write) (err error) {
	tx.inUpdate(func() {
		if err = tx.usable(); err == nil {
			err = tx.pending.add(w)
		}
	})
	return err
}
