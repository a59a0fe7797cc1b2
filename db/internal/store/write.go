package store

import (
	"fmt"

	"github.com/axialdb/axialdb/codec"
)

// MaxKeySize is the longest key, in bytes: any path on Linux fits.
const MaxKeySize = 4096

// A Badger transaction holds 15% of a memory table, and under 4 GiB in all.
const (
	maxForTables   = 8 << 20
	maxForLogs     = 2 << 30
	maxBatchImages = 1 << 14 // more than fit in maxForTables
)

// A Cost is the bytes that some writes add to the tables and to the logs.
type Cost struct{ forTables, forLogs int64 }

// Plus adds n times another cost.
func (c Cost) Plus(n int64, other Cost) Cost {
	return Cost{c.forTables + n*other.forTables, c.forLogs + n*other.forLogs}
}

// Check fails if one commit cannot hold that much.
func (c Cost) Check() error {
	if c.forTables > maxForTables || c.forLogs > maxForLogs {
		return fmt.Errorf("%w: it can hold 2 GiB of files and 8 MiB of keys and small records, or about 3,000 photos; "+
			"commit what it has and go on in another", ErrTxnTooLarge)
	}
	return nil
}

// cost bounds what one record takes. Badger adds a header and a version to it,
// and limits a transaction's count of records as if each had 96 bytes or more.
func cost(nameSize, bodySize int) Cost {
	value := int64(frameOverhead + nameSize + bodySize)
	if value < valueThreshold {
		return Cost{forTables: max(value+int64(nameSize)+24, 100)}
	}
	return Cost{forTables: 100, forLogs: value + int64(nameSize) + 20}
}

func (e *Entry) size(kind Kind) int {
	switch kind {
	case File:
		return e.Stored.File
	case Metadata:
		return e.Stored.Metadata
	case Attached:
		return e.Stored.Attached
	}
	return e.Stored.Raster
}

// parts calls visit with each of an image's records that is written only once.
func (e *Entry) parts(visit func(name []byte, from, size int)) {
	for _, kind := range []Kind{Raster, Metadata, Attached} {
		if size := e.size(kind); size > 0 {
			visit(idName(kind, e.ID), 0, size)
		}
	}
	for from := 0; from < e.Stored.File; from += chunkSize {
		visit(chunkName(e.ID, from/chunkSize), from, min(chunkSize, e.Stored.File-from))
	}
}

func (e *Entry) cost() (c Cost) {
	e.parts(func(name []byte, _, size int) { c = c.Plus(1, cost(len(name), size)) })
	return c
}

// A Write replaces or deletes the image under a key.
type Write struct {
	Entry
	bodies map[Kind][]byte // nil for a deletion
}

// Put returns the write that stores an image's records. It sets the entry's
// stored sizes now, and its ID when it is added to a batch.
func Put(e Entry, bodies map[Kind][]byte) *Write {
	for _, kind := range []Kind{Raster, Features} { // a search meets these by ID
		bodies[kind] = codec.AppendKeyed(nil, e.Key, bodies[kind])
	}
	e.Stored = codec.Sizes{
		File: len(bodies[File]), Raster: len(bodies[Raster]), Metadata: len(bodies[Metadata]), Attached: len(bodies[Attached]),
	}
	return &Write{e, bodies}
}

// Delete returns the write that deletes a key.
func Delete(key string) *Write { return &Write{Entry: Entry{Key: key}} }

// SetVector replaces the vector of a Put.
func (w *Write) SetVector(vector []byte) { w.bodies[Vector] = vector }

// Cost allows for deleting an image that the key has now.
func (w *Write) Cost() Cost {
	entry := cost(2+len(w.Key), 64)
	c := Cost{forTables: 2*entry.forTables + 4*100}
	if w.bodies != nil {
		c = c.Plus(1, w.cost()).Plus(1, cost(idNameLength, len(w.bodies[Vector]))).Plus(1, cost(idNameLength, len(w.bodies[Features])))
	}
	return c
}
