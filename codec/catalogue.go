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
	Parts         []Part
}

// A Part is something that is stored of an image, such as its file or its raster.
type Part struct {
	Kind byte   // the first byte of its record's name
	ID   uint64 // the rest of that name
	Size int    // in bytes
}

// Part returns the entry's part of some kind. Its size is 0 if there is none.
func (e *Entry) Part(kind byte) Part {
	for _, part := range e.Parts {
		if part.Kind == kind {
			return part
		}
	}
	return Part{Kind: kind}
}

// partKinds are those of the file, the raster, the metadata and the attached vectors.
const partKinds = "frme"

// Append appends e to b.
func (e *Entry) Append(b []byte) []byte {
	b = appendBytes(appendUints(b, e.ID, uint64(e.ModTime)), e.Format)
	b = appendUints(b, uint64(e.Width), uint64(e.Height), uint64(e.Size))
	for _, kind := range []byte(partKinds) {
		b = appendUints(b, uint64(e.Part(kind).Size))
	}
	return b
}

// Decode reverses Append.
func (e *Entry) Decode(b []byte) error {
	in := reader{rest: b}
	*e = Entry{ID: in.uint(), ModTime: int64(in.uint()), Format: string(in.bytes())}
	for _, n := range []*int{&e.Width, &e.Height, &e.Size} {
		*n = in.upTo(math.MaxInt32)
	}
	for _, kind := range []byte(partKinds) {
		if size := in.upTo(math.MaxInt32); size > 0 {
			e.Parts = append(e.Parts, Part{kind, e.ID, size})
		}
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

// SameImages reports whether two marks identify the same images.
func (m *Mark) SameImages(other Mark) bool {
	return m.Images == other.Images && m.Digest == other.Digest
}

func (m *Mark) numbers() []*uint64 { return []*uint64{&m.Commit, &m.NextID, &m.Images, &m.Digest} }

// A Head sums up a store as of one commit.
type Head struct {
	Mark

	FileBytes, RasterBytes, MetadataBytes uint64
	LargeBytes                            uint64 // what those take as large values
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
		&h.FileBytes, &h.RasterBytes, &h.MetadataBytes, &h.LargeBytes, &h.LargestRecord,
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
