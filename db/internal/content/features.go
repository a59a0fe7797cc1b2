package content

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/vector"
)

// A Custom feature is a caller's own: see db.Feature.
type Custom struct {
	Name     string
	Length   int
	Version  int
	Extract  func(picture image.Image) []float32
	Distance func(a, b []float32) float64
}

// A Feature is one of those that a store was opened with.
type Feature struct {
	feature.Feature
	Number int     // among all of the store's features
	Custom *Custom // nil if it is built in

	offset  int // of a built-in one's value among them all
	vector  *vector.Feature
	Failure *Failure // of a custom one, in work that goes on regardless
}

// Attached reports whether the feature's values come from the caller.
func (f *Feature) Attached() bool { return f.Custom != nil && f.Custom.Extract == nil }

// Cosine is as for vector.Feature.
func (f *Feature) Cosine() *vector.Feature { return f.vector.Cosine() }

// Version changes when the feature's values or distances do.
func (f *Feature) Version() int {
	if f.Custom != nil {
		return f.Custom.Version
	}
	return builtin.Version
}

// StoredName tells apart features that reuse a name for another kind of value.
func (f *Feature) StoredName() string {
	if f.Custom == nil {
		return f.Name()
	}
	return fmt.Sprintf("%s %d %t", f.Name(), f.Custom.Length, f.Attached())
}

// Check fails unless the floats can be a value of a custom feature.
func (f *Feature) Check(floats []float32) error {
	if len(floats) != f.Custom.Length {
		return fmt.Errorf("%w: %q has %d floats, and must have %d", fault.ErrInvalidVector, f.Name(), len(floats), f.Custom.Length)
	}
	for i, x := range floats {
		if finite := max(x, -x) <= math.MaxFloat32; !finite {
			return fmt.Errorf("%w: float %d of %q is %v", fault.ErrInvalidVector, i, f.Name(), x)
		}
	}
	return nil
}

// lacking reports whether the feature is computed, and not as in these values.
func (f *Feature) lacking(computed *codec.Features) bool {
	if f.Custom == nil {
		return computed.Version != builtin.Version || len(computed.Builtin) < f.offset+f.Size()
	}
	v := FindNamed(computed.Custom, f.Name())
	return !f.Attached() && (v.Version != f.Custom.Version || len(v.Floats) != f.Custom.Length)
}

// Features are some of a store's features.
type Features []*Feature

// The limits on custom features.
const (
	maxCustom = 32
	maxLength = 1 << 14
)

var featureName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// Builtin returns the built-in features.
func Builtin() (all Features) {
	offset := 0
	for _, f := range builtin.All() {
		all = append(all, &Feature{Feature: f, Number: len(all), offset: offset})
		offset += f.Size()
	}
	return all
}

// NewFeatures returns the built-in features, and then the caller's.
func NewFeatures(custom []Custom) (Features, error) {
	all := Builtin()
	for i, c := range custom {
		_, unknown := all.Find(c.Name)
		if unknown == nil || !featureName.MatchString(c.Name) {
			return nil, fmt.Errorf("%w: the feature name %q is taken, or is not 1 to 64 ASCII letters, digits, '.', '_' and '-'",
				fault.ErrInvalidArgument, c.Name)
		}
		if c.Length < 1 || c.Length > maxLength || c.Version < 0 || c.Version > math.MaxInt32 || i >= maxCustom {
			return nil, fmt.Errorf("%w: feature %q needs a length from 1 to %d and a version from 0, and there can be %d features",
				fault.ErrInvalidArgument, c.Name, maxLength, maxCustom)
		}
		all = append(all, newCustom(&c, len(all), new(Failure)))
	}
	return all, nil
}

// Find returns the feature with a name, or an error that lists them all.
func (set Features) Find(name string) (*Feature, error) {
	for _, f := range set {
		if f.Name() == name {
			return f, nil
		}
	}
	var names []string
	for _, f := range set {
		names = append(names, f.Name())
	}
	return nil, fmt.Errorf("%w %q; there are %s", fault.ErrUnknownFeature, name, strings.Join(names, ", "))
}

// Where returns the features for which keep is true.
func (set Features) Where(keep func(*Feature) bool) Features {
	return slices.DeleteFunc(slices.Clone(set), func(f *Feature) bool { return !keep(f) })
}

// HasCustom reports whether any feature is the caller's.
func (set Features) HasCustom() bool {
	return slices.ContainsFunc(set, func(f *Feature) bool { return f.Custom != nil })
}

// Fingerprint is the same for sets with the same custom features, and 0 if there are none.
func (set Features) Fingerprint() (sum uint64) {
	for _, f := range set {
		if f.Custom != nil {
			sum += xxhash.Sum64String(fmt.Sprint(f.StoredName(), " ", f.Version()))
		}
	}
	return sum
}

// Plain is the set as package index takes it.
func (set Features) Plain() []feature.Feature {
	plain := make([]feature.Feature, len(set))
	for i, f := range set {
		plain[i] = f
	}
	return plain
}

// Pick returns the set's values from those of all of a store's features.
func (set Features) Pick(all [][]byte) [][]byte {
	values := make([][]byte, len(set))
	for i, f := range set {
		values[i] = all[f.Number]
	}
	return values
}

// Values returns an image's value of each feature, and those that were computed.
func (set Features) Values(img *Image) (values [][]byte, computed codec.Features, err error) {
	computed.Attached = len(img.Attached) > 0
	if err := set.Complete(&computed, img.Picture); err != nil {
		return nil, computed, err
	}
	return set.appendValues(nil, &computed, img.Attached), computed, nil
}

func (set Features) appendValues(dst [][]byte, computed *codec.Features, attached []codec.Named) [][]byte {
	for _, f := range set {
		switch {
		case f.Custom == nil:
			dst = append(dst, computed.Builtin[f.offset:][:f.Size()])
		case f.Attached():
			dst = append(dst, f.vector.Value(FindNamed(attached, f.Name()).Floats))
		default:
			dst = append(dst, f.vector.Value(FindNamed(computed.Custom, f.Name()).Floats))
		}
	}
	return dst
}

// Complete computes whatever values of the set are lacking. If a caller's feature
// gives a bad one it is left lacking, and the error says so.
func (set Features) Complete(computed *codec.Features, p *Picture) (err error) {
	for _, f := range set {
		if !f.lacking(computed) {
			continue
		}
		if f.Custom == nil {
			computed.Version = builtin.Version
			computed.Builtin = p.Builtin()
			continue
		}
		floats, bad := f.extract(p)
		err = cmp.Or(err, bad)
		computed.Custom = withNamed(computed.Custom, codec.Named{Name: f.Name(), Version: f.Custom.Version, Floats: floats})
	}
	return err
}

// CheckAttached checks the vectors that the caller attached. Those that came from
// a store pass unseen, so that a program without their feature can still copy an
// image whole.
func (set Features) CheckAttached(img *Image) error {
	for _, name := range img.Unchecked {
		f, err := set.Find(name)
		if err != nil {
			return err
		}
		if !f.Attached() {
			return fmt.Errorf("%w: %q is computed, so it takes none", fault.ErrInvalidVector, name)
		}
		if err := f.Check(FindNamed(img.Attached, name).Floats); err != nil {
			return err
		}
	}
	return nil
}
