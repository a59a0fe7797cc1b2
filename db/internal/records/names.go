package records

import "encoding/binary"

// A Kind is the first byte of a record's name. An ID follows it.
type Kind byte

// The kinds of record.
const (
	Basis    Kind = 'b' // by the basis's ID
	Attached Kind = 'e'
	File     Kind = 'f' // the number of a chunk follows the ID
	Metadata Kind = 'm'
	Raster   Kind = 'r'
	Tally    Kind = 't' // one, with ID 0
	Vector   Kind = 'v'
	Features Kind = 'x'

	journal Kind = 'g' // by commit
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
	journal:  "the journal",
}

// String names a record in an error.
func (k Kind) String() string {
	if name, ok := kindNames[k]; ok {
		return name
	}
	return "the catalogue"
}

// These follow one of frame.Copies, in the records that are kept twice.
const (
	headName    = "h"
	entryPrefix = "k"
)

func copyName(first byte, name string) []byte { return append([]byte{first}, name...) }

const idNameLength = 9

func idName(kind Kind, id uint64) []byte {
	name := append(make([]byte, 0, idNameLength+1), byte(kind)) // with room for a chunk's number
	return binary.BigEndian.AppendUint64(name, id)
}

func nameID(name []byte) uint64 { return binary.BigEndian.Uint64(name[1:]) }

// Digest is what an image adds to the head's digest. It is the finaliser of
// SplitMix64, so that different sets of IDs are unlikely to have one sum.
func Digest(id uint64) uint64 {
	id = (id ^ id>>30) * 0xbf58476d1ce4e5b9
	id = (id ^ id>>27) * 0x94d049bb133111eb
	return id ^ id>>31
}
