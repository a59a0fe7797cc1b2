package feature

import (
	_ "embed" // for the table
	"slices"
	"sync"
	"unsafe"
)

// commonplaceTable holds, as signatures, the directions in which unrelated photos most
// often agree: a round or upright thing in the middle, a horizon. They are at right
// angles. docs/distance.md has the command that learns them.
//
//go:embed commonplace.bin
var commonplaceTable string

var commonplaces = sync.OnceValue(func() (all []Signature) {
	values := unsafe.Slice((*int8)(unsafe.Pointer(unsafe.StringData(commonplaceTable))), len(commonplaceTable))
	for direction := range slices.Chunk(values, len(Signature{})) {
		all = append(all, Signature(direction))
	}
	return all
})

// A plate or a face is like thousands of other photos in a million. These limits leave
// a few hundred of them to be read, and were chosen on the edits of photos.
const (
	// editedSlack is how far below 1 the correlation of a view may fall at Edited.
	editedSlack = 0.4

	// A view that is more commonplace than usual says less about its picture, and loses a
	// part of the excess from its slack. A plain view loses less, as it must bear overlays.
	usualCommonplace    = 0.3
	cropCost, plainCost = 0.3, 0.1

	// A photo that is more commonplace than this has a grain. Under one in ten is.
	veryCommonplace = 0.48
)

// commonplace returns the share of a signature's energy that is in those directions.
func (s *Signature) commonplace() (share float64) {
	energy := s.energy()
	for i := range commonplaces() {
		direction := &commonplaces()[i]
		c := correlationOf(s, direction, energy, direction.energy())
		share += float64(c * c)
	}
	return share
}

// slackOf returns the slack of a view.
func slackOf(s *Signature, plain bool) float64 {
	cost := cropCost
	if plain {
		cost = plainCost
	}
	return editedSlack - float64(cost*max(s.commonplace()-usualCommonplace, 0))
}
