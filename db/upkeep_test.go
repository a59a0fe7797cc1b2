package db

import (
	"errors"
	"testing"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db/internal/store"
)

// What is kept for a while, old bases and the remains of deleted images, must go.
func TestNothingIsLeftBehind(t *testing.T) {
	db, err := Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for seed, key := range []string{"a", "b", "b"} {
		img, err := db.Decode(imagetest.PNG(imagetest.Scene(uint64(seed), 64, 48)))
		err = errors.Join(err, db.Update(t.Context(), func(tx *Txn) error { return tx.Put(key, img) }))
		if _, failed := db.Train(t.Context(), Training{Size: 16 + seed}); err != nil || failed != nil {
			t.Fatal(err, failed)
		}
	}
	if err := db.Compact(t.Context()); err != nil {
		t.Fatal(err)
	}
	s, _ := db.pin()
	for kind, want := range map[store.Kind]int{store.Basis: 1, store.Vector: 2, store.Features: 2, store.Raster: 2} {
		for r, err := range s.records.Records(kind, 0) {
			var v codec.Vector
			if want--; err != nil || kind == store.Vector && (v.Decode(r.Body) != nil || v.Basis != s.head.Basis) {
				t.Errorf("%v of %d names basis %d: %v", kind, r.ID, v.Basis, err)
			}
		}
		if want != 0 {
			t.Errorf("%v: %d records too many", kind, -want)
		}
	}
	if removed, err := s.records.Removed(0); removed != nil || err != nil {
		t.Errorf("the journal has %v, %v", removed, err)
	}
	db.release(s)
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}
