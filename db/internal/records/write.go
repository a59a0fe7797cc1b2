package records

import (
	"maps"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
)

// derivedKinds are the records that every image has, and its entry does not list.
var derivedKinds = []Kind{Vector, Features}

// A Write replaces or deletes what is under a key. Those of its parts that have an ID
// are stored already. Each is taken over from an entry that the same transaction replaces.
type Write struct {
	Entry

	// DropsFile says that the write is meant to leave the key without a file. Otherwise
	// an image that has none takes over the file of an equal image that it replaces.
	DropsFile bool

	// Staged has the engine's handle for each of FileChunks, or is nil.
	Staged []engine.Staged

	bodies  map[Kind][]byte // nil for a deletion
	amended bool            // the image keeps its ID
}

// Put returns the write that stores an image's records. It lists the entry's
// parts now, and gives it an ID when it is added to a batch.
func Put(e Entry, bodies map[Kind][]byte) *Write {
	bodies[Raster] = codec.AppendKeyed(nil, "", bodies[Raster]) // format 1 had the key here
	w := &Write{Entry: e, bodies: bodies}
	for _, kind := range slices.Sorted(maps.Keys(bodies)) {
		if !slices.Contains(derivedKinds, kind) {
			w.setPart(codec.Part{Kind: byte(kind), Size: len(bodies[kind])})
		}
	}
	return w
}

// Amend returns the write that gives a stored image, which is not outdated, a key and a
// time. It rewrites none of the image's parts.
func Amend(e Entry, key string, modTime int64) *Write {
	e.Key = key
	e.ModTime = modTime
	e.Parts = slices.Clone(e.Parts)
	return &Write{Entry: e, bodies: map[Kind][]byte{}, amended: true}
}

// maxInline keeps the entry of a plain value within engine.LargeValue, whatever its key.
const maxInline = 192

// PutValue returns the write that stores a plain value. It keeps the value.
func PutValue(space Space, key string, value []byte) *Write {
	w := &Write{Entry: Entry{Space: space, Key: key}, bodies: map[Kind][]byte{}}
	if len(value) <= maxInline {
		w.Inline = append([]byte{}, value...)
	} else {
		w.SetPart(Plain, value)
	}
	return w
}

// Delete returns the write that deletes a key.
func Delete(space Space, key string) *Write { return &Write{Entry: Entry{Space: space, Key: key}} }

// Deletes reports whether the write came from Delete.
func (w *Write) Deletes() bool { return w.bodies == nil }

// AddsImage reports whether the write came from Put.
func (w *Write) AddsImage() bool { return w.Space == Images && !w.Deletes() && !w.amended }

// MayKeepFile reports whether the write would take over the file of an equal image.
func (w *Write) MayKeepFile() bool { return w.AddsImage() && !w.DropsFile && !w.Has(File) }

// Body returns a part that the write stores, or nil.
func (w *Write) Body(kind Kind) []byte { return w.bodies[kind] }

// FileChunks returns the bodies of the records of the file that the write stores.
func (w *Write) FileChunks() [][]byte {
	return slices.Collect(slices.Chunk(w.bodies[File], engine.ChunkSize))
}

// SetVector replaces the vector of a Put.
func (w *Write) SetVector(vector []byte) { w.bodies[Vector] = vector }

// SetPart replaces a part, or with no body removes it.
func (w *Write) SetPart(kind Kind, body []byte) {
	w.bodies[kind] = body
	w.setPart(codec.Part{Kind: byte(kind), Size: len(body)})
}

// KeepFile takes over the stored file of an entry, if it has one.
func (w *Write) KeepFile(e *Entry) {
	if part := e.Part(File); part.ID != 0 {
		delete(w.bodies, File)
		w.setPart(part)
	}
}

func (w *Write) setPart(part codec.Part) {
	w.Parts = slices.DeleteFunc(w.Parts, func(old codec.Part) bool { return old.Kind == part.Kind })
	if part.Size > 0 {
		w.Parts = append(w.Parts, part)
	}
}

// These bound the body of an image's entry, and what one of a plain value adds to it.
const (
	entrySize = 128
	plainSize = 16
)

// recordsFreed is how many names are deleted with an image whose file has one chunk.
const recordsFreed = 5

// Cost allows for deleting what the key has now.
func (w *Write) Cost() engine.Cost {
	size, freed := entrySize, recordsFreed
	if w.Space != Images {
		size, freed = plainSize+len(w.Inline), 1
	}
	entry := engine.CostOf(1+len(w.Name()), size)
	total := entry.Plus(entry).Plus(engine.Cost{Small: int64(freed) * engine.NameCost})
	for _, part := range w.Parts {
		if part.ID == 0 {
			total = total.Plus(costOf(part))
		}
	}
	if w.Space == Images && !w.Deletes() {
		total = total.Plus(engine.CostOf(idNameLength, len(w.Key)+entrySize))
	}
	if w.amended {
		total.Small += engine.NameCost // for the note of a rename
	}
	if w.AddsImage() {
		for _, kind := range derivedKinds {
			total = total.Plus(engine.CostOf(idNameLength, len(w.bodies[kind])))
		}
		if w.Stale() {
			total.Small += engine.NameCost
		}
	}
	return total
}
