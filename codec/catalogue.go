package codec

import "math"

// An Entry is what the catalogue says of one key. It alone decides that an
// image exists; the image's other records are written once, under its ID.
type Entry struct {
	ID            uint64
	Format        string
	Width, Height int
	Size          int   // of the file, stored or not
	ModTime       int64 // the caller's, in nanoseconds since 1970; 0 if none
	Stored        Sizes
}

// Sizes are the lengths of an image's records, in bytes. File is zero if only
// the index is kept.
type Sizes struct{ File, Raster, Metadata, Attached int }

// Append appends e to b.
func (e *Entry) Append(b []byte) []byte {
	b = appendBytes(appendUints(b, e.ID, uint64(e.ModTime)), e.Format)
	return appendUints(b, uint64(e.Width), uint64(e.Height), uint64(e.Size),
		uint64(e.Stored.File), uint64(e.Stored.Raster), uint64(e.Stored.Metadata), uint64(e.Stored.Attached))
}

// Decode reverses Append.
func (e *Entry) Decode(b []byte) error {
	in := reader{rest: b}
	e.ID, e.ModTime, e.Format = in.uint(), int64(in.uint()), string(in.bytes())
	for _, n := range []*int{&e.Width, &e.Height, &e.Size, &e.Stored.File, &e.Stored.Raster, &e.Stored.Metadata, &e.Stored.Attached} {
		*n = in.upTo(math.MaxInt32)
	}
	return in.finish("catalogue entry")
}

// A Mark identifies the images of a store as of one commit.
type Mark struct {
	Commit uint64 // counts from 1
	NextID uint64 // IDs count from 1, in commit order, and are never reused

	// Images and Digest, a sum over their IDs, show whether a pass over the
	// records has met them all.
	Images, Digest uint64
}

func (m *Mark) numbers() []*uint64 { return []*uint64{&m.Commit, &m.NextID, &m.Images, &m.Digest} }

// A Head sums up a store as of one commit.
type Head struct {
	Mark

	FileBytes, RasterBytes, MetadataBytes uint64
	LoggedBytes                           uint64 // how much of the value logs those take
	LargestRecord                         uint64 // the longest body that the store has ever held

	// What remained of images removed up to the commit Swept is gone, and so is
	// the journal up to the commit Forgotten.
	Swept, Forgotten uint64

	Training
}

// Training is the state of a store's basis.
type Training struct {
	Basis  uint64 // names the basis of new vectors; 0 is the fixed one
	Scheme string // how that was chosen
	Rebase uint64 // if not 0, vectors from this ID on may name an older basis
	Review uint64 // the ID at which to ask again whether training would gain
}

func (h *Head) numbers() []*uint64 {
	return append(h.Mark.numbers(),
		&h.FileBytes, &h.RasterBytes, &h.MetadataBytes, &h.LoggedBytes, &h.LargestRecord,
		&h.Swept, &h.Forgotten, &h.Basis, &h.Rebase, &h.Review)
}

// Append appends h to b.
func (h *Head) Append(b []byte) []byte {
	return appendBytes(appendNumbers(b, h.numbers()), h.Scheme)
}

// Decode reverses Append.
func (h *Head) Decode(b []byte) error {
	in := reader{rest: b}
	in.numbers(h.numbers())
	h.Scheme = string(in.bytes())
	return in.finish("head")
}

// AppendKeyed appends a key and a value to b.
func AppendKeyed(b []byte, key string, value []byte) []byte {
	return append(appendBytes(b, key), value...)
}

// DecodeKeyed reverses AppendKeyed. The value shares b's memory.
func DecodeKeyed(b []byte) (key string, value []byte, err error) {
	in := reader{rest: b}
	key = string(in.bytes())
	value = in.take(len(in.rest))
	return key, value, in.finish("key")
}
