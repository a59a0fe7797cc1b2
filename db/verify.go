package db

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

// A Report is what Verify, Rebuild or Salvage found.
type Report struct {
	Images int      // how many were sound, rebuilt or saved
	Damage []Damage // by key
}

// Damage is one thing wrong with a store.
type Damage struct {
	Key string // empty if it is not one image's
	Err error  // matches ErrCorrupt

	// Derived says that only something derived is damaged. The image can still
	// be read and found, and Rebuild mends it.
	Derived bool
}

// err is nil if nothing is damaged.
func (r *Report) err() error {
	if len(r.Damage) == 0 {
		return nil
	}
	slices.SortStableFunc(r.Damage, func(a, b Damage) int { return strings.Compare(a.Key, b.Key) })
	err := r.Damage[0].Err
	if key := r.Damage[0].Key; key != "" {
		err = keyError(key, err)
	}
	if len(r.Damage) > 1 {
		return fmt.Errorf("%w (and %d more)", err, len(r.Damage)-1)
	}
	return err
}

// note records damage, and returns any other error.
func (r *Report) note(d Damage) error {
	if !errors.Is(d.Err, ErrCorrupt) {
		return d.Err
	}
	r.Damage = append(r.Damage, d)
	return nil
}

// Verify checks one snapshot: every table, every record, each file against its
// hash, vectors and features against their rasters, the index against the vectors,
// and the order distribution against a recount. If anything is damaged, the
// report says what and the error is [ErrCorrupt].
func (db *DB) Verify(ctx context.Context) (report Report, err error) {
	err = db.View(ctx, func(tx *Txn) error {
		s := tx.snapshot
		_, errBasis := storedBasis(s.records, s.head.Basis)
		if err := cmp.Or(report.note(Damage{Err: db.store.CheckTables()}), report.note(Damage{Err: errBasis, Derived: true})); err != nil {
			return err
		}
		if err := db.verifyImages(ctx, s, &report); err != nil || len(report.Damage) > 0 {
			return err
		}
		return cmp.Or(report.note(Damage{Err: db.verifyIndex(ctx, s), Derived: true}), report.note(Damage{Err: db.verifyTally(ctx, s), Derived: true}))
	})
	return report, cmp.Or(err, report.err())
}

func (db *DB) verifyImages(ctx context.Context, s *snapshot, report *Report) error {
	var mu sync.Mutex
	note := func(d Damage) error {
		mu.Lock()
		defer mu.Unlock()
		if d.Err == nil {
			report.Images++
		}
		return report.note(d)
	}
	readers := sync.Pool{New: func() any { return db.newVectorReader(s.records) }}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var images, digest uint64
	for e, err := range s.records.Entries("") {
		if groupCtx.Err() != nil {
			break
		}
		if e != nil {
			images, digest = images+1, digest+store.Digest(e.ID)
		}
		group.Go(func() error {
			if e == nil {
				return note(Damage{Err: err})
			} else if err != nil {
				return note(Damage{Key: e.Key, Err: err})
			}
			reader := readers.Get().(*vectorReader)
			defer readers.Put(reader)
			return note(db.verifyImage(s.records, e, reader))
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	if images != s.head.Images || digest != s.head.Digest {
		return report.note(Damage{Err: corrupt(fmt.Errorf("the catalogue has %d images, which are not the head's %d", images, s.head.Images))})
	}
	return nil
}

func (db *DB) verifyImage(records store.Snapshot, e *store.Entry, reader *vectorReader) Damage {
	img, err := db.readImage(records, e)
	if err == nil && img.file != nil && sha256.Sum256(img.file) != img.picture.raster.Hash {
		err = corrupt(errors.New("the file does not have its hash"))
	}
	if err != nil {
		return Damage{Key: e.Key, Err: err}
	}
	if img.file != nil { // from which readImage may have made the raster
		if _, err := storedRaster(records, e); err != nil {
			return Damage{e.Key, err, true}
		}
	}
	rows, err := readRecord(records, reader, e.ID)
	if err == nil && (!slices.Equal(rows.Signatures, img.picture.signatures()) || !coefficientsFit(rows)) {
		err = corrupt(errors.New("the vector does not fit the raster"))
	}
	return Damage{e.Key, cmp.Or(err, verifyFeatures(records, e, img.picture)), true}
}

// verifyFeatures passes values that are lacking, which are computed when needed.
func verifyFeatures(records store.Snapshot, e *store.Entry, p *picture) error {
	key, record, err := records.ReadKeyed(store.Features, e.ID)
	if err != nil {
		return err
	}
	var f codec.Features
	if f.Decode(record) != nil || key != e.Key || f.Attached != (e.Stored.Attached > 0) ||
		f.Version == builtin.Version && !bytes.Equal(f.Builtin, p.builtin()) {
		return corrupt(errors.New("the features do not fit the raster"))
	}
	return nil
}

func (db *DB) verifyTally(ctx context.Context, s *snapshot) error {
	stored, err := db.storedTally(s)
	if err != nil || stored.mark.Commit == 0 {
		return err
	}
	kept, err := db.advanceTally(ctx, stored, s)
	if err != nil {
		return err
	}
	recount, err := db.advanceTally(ctx, tally{Tally: plan.NewTally(kept.Features, kept.Limit)}, s)
	if err == nil && !slices.Equal(kept.Arrays, recount.Arrays) {
		return corrupt(errors.New("the order distribution differs from a recount"))
	}
	return err
}

// coefficientsFit allows one to be off by one, as the CPU that computed it may
// have rounded a tie the other way. Either is a valid bound.
func coefficientsFit(rows index.Image) bool {
	return slices.EqualFunc(rows.Coefficients, rows.Basis.Coefficients(rows.Signatures), func(a, b int8) bool {
		return max(a, b)-1 <= min(a, b)
	})
}

// verifyIndex compares the columns with the vectors, which are known to be sound.
func (db *DB) verifyIndex(ctx context.Context, s *snapshot) error {
	columns, err := db.columnsOf(ctx, s)
	if err != nil {
		return err
	}
	differs := corrupt(errors.New("the index differs from the stored vectors"))
	reader, count := db.newVectorReader(s.records), uint64(0)
	next, stop := iter.Pull(columns.All())
	defer stop()
	for v, err := range s.records.Records(store.Vector, 0) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		stored, err := reader.decode(v.ID, v.Body)
		rows, ok := next()
		if err != nil || !ok || rows.ID != v.ID || !slices.Equal(rows.Signatures, stored.Signatures) {
			return differs
		}
		if copied := rows.Basis == stored.Basis && slices.Equal(rows.Coefficients, stored.Coefficients); !copied && !coefficientsFit(rows) {
			return differs
		}
		count++
	}
	if _, more := next(); more || count != s.head.Images {
		return differs
	}
	return nil
}
