package jpeg

import (
	"bytes"
	"encoding/binary"
	"hash"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
)

// A file in the Multi-Picture Format (CIPA DC-007) has further JPEG pictures after the
// first. An index in the form of TIFF gives the kind, size and offset of each.
const (
	indexPrefix = "MPF\x00"
	tagEntries  = 0xb002
	entrySize   = 16
)

// The classes of picture in an entry.
const (
	undefinedClass = 0
	previewClass   = 1
	gainMapClass   = 5
)

// What a picture can say of itself.
const (
	xmpPrefix       = "http://ns.adobe.com/xap/1.0/\x00"
	gainMapPrefix   = "urn:iso:std:iso:ts:21496:-1\x00"
	gainMapVersions = 4 // the bytes that the main picture has too
)

// mapNamespaces are in the XMP of Apple's maps of gain, depth and mattes, and of Adobe's and
// Android's gain maps. A main picture can have them too.
var mapNamespaces = []string{"ns.apple.com/pixeldatainfo/", "ns.apple.com/HDRGainMap/", "hdrgm:GainMapMax"}

// later digests the further pictures, such as the other half of a stereo pair. It leaves
// out those that only serve the first, as an export of that does.
func (h *header) later(digest hash.Hash) (int, error) {
	index, err := ifd.First(h.index)
	if err != nil {
		return 0, nil // viewers ignore a broken index
	}
	entries := index.Field(tagEntries).Bytes
	pictures, unread := 0, uint64(len(h.index))
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		class := index.Order.Uint32(entries) >> 16 & 0xff
		size, offset := uint64(index.Order.Uint32(entries[4:])), uint64(index.Order.Uint32(entries[8:]))
		// Editors drop the further pictures and leave the index.
		if offset == 0 || offset >= uint64(len(h.index)) || !bytes.HasPrefix(h.index[offset:], []byte{0xff, soi}) {
			continue
		}
		// Entries that overlap must not multiply the work.
		size = min(size, uint64(len(h.index))-offset, unread)
		unread -= size
		picture := h.index[offset : offset+size]
		if !h.isServedBy(picture, class) {
			digest.Write(binary.BigEndian.AppendUint32(nil, uint32(pictures)))
			writeCoding(digest, picture)
			pictures++
		}
	}
	return pictures, nil
}

// isServedBy reports whether a further picture is a preview of the first, or a map of
// its gain or depth.
func (h *header) isServedBy(picture []byte, class uint32) bool {
	further, err := readHeader(picture)
	if err != nil {
		return class == previewClass || class == gainMapClass
	}
	pixels, own := int64(further.width)*int64(further.height), int64(h.width)*int64(h.height)
	switch class {
	case gainMapClass:
		return true
	case previewClass:
		// The preview of a tiny picture has a fixed size, and can be the larger.
		const largestPreview = 3840 * 2880
		return pixels <= max(own, largestPreview)
	case undefinedClass:
		declared := slices.ContainsFunc(mapNamespaces, func(name string) bool {
			return bytes.Contains(further.description, []byte(name))
		})
		return declared || further.isGainMap || further.space == grey && h.space != grey && pixels < own
	}
	return false
}

// writeCoding writes a picture without its metadata.
func writeCoding(digest hash.Hash, picture []byte) {
	const maxSegments = 1 << 10
	rest := picture[min(2, len(picture)):]
	for range maxSegments {
		marker, body, after, err := nextSegment(rest)
		if err != nil || marker == sos || marker == endOfFile || standsAlone(marker) {
			break
		}
		if (marker < app0 || marker > app15) && marker != com {
			digest.Write(body)
		}
		rest = after
	}
	digest.Write(trimZeros(rest))
}
