package codec

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
)

// An Entry is what the catalogue says of one image. It alone decides that the image
// exists; the parts that it lists are each written once.
type Entry struct {
	ID            uint64
	Stamp         uint64 // see Tail; 0 in an entry of format 1
	Format        string
	Width, Height int
	Size          int   // of the file, stored or not
	ModTime       int64 // the caller's, in nanoseconds since 1970; 0 if none
	Parts         []Part

	// These repeat facts of the raster. Format 1 has only the version, which is 1.
	RasterVersion int
	Hash          [32]byte
	Coding        raster.Coding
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

// formatOneParts are the kinds of the file, the raster, the metadata and the
// attached vectors, whose sizes an entry of format 1 gives in this order.
const formatOneParts = "frme"

func (e *Entry) flags() [3]*bool {
	return [...]*bool{&e.Coding.Lossless, &e.Coding.Raw, &e.Coding.WideGamut}
}

// Append appends e to b, in format 2. That starts with a 0, where format 1 has an ID.
func (e *Entry) Append(b []byte) []byte {
	b = appendBytes(appendUints(b, 0, e.ID, uint64(e.ModTime)), e.Format)
	b = appendUints(b, uint64(e.Width), uint64(e.Height), uint64(e.Size))
	var bits uint64
	for i, flag := range e.flags() {
		if *flag {
			bits |= 1 << i
		}
	}
	b = appendUints(b, e.Stamp, uint64(e.RasterVersion), bits, uint64(e.Coding.Depth), e.Coding.Space)
	b = append(b, e.Hash[:]...)
	for _, part := range e.Parts {
		b = appendUints(append(b, part.Kind), part.ID^e.ID, uint64(part.Size)) // most parts have the image's ID
	}
	return b
}

// Decode reverses Append, and reads format 1 too.
func (e *Entry) Decode(b []byte) error {
	in := reader{rest: b}
	*e = Entry{ID: in.uint(), RasterVersion: 1}
	formatOne := e.ID != 0
	if !formatOne {
		e.ID = in.uint()
	}
	e.ModTime = int64(in.uint())
	e.Format = string(in.bytes())
	for _, n := range []*int{&e.Width, &e.Height, &e.Size} {
		*n = in.upTo(math.MaxInt32)
	}
	if formatOne {
		in.formatOneParts(e)
	} else {
		in.factsAndParts(e)
	}
	return in.finish("catalogue entry")
}

func (r *reader) formatOneParts(e *Entry) {
	for _, kind := range []byte(formatOneParts) {
		if size := r.upTo(math.MaxInt32); size > 0 {
			e.Parts = append(e.Parts, Part{kind, e.ID, size})
		}
	}
}

// usualParts is how many parts most images have.
const usualParts = 4

func (r *reader) factsAndParts(e *Entry) {
	e.Stamp = r.uint()
	e.RasterVersion = r.upTo(math.MaxInt32)
	bits := r.upTo(1<<len(e.flags()) - 1)
	for i, flag := range e.flags() {
		*flag = bits>>i&1 != 0
	}
	e.Coding.Depth = r.upTo(math.MaxUint8)
	e.Coding.Space = r.uint()
	copy(e.Hash[:], r.take(len(e.Hash)))
	for len(r.rest) > 0 {
		part := Part{Kind: r.take(1)[0], ID: r.uint() ^ e.ID, Size: r.upTo(math.MaxInt32)}
		e.Parts = append(slices.Grow(e.Parts, max(usualParts-len(e.Parts), 0)), part)
	}
}

// A Plain entry is what the catalogue says of a plain value: the value itself if
// that is short, or else the ID and size of its record.
type Plain struct {
	ID     uint64 // 0 if the value is Inline
	Size   int
	Inline []byte
}

// Append appends p to b.
func (p *Plain) Append(b []byte) []byte {
	if p.ID == 0 {
		return appendBytes(appendUints(b, 0), p.Inline)
	}
	return appendUints(b, p.ID, uint64(p.Size))
}

// Decode reverses Append.
func (p *Plain) Decode(b []byte) error {
	in := reader{rest: b}
	*p = Plain{ID: in.uint()}
	if p.ID == 0 {
		p.Inline = append([]byte{}, in.bytes()...)
	} else {
		p.Size = in.upTo(math.MaxInt32)
	}
	return in.finish("entry of a plain value")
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
