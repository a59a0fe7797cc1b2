// Package frame wraps each stored record so that it names itself. A read can
// then tell wrong bytes from right ones, and an engine can find records in its
// raw files. docs/format.md draws a frame.
package frame

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is the CRC-32C of some parts, end to end.
func Checksum(parts ...[]byte) (sum uint32) {
	for _, part := range parts {
		sum = crc32.Update(sum, castagnoli, part)
	}
	return sum
}

// A Magic starts every frame of one store. It is random, so that no file or
// metadata that someone uploads can pose as a frame.
type Magic [8]byte

// A Frame is a record as it is stored:
//
//	magic | body length | body checksum | commit | name length | name | header checksum | body
//
// The header has its own checksum so that a walk over a file can trust the
// length, and step over a body without reading it.
type Frame struct {
	Name   []byte
	Commit uint64
	Body   []byte
	sum    uint32 // of Body
}

// Where the fields of a header start.
const (
	lengthAt     = len(Magic{})
	sumAt        = lengthAt + 4
	commitAt     = sumAt + 4
	nameLengthAt = commitAt + 8
	nameAt       = nameLengthAt + 2
)

// Overhead is the size of a frame without its name and body.
const Overhead = nameAt + crc32.Size

// Copies are the first bytes of the two names of a record that is kept twice.
// They lie at opposite ends of the order of names, so that one damaged block
// cannot take both.
var Copies = [2]byte{'a', 'z'}

// New returns the frame of a record.
func New(name, body []byte) Frame { return Frame{Name: name, Body: body, sum: Checksum(body)} }

// Size is the length of the encoded frame.
func (f *Frame) Size() int { return Overhead + len(f.Name) + len(f.Body) }

// Intact reports whether the body has its checksum.
func (f *Frame) Intact() bool { return Checksum(f.Body) == f.sum }

// Encode returns a frame's bytes.
func (m Magic) Encode(f Frame) []byte {
	return append(m.header(f, f.Size()), f.Body...)
}

// Header returns the bytes of a frame that come before its body.
func (m Magic) Header(f Frame) []byte { return m.header(f, Overhead+len(f.Name)) }

func (m Magic) header(f Frame, capacity int) []byte {
	b := append(make([]byte, 0, capacity), m[:]...)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(f.Body)))
	b = binary.LittleEndian.AppendUint32(b, f.sum)
	b = binary.LittleEndian.AppendUint64(b, f.Commit)
	b = binary.LittleEndian.AppendUint16(b, uint16(len(f.Name)))
	b = append(b, f.Name...)
	return binary.LittleEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

// DeclaredSize is the size that a frame claims in its first Overhead bytes.
func DeclaredSize(start [Overhead]byte) int64 {
	name := binary.LittleEndian.Uint16(start[nameLengthAt:])
	body := binary.LittleEndian.Uint32(start[lengthAt:])
	return int64(Overhead) + int64(name) + int64(body)
}

// Parse returns the frame that b starts with, if its header is whole. The frame
// shares b's memory, and its body has not been checked.
func (m Magic) Parse(b []byte) (f Frame, ok bool) {
	if len(b) < Overhead || Magic(b) != m {
		return f, false
	}
	size := DeclaredSize([Overhead]byte(b))
	nameEnd := nameAt + int(binary.LittleEndian.Uint16(b[nameLengthAt:]))
	if nameEnd == nameAt || size > int64(len(b)) {
		return f, false
	}
	if crc32.Checksum(b[:nameEnd], castagnoli) != binary.LittleEndian.Uint32(b[nameEnd:]) {
		return f, false
	}
	return Frame{
		Name:   b[nameAt:nameEnd],
		Commit: binary.LittleEndian.Uint64(b[commitAt:]),
		Body:   b[nameEnd+crc32.Size : size],
		sum:    binary.LittleEndian.Uint32(b[sumAt:]),
	}, true
}

// Open returns the body of the frame in b, if that is whole and has this name.
func (m Magic) Open(b, name []byte) ([]byte, bool) {
	f, ok := m.Parse(b)
	return f.Body, ok && f.Size() == len(b) && bytes.Equal(f.Name, name) && f.Intact()
}

// Carve yields every frame in the raw bytes of a file, with its offset,
// whatever lies between them.
func (m Magic) Carve(file []byte) iter.Seq2[int, Frame] {
	return func(yield func(int, Frame) bool) {
		for at := 0; ; {
			skip := bytes.Index(file[at:], m[:])
			if skip < 0 {
				return
			}
			at += skip
			f, ok := m.Parse(file[at:])
			if !ok {
				at++
				continue
			}
			if !yield(at, f) {
				return
			}
			at += f.Size()
		}
	}
}
