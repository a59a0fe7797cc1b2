package records

import (
	"encoding/binary"
	"strings"

	"github.com/axialdb/axialdb/db/internal/frame"
)

// A Kind is the first byte of a record's name. An ID follows it.
type Kind byte

// The kinds of record.
const (
	Basis    Kind = 'b' // by the basis's ID
	Attached Kind = 'e'
	File     Kind = 'f' // the number of a chunk follows the ID
	Metadata Kind = 'm'
	Holdings Kind = 'o'
	Plain    Kind = 'p' // a plain value that is too long for its entry
	Local    Kind = 'q'
	Raster   Kind = 'r'
	Tally    Kind = 't' // one, with ID 0
	Vector   Kind = 'v'
	Features Kind = 'x'

	journal Kind = 'g' // by commit
	label   Kind = 'l' // an image's key and entry
	renamed Kind = 'n' // by the number of the rename, modulo renamesKept
	stale   Kind = 's' // by the start of a file's hash, and then an ID
)

var kindNames = map[Kind]string{
	Basis:    "the basis",
	Attached: "the record of attached vectors",
	File:     "the file",
	Metadata: "the metadata",
	Raster:   "the raster",
	Tally:    "the order distribution",
	Vector:   "the vector",
	Features: "the record of features",
	Holdings: "the record of what the file holds",
	Local:    "the record of local features",
	Plain:    "the value",
	journal:  "the journal",
	renamed:  "the note of a rename",
	label:    "the label",
	stale:    "the note of a stale raster",
}

// String names a record in an error.
func (k Kind) String() string {
	if name, ok := kindNames[k]; ok {
		return name
	}
	return "the catalogue"
}

// A Space is one of the catalogue's sets of keys.
type Space int

// The spaces. All but the first hold plain values.
const (
	Images       Space = iota
	Values             // the caller's
	Declarations       // the lengths of the custom features that the store has met
)

// Spaces lists them all.
var Spaces = []Space{Images, Values, Declarations}

// Name is that of a key's entry. It follows one of frame.Copies, as headName does.
func (s Space) Name(key string) string { return spaceLetters[s:s+1] + key }

const spaceLetters = "kvd"

// KeyOf reports whether a record is the first copy of an entry, and of which.
func KeyOf(name []byte) (space Space, key string, isEntry bool) {
	if len(name) < 2 || name[0] != frame.Copies[0] {
		return 0, "", false
	}
	space = Space(strings.IndexByte(spaceLetters, name[1]))
	return space, string(name[2:]), space >= 0
}

const headName = "h"

func copyName(first byte, name string) []byte { return append([]byte{first}, name...) }

const idNameLength = 9

func idName(kind Kind, id uint64) []byte {
	name := append(make([]byte, 0, idNameLength+1), byte(kind)) // with room for a chunk's number
	return binary.BigEndian.AppendUint64(name, id)
}

func idNames(kind Kind, ids []uint64) [][]byte {
	names := make([][]byte, len(ids))
	for i, id := range ids {
		names[i] = idName(kind, id)
	}
	return names
}

// ownID is that of the nth part of a commit that comes with no new image. No image
// has such an ID.
func ownID(commit, n uint64) uint64 {
	const partBits = 20 // a commit holds fewer records than that allows
	return 1<<63 | commit<<partBits | n
}

func nameID(name []byte) uint64 { return binary.BigEndian.Uint64(name[1:]) }

// Digest is what an image adds to the head's digest. It is the finaliser of
// SplitMix64, so that different sets of IDs are unlikely to have one sum.
func Digest(id uint64) uint64 {
	id = (id ^ id>>30) * 0xbf58476d1ce4e5b9
	id = (id ^ id>>27) * 0x94d049bb133111eb
	return id ^ id>>31
}
