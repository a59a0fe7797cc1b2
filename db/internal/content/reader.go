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
	key, packed, err := codec.DecodeKeyed(record.Body)
	if err != nil || key != "" && e.Key != "" && key != e.Key {
		return nil, fault.Corrupt("the raster is another key's")
	}
	return packed, nil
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

// Picture reads an image's picture, without its holdings. Of the entry, only the ID is required.
func (r Reader) Picture(e *records.Entry) (*Picture, error) {
	return r.LabelledPicture(records.Labelled{Entry: e})
}

// LabelledPicture is Picture for an image whose raster may have been read ahead.
func (r Reader) LabelledPicture(image records.Labelled) (*Picture, error) {
	var record records.Found
	if image.Raster != nil {
		record.Body, record.Damage = image.Raster.Required(records.Raster)
	} else {
		record.Body, record.Damage = r.Read(records.Raster, image.ID)
	}
	packed, err := r.soundRaster(image.Entry, record)
	if err != nil {
		return nil, err
	}
	p, err := unpack(packed, image.Size)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	return p, nil
}

func (r Reader) soundRaster(e *records.Entry, record records.Found) ([]byte, error) {
	packed, err := unkeyRaster(e, record)
	if err != nil {
		return r.mendRaster(e, err)
	}
	return packed, nil
}

// Primary reads a plain value, or all of an image that cannot be derived, and decodes
// none of it.
func (r Reader) Primary(e *records.Entry) (item *codec.BackupItem, err error) {
	if e.Space == records.Images {
		return r.primary(e, records.File)
	}
	item = &codec.BackupItem{Space: int(e.Space), Key: e.Key}
	item.Body, err = r.Value(e)
	return item, err
}

// primary reads the file only if its kind is given.
func (r Reader) primary(e *records.Entry, kinds ...records.Kind) (*codec.BackupItem, error) {
	parts, err := r.Parts(e, append(kinds, records.Raster, records.Holdings, records.Local, records.Metadata, records.Attached)...)
	if err != nil {
		return nil, err
	}
	packed, err := r.soundRaster(e, parts[records.Raster])
	file, metadata, attached := parts[records.File], parts[records.Metadata], parts[records.Attached]
	return &codec.BackupItem{
		Key: e.Key, Size: e.Size, ModTime: e.ModTime, Body: file.Body, Raster: packed,
		Metadata: metadata.Body, Attached: attached.Body,
		Holdings: parts[records.Holdings].Body, // if they are damaged, they are not known
		Local:    parts[records.Local].Body,    // and these are made again
	}, cmp.Or(file.Damage, err, metadata.Damage, attached.Damage)
}

// Image reads a whole image.
func (r Reader) Image(e *records.Entry) (*Image, error) {
	return assembleStored(r.primary(e, records.File))
}

// WithoutFile reads all of an image but its file.
func (r Reader) WithoutFile(e *records.Entry) (*Image, error) { return assembleStored(r.primary(e)) }

func assembleStored(parts *codec.BackupItem, err error) (*Image, error) {
	if err != nil {
		return nil, err
	}
	img, err := Assemble(parts)
	if err != nil {
		return nil, fault.Corrupt("%w", err)
	}
	return img, nil
}
