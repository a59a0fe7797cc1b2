// Package verify finds the damage in a store, and mends what is derived.
package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/local"
)

// A Report is db.Report.
type Report struct {
	Images, Values int
	Damage         []Damage
}

// Damage is db.Damage.
type Damage struct {
	Key     string
	Err     error
	Derived bool
	Value   bool
}

// Err sorts the damage by key and sums it up. It is nil if there is none.
func (r *Report) Err() error {
	if len(r.Damage) == 0 {
		return nil
	}
	slices.SortStableFunc(r.Damage, func(a, b Damage) int { return strings.Compare(a.Key, b.Key) })
	err := r.Damage[0].Err
	if key := r.Damage[0].Key; key != "" {
		err = fault.OfKey(key, err)
	}
	if len(r.Damage) > 1 {
		return fmt.Errorf("%w (and %d more)", err, len(r.Damage)-1)
	}
	return err
}

// Add counts an entry as sound, or notes its damage. The entry is nil if the damage is no
// one key's.
func (r *Report) Add(e *records.Entry, damage error) {
	switch {
	case e == nil:
		repeated := slices.ContainsFunc(r.Damage, func(d Damage) bool { return d.Key == "" && errors.Is(damage, d.Err) })
		if damage != nil && !repeated {
			r.Damage = append(r.Damage, Damage{Err: damage})
		}
	case damage != nil:
		r.Damage = append(r.Damage, Damage{Key: e.Key, Err: damage, Value: e.Space != records.Images})
	case e.Space == records.Images:
		r.Images++
	case e.Space == records.Values:
		r.Values++
	}
}

// note records damage, and returns any other error.
func (r *Report) note(d Damage) error {
	if !errors.Is(d.Err, fault.ErrCorrupt) {
		return d.Err
	}
	r.Damage = append(r.Damage, d)
	return nil
}

// Verify is db.DB.Verify.
func Verify(ctx context.Context, set *derived.Set) (report Report, err error) {
	err = set.View(ctx, func(s *commit.Snapshot) error {
		if err := report.note(Damage{Err: set.Check(ctx)}); err != nil {
			return err
		}
		_, damage := s.Reader(ctx).StoredBasis(s.Head.Basis)
		if err := report.note(Damage{Err: damage, Derived: true}); err != nil {
			return err
		}
		if err := images(ctx, s, &report); err != nil {
			return err
		}
		if err := values(ctx, s, &report); err != nil || len(report.Damage) > 0 {
			return err
		}
		for _, f := range set.Followers() {
			if err := report.note(Damage{Err: f.Verify(ctx, s), Derived: true}); err != nil {
				return err
			}
		}
		return nil
	})
	return report, cmp.Or(err, report.Err())
}

func values(ctx context.Context, s *commit.Snapshot, report *Report) error {
	reader := s.Reader(ctx)
	for _, space := range []records.Space{records.Values, records.Declarations} {
		for e, err := range reader.EntriesIn(records.Range{Space: space}) {
			if err == nil {
				_, err = reader.Value(e)
			}
			if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
				return err
			}
			report.Add(e, err)
		}
	}
	if len(report.Damage) > 0 {
		return nil
	}
	return report.note(Damage{Err: reader.CheckValues(s.Head)})
}

// images checks each image, on every core.
func images(ctx context.Context, s *commit.Snapshot, report *Report) error {
	var reportLock sync.Mutex
	note := func(d Damage) error {
		reportLock.Lock()
		defer reportLock.Unlock()
		if d.Err == nil {
			report.Images++
		}
		return report.note(d)
	}
	workers, workersCtx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	reader := s.Reader(workersCtx)
	decoders := sync.Pool{New: func() any { return reader.Vectors(s.Basis) }}
	var census records.Census
	for e, err := range reader.Entries("") {
		if e != nil {
			census.Add(e.ID)
		}
		workers.Go(func() error {
			if err != nil {
				return note(Damage{Key: cmp.Or(e, new(records.Entry)).Key, Err: err})
			}
			decoder := decoders.Get().(*content.VectorDecoder)
			defer decoders.Put(decoder)
			return note(image(reader, e, decoder))
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return report.note(Damage{Err: census.Check(s.Head.Mark)})
}

func image(reader content.Reader, e *records.Entry, decoder *content.VectorDecoder) Damage {
	img, err := reader.Image(e)
	if err == nil && img.File != nil && sha256.Sum256(img.File) != img.Raster.Hash {
		err = fault.Corrupt("the file does not have its hash")
	}
	if err != nil {
		return Damage{Key: e.Key, Err: err}
	}
	if img.File != nil { // from which the raster may just have been made
		if _, err := reader.StoredRaster(e); err != nil {
			return Damage{Key: e.Key, Err: err, Derived: true}
		}
	}
	rows, err := content.Decode(reader, decoder, e.ID)
	if err == nil && (!slices.Equal(rows.Signatures, img.Signatures()) || !derived.CoefficientsFit(rows)) {
		err = fault.Corrupt("the vector does not fit the raster")
	}
	if err == nil && e.Has(records.Holdings) && img.Holdings == nil {
		err = fault.Corrupt("%s is damaged", records.Holdings)
	}
	if _, unread := local.DecodeFeatures(img.Local); err == nil && e.Has(records.Local) && errors.Is(unread, local.ErrMalformed) {
		err = fault.Corrupt("%s is damaged", records.Local)
	}
	return Damage{Key: e.Key, Err: cmp.Or(err, features(reader, e, img.Picture), reader.CheckLabel(e)), Derived: true}
}

// features passes values that are lacking, which are computed when needed.
func features(reader content.Reader, e *records.Entry, p *content.Picture) error {
	body, err := reader.Read(records.Features, e.ID)
	if err != nil {
		return err
	}
	var f codec.Features
	sound := f.Decode(body) == nil && (f.Key == "" || f.Key == e.Key) && f.Attached == e.Has(records.Attached)
	if !sound || f.Version == builtin.Version && !bytes.Equal(f.Builtin, p.Builtin()) {
		return fault.Corrupt("the features do not fit the raster")
	}
	return nil
}
