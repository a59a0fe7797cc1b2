// Package builtin holds the features that every store computes from an image's
// raster.
//
// A value is a short vector of bytes, and a distance is the sum of the absolute
// differences of two vectors, scaled and capped at 1. Whatever else a measure
// needs, such as a square root or a logarithm, is in the encoding. So every
// distance is a metric, one kernel computes them all, and values and distances
// are the same on every CPU.
package builtin

import (
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Version changes whenever a value, a distance or an orientation point does.
const Version = 2

// A spec defines one feature.
type spec struct {
	name        string
	size        int
	span        int                            // the sum of differences at which the distance reaches 1
	extract     func(p *picture, value []byte) // value starts as zeros
	description string
}

// specs ends with subject, which is computed from the values before it.
var specs = [...]spec{
	{"colours", 1, 255, colours, "number of colours, on a logarithmic scale"},
	{"shades", 1, 255, shades, "number of shades of grey"},
	{"aspect", 1, 255, aspect, "ratio of width to height"},
	{"brightness", 1, 255, brightness, "mean luminance"},
	{"contrast", 1, 255, contrast, "standard deviation of the luminance"},
	{"saturation", 1, 255, saturation, "how vivid the colours are"},
	{"complexity", 1, 255, complexity, "amount of fine detail"},
	{"symmetry", 4, 700, symmetry, "likeness to its mirror images, its half turn and its transpose"},
	{"colour-histogram", 80, 2200, colourHistogram, "share of each colour, wherever it is"},
	{"colour-layout", 48, 5400, colourLayout, "mean colour of each cell of a 4x4 grid"},
	{"colour-texture", 48, 4000, colourTexture, "how sharply luminance and colour change, at two scales"},
	{"edges", 32, 1800, edges, "share of edges of each direction and strength"},
	{"edge-layout", 64, 7000, edgeLayout, "directions of the edges in each cell of a 4x4 grid"},
	{"texture", 96, 4000, texture, "local patterns of light and dark, at three scales"},
	{"shape", 32, 2600, shape, "form of the outlines, whatever their place, size and colour"},
	{"object-layout", 16, 3200, objectLayout, "where things stand out from the background"},
	{"division", 16, 1400, division, "how a shield's or flag's field is divided: per pale, per fess, quarterly and so on"},
	{"axial", 32, 1350, axial, "coarse pattern of light and dark, whatever the exposure"},
	{"subject", subjectAxes, 1600, subject, "the mix of the other features that best tells photos of different things apart"},
}

// All returns the built-in features, always in the same order.
func All() []feature.Feature {
	all := make([]feature.Feature, len(specs))
	for i := range specs {
		all[i] = &specs[i]
	}
	return all
}

// Description says in one line what a feature measures. It is empty if no
// built-in feature has the name.
func Description(name string) string {
	if i := slices.IndexFunc(specs[:], func(s spec) bool { return s.name == name }); i >= 0 {
		return specs[i].description
	}
	return ""
}

// LooksLike returns the weights, by name, of the default model of likeness.
// Images are ranked by the weighted mean of these features' distances.
func LooksLike() map[string]float64 {
	return map[string]float64{ // fitted by bench/retrieval -fit
		"subject":          0.50,
		"colour-histogram": 0.24,
		"edge-layout":      0.10,
		"axial":            0.07,
		"shape":            0.06,
		"texture":          0.03,
	}
}

var pictures = sync.Pool{New: func() any { return new(picture) }}

// Extract returns the values of All, end to end in that order.
func Extract(r *raster.Raster) []byte {
	p := pictures.Get().(*picture)
	defer pictures.Put(p)
	p.load(r)

	total := 0
	for i := range specs {
		total += specs[i].size
	}
	values := make([]byte, total)
	p.earlier = values[:0]
	for i := range specs {
		start, end := len(p.earlier), len(p.earlier)+specs[i].size
		specs[i].extract(p, values[start:end])
		p.earlier = values[:end]
	}
	return values
}

func (s *spec) Name() string { return s.name }

func (s *spec) Size() int { return s.size }

func (s *spec) Distances(dst []float32, query, column []byte, rows []uint16) {
	if rows != nil {
		dst = dst[:len(rows)]
	}
	kernel.SAD(dst, query[:s.size], column, rows, 1/float32(s.span))
}

// Elements returns each byte as a number from 0 to 1.
func (s *spec) Elements(value []byte) []float64 {
	elements := make([]float64, s.size)
	for i := range elements {
		elements[i] = float64(value[i]) / 255
	}
	return elements
}
