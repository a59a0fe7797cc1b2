package store

import "encoding/binary"

// The first byte of a record's name is its kind.
const (
	kindFirstCopy  = 'a'
	kindBasis      = 'b'
	kindFile       = 'f'
	kindMetadata   = 'm'
	kindRaster     = 'r'
	kindVector     = 'v'
	kindSecondCopy = 'z'
)

// These follow the kind, in the records that are kept in two copies.
const (
	headName    = "h"
	entryPrefix = "k"
)

var copies = [2]byte{kindFirstCopy, kindSecondCopy}

func copyName(kind byte, name string) []byte { return append([]byte{kind}, name...) }

const idNameLength = 9

func idName(kind byte, id uint64) []byte { return binary.BigEndian.AppendUint64([]byte{kind}, id) }

func nameID(name []byte) uint64 { return binary.BigEndian.Uint64(name[1:]) }

// A file is split into chunks, as a value must be smaller than a value log.
const chunkSize = 16 << 20

func chunkName(id uint64, chunk int) []byte { return append(idName(kindFile, id), byte(chunk)) }

// Digest is what an image adds to the head's digest. It is the finaliser of
// SplitMix64, so that different sets of IDs are unlikely to have one sum.
func Digest(id uint64) uint64 {
	id = (id ^ id>>30) * 0xbf58476d1ce4e5b9
	id = (id ^ id>>27) * 0x94d049bb133111eb
	return id ^ id>>31
}
