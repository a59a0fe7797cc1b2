// Package ifd reads the image file directories of TIFF, BigTIFF and EXIF.
package ifd

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A Directory is a list of tagged fields. It refers to the file's bytes.
type Directory struct {
	Order   binary.ByteOrder
	data    []byte
	word    int // the bytes in an offset: 4, or 8 in BigTIFF
	entries []byte
	next    uint64
}

// First returns the first directory of a file.
func First(data []byte) (Directory, error) {
	d := Directory{Order: binary.LittleEndian, data: data, word: 4}
	if len(data) < 16 {
		return d, fault.ErrCutOff
	}
	if data[0] == 'M' {
		d.Order = binary.BigEndian
	}
	if d.Order.Uint16(data[2:]) == 43 {
		d.word = 8
	}
	d.next = number(d.Order, data[d.word:], d.word)
	return d.Next()
}

// Bare returns the directory at an offset of data that has no TIFF header, as in
// a camera maker's note. Its own offsets count from the start of data.
func Bare(data []byte, order binary.ByteOrder, offset uint64) (Directory, error) {
	return Directory{Order: order, data: data, word: 4}.At(offset)
}

// HasNext reports whether another directory follows.
func (d Directory) HasNext() bool { return d.next != 0 }

// Len returns the number of fields.
func (d Directory) Len() int { return len(d.entries) / d.entrySize() }

// Size returns the bytes that the directory's entries take in the file.
func (d Directory) Size() int { return len(d.entries) }

// FileSize returns the length of the file.
func (d Directory) FileSize() int { return len(d.data) }

// Next returns the following directory.
func (d Directory) Next() (Directory, error) { return d.At(d.next) }

// maxFields is libtiff's bound on a directory. It keeps every look-up short.
const maxFields = 4096

// At returns the directory at an offset of the same file.
func (d Directory) At(offset uint64) (Directory, error) {
	d.entries = nil
	d.next = 0
	countSize := 2
	if d.word == 8 {
		countSize = 8
	}
	head, ok := d.Slice(offset, uint64(countSize))
	if !ok {
		return d, fault.ErrCutOff
	}
	count := number(d.Order, head, countSize)
	if count > maxFields {
		return d, fault.Damaged("a directory has %d fields", count)
	}
	start := offset + uint64(countSize)
	size := count * uint64(d.entrySize())
	d.entries, ok = d.Slice(start, size)
	if !ok {
		return d, fault.ErrCutOff
	}
	if link, ok := d.Slice(start+size, uint64(d.word)); ok {
		d.next = number(d.Order, link, d.word)
	}
	return d, nil
}

func (d Directory) entrySize() int { return 4 + 2*d.word }

// Slice returns part of the file, if the file has all of it.
func (d Directory) Slice(offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(d.data)) || size > uint64(len(d.data))-offset {
		return nil, false
	}
	return d.data[offset : offset+size], true
}

// A Field is a list of unsigned integers.
type Field struct {
	Bytes []byte
	// Offset is where Bytes lie in the file, or zero if the directory holds them.
	Offset uint64
	// CutOff is set if the directory lists the field but the file lacks its values.
	CutOff bool
	size   int
	order  binary.ByteOrder
}

// integerSizes gives the size of each field type that holds integers or bytes.
var integerSizes = [...]int{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 18: 8}

// Field returns the field with the tag, or an empty one.
func (d Directory) Field(tag uint16) Field {
	if d.Order == binary.BigEndian {
		tag = bits.ReverseBytes16(tag)
	}
	for e := d.entries; len(e) > 0; e = e[d.entrySize():] {
		if binary.LittleEndian.Uint16(e) == tag {
			return d.read(e)
		}
	}
	return Field{}
}

// read returns the field that an entry describes.
func (d Directory) read(entry []byte) Field {
	kind := int(d.Order.Uint16(entry[2:]))
	if kind >= len(integerSizes) {
		return Field{}
	}
	f := Field{size: integerSizes[kind], order: d.Order}
	size := min(number(d.Order, entry[4:], d.word), 1<<40) * uint64(f.size)
	value := entry[4+d.word:]
	if size <= uint64(d.word) {
		f.Bytes = value[:size]
		return f
	}
	f.Offset = number(d.Order, value, d.word)
	values, ok := d.Slice(f.Offset, size)
	f.Bytes = values
	f.CutOff = !ok
	return f
}

// Len returns the number of values.
func (f Field) Len() int { return len(f.Bytes) / max(f.size, 1) }

// At returns value i.
func (f Field) At(i int) uint64 { return number(f.order, f.Bytes[i*f.size:], f.size) }

// Int returns the first value of a field, capped to 31 bits, or else fallback.
func (d Directory) Int(tag uint16, fallback int) int {
	if f := d.Field(tag); f.Len() > 0 {
		return int(min(f.At(0), 1<<31-1))
	}
	return fallback
}

// TagOrientation is the field that numbers an orientation, from 1 to 8.
const TagOrientation = 274

// Orientation returns what the directory's orientation field says.
func (d Directory) Orientation() canvas.Orientation {
	return canvas.FromEXIF(d.Int(TagOrientation, 1))
}

// EXIFPrefix starts an EXIF block in JPEG, and sometimes in other formats.
const EXIFPrefix = "Exif\x00\x00"

// EXIFOrientation reads an EXIF block. Like viewers, it ignores a broken one.
func EXIFOrientation(block []byte) canvas.Orientation {
	d, err := First(bytes.TrimPrefix(block, []byte(EXIFPrefix)))
	if err != nil {
		return canvas.Orientation{}
	}
	return d.Orientation()
}

func number(order binary.ByteOrder, b []byte, size int) uint64 {
	switch size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(order.Uint16(b))
	case 4:
		return uint64(order.Uint32(b))
	}
	return order.Uint64(b)
}
