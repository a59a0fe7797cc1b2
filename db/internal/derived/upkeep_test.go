package derived_test

import (
	"errors"
	"testing"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/memory"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// What is kept for a while, old bases and the remains of deleted images, must go.
func TestNothingIsLeftBehind(t *testing.T) {
	ctx := t.Context()
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	set, err := derived.Open(ctx, commit.Config{Engine: memory.New()}, 0)
	check(err)
	for seed, key := range []string{"a", "b", "b"} {
		img, err := set.Workshop.Decode(ctx, imagetest.PNG(imagetest.Scene(uint64(seed), 64, 48)))
		check(err, txn.Update(ctx, set, func(tx *txn.Txn) error { return tx.Put(key, img) }))
		_, err = set.Train(ctx, derived.Training{Size: 16 + seed})
		check(err)
	}
	check(set.Compact(ctx))
	s := set.Current()
	reader := s.Reader(ctx)
	for kind, want := range map[records.Kind]int{records.Basis: 1, records.Vector: 2, records.Features: 2, records.Raster: 2} {
		for r, err := range reader.Records(kind, 0) {
			check(err)
			want--
			var v codec.Vector
			if kind == records.Vector && (v.Decode(r.Body) != nil || v.Basis != s.Head.Basis) {
				t.Errorf("the vector of %d names basis %d", r.ID, v.Basis)
			}
		}
		if want != 0 {
			t.Errorf("%v: %d records too many", kind, -want)
		}
	}
	if removed, err := reader.Removed(0); removed != nil || err != nil {
		t.Errorf("the journal has %v, %v", removed, err)
	}
	check(set.Close())
}
