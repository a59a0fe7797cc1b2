package camera

import (
	"bytes"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// The starts of Canon's own boxes: an identifier, and for the preview 8 more bytes.
const (
	metadataID   = "\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48"
	previewID    = "\xea\xf4\x2b\x5e\x1c\x98\x4b\x88\xb9\xfb\xb7\xdc\x40\x6e\x4d\x16"
	previewStart = len(previewID) + 8
	// pictureStart is where the JPEG lies in a THMB or PRVW box, after its size.
	pictureStart = 16
)

// OpenCR3 reads a Canon file. It has a thumbnail, a preview, and as its first
// track a JPEG of full size.
func OpenCR3(data []byte) (*source.File, error) {
	top, cut := bmff.Split(data)
	movie := bmff.Children(top.Find("moov"))
	if cut != "" || len(movie) == 0 {
		return nil, fault.ErrCutOff
	}
	s := newSearch(data)
	table := bmff.Children(movie.Find("trak", "mdia", "minf", "stbl"))
	if offset, size, ok := firstSample(table); ok {
		s.considerAt(data, offset, size)
	}
	metadata := bmff.Children(after(findByID(movie, metadataID), len(metadataID)))
	preview := bmff.Children(after(findByID(top, previewID), previewStart))
	s.consider(after(preview.Find("PRVW"), pictureStart))
	s.consider(after(metadata.Find("THMB"), pictureStart))
	main, _ := ifd.First(metadata.Find("CMT1")) // a broken one has no fields
	return s.result(main)
}

func after(data []byte, n int) []byte { return data[min(n, len(data)):] }

// findByID returns the body of the private box that starts with id, or nil.
func findByID(list bmff.Boxes, id string) []byte {
	for _, b := range list {
		if b.Kind == "uuid" && bytes.HasPrefix(b.Body, []byte(id)) {
			return b.Body
		}
	}
	return nil
}

// firstSample returns where a track's first sample lies in the file.
func firstSample(table bmff.Boxes) (offset, size uint64, ok bool) {
	offsets := table.Find("co64") // version, count, offsets
	sizes := table.Find("stsz")   // version, the size of all or zero, count, sizes
	if len(offsets) < 16 || len(sizes) < 12 {
		return 0, 0, false
	}
	size = uint64(binary.BigEndian.Uint32(sizes[4:]))
	if size == 0 && len(sizes) >= 16 {
		size = uint64(binary.BigEndian.Uint32(sizes[12:]))
	}
	return binary.BigEndian.Uint64(offsets[8:]), size, true
}
