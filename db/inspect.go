package db

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/txn"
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
	if err := cmp.Or(db.set.Usable(), img.inner().Check()); err != nil {
		return Analysis{}, err
	}
	r := img.content.Raster
	a := Analysis{
		SHA256: r.Hash, Colours: r.Colours, Shades: r.Shades, Frames: r.Frames, Transparent: r.Alpha != nil,
		Features: map[string][]float64{}, Vectors: map[string][]float32{},
	}
	basis := db.set.Current().Basis.Basis.Basis
	for _, s := range img.content.Signatures() {
		a.Signatures = append(a.Signatures, s[:])
		a.Coefficients = append(a.Coefficients, basis.Coefficients(index.Floats(&s)))
	}
	values, computed, err := db.set.Features.Values(&img.content)
	if err != nil {
		return Analysis{}, err
	}
	for i, f := range db.set.Features {
		if f.Custom == nil {
			a.Features[f.Name()] = f.Elements(values[i])
		}
	}
	for _, v := range computed.Custom {
		a.Features[v.Name] = each(v.Floats, func(x float32) float64 { return float64(x) })
	}
	for _, v := range img.content.Attached {
		a.Vectors[v.Name] = slices.Clone(v.Floats)
	}
	return a, nil
}

// A Comparison says why two images do or do not match.
type Comparison struct {
	// Match is what Similar would give at threshold 1, with the first image as
	// the query. It has no key. With Partial, it is the partial match instead if there
	// is one and the images are further apart than Edited.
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

// Compare measures two images in every way that is built in, with no store open. Of
// the options, only AnyOrientation and Partial have an effect.
func Compare(a, b *Image, options ...SearchOption) (Comparison, error) {
	return compare(content.Builtin(), content.NewWorkshop(raster.Limits{}, 0), a.inner(), b.inner(), options)
}

// Compare is the function [Compare] with the store's own features too.
func (db *DB) Compare(a, b *Image, options ...SearchOption) (Comparison, error) {
	features := db.set.Features
	if err := cmp.Or(db.set.Usable(), features.CheckAttached(a.inner()), features.CheckAttached(b.inner())); err != nil {
		return Comparison{}, err
	}
	return compare(features, db.set.Workshop, a.inner(), b.inner(), options)
}

func compare(features content.Features, w *content.Workshop, a, b *content.Image, options []SearchOption) (Comparison, error) {
	s, err := newSearch(options)
	if err := cmp.Or(a.Check(), b.Check(), err); err != nil {
		return Comparison{}, err
	}
	query := a.Query(s.anyOrientation)
	match, _ := txn.Compare(query, b.Raster, 1)
	c := Comparison{Match: Match(match)}
	for _, l := range query.Layers(b.Raster, c.Orientation) {
		c.Layers = append(c.Layers, Measure(l))
	}
	if s.partial && c.Distance > Edited {
		if part, ok := comparePart(w, a, b, s.anyOrientation); ok {
			c.Match = Match(part)
		}
	}
	valuesA, _, errA := features.Values(a)
	valuesB, _, errB := features.Values(b)
	if err := cmp.Or(errA, errB); err != nil {
		return Comparison{}, err
	}
	for i, f := range features {
		var d [1]float32
		f.Distances(d[:], valuesA[i], valuesB[i], nil)
		if bothHaveIt := d[0] <= 1; bothHaveIt {
			c.Features = append(c.Features, Measure{f.Name(), float64(d[0])})
		}
	}
	return c, nil
}
