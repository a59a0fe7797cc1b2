package codec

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
	Tail
}

// A Tail is the part of a head that format 1 lacks. It is stored unless Stamp is 0.
type Tail struct {
	// Stamp rises with the version of anything that is derived from a file. Outdated
	// counts the images whose entries have another.
	Stamp, Outdated uint64

	// Stale counts the images whose rasters do not have RasterVersion.
	RasterVersion, Stale uint64

	Values, ValueBytes uint64 // of plain values

	Renames uint64 // how many times an image has moved to another key
}

func (t *Tail) numbers() []*uint64 {
	return []*uint64{&t.Stamp, &t.Outdated, &t.RasterVersion, &t.Stale, &t.Values, &t.ValueBytes, &t.Renames}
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
	b = appendBytes(appendNumbers(b, h.numbers()), h.Scheme)
	if h.Stamp == 0 {
		return b
	}
	return appendNumbers(b, h.Tail.numbers())
}

// Decode reverses Append.
func (h *Head) Decode(b []byte) error {
	in := reader{rest: b}
	in.numbers(h.numbers())
	h.Scheme = string(in.bytes())
	h.Tail = Tail{}
	if len(in.rest) > 0 {
		in.numbers(h.Tail.numbers())
		in.require(h.Stamp != 0)
	}
	return in.finish("head")
}
