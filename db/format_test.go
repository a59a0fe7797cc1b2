package db_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var writeFormat = flag.String("write-format", "", "make the test data of a new format in this `folder`; never replace an old one")

var (
	formatOptions = db.Options{Features: []db.Feature{{Name: "pair", Length: 2}}}
	formatTime    = time.Unix(1_700_000_000, 42)
)

// writeFormatData makes a store with every kind of record, and its backup.
func writeFormatData(t *testing.T, folder string) {
	dir := filepath.Join(folder, "store")
	check(t, os.MkdirAll(dir, 0o755))
	indexOnly := formatOptions
	indexOnly.IndexOnly = true
	store := open(t, dir, &indexOnly)
	put(t, store, "index only", photo(4))
	put(t, store, "deleted", photo(5))
	put(t, store, "jpeg", photo(6))
	check(t, store.Close())

	store = open(t, dir, &formatOptions)
	must(store.Train(t.Context(), db.Training{Size: 16}))
	put(t, store, "transparent", imagetest.PNG(imagetest.Pad(imagetest.Scene(2, 160, 120), 8, 8, 8, 8, image.Transparent)))
	put(t, store, "\xff\n", imagetest.GIF(imagetest.Scene(3, 48, 36)))
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		img := must(store.Decode(photo(1))).WithMetadata([]byte("metadata")).WithModTime(formatTime).WithVector("pair", []float32{1, 2})
		check(t, tx.Put("jpeg", img))
		return tx.Delete("deleted")
	}))
	var backup bytes.Buffer
	check(t, store.Backup(t.Context(), &backup))
	check(t, store.Close())
	check(t, os.WriteFile(filepath.Join(folder, "backup"), backup.Bytes(), 0o644))
	check(t, os.RemoveAll(filepath.Join(dir, "AXIALDB.reserve")))
}

func TestFormatOne(t *testing.T) {
	if *writeFormat != "" {
		writeFormatData(t, *writeFormat)
	}
	copied, restored := t.TempDir(), filepath.Join(t.TempDir(), "restored")
	writeFiles(t, copied, files(t, "testdata/format1/store"))
	check(t, db.Restore(t.Context(), restored, bytes.NewReader(must(os.ReadFile("testdata/format1/backup")))))
	for _, dir := range []string{copied, restored} {
		store := open(t, dir, &formatOptions)
		if keys := must(allKeys(store)); !slices.Equal(keys, []string{"index only", "jpeg", "transparent", "\xff\n"}) {
			t.Fatalf("the keys are %q", keys)
		}
		for key, seed := range map[string]int{"jpeg": 1, "transparent": 2, "\xff\n": 3, "index only": 4} {
			img := must(get(store, key))
			analysis := must(store.Analyse(img))
			if info := img.Info(); info.IndexOnly != (seed == 4) || !info.IndexOnly && sha256.Sum256(img.Bytes()) != analysis.SHA256 || analysis.Transparent != (seed == 2) {
				t.Errorf("%q is %+v", key, info)
			}
			if got := keysOf(must(similar(store, photo(seed), db.Edited))); !slices.Equal(got, []string{key}) {
				t.Errorf("photo %d finds %q", seed, got)
			}
		}
		img := must(get(store, "jpeg"))
		if info := img.Info(); string(info.Metadata) != "metadata" || !info.ModTime.Equal(formatTime) || info.Width != 160 || info.Format != "jpeg" {
			t.Errorf("got %+v", info)
		}
		if got := must(query(store, img.WithVector("pair", []float32{2, 4}), db.Model{{Feature: "pair", Threshold: 0.01}})); !slices.Equal(keysOf(got), []string{"jpeg"}) {
			t.Errorf("the vector finds %v", got)
		}
		put(t, store, "new", photo(5))
	}
}
