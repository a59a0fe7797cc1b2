package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/memory"
)

// A lockedBuffer is a log that a test can read while the background writes.
type lockedBuffer struct {
	lock sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) has(s string) bool {
	b.lock.Lock()
	defer b.lock.Unlock()
	return strings.Contains(b.text.String(), s)
}

func TestAFailingFeatureIsAnError(t *testing.T) {
	extract := func(image.Image) []float32 { return []float32{1} }
	giving := func(d float64) func(a, b []float32) float64 { return func(_, _ []float32) float64 { return d } }
	var queryDone atomic.Bool
	for what, f := range map[string]db.Feature{
		"Distance of \\\"f\\\" gave 7":    {Extract: extract, Distance: giving(7)},
		"Distance of \\\"f\\\" gave -0.5": {Extract: extract, Distance: giving(-0.5)},
		"Distance of \\\"f\\\" gave NaN":  {Extract: extract, Distance: giving(math.NaN())},
		"Distance of \\\"f\\\" panicked":  {Extract: extract, Distance: func(_, _ []float32) float64 { panic("boom") }},
		"Extract of \\\"f\\\" panicked": {Extract: func(p image.Image) []float32 {
			if queryDone.Load() {
				panic("boom")
			}
			return extract(p)
		}},
	} {
		dir := t.TempDir()
		store := open(t, dir, nil)
		putMany(t, store, 0, 3, decoded(store, 3))
		check(t, store.Close())

		f.Name, f.Length = "f", 1
		log := new(lockedBuffer)
		store = open(t, dir, &db.Options{Features: []db.Feature{f}, Logger: slog.New(slog.NewTextHandler(log, nil))})
		queryDone.Store(false)
		img := must(store.Decode(photo(9)))
		queryDone.Store(true)
		_, err := query(store, img, db.Model{{Feature: "f", Threshold: 1}})
		wantError(t, what, err, db.ErrInvalidVector)
		must(query(store, img, db.LooksLike())) // other features still serve
		check(t, store.Compact(t.Context()))    // and so does upkeep
		if !log.has(what) {
			t.Errorf("the log lacks %s", what)
		}
		check(t, store.Close())
	}
}

func TestAnotherLengthNeedsAnotherVersion(t *testing.T) {
	with := func(length, version int, readOnly bool) *db.Options {
		return &db.Options{Features: []db.Feature{{Name: "pair", Length: length, Version: version}}, ReadOnly: readOnly}
	}
	dir, restored, formatOne := t.TempDir(), filepath.Join(t.TempDir(), "restored"), t.TempDir()
	writeFiles(t, formatOne, files(t, "testdata/format1/store"))
	check(t, open(t, dir, with(2, 0, false)).Close())
	store := open(t, dir, nil) // without the feature, which must not be forgotten
	put(t, store, "a", photo(1))
	var backup bytes.Buffer
	check(t, errors.Join(store.Backup(t.Context(), &backup), db.Restore(t.Context(), restored, &backup), store.Close()))
	for _, dir := range []string{dir, restored, formatOne} {
		for _, readOnly := range []bool{true, false} {
			_, err := db.Open(dir, with(3, 0, readOnly))
			wantError(t, "another length", err, db.ErrInvalidArgument)
		}
		check(t, open(t, dir, with(3, 1, false)).Close())
	}
}

func TestSearchByAVectorAlone(t *testing.T) {
	store := open(t, t.TempDir(), &db.Options{Features: []db.Feature{{Name: "clip", Length: 512}}})
	img := must(store.Decode(photo(1)))
	putMany(t, store, 0, 20, func(i int) *db.Image { return img.WithVector("clip", embedding(i)) })
	vector := db.ByVector("clip", embedding(7))
	update(t, store, func(tx *db.Txn) error {
		for _, options := range [][]db.SearchOption{nil, {db.Using(db.Model{{Feature: "clip"}})}} {
			if got := must(tx.Nearest(vector, 3, options...)); len(got) != 3 || got[0].Key != name(7) {
				t.Errorf("got %v", got)
			}
		}
		_, err := tx.Query(vector, db.LooksLike())
		wantError(t, "a feature of the picture", err, db.ErrInvalidArgument)
		_, err = tx.Similar(vector, db.Same)
		wantError(t, "similar", err, db.ErrInvalidArgument)
		_, err = tx.Nearest(nil, 1)
		wantError(t, "no query", err, db.ErrInvalidArgument)
		wantError(t, "put", tx.Put("a", vector), db.ErrInvalidArgument)
		return nil
	})
}

func TestALayerCanAskForAShare(t *testing.T) {
	const images = 2000
	options := &db.Options{Features: []db.Feature{{Name: "v", Length: 8}}, IndexOnly: true}
	store := openOn(t, memory.New(), options)
	img := must(store.Decode(photo(1)))
	putMany(t, store, 0, images, func(i int) *db.Image { return img.WithVector("v", embedding(i)[:8]) })
	for _, share := range []float64{0.005, 0.05, 0.5, 1} {
		const queries = 20
		passed := 0
		for i := range queries {
			passed += len(must(query(store, db.ByVector("v", embedding(images + i)[:8]), db.Model{{Feature: "v", Share: share}})))
		}
		if ratio := float64(passed) / (queries * images * share); ratio < 0.7 || ratio > 1.4 {
			t.Errorf("a share of %v passes %.2f times as many", share, ratio)
		}
	}
	for _, bad := range []db.Layer{{Share: -0.1}, {Share: 5}, {Share: math.NaN()}, {Share: 0.1, Threshold: 0.1}} {
		bad.Feature = "v"
		_, err := query(store, db.ByVector("v", embedding(0)[:8]), db.Model{bad})
		wantError(t, fmt.Sprint(bad), err, db.ErrInvalidModel)
	}
}
