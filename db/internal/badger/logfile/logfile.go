// Package logfile parses Badger's write-ahead logs and value logs. Badger exports no
// code for that. Both kinds are a header and then entries:
//
//	header:  ID of an encryption key (8) | nonce (12)
//	entry:   flags | user flags | key length | value length | expiry | key | value | checksum
//	key:     name | the complement of the commit (8)
//
// The lengths and the expiry are varints. The checksum is a big-endian CRC-32C.
package logfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// Sizes of fields.
const (
	HeaderSize = 20
	KeyIDSize  = 8

	flagsSize   = 2
	commitSize  = 8
	pointerSize = 12
)

// Badger's flags, from its value.go. Tables have the same.
const (
	FlagDeleted = 1 << 0
	FlagPointer = 1 << 1 // the value is a Pointer

	flagInCommit   = 1 << 6
	flagEndsCommit = 1 << 7
)

// UnknownLayout is the error for a file that is whole, but not as we know Badger to
// write it. Such a file is never taken for a torn or a damaged one.
func UnknownLayout(format string, args ...any) error {
	return fmt.Errorf("%w: %s: a layout of Badger's that this release does not know; "+
		"build with the version of Badger that axialdb requires, or upgrade axialdb", codec.ErrFormat, fmt.Sprintf(format, args...))
}

// CheckKeyID fails unless the first KeyIDSize bytes of a log say that it is not encrypted.
func CheckKeyID(name string, id []byte) error {
	if len(bytes.TrimLeft(id, "\x00")) > 0 {
		return fault.Corrupt("the header of %s is wrong", name)
	}
	return nil
}

// An Entry shares the memory that it was parsed from.
type Entry struct {
	Flags      byte
	Expiry     uint64
	Key, Value []byte

	raw []byte
}

// Parse returns the entry that b starts with, without checking its checksum.
func Parse(b []byte) (e Entry, ok bool) {
	at := min(flagsSize, len(b))
	var fields [3]uint64
	for i := range fields {
		field, size := binary.Uvarint(b[at:])
		if size <= 0 || field > math.MaxUint32 {
			return e, false
		}
		fields[i] = field
		at += size
	}
	keyEnd := uint64(at) + fields[0]
	valueEnd := keyEnd + fields[1]
	if valueEnd+crc32.Size > uint64(len(b)) {
		return e, false
	}
	return Entry{Flags: b[0], Expiry: fields[2], Key: b[at:keyEnd], Value: b[keyEnd:valueEnd], raw: b[:valueEnd+crc32.Size]}, true
}

// Intact reports whether the entry has its checksum.
func (e *Entry) Intact() bool {
	end := len(e.raw) - crc32.Size
	return frame.Checksum(e.raw[:end]) == binary.BigEndian.Uint32(e.raw[end:])
}

// Margins returns how many bytes come before and after a value in a value log.
func Margins(nameSize, valueSize int) (before, after int) {
	const expirySize = 1
	keySize := nameSize + commitSize
	return flagsSize + varintSize(keySize) + varintSize(valueSize) + expirySize + keySize, crc32.Size
}

func varintSize(n int) int {
	var buffer [binary.MaxVarintLen64]byte
	return binary.PutUvarint(buffer[:], uint64(n))
}

// A Pointer says where an entry is in the value logs.
type Pointer struct {
	Log        int
	Start, End int64
}

// ParsePointer reads the value of an entry that has FlagPointer.
func ParsePointer(value []byte) (p Pointer, ok bool) {
	if len(value) != pointerSize {
		return p, false
	}
	p.Log = int(binary.NativeEndian.Uint32(value))
	p.Start = int64(binary.NativeEndian.Uint32(value[8:]))
	p.End = p.Start + int64(binary.NativeEndian.Uint32(value[4:]))
	return p, true
}

// A Commit is the entries that one commit added to a write-ahead log.
type Commit struct {
	Number  uint64
	Entries []Entry
}

// Replay returns the whole commits in a write-ahead log, and where the last ends.
func Replay(name string, wal []byte) (commits []Commit, end int, err error) {
	var open Commit
	for at := HeaderSize; at < len(wal); {
		e, ok := Parse(wal[at:])
		if !ok || !e.Intact() {
			break
		}
		if !e.isKnown() {
			return nil, 0, UnknownLayout("%s has an entry with flags %#x at byte %d", name, e.Flags, at)
		}
		number := ^binary.BigEndian.Uint64(e.Key[len(e.Key)-commitSize:])
		if len(open.Entries) > 0 && number != open.Number {
			return nil, 0, UnknownLayout("%s has commit %d within commit %d", name, number, open.Number)
		}
		at += len(e.raw)
		open.Number = number
		if e.Flags != flagEndsCommit {
			open.Entries = append(open.Entries, e)
			continue
		}
		commits = append(commits, open)
		open = Commit{}
		end = at
	}
	return commits, end, nil
}

func (e *Entry) isKnown() bool {
	if len(e.Key) <= commitSize {
		return false
	}
	switch e.Flags {
	case flagInCommit, flagInCommit | FlagDeleted, flagEndsCommit:
		return true
	case flagInCommit | FlagPointer:
		return len(e.Value) == pointerSize
	}
	return false
}

// CommitsIn counts the commits that have a frame in some bytes. Past the end of a
// replay there can be one, which was torn. Of two, the first was acknowledged.
func CommitsIn(magic frame.Magic, data []byte) int {
	commits := map[uint64]bool{}
	for _, f := range magic.Carve(data) {
		commits[f.Commit] = true
	}
	return len(commits)
}
