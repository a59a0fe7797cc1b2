package db

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index/plan"
)

// A rowReader reads the values of some features from one snapshot. Any that a
// record lacks, as it was written without the feature, come from the raster.
type rowReader struct {
	db       *DB
	records  store.Snapshot
	set      featureSet
	attached bool // some of the set are

	key       string
	computed  codec.Features
	completed bool // the last record lacked something
	values    [][]byte
}

func (db *DB) newRowReader(records store.Snapshot, set featureSet) *rowReader {
	return &rowReader{db: db, records: records, set: set, attached: slices.ContainsFunc(set, (*knownFeature).attached)}
}

func (r *rowReader) kind() store.Kind { return store.Features }

// decode returns values that are valid until the next call.
func (r *rowReader) decode(id uint64, record []byte) (m plan.Member, err error) {
	if r.key, record, err = codec.DecodeKeyed(record); err != nil {
		return m, corrupt(err)
	}
	if err := r.computed.Decode(record); err != nil {
		return m, corrupt(err)
	}
	r.completed = slices.ContainsFunc(r.set, func(f *knownFeature) bool { return f.lacking(&r.computed) })
	if r.completed {
		p, err := r.db.readPicture(r.records, &store.Entry{Key: r.key, Entry: codec.Entry{ID: id}})
		if err != nil {
			return m, err
		}
		_ = r.set.complete(&r.computed, p) // a bad value is no value
	}
	return r.member(id)
}

func (r *rowReader) derive(e *store.Entry) (plan.Member, error) {
	p, err := r.db.readPicture(r.records, e)
	if err != nil {
		return plan.Member{}, err
	}
	r.key, r.computed = e.Key, codec.Features{Attached: e.Stored.Attached > 0}
	_ = r.set.complete(&r.computed, p) // a bad value is no value
	return r.member(e.ID)
}

func (r *rowReader) member(id uint64) (plan.Member, error) {
	var attached []codec.Named
	if r.attached && r.computed.Attached {
		record, err := r.records.Read(store.Attached, id)
		if err != nil {
			return plan.Member{}, err
		}
		if attached, err = codec.DecodeNamed(record); err != nil {
			return plan.Member{}, corrupt(err)
		}
	}
	r.values = r.set.values(r.values[:0], &r.computed, attached)
	return plan.Member{ID: id, Hash: xxhash.Sum64String(r.key), Values: r.values}, nil
}
