package content

import (
	"errors"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

const signatureSize = len(feature.Signature{})

// A Basis has the number by which stored vectors name it: that of the commit
// that stored it, or 0 for the fixed one.
type Basis struct {
	ID uint64
	*index.Basis
}

// FixedBasis returns the basis of a store that has not been trained.
func FixedBasis() *Basis { return &Basis{0, index.Fixed()} }

// StoredBasis reads a basis.
func (r Reader) StoredBasis(id uint64) (*Basis, error) {
	if id == 0 {
		return FixedBasis(), nil
	}
	body, err := r.Read(records.Basis, id)
	if err != nil {
		return nil, err
	}
	return DecodeBasis(id, body)
}

// DecodeBasis decodes the record of a basis. The fixed one needs none.
func DecodeBasis(id uint64, body []byte) (*Basis, error) {
	if id == 0 {
		return FixedBasis(), nil
	}
	images, err := codec.DecodeBasis(body)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	b, err := axial.NewBasis(images)
	if err != nil || b.Size() != len(images) || len(images[0]) != signatureSize {
		return nil, fault.Corrupt("%w", axial.ErrBasis)
	}
	return &Basis{id, &index.Basis{Basis: b}}, nil
}

// BasisOrFixed falls back on the fixed basis if one is damaged, as no answer
// depends on which it is.
func (r Reader) BasisOrFixed(id uint64) (*Basis, error) {
	b, err := r.StoredBasis(id)
	if errors.Is(err, fault.ErrCorrupt) {
		return FixedBasis(), nil
	}
	return b, err
}

// A Vector is an image's rows for the columns, and their record.
type Vector struct {
	index.Image
	Record []byte
}

// NewVector projects signatures on a basis.
func NewVector(signatures []feature.Signature, b *Basis) *Vector {
	v := codec.Vector{Version: feature.Version, Basis: b.ID, Coefficients: b.Coefficients(signatures)}
	for i := range signatures {
		v.Signatures = append(v.Signatures, signatures[i][:]...)
	}
	return &Vector{index.Image{Signatures: signatures, Basis: b.Basis, Coefficients: v.Coefficients}, v.Append(nil)}
}

// VectorIn returns the picture's vector in a basis.
func (p *Picture) VectorIn(b *Basis) *Vector {
	v := p.vector.Load()
	if v == nil || v.Basis != b.Basis {
		v = NewVector(p.Signatures(), b)
		p.vector.Store(v)
	}
	return v
}

// WithID returns the rows as the columns take them.
func (v *Vector) WithID(id uint64) index.Image {
	rows := v.Image
	rows.ID = id
	return rows
}

// A VectorDecoder is the Decoder of vectors.
type VectorDecoder struct {
	reader     Reader
	current    *Basis
	bases      map[uint64]*Basis
	vector     codec.Vector
	signatures []feature.Signature
}

// Vectors returns a decoder, given the basis of the reader's head.
func (r Reader) Vectors(current *Basis) *VectorDecoder {
	return &VectorDecoder{reader: r, current: current, bases: map[uint64]*Basis{current.ID: current}}
}

var errVector = fault.Corrupt("the vector is malformed")

// Kind implements Decoder.
func (d *VectorDecoder) Kind() records.Kind { return records.Vector }

// Decode implements Decoder.
func (d *VectorDecoder) Decode(id uint64, record []byte) (index.Image, error) {
	v := &d.vector
	if v.Decode(record) != nil {
		return index.Image{}, errVector
	}
	if v.Version != feature.Version { // outdated, until an upgrade has written the image again
		v.Basis = d.current.ID
		return d.Derive(&records.Entry{Entry: codec.Entry{ID: id}})
	}
	if len(v.Signatures) == 0 || len(v.Signatures)%signatureSize != 0 {
		return index.Image{}, errVector
	}
	d.signatures = d.signatures[:0]
	for s := range slices.Chunk(v.Signatures, signatureSize) {
		d.signatures = append(d.signatures, feature.Signature(s))
	}
	b, err := d.basis(v.Basis)
	if err != nil {
		return index.Image{}, err
	}
	rows := index.Image{ID: id, Signatures: d.signatures, Basis: b.Basis, Coefficients: v.Coefficients}
	if b.ID != v.Basis {
		rows.Coefficients = b.Coefficients(rows.Signatures)
	}
	if len(rows.Coefficients) != len(rows.Signatures)*b.Width() {
		return index.Image{}, errVector
	}
	return rows, nil
}

func (d *VectorDecoder) basis(id uint64) (*Basis, error) {
	if b, ok := d.bases[id]; ok {
		return b, nil
	}
	b, err := d.reader.BasisOrFixed(id)
	if err == nil {
		d.bases[id] = b
	}
	return b, err
}

// WasCurrent reports whether the last rows decoded are in the current basis.
func (d *VectorDecoder) WasCurrent() bool { return d.vector.Basis == d.current.ID }

// Derive implements Decoder.
func (d *VectorDecoder) Derive(e *records.Entry) (index.Image, error) {
	p, err := d.reader.Picture(e)
	if err != nil {
		return index.Image{}, err
	}
	return p.VectorIn(d.current).WithID(e.ID), nil
}
