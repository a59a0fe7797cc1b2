package db

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

// A Feature is a caller's own aspect of an image, for use in a [Model] like the
// built-in ones. List it in [Options] whenever the store is opened to search by
// it. A store opened without it keeps its values.
//
// Its functions must depend on their arguments alone, must not change them, and
// are called from several goroutines.
type Feature struct {
	Name   string // up to 64 ASCII letters, digits, '.', '_' and '-'
	Length int    // floats in a value, up to 16,384

	// Version is to be raised when Extract or Distance changes. Computed values
	// are then made again.
	Version int

	// Extract computes the value from the picture, upright and averaged to 96 by
	// 96 pixels. Images stored before the feature was added get theirs too.
	//
	// If it is nil, values come from [Image.WithVector], and an image without one
	// never passes a layer of this feature.
	Extract func(picture image.Image) []float32

	// Distance is from 0 to 1, and symmetric. The default is half of one minus
	// the cosine.
	Distance func(a, b []float32) float64
}

// FeatureInfo describes a feature that a [Model] can use.
type FeatureInfo struct {
	Name        string
	Description string
	Size        int // bytes an image, in memory once it is searched by
}

// Features lists the built-in features, and then the caller's.
func (db *DB) Features() []FeatureInfo {
	var infos []FeatureInfo
	for _, f := range db.features {
		info := FeatureInfo{f.Name(), builtin.Description(f.Name()), f.Size()}
		if f.custom != nil {
			info.Description = fmt.Sprintf("the caller's vector of %d floats", f.custom.Length)
		}
		infos = append(infos, info)
	}
	return infos
}

// A knownFeature is one of those that a DB was opened with.
type knownFeature struct {
	feature.Feature
	number int // in DB.features

	offset int // of a built-in one's value among them all

	custom *Feature
	vector *feature.Vector
}

func (f *knownFeature) attached() bool { return f.custom != nil && f.custom.Extract == nil }

func (f *knownFeature) version() int {
	if f.custom != nil {
		return f.custom.Version
	}
	return builtin.Version
}

// storedName tells apart features that reuse a name for another kind of value.
func (f *knownFeature) storedName() string {
	if f.custom == nil {
		return f.Name()
	}
	return fmt.Sprintf("%s %d %t", f.Name(), f.custom.Length, f.attached())
}

type featureSet []*knownFeature

const maxCustomFeatures = 32

var featureName = regexp.MustCompile(`^[\w.-]+$`)

func newFeatureSet(custom []Feature) (set featureSet, err error) {
	offset := 0
	for _, f := range builtin.All() {
		set = append(set, &knownFeature{Feature: f, number: len(set), offset: offset})
		offset += f.Size()
	}
	for i, f := range custom {
		if _, unknown := set.find(f.Name); unknown == nil || !featureName.MatchString(f.Name) || len(f.Name) > 64 {
			return nil, fmt.Errorf("%w: the feature name %q is taken, or is not 1 to 64 ASCII letters, digits, '.', '_' and '-'", ErrInvalidArgument, f.Name)
		}
		if f.Length < 1 || f.Length > 1<<14 || f.Version < 0 || f.Version > math.MaxInt32 || i >= maxCustomFeatures {
			return nil, fmt.Errorf("%w: feature %q needs a length from 1 to 16384 and a version from 0, and there can be %d features",
				ErrInvalidArgument, f.Name, maxCustomFeatures)
		}
		vector := feature.NewVector(f.Name, f.Length, f.Distance)
		set = append(set, &knownFeature{Feature: vector, number: len(set), custom: &f, vector: vector})
	}
	return set, nil
}

func (set featureSet) find(name string) (*knownFeature, error) {
	if i := slices.IndexFunc(set, func(f *knownFeature) bool { return f.Name() == name }); i >= 0 {
		return set[i], nil
	}
	var names []string
	for _, f := range set {
		names = append(names, f.Name())
	}
	return nil, fmt.Errorf("%w %q; there are %s", ErrUnknownFeature, name, strings.Join(names, ", "))
}

// plain is the set as package index takes it, and setOf the way back.
func (set featureSet) plain() []feature.Feature {
	plain := make([]feature.Feature, len(set))
	for i, f := range set {
		plain[i] = f
	}
	return plain
}

func setOf(plain []feature.Feature) featureSet {
	set := make(featureSet, len(plain))
	for i, f := range plain {
		set[i] = f.(*knownFeature)
	}
	return set
}

// pick returns the set's values from those of all of a DB's features.
func (set featureSet) pick(all [][]byte) [][]byte {
	values := make([][]byte, len(set))
	for i, f := range set {
		values[i] = all[f.number]
	}
	return values
}

// values appends an image's value of each feature to dst.
func (set featureSet) values(dst [][]byte, computed *codec.Features, attached []codec.Named) [][]byte {
	for _, f := range set {
		switch {
		case f.custom == nil:
			dst = append(dst, computed.Builtin[f.offset:][:f.Size()])
		case f.attached():
			dst = append(dst, f.vector.Value(findNamed(attached, f.Name()).Floats))
		default:
			dst = append(dst, f.vector.Value(findNamed(computed.Custom, f.Name()).Floats))
		}
	}
	return dst
}

func findNamed(vectors []codec.Named, name string) codec.Named {
	if i := slices.IndexFunc(vectors, func(v codec.Named) bool { return v.Name == name }); i >= 0 {
		return vectors[i]
	}
	return codec.Named{}
}

func withNamed(vectors []codec.Named, v codec.Named) []codec.Named {
	return append(slices.DeleteFunc(slices.Clone(vectors), func(old codec.Named) bool { return old.Name == v.Name }), v)
}

// lacking reports whether the feature is computed, and not as in these values.
func (f *knownFeature) lacking(computed *codec.Features) bool {
	if f.custom == nil {
		return computed.Version != builtin.Version || len(computed.Builtin) < f.offset+f.Size()
	}
	v := findNamed(computed.Custom, f.Name())
	return !f.attached() && (v.Version != f.custom.Version || len(v.Floats) != f.custom.Length)
}

// complete computes whatever values of the set are lacking. If a caller's feature
// gives a bad one it is left lacking, and the error says so.
func (set featureSet) complete(computed *codec.Features, p *picture) (err error) {
	for _, f := range set {
		if !f.lacking(computed) {
			continue
		}
		if f.custom == nil {
			computed.Version, computed.Builtin = builtin.Version, p.builtin()
			continue
		}
		floats, known := p.custom.Load(f)
		if !known {
			floats = slices.Clone(f.custom.Extract(rasterImage(p.raster)))
			p.custom.Store(f, floats)
		}
		v := codec.Named{Name: f.Name(), Version: f.custom.Version, Floats: floats.([]float32)}
		if bad := f.check(v.Floats); bad != nil {
			v.Floats, err = nil, bad
		}
		computed.Custom = withNamed(computed.Custom, v)
	}
	return err
}

func (f *knownFeature) check(floats []float32) error {
	if len(floats) != f.custom.Length {
		return fmt.Errorf("%w: %q has %d floats, and must have %d", ErrInvalidVector, f.Name(), len(floats), f.custom.Length)
	}
	if i := slices.IndexFunc(floats, func(x float32) bool { return !(max(x, -x) <= math.MaxFloat32) }); i >= 0 {
		return fmt.Errorf("%w: float %d of %q is %v", ErrInvalidVector, i, f.Name(), floats[i])
	}
	return nil
}

// valuesOf checks an image that a caller gave, and returns its value of each of
// the wanted features, and those values that were computed.
func (db *DB) valuesOf(img *Image, wanted featureSet) (values [][]byte, computed codec.Features, err error) {
	computed.Attached = len(img.attached) > 0
	if err := cmp.Or(db.features.checkAttached(img), wanted.complete(&computed, img.picture)); err != nil {
		return nil, computed, err
	}
	return wanted.values(nil, &computed, img.attached), computed, nil
}

// checkAttached passes the vectors that came from the store unseen, so that a DB
// without their feature can still copy an image whole.
func (set featureSet) checkAttached(img *Image) error {
	for _, name := range img.unchecked {
		f, err := set.find(name)
		if err != nil {
			return err
		}
		if !f.attached() {
			return fmt.Errorf("%w: %q is computed, so it takes none", ErrInvalidVector, name)
		}
		if err := f.check(findNamed(img.attached, name).Floats); err != nil {
			return err
		}
	}
	return nil
}

func rasterImage(r *raster.Raster) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, raster.Side, raster.Side))
	for i, luma := range r.Y {
		x, y, alpha := i%raster.Side, i/raster.Side, uint8(255)
		if r.Alpha != nil {
			alpha = r.Alpha[i]
		}
		chroma := y/2*raster.ChromaSide + x/2
		red, green, blue := color.YCbCrToRGB(luma, r.Cb[chroma], r.Cr[chroma])
		img.SetRGBA(x, y, color.RGBA{min(red, alpha), min(green, alpha), min(blue, alpha), alpha})
	}
	return img
}
