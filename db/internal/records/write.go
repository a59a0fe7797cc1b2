package records

import (
	"maps"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
)

// derivedKinds are the records that every image has, and its entry does not list.
var derivedKinds = []Kind{Vector, Features}

// A Write replaces or deletes the image under a key.
type Write struct {
	Entry
	bodies map[Kind][]byte // nil for a deletion
}

// Put returns the write that stores an image's records. It lists the entry's
// parts now, and gives it an ID when it is added to a batch.
func Put(e Entry, bodies map[Kind][]byte) *Write {
	for _, kind := range []Kind{Raster, Features} { // a search meets these by ID
		bodies[kind] = codec.AppendKeyed(nil, e.Key, bodies[kind])
	}
	e.Parts = nil
	for _, kind := range slices.Sorted(maps.Keys(bodies)) {
		if size := len(bodies[kind]); size > 0 && !slices.Contains(derivedKinds, kind) {
			e.Parts = append(e.Parts, codec.Part{Kind: byte(kind), Size: size})
		}
	}
	return &Write{e, bodies}
}

// Delete returns the write that deletes a key.
func Delete(key string) *Write { return &Write{Entry: Entry{Key: key}} }

// SetVector replaces the vector of a Put.
func (w *Write) SetVector(vector []byte) { w.bodies[Vector] = vector }

const (
	entrySize    = 64 // bounds the body of an entry
	recordsFreed = 4  // are deleted with an image whose file has one chunk
)

// Cost allows for deleting an image that the key has now.
func (w *Write) Cost() engine.Cost {
	entry := engine.CostOf(1+len(entryPrefix)+len(w.Key), entrySize)
	total := engine.Cost{Small: 2*entry.Small + recordsFreed*engine.NameCost}
	if w.bodies == nil {
		return total
	}
	for _, kind := range derivedKinds {
		total = total.Plus(engine.CostOf(idNameLength, len(w.bodies[kind])))
	}
	return total.Plus(w.cost())
}
