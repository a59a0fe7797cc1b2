package db

import (
	"fmt"
	"image"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

// A Feature is a caller's own aspect of an image, for use in a [Model] like the
// built-in ones. List it in [Options] whenever the store is opened to search by
// it. A store opened without it keeps its values.
//
// Its functions must depend on their arguments alone, must not change them, and
// are called from several goroutines. If one panics, or gives a value that it must not,
// the call that needed it returns [ErrInvalidVector], and background work logs it.
type Feature struct {
	Name   string // up to 64 ASCII letters, digits, '.', '_' and '-'
	Length int    // floats in a value, up to 16,384

	// Version is to be raised when Length, Extract or Distance changes. Computed
	// values are then made again.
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
	return each(db.set.Features, func(f *content.Feature) FeatureInfo {
		if f.Custom != nil {
			return FeatureInfo{f.Name(), fmt.Sprintf("the caller's vector of %d floats", f.Custom.Length), f.Size()}
		}
		return FeatureInfo{f.Name(), builtin.Description(f.Name()), f.Size()}
	})
}
