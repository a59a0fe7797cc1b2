// Package notes keeps what dbtool remembers between runs, as plain values of the store.
package notes

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/axialdb/axialdb/db"
)

// Prefix starts the key of every note. The rest is its name, and the number of a piece.
const Prefix = "dbtool/"

// The names of the notes.
const (
	Mounts     = "mounts"     // JSON: the folders where disks were mounted
	Named      = "named"      // JSON: the bins and the like that were given as PATHs
	Guests     = "guests"     // JSON: the PATHs that came to the store to be checked against it, in order
	Companions = "companions" // digests of companions
	Matches    = "matches"    // followed by the options: db.Grouping.Memory
	NotCopies  = "not-copies" // followed by a digest: one decision in review
)

// Read returns a note. One that is missing or damaged is empty, and is made again.
func Read(tx *db.Txn, name string) (data []byte, err error) {
	for piece, err := range tx.Values(Prefix + name + "/") {
		if errors.Is(err, db.ErrCorrupt) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		data = append(data, piece.Value...)
	}
	return data, nil
}

// Write replaces a note of any length. An empty one is removed.
func Write(tx *db.Txn, name string, data []byte) error {
	start := Prefix + name + "/"
	for piece, err := range tx.Values(start) {
		if piece.Key != "" {
			err = tx.DeleteValue(piece.Key)
		}
		if err != nil {
			return err
		}
	}
	for i, piece := range slices.Collect(slices.Chunk(data, db.MaxMetadataSize)) {
		if err := tx.PutValue(fmt.Sprintf("%s%04d", start, i), piece); err != nil {
			return err
		}
	}
	return nil
}

// ReadJSON decodes a note into v, or leaves v alone if there is none.
func ReadJSON(tx *db.Txn, name string, v any) error {
	data, err := Read(tx, name)
	if err != nil || data == nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("the plain values under %q are not dbtool's; remove them: %w", Prefix+name, err)
	}
	return nil
}

// WriteJSON encodes v as a note.
func WriteJSON(tx *db.Txn, name string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return Write(tx, name, data)
}
