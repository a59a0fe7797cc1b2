package store

import "encoding/binary"

// A Kind is the first byte of a record's name. For most, an ID follows.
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

	kindFirstCopy  Kind = 'a'
	kindJournal    Kind = 'g' // by commit
	kindSecondCopy Kind = 'z'
)

// String names a record in an error.
func (k Kind) String() string {
	switch k {
	case Basis:
		return "the basis"
	case Attached:
		return "the record of attached vectors"
	case Metadata:
		return "the metadata"
	case Raster:
		return "the raster"
	case Tally:
		return "the order distribution"
	case Vector:
		return "the vector"
	case Features:
		return "the record of features"
	case File:
		return "the file"
	case kindJournal:
		return "the journal"
	}
	return "the catalogue"
}

// These follow the kind, in the records that are kept in two copies.
const (
	headName    = "h"
	entryPrefix = "k"
)

var copies = [2]Kind{kindFirstCopy, kindSecondCopy}

func copyName(kind Kind, name string) []byte { return append([]byte{byte(kind)}, name...) }

const idNameLength = 9

func idName(kind Kind, id uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{byte(kind)}, id)
}

func nameID(name []byte) uint64 { return binary.BigEndian.Uint64(name[1:]) }

// A file is split into chunks, as a value must be smaller than a value log.
const chunkSize = 16 << 20

func chunkName(id uint64, chunk int) []byte { return append(idName(File, id), byte(chunk)) }

// Digest is what an image adds to the head's digest. It is the finaliser of
// SplitMix64, so that different sets of IDs are unlikely to have one sum.
func Digest(id uint64) uint64 {
	id = (id ^ id>>30) * 0xbf58476d1ce4e5b9
	id = (id ^ id>>27) * 0x94d049bb133111eb
	return id ^ id>>31
}
