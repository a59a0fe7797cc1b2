package holdings

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/bep/imagemeta"
)

// The fields that need more than their value read, from TIFF 6.0, EXIF 2.32 and
// Adobe's notes on TIFF.
const (
	fieldPhotometric  = 262
	fieldOrientation  = 274
	fieldSubPictures  = 330
	fieldExtraSamples = 338
	fieldXMP          = 700
	fieldIPTC         = 33723
	fieldResources    = 34377
	fieldEXIF         = 34665
	fieldGPS          = 34853
	fieldMakerNote    = 37500
	fieldUserComment  = 37510
	fieldLayers       = 37724
	fieldInterop      = 40965
)

// codingFields are the tables that can be long: strips, tiles, curves, the
// palette, JPEG's tables, the colour profile and Windows's padding.
var codingFields = []uint16{273, 279, 301, 320, 324, 325, 347, 34675, 59932}

// windowsFields are the texts that Windows's Explorer writes, in UTF-16.
var windowsFields = map[uint16]Kind{40091: Caption, 40092: Caption, 40093: Credit, 40094: Keywords, 40095: Caption}

// typeSizes gives the bytes in a value of each of TIFF's types.
var typeSizes = [...]uint64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}

const (
	typeText      = 2
	typeShort     = 3
	typeUndefined = 7
	entrySize     = 12
	exifPrefix    = "Exif\x00\x00"

	// maxFieldSize is the longest value that the library is asked to read.
	maxFieldSize = 2048
)

func (r *reader) tiff() {
	a := r.directories(r.file)
	if a.further {
		r.add(Pictures, r.file)
	}
}

func (r *reader) exif(block []byte) { r.directories(bytes.TrimPrefix(block, []byte(exifPrefix))) }

// directories reads a TIFF file or an EXIF block.
func (r *reader) directories(block []byte) *audit {
	a := &audit{reader: r, block: block, order: binary.BigEndian}
	r.blocks++
	if r.blocks > maxBlocks || len(block) < 8 {
		r.add(Unread, block)
		return a
	}
	if block[0] == 'I' {
		a.order = binary.LittleEndian
	}
	next := a.directory(a.order.Uint32(block[4:]))
	a.further = a.further || next != 0
	if a.overspent() {
		r.add(Unread, block)
		return a
	}
	if r.decodeTags(block, imagemeta.EXIF) != a.forLibrary || a.broken {
		r.add(Unread, block)
	}
	return a
}

// An audit goes through a TIFF structure before the metadata library does. The
// library passes over long and damaged fields in silence, and drops bytes that are
// not text, so the audit records those, and counts the fields that it should find.
type audit struct {
	*reader
	block []byte
	order binary.ByteOrder

	fields     int
	valueBytes int
	forLibrary int
	broken     bool
	further    bool // there is a picture after the first
}

// overspent is true if there are too many fields, or they overlap to multiply the work.
func (a *audit) overspent() bool { return a.fields > maxFields || a.valueBytes > 2*len(a.block) }

// directory returns the offset of the next one.
func (a *audit) directory(offset uint32) (next uint32) {
	head, ok := part(a.block, uint64(offset), 2)
	if !ok {
		a.broken = true
		return 0
	}
	size := uint64(a.order.Uint16(head)) * entrySize
	entries, ok := part(a.block, uint64(offset)+2, size)
	a.broken = a.broken || !ok
	for entry := range slices.Chunk(entries, entrySize) {
		a.fields++
		if a.overspent() {
			return 0
		}
		a.entry(entry)
	}
	link, ok := part(a.block, uint64(offset)+2+size, 4)
	if !ok {
		return 0
	}
	return a.order.Uint32(link)
}

func (a *audit) entry(entry []byte) {
	id := a.order.Uint16(entry)
	valueType := int(a.order.Uint16(entry[2:]))
	if valueType == 0 || valueType >= len(typeSizes) {
		a.broken = true
		return
	}
	size := typeSizes[valueType] * uint64(a.order.Uint32(entry[4:]))
	value, ok := part(entry, 8, size)
	if !ok {
		value, ok = part(a.block, uint64(a.order.Uint32(entry[8:])), size)
	}
	if !ok {
		a.broken = true
		return
	}
	a.valueBytes += len(value)
	switch id {
	case fieldEXIF, fieldGPS, fieldInterop:
		a.directory(a.order.Uint32(entry[8:]))
	case fieldSubPictures:
		a.further = true
		a.broken = true // the library goes into them, and the audit does not
	case fieldXMP:
		a.xmp(value)
	case fieldIPTC:
		a.iptc(value)
	default:
		if len(value) <= maxFieldSize {
			a.forLibrary++
		}
		a.field(id, valueType, value)
	}
}

func (a *audit) field(id uint16, valueType int, value []byte) {
	const separated = 5 // the photometric interpretation of inks
	windowsKind, fromWindows := windowsFields[id]
	switch {
	case slices.Contains(codingFields, id):
	case id == fieldPhotometric && len(value) == 2 && a.order.Uint16(value) == separated:
		a.add(Inks, nil)
	case id == fieldExtraSamples && (len(value) != 2 || a.order.Uint16(value) == 0): // a channel that is not alpha
		a.add(Layers, a.block)
	case id == fieldLayers:
		a.add(Layers, value)
	case id == fieldResources:
		a.resources(value)
	case id == fieldMakerNote:
		a.add(Camera, value)
	case id == fieldUserComment:
		a.userComment(value)
	case fromWindows:
		a.add(windowsKind, value)
	case len(value) > maxFieldSize, typeSizes[valueType] == 1 && mayBeMangled(valueType, value):
		a.add(Notes, value)
	}
}

// mayBeMangled reports whether making printable text of some bytes could lose any.
func mayBeMangled(valueType int, value []byte) bool {
	const longestCode = 4 // versions and the like, which are no text
	if valueType != typeText && len(value) <= longestCode {
		return false
	}
	text := bytes.TrimRight(value, "\x00")
	return !utf8.Valid(text) || bytes.ContainsFunc(text, func(c rune) bool { return !unicode.IsGraphic(c) && !unicode.IsSpace(c) })
}

// userComment records a comment that is not plain text. Cameras write blank ones.
func (a *audit) userComment(value []byte) {
	const encodingName = 8
	text := bytes.Trim(value[min(encodingName, len(value)):], "\x00 ")
	if len(text) > 0 && (!hasAt(value, 0, "ASCII") || len(value) > maxFieldSize || mayBeMangled(typeText, text)) {
		a.add(Caption, text)
	}
}

// oneField returns a TIFF structure with one field. A long value must follow it.
func oneField(id, valueType uint16, count, value uint32) []byte {
	b := []byte("MM\x00*\x00\x00\x00\x08\x00\x01")
	b = binary.BigEndian.AppendUint16(b, id)
	b = binary.BigEndian.AppendUint16(b, valueType)
	b = binary.BigEndian.AppendUint32(b, count)
	b = binary.BigEndian.AppendUint32(b, value)
	return binary.BigEndian.AppendUint32(b, 0)
}

// oneFieldSize is the length of what oneField returns.
const oneFieldSize = 8 + 2 + entrySize + 4
