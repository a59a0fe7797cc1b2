package content

import (
	"cmp"
	"context"
	"sync/atomic"
	"weak"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/local"
)

// The local features of an image are those that are stored with it. If it has none, they
// are those of its file, and if it has no file that this program can decode, of its raster.

// original returns the image's file if that is at hand, kept or not.
func (img *Image) original() []byte {
	if img.File != nil {
		return img.File
	}
	return img.Unkept
}

// StoredLocal returns the features that the image carries, or nil.
func (img *Image) StoredLocal() *local.Features {
	features, _ := local.DecodeFeatures(img.Local)
	return features
}

// LocalFeatures returns an image's local features. It fails only if the context ends.
func (w *Workshop) LocalFeatures(ctx context.Context, img *Image) (*local.Features, error) {
	if features := img.StoredLocal(); features != nil {
		return features, nil
	}
	picture, err := w.viewIfAny(ctx, img, local.StoredView)
	if err != nil {
		return nil, err
	}
	if picture == nil {
		return local.ExtractRaster(img.Raster), nil
	}
	return local.Extract(picture), nil
}

// AddLocal makes an image carry its local features.
func (w *Workshop) AddLocal(ctx context.Context, img *Image) error {
	features, err := w.LocalFeatures(ctx, img)
	if err == nil {
		img.Local = features.Append(nil)
	}
	return err
}

// A recentQuery spares a transaction that runs again the making of its query. It is
// held weakly, as it takes a megabyte.
type recentQuery struct {
	query             weak.Pointer[local.Query]
	fromFile, mirrors bool
}

type queryCache = atomic.Pointer[recentQuery]

// LocalQuery returns an image as a query for partial copies: from its file if that is
// at hand, and else from its raster. It fails only if the context ends.
func (w *Workshop) LocalQuery(ctx context.Context, img *Image, mirrors bool) (*local.Query, error) {
	fromFile := img.original() != nil
	if recent := img.partial.Load(); recent != nil && recent.fromFile == fromFile && recent.mirrors == mirrors {
		if query := recent.query.Value(); query != nil {
			return query, nil
		}
	}
	picture, err := w.viewIfAny(ctx, img, local.QueryView)
	if err != nil {
		return nil, err
	}
	var query *local.Query
	if picture == nil {
		query = local.NewRasterQuery(img.Raster, mirrors)
	} else {
		query = local.NewQuery(picture, mirrors)
	}
	img.partial.Store(&recentQuery{weak.Make(query), fromFile, mirrors})
	return query, nil
}

// viewIfAny returns nil if the file is not at hand, or this program cannot decode it.
func (w *Workshop) viewIfAny(ctx context.Context, img *Image, viewOf func(width, height int) raster.View) (*raster.Picture, error) {
	if img.original() == nil {
		return nil, nil
	}
	picture, _ := w.view(ctx, img.original(), viewOf(img.Raster.Width, img.Raster.Height))
	return picture, ctx.Err()
}

// LocalFeatures makes the local features of a stored image whose entry lists none that
// can be used. A damaged file counts as none.
func (r Reader) LocalFeatures(e *records.Entry) (*local.Features, error) {
	picture, err := r.Picture(e)
	if err != nil {
		return nil, err
	}
	file, err := r.Part(e, records.File)
	if err := cmp.Or(fault.Ignore(err, fault.ErrCorrupt), r.Context().Err()); err != nil {
		return nil, err
	}
	return r.Workshop.LocalFeatures(r.Context(), &Image{Picture: picture, File: file})
}
