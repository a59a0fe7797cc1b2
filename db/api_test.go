package db_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func TestImagesComeBackWhole(t *testing.T) {
	dir, scene, when := t.TempDir(), imagetest.Scene(1, 90, 70), time.Unix(1700000000, 123)
	want := map[string][]byte{
		"jpeg": photo(1), "png": imagetest.PNG(scene), "gif": imagetest.GIF(scene),
		"\x00\xff any bytes": photo(2), strings.Repeat("k", db.MaxKeySize): photo(3),
		"in chunks": padded(4, 33<<20),
	}
	store := open(t, dir, nil)
	for key, file := range want {
		buffer, metadata := bytes.Clone(file), []byte(key)
		img := must(store.Decode(buffer)).WithMetadata(metadata).WithModTime(when)
		clear(buffer) // the caller may reuse both
		clear(metadata)
		check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put(key, img) }))
	}
	check(t, store.Close())

	store = open(t, dir, &db.Options{ReadOnly: true})
	for key, file := range want {
		img := must(get(store, key))
		if info := img.Info(); !bytes.Equal(img.Bytes(), file) || string(info.Metadata) != key || !info.ModTime.Equal(when) {
			t.Errorf("%.20q came back changed", key)
		}
	}
	info := must(view(store, func(tx *db.Txn) (db.Info, error) { return tx.Stat("png") }))
	if want := (db.Info{Key: "png", Format: "png", Width: 90, Height: 70, Size: len(want["png"]), ModTime: when, Metadata: []byte("png"), SHA256: sha256.Sum256(want["png"])}); !reflect.DeepEqual(info, want) {
		t.Errorf("got %+v, want %+v", info, want)
	}
}

func TestIndexOnlyFindsButKeepsNoFile(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, &db.Options{IndexOnly: true})
	put(t, store, "a", padded(1, 1<<20))
	if img := must(get(store, "a")); img.Bytes() != nil || !img.Info().IndexOnly || img.Info().Size != 1<<20 {
		t.Errorf("got %+v", img.Info())
	}
	half := imagetest.JPEG(imagetest.Resize(imagetest.Scene(1, 160, 120), 80, 60), 70)
	if got := keysOf(must(similar(store, half, db.Edited))); !slices.Equal(got, []string{"a"}) {
		t.Errorf("found %v", got)
	}
	check(t, store.Close())
	if size := diskSize(t, dir); size > 1<<19 {
		t.Errorf("the store has %d bytes", size)
	}
}

func TestBadInput(t *testing.T) {
	store := open(t, t.TempDir(), &db.Options{MaxPixels: 200 * 200})
	put(t, store, "kept", photo(1))
	img := must(store.Decode(photo(2)))
	for what, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":     {nil, db.ErrNotImage},
		"text":      {[]byte("not a picture"), db.ErrNotImage},
		"cut off":   {photo(1)[:len(photo(1))/2], db.ErrDamagedImage},
		"too large": {imagetest.PNG(imagetest.Scene(1, 201, 200)), db.ErrImageTooLarge},
		"svg":       {[]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`), db.ErrUnsupportedImage},
	} {
		_, err := store.Decode(c.file)
		wantError(t, what, err, c.want)
	}

	var ended *db.Txn
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		ended = tx
		for _, key := range []string{"", strings.Repeat("k", db.MaxKeySize+1)} {
			_, err := tx.Get(key)
			wantError(t, "get", err, db.ErrInvalidKey)
			wantError(t, "put", tx.Put(key, img), db.ErrInvalidKey)
			wantError(t, "delete", tx.Delete(key), db.ErrInvalidKey)
		}
		for _, threshold := range []float64{-0.1, 1.1, math.NaN(), math.Inf(1)} {
			_, err := tx.Similar(img, threshold)
			wantError(t, "threshold", err, db.ErrInvalidThreshold)
		}
		for _, bad := range []*db.Image{nil, new(db.Image), (*db.Image)(nil).WithMetadata(nil)} {
			_, err := tx.Similar(bad, db.Same)
			wantError(t, "no query", err, db.ErrInvalidArgument)
			wantError(t, "no image", tx.Put("a", bad), db.ErrInvalidArgument)
		}
		for _, option := range []db.SearchOption{db.Limit(-1), db.Filter(nil), db.PlanBy("perf")} {
			_, err := tx.Similar(img, db.Same, option)
			wantError(t, "option", err, db.ErrInvalidArgument)
		}
		wantError(t, "metadata", tx.Put("a", img.WithMetadata(make([]byte, db.MaxMetadataSize+1))), db.ErrInvalidArgument)
		_, err := tx.SimilarTo("absent", db.Same)
		wantError(t, "absent", err, db.ErrNotFound)
		return tx.Delete("absent")
	}))
	_, errGet := ended.Get("kept")
	_, errSimilar := ended.Similar(img, db.Same)
	_, errKeys := keysIn(ended, "")
	for _, err := range []error{errGet, errSimilar, errKeys, ended.Put("a", img), ended.Delete("kept")} {
		wantError(t, "after the closure", err, db.ErrTxnDone)
	}
	wantError(t, "put in View", store.View(t.Context(), func(tx *db.Txn) error { return tx.Put("a", img) }), db.ErrReadOnly)
	wantError(t, "delete in View", store.View(t.Context(), func(tx *db.Txn) error { return tx.Delete("kept") }), db.ErrReadOnly)

	ctx, cancel := context.WithCancel(t.Context())
	wantError(t, "cancelled", store.Update(ctx, func(tx *db.Txn) error { defer cancel(); return tx.Put("a", img) }), context.Canceled)
	if keys := must(allKeys(store)); !slices.Equal(keys, []string{"kept"}) {
		t.Errorf("the store has %q", keys)
	}
}

func TestCallsAfterClose(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	check(t, store.Close())
	ctx, nothing := t.Context(), func(*db.Txn) error { return nil }
	second := func(_ any, err error) error { return err }
	for i, err := range []error{
		store.View(ctx, nothing), store.Update(ctx, nothing), store.Compact(ctx), store.Backup(ctx, new(bytes.Buffer)),
		second(store.Decode(photo(1))), second(store.Confirm(photo(1), photo(1))), second(store.Stats(ctx)), second(store.Verify(ctx)),
		second(store.Rebuild(ctx)), second(store.Train(ctx, db.Training{})), second(store.Duplicates(ctx, db.Same, nil)),
	} {
		wantError(t, name(i), err, db.ErrClosed)
	}
	check(t, store.Close())
}

func TestAnOversizeTransactionFailsAtPut(t *testing.T) {
	store := open(t, t.TempDir(), &db.Options{IndexOnly: true})
	img, stored := must(store.Decode(photo(1))), 0
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		for stored = 0; stored < 100_000; stored++ {
			if err := tx.Put(name(stored), img); errors.Is(err, db.ErrTxnTooLarge) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	}))
	if got := must(store.Stats(t.Context())).Images; got != stored || stored < 3000 || stored == 100_000 {
		t.Errorf("%d puts were accepted, and %d are stored", stored, got)
	}
}

func TestChangingKeysWhileListing(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	putMany(t, store, 0, 100, decoded(store, 1))
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		for key, err := range tx.Keys("image/") {
			if err = errors.Join(err, tx.Put(key+"+", must(tx.Get(key))), tx.Delete(key)); err != nil {
				return err
			}
		}
		return nil
	}))
	if keys := must(allKeys(store)); len(keys) != 100 || keys[99] != name(99)+"+" {
		t.Errorf("the store has %q", keys)
	}
	if got, want := store.Counters(), (db.Counters{Commits: 2, Syncs: 2, Puts: 200, Removals: 100}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
