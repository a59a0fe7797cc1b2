package db

import (
	"errors"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

const signatureSize = len(feature.Signature{})

// A basis has the number by which stored vectors name it: that of the commit
// that stored it, or 0 for the fixed one.
type basis struct {
	id uint64
	*index.Basis
}

func fixedBasis() *basis { return &basis{0, index.Fixed()} }

func storedBasis(records store.Snapshot, id uint64) (*basis, error) {
	if id == 0 {
		return fixedBasis(), nil
	}
	body, err := records.Read(store.Basis, id)
	if err != nil {
		return nil, err
	}
	images, err := codec.DecodeBasis(body)
	if err != nil {
		return nil, corrupt(err)
	}
	b, err := axial.NewBasis(images)
	if err != nil || b.Size() != len(images) || len(images[0]) != signatureSize {
		return nil, corrupt(axial.ErrBasis)
	}
	return &basis{id, &index.Basis{Basis: b}}, nil
}

// readBasis falls back on the fixed basis, as no answer depends on which it is.
func readBasis(records store.Snapshot, id uint64) *basis {
	b, err := storedBasis(records, id)
	if err != nil {
		return fixedBasis()
	}
	return b
}

// A vector is an image's rows for the columns, and their record.
type vector struct {
	index.Image
	record []byte
}

func newVector(signatures []feature.Signature, b *basis) *vector {
	v := codec.Vector{Version: feature.Version, Basis: b.id, Coefficients: b.Coefficients(signatures)}
	for i := range signatures {
		v.Signatures = append(v.Signatures, signatures[i][:]...)
	}
	return &vector{index.Image{Signatures: signatures, Basis: b.Basis, Coefficients: v.Coefficients}, v.Append(nil)}
}

func (p *picture) vectorIn(b *basis) *vector {
	v := p.vector.Load()
	if v == nil || v.Basis != b.Basis {
		v = newVector(p.signatures(), b)
		p.vector.Store(v)
	}
	return v
}

// withID returns the rows as the columns take them.
func (v *vector) withID(id uint64) index.Image {
	img := v.Image
	img.ID = id
	return img
}

// A vectorReader decodes the vectors of one snapshot.
type vectorReader struct {
	db         *DB
	records    store.Snapshot
	bases      map[uint64]*basis
	vector     codec.Vector
	signatures []feature.Signature
}

func (db *DB) newVectorReader(records store.Snapshot) *vectorReader {
	current := db.basis.Load()
	return &vectorReader{db: db, records: records, bases: map[uint64]*basis{current.id: current}}
}

var errVector = corrupt(errors.New("the vector is not one that this release makes"))

// decode returns rows that are valid until the next call.
func (r *vectorReader) decode(id uint64, record []byte) (index.Image, error) {
	v := &r.vector
	if v.Decode(record) != nil || v.Version != feature.Version || len(v.Signatures) == 0 || len(v.Signatures)%signatureSize != 0 {
		return index.Image{}, errVector
	}
	r.signatures = r.signatures[:0]
	for s := range slices.Chunk(v.Signatures, signatureSize) {
		r.signatures = append(r.signatures, feature.Signature(s))
	}
	b := r.bases[v.Basis]
	if b == nil {
		b = readBasis(r.records, v.Basis)
		r.bases[v.Basis] = b
	}
	img := index.Image{ID: id, Signatures: r.signatures, Basis: b.Basis, Coefficients: v.Coefficients}
	if b.id != v.Basis {
		img.Coefficients = b.Coefficients(img.Signatures)
	}
	if len(img.Coefficients) != len(img.Signatures)*b.Width() {
		return index.Image{}, errVector
	}
	return img, nil
}

func (r *vectorReader) kind() store.Kind { return store.Vector }

func (r *vectorReader) derive(e *store.Entry) (index.Image, error) {
	p, err := r.db.readPicture(r.records, e)
	if err != nil {
		return index.Image{}, err
	}
	return p.vectorIn(r.db.basis.Load()).withID(e.ID), nil
}
