package content

import (
	"cmp"
	"errors"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A Reader reads images from the records at one point.
type Reader struct {
	records.Reader
	Workshop *Workshop // for decoding a stored file
}

// A Decoder makes a T of an image from one of its derived records or, if that is
// damaged, from its raster. A T is valid until the next.
type Decoder[T any] interface {
	Kind() records.Kind
	Decode(id uint64, record []byte) (T, error)
	Derive(e *records.Entry) (T, error)
}

// Decode reads and decodes an image's derived record.
func Decode[T any](r Reader, d Decoder[T], id uint64) (T, error) {
	record, err := r.Read(d.Kind(), id)
	if err != nil {
		return *new(T), err
	}
	return d.Decode(id, record)
}

// StoredRaster returns an image's packed raster from its record.
func (r Reader) StoredRaster(e *records.Entry) ([]byte, error) {
	body, err := r.Read(records.Raster, e.ID)
	return unkeyRaster(e, records.Found{Body: body, Damage: err})
}

func unkeyRaster(e *records.Entry, record records.Found) ([]byte, error) {
	if record.Damage != nil {
		return nil, record.Damage
	}
	key, packed, err := records.Unkeyed(record.Body)
	if err == nil && key != e.Key {
		return nil, fault.Corrupt("the raster is another key's")
	}
	return packed, err
}

// mendRaster makes a damaged raster again from the file, if that is stored.
func (r Reader) mendRaster(e *records.Entry, damage error) ([]byte, error) {
	if !errors.Is(damage, fault.ErrCorrupt) {
		return nil, damage
	}
	file, err := r.Part(e, records.File)
	if file == nil || err != nil {
		return nil, damage
	}
	made, err := r.Workshop.Decode(r.Context(), file)
	if err != nil {
		return nil, cmp.Or(r.Context().Err(), damage)
	}
	return made.Packed(), nil
}

// Picture reads an image's picture.
func (r Reader) Picture(e *records.Entry) (*Picture, error) {
	packed, err := r.StoredRaster(e)
	if err != nil {
		packed, err = r.mendRaster(e, err)
	}
	if err != nil {
		return nil, err
	}
	p, err := unpack(packed, e.Size)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	return p, nil
}

// Primary reads all of an image that cannot be derived, and decodes none of it.
func (r Reader) Primary(e *records.Entry) (*codec.BackupImage, error) {
	parts, err := r.Parts(e, records.File, records.Raster, records.Metadata, records.Attached)
	if err != nil {
		return nil, err
	}
	packed, err := unkeyRaster(e, parts[records.Raster])
	if err != nil {
		packed, err = r.mendRaster(e, err)
	}
	file, metadata, attached := parts[records.File], parts[records.Metadata], parts[records.Attached]
	return &codec.BackupImage{
		Key: e.Key, Size: e.Size, ModTime: e.ModTime,
		File: file.Body, Raster: packed, Metadata: metadata.Body, Attached: attached.Body,
	}, cmp.Or(file.Damage, err, metadata.Damage, attached.Damage)
}

// Image reads a whole image.
func (r Reader) Image(e *records.Entry) (*Image, error) {
	parts, err := r.Primary(e)
	if err != nil {
		return nil, err
	}
	img, err := Assemble(parts)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	return img, nil
}
