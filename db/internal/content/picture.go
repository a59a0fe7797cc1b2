package content

import (
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

// A Picture is a raster and what is derived from it, each part on first use. It
// is safe for concurrent use.
type Picture struct {
	Raster   *raster.Raster
	Size     int    // of the file
	Holdings []byte // what else the file holds, encoded; nil if that is not known

	Packed     func() []byte // the raster's record
	Signatures func() []feature.Signature
	Builtin    func() []byte // the values of the built-in features

	custom  sync.Map // from a *Feature to its []float32
	partial queryCache
	vector  atomic.Pointer[Vector]
	upright func() *feature.Query
	turned  func() *feature.Query
}

// packedSize is enough for the record of most rasters.
const packedSize = 12 << 10

// NewPicture takes a raster and the size of its file.
func NewPicture(r *raster.Raster, size int) *Picture {
	return &Picture{
		Raster:     r,
		Size:       size,
		Packed:     sync.OnceValue(func() []byte { return codec.AppendRaster(make([]byte, 0, packedSize), r) }),
		Signatures: sync.OnceValue(func() []feature.Signature { return feature.Signatures(r) }),
		Builtin:    sync.OnceValue(func() []byte { return builtin.Extract(r) }),
		upright:    sync.OnceValue(func() *feature.Query { return feature.NewQuery(r, false) }),
		turned:     sync.OnceValue(func() *feature.Query { return feature.NewQuery(r, true) }),
	}
}

func unpack(packed []byte, size int) (*Picture, error) {
	r, err := codec.DecodeRaster(packed)
	if err != nil {
		return nil, err
	}
	p := NewPicture(r, size)
	p.Packed = func() []byte { return packed }
	return p, nil
}

// Stale is as for an entry.
func (p *Picture) Stale() bool { return p.Raster.Version != raster.Version }

// Query returns the picture as a query for its copies.
func (p *Picture) Query(anyOrientation bool) *feature.Query {
	if anyOrientation {
		return p.turned()
	}
	return p.upright()
}
