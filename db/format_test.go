package db_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var writeFormat = flag.String("write-format", "", "make the test data of a new format in this `folder`; never replace an old one")

var (
	formatOptions = db.Options{Features: []db.Feature{{Name: "pair", Length: 2}}}
	formatTime    = time.Unix(1_700_000_000, 42)
	formatValues  = map[string]string{"empty": "", "jpeg": "short", "long": strings.Repeat("long ", 100)}
)

func formatLeaves() image.Image { return imagetest.Leaves(1, 480, 360) }

// writeFormatData makes a store with every kind of record, and its backup.
func writeFormatData(t *testing.T, folder string) {
	dir := filepath.Join(folder, "store")
	check(t, os.MkdirAll(dir, 0o755))
	indexOnly := formatOptions
	indexOnly.IndexOnly = true
	indexOnly.Partial = true
	store := open(t, dir, &indexOnly)
	put(t, store, "two/leaves", imagetest.JPEG(formatLeaves(), 90))
	put(t, store, "two/mail", imagetest.PNG(imagetest.Mail(1)))
	put(t, store, "two/plain", photo(7))
	put(t, store, "two/renamed", imagetest.WithXMP(photo(7), "<xmp:Rating>4</xmp:Rating>"))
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
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		for key, value := range formatValues {
			check(t, tx.PutValue(key, []byte(value)))
		}
		check(t, tx.SetMetadata("two/mail", []byte("set later")))
		return tx.Rename("two/renamed", "two/rated")
	}))
	var backup bytes.Buffer
	check(t, store.Backup(t.Context(), &backup))
	check(t, store.Close())
	check(t, os.WriteFile(filepath.Join(folder, "backup"), backup.Bytes(), 0o644))
	check(t, os.RemoveAll(filepath.Join(dir, "AXIALDB.reserve")))
}

// inFormat runs a test on a copy of a format's store, and on its restored backup.
func inFormat(t *testing.T, folder string, test func(t *testing.T, store *db.DB)) {
	t.Run("store", func(t *testing.T) {
		dir := t.TempDir()
		writeFiles(t, dir, files(t, filepath.Join(folder, "store")))
		test(t, open(t, dir, &formatOptions))
	})
	t.Run("backup", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "restored")
		check(t, db.Restore(t.Context(), dir, bytes.NewReader(must(os.ReadFile(filepath.Join(folder, "backup"))))))
		test(t, open(t, dir, &formatOptions))
	})
}

// checkFormatOne checks what the test data of every format holds, and that the store takes a put.
func checkFormatOne(t *testing.T, store *db.DB, laterKeys ...string) {
	if keys := must(allKeys(store)); !slices.Equal(keys, slices.Concat([]string{"index only", "jpeg", "transparent"}, laterKeys, []string{"\xff\n"})) {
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

func TestFormatOne(t *testing.T) {
	inFormat(t, "testdata/format1", func(t *testing.T, store *db.DB) { checkFormatOne(t, store) })
}

func TestFormatTwo(t *testing.T) {
	if *writeFormat != "" {
		writeFormatData(t, *writeFormat)
	}
	inFormat(t, "testdata/format2", func(t *testing.T, store *db.DB) {
		crop := must(store.Decode(imagetest.JPEG(imagetest.Crop(formatLeaves(), 0, 0, 0.5, 0.5), 90)))
		check(t, store.View(t.Context(), func(tx *db.Txn) error {
			values := map[string]string{}
			for pair, err := range tx.Values("") {
				check(t, err)
				values[pair.Key] = string(pair.Value)
			}
			if !maps.Equal(values, formatValues) {
				t.Errorf("the values are %q", values)
			}
			if info := must(tx.Stat("two/mail")); string(info.Metadata) != "set later" {
				t.Errorf("got %+v", info)
			}
			if got := must(tx.Similar(crop, db.Edited, db.Partial())); len(got) != 1 || got[0].Key != "two/leaves" || got[0].Part == nil {
				t.Errorf("a crop finds %v", got)
			}
			return nil
		}))
		if got := keysOf(must(similar(store, imagetest.JPEG(imagetest.Mail(1), 90), db.Edited))); !slices.Equal(got, []string{"two/mail"}) {
			t.Errorf("the screenshot finds %q", got)
		}
		// The rating is known only from the stored holdings, as these files are not stored.
		if groups := must(store.Duplicates(t.Context(), db.Same, nil)); len(groups) != 1 || groups[0].Keeper != "two/rated" {
			t.Errorf("the groups are %+v", groups)
		}
		if stats := must(store.Stats(t.Context())); !stats.Partial {
			t.Errorf("got %+v", stats)
		}
		checkFormatOne(t, store, "two/leaves", "two/mail", "two/plain", "two/rated")
	})
}
