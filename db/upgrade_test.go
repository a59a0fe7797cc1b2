package db_test

import (
	"bytes"
	"crypto/sha256"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// The release of format 1 made this store of two label masks, one with its file and one
// index-only. It decoded both as black, and this release stretches their levels.
const masks = "testdata/format1-masks/"

var maskKeys = []string{"index-only", "kept"}

func copyOfMasks(t *testing.T) string {
	dir := t.TempDir()
	writeFiles(t, dir, files(t, masks+"store"))
	return dir
}

func maskFile(key string) []byte { return must(os.ReadFile(masks + key + ".png")) }

func checkMasks(t *testing.T, store *db.DB, stale, upgrading int) {
	t.Helper()
	for _, key := range maskKeys {
		if got := must(similar(store, maskFile(key), db.Same)); len(got) != 1 || got[0].Key != key || got[0].Distance != 0 {
			t.Errorf("the file of %q finds %v", key, got)
		}
		info := must(view(store, func(tx *db.Txn) (db.Info, error) { return tx.Stat(key) }))
		if info.SHA256 != sha256.Sum256(maskFile(key)) || string(info.Metadata) != key || info.IndexOnly != (key == "index-only") {
			t.Errorf("got %+v", info)
		}
	}
	if !bytes.Equal(must(get(store, "kept")).Bytes(), maskFile("kept")) {
		t.Error("the file came back changed")
	}
	if got := must(store.Stats(t.Context())); got.Stale != stale || got.Upgrading != upgrading {
		t.Errorf("%d images are stale and %d await the upgrade, want %d and %d", got.Stale, got.Upgrading, stale, upgrading)
	}
	must(store.Verify(t.Context()))
}

func TestAReadOnlyOpenUpgradesNothing(t *testing.T) {
	dir := copyOfMasks(t)
	before := files(t, dir)
	store := open(t, dir, &db.Options{ReadOnly: true})
	checkMasks(t, store, 2, 2)
	if format := must(store.Stats(t.Context())).Format; format != 1 {
		t.Errorf("the format is %d", format)
	}
	check(t, store.Close())
	if !maps.EqualFunc(files(t, dir), before, bytes.Equal) {
		t.Error("the folder was changed")
	}
}

func TestAStoreUpgradesByItself(t *testing.T) {
	dir := copyOfMasks(t)
	store := open(t, dir, nil)
	for must(store.Stats(t.Context())).Upgrading > 0 {
		for _, key := range maskKeys { // searches are exact meanwhile
			if got := keysOf(must(similar(store, maskFile(key), db.Same))); !slices.Equal(got, []string{key}) {
				t.Fatalf("the file of %q finds %v", key, got)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	checkMasks(t, store, 1, 0)
	check(t, store.Close())
	if marker := files(t, dir)["AXIALDB"]; !bytes.Contains(marker, []byte("format 2")) {
		t.Errorf("the release of format 1 would open a store marked %q", marker)
	}

	store = open(t, dir, &db.Options{IndexOnly: true})
	checkMasks(t, store, 1, 0)
	resaved := imagetest.PNG(must(png.Decode(bytes.NewReader(maskFile("kept")))))
	if got := keysOf(must(similar(store, append(resaved, 0), db.Same))); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("another file of the same mask finds %v", got)
	}
	img := must(store.Decode(maskFile("index-only"))).WithMetadata([]byte("index-only"))
	check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put("index-only", img) }))
	checkMasks(t, store, 0, 0)
}

func TestRestoringFormatOneUpgrades(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "restored")
	check(t, db.Restore(t.Context(), dir, bytes.NewReader(must(os.ReadFile(masks+"backup")))))
	checkMasks(t, open(t, dir, &db.Options{ReadOnly: true}), 1, 0)
}

func TestOutdatedImagesCanBeChangedBeforeTheUpgrade(t *testing.T) {
	store := open(t, copyOfMasks(t), &db.Options{IndexOnly: true})
	for _, suffixes := range [][2]string{{"", "+"}, {"+", ""}} {
		check(t, store.Update(t.Context(), func(tx *db.Txn) error {
			for _, key := range maskKeys {
				check(t, tx.Rename(key+suffixes[0], key+suffixes[1]))
				got := keysOf(must(tx.Similar(must(store.Decode(maskFile(key))), db.Same)))
				if !slices.Equal(got, []string{key + suffixes[1]}) {
					t.Errorf("the file of %q finds %v", key, got)
				}
			}
			return nil
		}))
	}
	check(t, store.Compact(t.Context()))
	checkMasks(t, store, 1, 0)

	// An index-only put of the same file keeps the file of format 1.
	store = open(t, copyOfMasks(t), &db.Options{IndexOnly: true})
	put(t, store, "kept", maskFile("kept"))
	if img := must(get(store, "kept")); !bytes.Equal(img.Bytes(), maskFile("kept")) || img.Info().Stale {
		t.Errorf("got %+v", img.Info())
	}
}
