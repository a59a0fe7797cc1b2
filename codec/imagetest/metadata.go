package imagetest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// A Shot is what a camera records about a picture. Empty fields are left out.
type Shot struct {
	Orientation int    // EXIF's, from 1 to 8
	Camera      string // the model
	Date        string // as "2020:06:01 12:00:00"
	Latitude    int    // in whole degrees north
	Caption     string
}

// EXIF returns the shot as a big-endian TIFF structure.
func (s Shot) EXIF() []byte {
	const text, short, long, rational = 2, 3, 4, 5 // TIFF's types
	order := binary.BigEndian
	block := []byte("MM\x00*\x00\x00\x00\x00")
	entry := func(id, valueType uint16, count int, value []byte) []byte {
		e := order.AppendUint32(order.AppendUint16(order.AppendUint16(nil, id), valueType), uint32(count))
		if len(value) <= 4 {
			return append(append(e, value...), make([]byte, 4-len(value))...)
		}
		e = order.AppendUint32(e, uint32(len(block)))
		block = append(block, value...)
		return e
	}
	textEntry := func(id uint16, value string) []byte { return entry(id, text, len(value)+1, []byte(value+"\x00")) }
	directory := func(entries ...[]byte) (offset []byte) {
		offset = order.AppendUint32(nil, uint32(len(block)))
		block = order.AppendUint16(block, uint16(len(entries)))
		block = append(block, bytes.Join(entries, nil)...)
		block = order.AppendUint32(block, 0)
		return offset
	}
	var first [][]byte
	if s.Caption != "" {
		first = append(first, textEntry(0x010e, s.Caption))
	}
	if s.Camera != "" {
		first = append(first, textEntry(0x0110, s.Camera))
	}
	if s.Orientation != 0 {
		first = append(first, entry(0x0112, short, 1, []byte{0, byte(s.Orientation)}))
	}
	if s.Date != "" {
		first = append(first, entry(0x8769, long, 1, directory(textEntry(0x9003, s.Date))))
	}
	if s.Latitude != 0 {
		var degrees []byte
		for _, n := range []int{s.Latitude, 1, 0, 1, 0, 1} {
			degrees = order.AppendUint32(degrees, uint32(n))
		}
		first = append(first, entry(0x8825, long, 1, directory(textEntry(1, "N"), entry(2, rational, 3, degrees))))
	}
	offset := directory(first...)
	copy(block[4:], offset)
	return block
}

// In returns a copy of a JPEG or PNG file that records the shot.
func (s Shot) In(file []byte) []byte {
	if file[0] != 0xff {
		return WithChunk(file, "eXIf", s.EXIF())
	}
	return WithSegment(file, 0xe1, append([]byte("Exif\x00\x00"), s.EXIF()...))
}

// WithXMP returns a copy of a JPEG or PNG file with a packet of XMP. The
// properties are elements with the prefix dc, xmp or my.
func WithXMP(file []byte, properties string) []byte {
	packet := `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"` +
		` xmlns:my="http://example.com/my/">` + properties + `</rdf:Description></rdf:RDF></x:xmpmeta>`
	if file[0] != 0xff {
		return WithChunk(file, "iTXt", []byte("XML:com.adobe.xmp\x00\x00\x00\x00\x00"+packet))
	}
	return WithSegment(file, 0xe1, []byte("http://ns.adobe.com/xap/1.0/\x00"+packet))
}

// WithSegment returns a copy of a JPEG file that starts with one more segment.
func WithSegment(file []byte, marker byte, body []byte) []byte {
	head := binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2))
	return slices.Concat(file[:2], head, body, file[2:])
}

// WithChunk returns a copy of a PNG file with one more chunk after its header.
func WithChunk(file []byte, name string, body []byte) []byte {
	const headerEnd = 33
	named := append([]byte(name), body...)
	size := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	sum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(named))
	return slices.Concat(file[:headerEnd], size, named, sum, file[headerEnd:])
}
