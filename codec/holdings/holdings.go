// Package holdings says what an image file holds besides its main picture: what
// people wrote, what cameras recorded, and further pictures or films. It answers
// one question: would anything be lost if this file were deleted and that one kept?
//
// So it errs one way. Whatever cannot be read or is not understood counts as
// something that the file holds, which only a file with the same bytes there has too.
//
// This package serves db and dbtool. Callers may not rely on it staying the same.
package holdings

import (
	"encoding/binary"
	"errors"
	"slices"
)

// A Kind is a sort of thing that a file can hold. Its number is stored.
type Kind uint8

// The kinds, in the order in which they are named to people.
const (
	Date Kind = iota
	Place
	Camera // its name, its settings and its maker's notes
	Rating
	Keywords
	Caption
	Credit
	Layers
	Pictures
	GainMap
	DepthMap
	Film
	Inks
	Notes  // any other metadata
	Unread // damaged, too large, or not understood
	kinds
)

var kindNames = [kinds]string{
	"a date", "a place", "camera details", "a rating", "keywords", "a caption", "a credit", "layers", "further pictures",
	"a gain map", "a depth map", "a film", "CMYK inks", "other metadata", "data that is not understood",
}

// String completes "the file has".
func (k Kind) String() string { return kindNames[min(k, Unread)] }

// An item is one thing held: its Kind, above 32 bits of a digest of its value.
type item uint64

func newItem(kind Kind, digest uint32) item { return item(kind)<<32 | item(digest) }

func (i item) kind() Kind { return Kind(i >> 32) }

// Holdings are what one file holds. They keep digests, and no values. The zero
// value stands for a file that was never read.
type Holdings struct {
	// Known is false in the zero value.
	Known bool

	// Orientation is the file's EXIF orientation, from 1 to 8, or 0 if it has none.
	Orientation int

	items []item // sorted, each once
}

// Kinds returns the kinds of all that is held, in order.
func (h Holdings) Kinds() []Kind { return h.Beyond(Holdings{}) }

// Beyond returns the kinds of what h holds and other does not, in order. A value
// that differs, such as another date, is something that the other does not hold.
func (h Holdings) Beyond(other Holdings) []Kind {
	var beyond []Kind
	for _, it := range h.items {
		_, shared := slices.BinarySearch(other.items, it)
		if !shared {
			beyond = append(beyond, it.kind())
		}
	}
	return slices.Compact(beyond)
}

// version is the first byte of the encoding. It rises if a value's digest changes.
const version = 1

const (
	headerSize = 2 // the version and the orientation
	itemSize   = 5 // a kind and a digest
)

// ErrMalformed reports bytes that Append could not have written.
var ErrMalformed = errors.New("malformed holdings")

// Append encodes h. The zero value takes no bytes, and a file that holds nothing
// takes two:
//
//	version (1 byte), orientation (1 byte),
//	then to the end, in rising order: kind (1 byte), digest (4 bytes, big-endian)
func (h Holdings) Append(b []byte) []byte {
	if !h.Known {
		return b
	}
	b = append(b, version, byte(h.Orientation))
	for _, it := range h.items {
		b = append(b, byte(it.kind()))
		b = binary.BigEndian.AppendUint32(b, uint32(it))
	}
	return b
}

// Decode reads all of what Append wrote. It does not keep data.
func Decode(data []byte) (Holdings, error) {
	if len(data) == 0 {
		return Holdings{}, nil
	}
	if len(data) < headerSize || data[0] != version || data[1] > lastOrientation || len(data[headerSize:])%itemSize != 0 {
		return Holdings{}, ErrMalformed
	}
	h := Holdings{Known: true, Orientation: int(data[1])}
	for encoded := range slices.Chunk(data[headerSize:], itemSize) {
		it := newItem(Kind(encoded[0]), binary.BigEndian.Uint32(encoded[1:]))
		if it.kind() >= kinds || len(h.items) > 0 && it <= h.items[len(h.items)-1] {
			return Holdings{}, ErrMalformed
		}
		h.items = append(h.items, it)
	}
	return h, nil
}
