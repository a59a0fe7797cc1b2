package db

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/index"
)

// An Analysis is what the store computes from an image.
type Analysis struct {
	SHA256          [32]byte // of the file
	Colours, Shades int
	Frames          int
	Transparent     bool

	// Signatures are the 16 by 16 patterns that Similar's index compares; the
	// first is of the whole picture. Coefficients are the cosines between each
	// and the images of the current basis.
	Signatures   [][]int8
	Coefficients [][]float64

	// Features holds the numbers of each built-in and computed feature, and
	// Vectors those attached, by name.
	Features map[string][]float64
	Vectors  map[string][]float32
}

// Analyse returns what the store computes from an image, stored or not.
func (db *DB) Analyse(img *Image) (Analysis, error) {
	if err := cmp.Or(db.usable(), img.check()); err != nil {
		return Analysis{}, err
	}
	r := img.picture.raster
	a := Analysis{
		SHA256: r.Hash, Colours: r.Colours, Shades: r.Shades, Frames: r.Frames, Transparent: r.Alpha != nil,
		Features: map[string][]float64{}, Vectors: map[string][]float32{},
	}
	for _, s := range img.picture.signatures() {
		a.Signatures = append(a.Signatures, s[:])
		a.Coefficients = append(a.Coefficients, db.basis.Load().Basis.Basis.Coefficients(index.Floats(&s)))
	}
	var computed codec.Features
	err := db.features.complete(&computed, img.picture)
	for i, value := range db.features.values(nil, &computed, nil) {
		if f := db.features[i]; f.custom == nil {
			a.Features[f.Name()] = f.Elements(value)
		}
	}
	for _, v := range computed.Custom {
		for _, x := range v.Floats {
			a.Features[v.Name] = append(a.Features[v.Name], float64(x))
		}
	}
	for _, v := range img.attached {
		a.Vectors[v.Name] = slices.Clone(v.Floats)
	}
	return a, err
}

// A Comparison says why two images do or do not match.
type Comparison struct {
	// Match is what Similar would give at threshold 1, with the first image as
	// the query. It has no key.
	Match

	// Layers are the parts of that distance. Those of Same come first. If any is
	// past Same, those of Edited follow, and the distance is the greatest of these.
	Layers []Measure

	// Features are the distances by each feature that both images have.
	Features []Measure
}

// A Measure is a named distance.
type Measure struct {
	Name     string
	Distance float64
}

// Compare measures two images, stored or not, in every way. Of the options, only
// AnyOrientation has an effect.
func (db *DB) Compare(a, b *Image, options ...SearchOption) (c Comparison, err error) {
	s, err := newSearch(options)
	if err = cmp.Or(db.usable(), a.check(), b.check(), err); err != nil {
		return c, err
	}
	query := a.picture.queries[s.turned]()
	c.Match, _ = (&copies{query: query, threshold: 1}).compare("", b.picture.raster)
	for _, l := range query.Layers(b.picture.raster, c.Orientation) {
		c.Layers = append(c.Layers, Measure(l))
	}
	var values [2][][]byte
	for i, img := range []*Image{a, b} {
		if values[i], _, err = db.valuesOf(img, db.features); err != nil {
			return Comparison{}, err
		}
	}
	for i, f := range db.features {
		var d [1]float32
		if f.Distances(d[:], values[0][i], values[1][i], nil); d[0] <= 1 {
			c.Features = append(c.Features, Measure{f.Name(), float64(d[0])})
		}
	}
	return c, nil
}
