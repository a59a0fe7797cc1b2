package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

// A magic starts every frame of one store. It is random, so that no file or
// metadata that someone uploads can pose as a frame.
type magic [8]byte

// A frame is a record as it is stored:
//
//	magic | body length | body checksum | commit | name length | name | header checksum | body
//
// The header has its own checksum so that a walk over a file can trust the
// length, and step over a body without reading it.
type frame struct {
	name   []byte
	commit uint64
	body   []byte
	sum    uint32 // of body
}

const (
	nameAt        = len(magic{}) + 4 + 4 + 8 + 2
	frameOverhead = nameAt + 4
)

func newFrame(name, body []byte) frame { return frame{name: name, body: body, sum: checksum(body)} }

func (f *frame) size() int { return frameOverhead + len(f.name) + len(f.body) }

func (f *frame) intact() bool { return checksum(f.body) == f.sum }

func (m *magic) encode(f frame) []byte {
	b := append(make([]byte, 0, f.size()), m[:]...)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(f.body)))
	b = binary.LittleEndian.AppendUint32(b, f.sum)
	b = binary.LittleEndian.AppendUint64(b, f.commit)
	b = binary.LittleEndian.AppendUint16(b, uint16(len(f.name)))
	b = append(b, f.name...)
	return append(binary.LittleEndian.AppendUint32(b, checksum(b)), f.body...)
}

// parse returns the frame that b starts with, if its header is whole. The frame
// shares b's memory, and its body has not been checked.
func (m *magic) parse(b []byte) (f frame, ok bool) {
	if len(b) < frameOverhead || magic(b) != *m {
		return f, false
	}
	length := binary.LittleEndian.Uint32(b[8:])
	end := nameAt + int(binary.LittleEndian.Uint16(b[24:]))
	if end == nameAt || uint64(end)+4+uint64(length) > uint64(len(b)) || checksum(b[:end]) != binary.LittleEndian.Uint32(b[end:]) {
		return f, false
	}
	return frame{
		name:   b[nameAt:end],
		commit: binary.LittleEndian.Uint64(b[16:]),
		body:   b[end+4:][:length],
		sum:    binary.LittleEndian.Uint32(b[12:]),
	}, true
}

// open returns the body of the frame in b, if that is whole and has this name.
func (m *magic) open(b, name []byte) ([]byte, bool) {
	f, ok := m.parse(b)
	return f.body, ok && f.size() == len(b) && bytes.Equal(f.name, name) && f.intact()
}

// carve yields every frame in the raw bytes of a file, with its offset,
// whatever lies between them.
func (m *magic) carve(file []byte) iter.Seq2[int, frame] {
	return func(yield func(int, frame) bool) {
		for at := 0; ; {
			skip := bytes.Index(file[at:], m[:])
			if skip < 0 {
				return
			}
			at += skip
			f, ok := m.parse(file[at:])
			if !ok {
				at++
				continue
			}
			if !yield(at, f) {
				return
			}
			at += f.size()
		}
	}
}
