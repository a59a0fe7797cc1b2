package feature

import (
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Layer is one part of the copy distance.
type Layer struct {
	Name     string
	Distance float64
}

// Layers says why the query, in the orientation of a match, is as far from stored
// as it is. The layers of Same come first. If all are within Same, the distance is
// the greatest of them; otherwise those of Edited follow, and it is their greatest.
// Two rasters of one file have the single layer "same: file".
func (q *Query) Layers(stored *raster.Raster, o Orientation) []Layer {
	if sameFile(q.raster, stored) {
		return []Layer{{Name: "same: file"}}
	}
	var t trace
	q.compareTurned(o, new(picture).reset(stored), 1, &t)
	return t
}

// A trace keeps the worst distance of each layer. A nil one keeps nothing.
type trace []Layer

func (t *trace) note(name string, distance float64) {
	if t == nil {
		return
	}
	if i := slices.IndexFunc(*t, func(l Layer) bool { return l.Name == name }); i >= 0 {
		(*t)[i].Distance = max((*t)[i].Distance, distance)
	} else {
		*t = append(*t, Layer{name, distance})
	}
}
