package jpeg

import (
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/colour"
)

// An ICC profile is cut into segments. After its prefix, each has its number from 1,
// the count of all, and its piece (ICC.1, annex B).
const (
	profilePrefix      = "ICC_PROFILE\x00"
	maxProfileSegments = 255
)

// colour returns the space of the file's profile, and the memory that joining it took.
func (h *header) colour() (*colour.Space, int64) {
	if len(h.profile) == 0 {
		return nil, 0
	}
	pieces, size := make([][]byte, len(h.profile)), 0
	for _, segment := range h.profile {
		if len(segment) < 2 {
			return nil, 0
		}
		number, count := int(segment[0]), int(segment[1])
		if count != len(pieces) || number < 1 || number > count || pieces[number-1] != nil {
			return nil, 0
		}
		pieces[number-1] = segment[2:]
		size += len(segment)
	}
	switch {
	case len(pieces) == 1:
		return colour.FromICC(pieces[0], len(h.components)), 0
	case size > colour.MaxProfile:
		return nil, 0
	}
	return colour.FromICC(slices.Concat(pieces...), len(h.components)), int64(size)
}
