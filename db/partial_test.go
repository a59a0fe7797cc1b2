package db_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/txn"
	"github.com/axialdb/axialdb/index/local"
)

// A partOracle tests pairs of files for a shared part, with no lists and no store.
type partOracle struct {
	raster   *raster.Raster
	features func() *local.Features
	queries  map[bool]func() *local.Query // by whether mirror images match
}

// newPartOracle works from the raster if the file is nil.
func newPartOracle(file []byte, r *raster.Raster) partOracle {
	decode := func(view raster.View) *raster.Picture {
		return must(raster.DecodeView(context.Background(), file, view, raster.Limits{}))
	}
	o := partOracle{raster: r, queries: map[bool]func() *local.Query{}}
	o.features = sync.OnceValue(func() *local.Features {
		if file == nil {
			return local.ExtractRaster(r)
		}
		return local.Extract(decode(local.StoredView(r.Width, r.Height)))
	})
	for _, mirrors := range []bool{false, true} {
		o.queries[mirrors] = sync.OnceValue(func() *local.Query {
			if file == nil {
				return local.NewRasterQuery(r, mirrors)
			}
			return local.NewQuery(decode(local.QueryView(r.Width, r.Height)), mirrors)
		})
	}
	return o
}

func (o partOracle) match(stored partOracle, mirrors bool) (db.Match, bool) {
	candidate, _ := o.queries[mirrors]().Candidate(stored.features())
	m, ok := txn.Prove(candidate, stored.raster)
	return db.Match(m), ok
}

func sameMatch(a, b db.Match) bool { return reflect.DeepEqual(a, b) }

var (
	wholePicture = sync.OnceValue(func() image.Image { return imagetest.Leaves(1000, 320, 240) })
	wholeFile    = sync.OnceValue(func() []byte { return imagetest.JPEG(wholePicture(), 90) })
	croppedFile  = sync.OnceValue(func() []byte { return imagetest.JPEG(imagetest.Crop(wholePicture(), 0.3, 0.1, 0.9, 0.7), 90) })
)

// findCrop returns the one match of the crop, which must be a partial one.
func findCrop(t *testing.T, store *db.DB) db.Match {
	t.Helper()
	matches := must(view(store, func(tx *db.Txn) ([]db.Match, error) {
		return tx.Similar(must(store.Decode(croppedFile())), db.Edited, db.Partial())
	}))
	if len(matches) != 1 || matches[0].Key != "whole" || matches[0].Part == nil || matches[0].Distance <= db.Edited {
		t.Fatalf("the crop finds %+v", matches)
	}
	return matches[0]
}

func TestPartialWorksOnAnyStoreAndStaysTheSame(t *testing.T) {
	for name, options := range map[string]db.Options{
		"files": {}, "index-only": {IndexOnly: true}, "index-only, asked for": {IndexOnly: true, Partial: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store := open(t, dir, &options)
			put(t, store, "whole", wholeFile())
			put(t, store, "other", photo(1))
			check(t, store.Close())

			store = open(t, dir, &db.Options{ReadOnly: true})
			if stats := must(store.Stats(t.Context())); stats.Partial != options.Partial || stats.MemoryBytes != 0 {
				t.Errorf("before any search: %+v", stats)
			}
			first := findCrop(t, store)
			if r := first.Stored; max(r.X0-0.3, 0.3-r.X0, r.Y1-0.7, 0.7-r.Y1) > 0.02 {
				t.Errorf("the crop lies at %+v", r)
			}
			check(t, store.Close())

			again := func(when string) {
				if got := findCrop(t, store); !sameMatch(got, first) {
					t.Errorf("%s, the match is %+v, and was %+v", when, got, first)
				}
			}
			store = open(t, dir, nil)
			again("in a store that may write")
			check(t, store.Close())
			store = open(t, dir, nil)
			if !must(store.Stats(t.Context())).Partial {
				t.Error("the store has not kept the features")
			}
			again("from the stored features")
			var backup bytes.Buffer
			check(t, store.Backup(t.Context(), &backup))
			restored := filepath.Join(t.TempDir(), "restored")
			check(t, db.Restore(t.Context(), restored, &backup))
			store = open(t, restored, nil)
			again("after a restore")

			c := must(db.Compare(must(store.Decode(croppedFile())), must(get(store, "whole")), db.Partial()))
			if c.Key = "whole"; !sameMatch(c.Match, first) {
				t.Errorf("Compare gives %+v, and the search %+v", c.Match, first)
			}
		})
	}
}

func TestAnIndexOnlyStoreUsesFilesOnceItHasBeenSearched(t *testing.T) {
	withFiles := open(t, t.TempDir(), nil)
	put(t, withFiles, "whole", wholeFile())
	want := findCrop(t, withFiles)

	dir := t.TempDir()
	store := open(t, dir, &db.Options{IndexOnly: true})
	put(t, store, "whole", wholeFile())
	if sameMatch(findCrop(t, store), want) {
		t.Error("a raster gives the very match that a file does")
	}
	check(t, store.Close())
	store = open(t, dir, &db.Options{IndexOnly: true})
	put(t, store, "whole", wholeFile())
	if got := findCrop(t, store); !sameMatch(got, want) || must(get(store, "whole")).Bytes() != nil {
		t.Errorf("the match is %+v, want %+v, with no file", got, want)
	}
}

// Each of these leaves the key "whole" with a stored file, and has none in hand.
func TestOwnWritesAreFoundAsTheyWillBeStored(t *testing.T) {
	for name, write := range map[string]func(*db.Txn, *db.Image) error{
		"renamed": func(tx *db.Txn, _ *db.Image) error {
			return errors.Join(tx.Rename("whole", "x"), tx.Rename("x", "whole"))
		},
		"put again": func(tx *db.Txn, img *db.Image) error { return tx.Put("whole", img) },
	} {
		store := open(t, t.TempDir(), nil)
		put(t, store, "whole", wholeFile())
		indexOnly := must(db.Decode(t.Context(), wholeFile(), &db.Options{IndexOnly: true}))
		var own []db.Match
		check(t, store.Update(t.Context(), func(tx *db.Txn) (err error) {
			check(t, write(tx, indexOnly))
			own, err = tx.Similar(must(store.Decode(croppedFile())), db.Edited, db.Partial())
			return err
		}))
		if want := findCrop(t, store); len(own) != 1 || !sameMatch(own[0], want) {
			t.Errorf("%s: the transaction found %+v, and then the store %+v", name, own, want)
		}
	}
}

func TestAPartialSearchIsValidatedAtCommit(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile []byte
		runs      int
	}{"a match": {wholeFile(), 2}, "no match": {photo(1), 1}} {
		store := open(t, t.TempDir(), nil)
		runs := 0
		check(t, store.Update(t.Context(), func(tx *db.Txn) error {
			crop := must(store.Decode(croppedFile()))
			matches := must(tx.Similar(crop, db.Edited, db.Partial()))
			runs++
			if runs == 1 {
				put(t, store, "whole", c.meanwhile)
			}
			if len(matches) > 0 {
				return nil
			}
			return tx.Put("crop", crop)
		}))
		if stored := slices.Contains(must(allKeys(store)), "crop"); runs != c.runs || stored != (c.runs == 1) {
			t.Errorf("with %s put meanwhile: %d runs, and the crop is stored: %v", name, runs, stored)
		}
	}
}

func TestAPutFromBeforeTheFirstPartialSearchIsValidated(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	var matches []db.Match
	runs := 0
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		runs++
		if runs == 1 {
			put(t, store, "whole", wholeFile()) // with no features, and after the snapshot
		}
		matches = must(tx.Similar(must(store.Decode(croppedFile())), db.Edited, db.Partial()))
		return tx.PutValue("note", []byte("searched"))
	}))
	if runs != 2 || len(matches) != 1 {
		t.Errorf("%d runs found %v", runs, matches)
	}
}

func TestPartialLoadsFromItsCheckpoint(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, &db.Options{IndexOnly: true, Partial: true, Witnesses: 4})
	putMany(t, store, 0, 2100, decoded(store, 3))
	put(t, store, "whole", wholeFile())
	put(t, store, "gone", wholeFile())
	check(t, store.Close())
	path := filepath.Join(dir, "AXIALDB.partial-index")
	saved := must(os.ReadFile(path))
	if each := len(saved) / 2102; each > 1600 {
		t.Errorf("the checkpoint has %d bytes an image", each)
	}

	store = open(t, dir, nil)
	check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Delete("gone") }))
	check(t, store.Close())
	if !bytes.Equal(must(os.ReadFile(path)), saved) {
		t.Error("one delete had the checkpoint written again")
	}
	store = open(t, dir, &db.Options{ReadOnly: true})
	want := findCrop(t, store)
	check(t, store.Close())

	saved[len(saved)/2] ^= 1
	check(t, os.WriteFile(path, saved, 0o600))
	if got := findCrop(t, open(t, dir, nil)); !sameMatch(got, want) {
		t.Errorf("with a damaged checkpoint the match is %+v, want %+v", got, want)
	}
}

func TestPartialIsOnlyForSimilar(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	_, err := view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Nearest(must(store.Decode(photo(1))), 1, db.Partial()) })
	wantError(t, "Nearest", err, db.ErrInvalidArgument)
}

func TestDuplicatesListsPartsApartFromCopies(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	put(t, store, "whole", wholeFile())
	put(t, store, "whole again", wholeFile())
	put(t, store, "a crop", croppedFile())
	put(t, store, "other", photo(1))
	if groups := must(store.Duplicates(t.Context(), db.Same, nil)); len(groups) != 1 {
		t.Fatalf("without Partial: %+v", groups)
	}
	groups := must(store.Duplicates(t.Context(), db.Same, &db.Grouping{Partial: true}))
	if len(groups) != 2 || groups[0].Partial || !groups[1].Partial || groups[1].Keeper != "whole" || groups[1].Copies != nil || len(groups[1].Others) != 1 {
		t.Fatalf("with Partial: %+v", groups)
	}
	crop := groups[1].Others[0]
	if crop.Key != "a crop" || crop.Confirmed || crop.Part == nil || crop.Query.X1-crop.Query.X0 < 0.95 || crop.Stored.X0 < 0.28 {
		t.Errorf("the crop is %+v", crop)
	}
}
