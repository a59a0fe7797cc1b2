package content

import (
	"errors"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/plan"
)

// A ValueDecoder is the Decoder of some features' values. Any that a record lacks,
// as it was written without the feature, come from the raster.
type ValueDecoder struct {
	Strict bool // a panic in a caller's Extract is an error, and not merely no value

	reader   Reader
	set      Features
	attached bool // some of the set are

	rasters, attachments *records.Ahead

	// Of the last image.
	computed  codec.Features
	completed bool
	values    [][]byte
}

// Values returns a decoder of some features.
func (r Reader) Values(set Features) *ValueDecoder {
	return &ValueDecoder{
		reader: r, set: set, attached: slices.ContainsFunc(set, (*Feature).Attached),
		rasters: r.Ahead(records.Raster), attachments: r.Ahead(records.Attached),
	}
}

// Kind implements Decoder.
func (d *ValueDecoder) Kind() records.Kind { return records.Features }

// Decode implements Decoder.
func (d *ValueDecoder) Decode(id uint64, record []byte) (m plan.Member, err error) {
	if err := d.computed.Decode(record); err != nil {
		return m, fault.Corrupt("%w", err)
	}
	d.completed = slices.ContainsFunc(d.set, func(f *Feature) bool { return f.lacking(&d.computed) })
	if d.completed {
		if err := d.complete(&records.Entry{Entry: codec.Entry{ID: id}}); err != nil {
			return m, err
		}
	}
	return d.member(id)
}

// Completed returns the last record decoded with the values that it lacked, or
// nil if it lacked none.
func (d *ValueDecoder) Completed() []byte {
	if !d.completed {
		return nil
	}
	return d.computed.Append(nil)
}

// Derive implements Decoder.
func (d *ValueDecoder) Derive(e *records.Entry) (plan.Member, error) {
	d.computed = codec.Features{Seed: codec.Seed(e.Key), Attached: e.Has(records.Attached)}
	if err := d.complete(e); err != nil {
		return plan.Member{}, err
	}
	return d.member(e.ID)
}

func (d *ValueDecoder) complete(e *records.Entry) error {
	var raster records.Found
	raster.Body, raster.Damage = d.rasters.Read(e.ID)
	p, err := d.reader.LabelledPicture(records.Labelled{Entry: e, Raster: &raster})
	if err != nil {
		return err
	}
	failure := d.set.Complete(&d.computed, p)
	if d.Strict && errors.Is(failure, errPanicked) {
		return failure
	}
	if failure != nil {
		d.set[len(d.set)-1].Failure.Note(failure) // only a custom feature fails, and those come last
	}
	return nil // a bad value is no value
}

func (d *ValueDecoder) member(id uint64) (plan.Member, error) {
	var attached []codec.Named
	if d.attached && d.computed.Attached {
		record, err := d.attachments.Read(id)
		if err != nil {
			return plan.Member{}, err
		}
		attached, err = codec.DecodeNamed(record)
		if err != nil {
			return plan.Member{}, fault.Corrupt("%w", err)
		}
	}
	d.values = d.set.appendValues(d.values[:0], &d.computed, attached)
	return plan.Member{ID: id, Hash: d.computed.Seed, Values: d.values}, nil
}
