package db_test

import (
	"bytes"
	"context"
	"image"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func deleteNineInTen(t *testing.T, store *db.DB, n int) {
	inGroups(t, store, 0, n, func(tx *db.Txn, i int) error {
		if i%10 == 0 {
			return nil
		}
		return tx.Delete(name(i))
	})
}

func TestCompactReturnsSpace(t *testing.T) {
	for what, c := range map[string]struct {
		file   []byte
		images int
	}{
		"photos, in the logs":  {padded(1, 60_000), 600},
		"icons, in the tables": {append(imagetest.PNG(image.NewGray(image.Rect(0, 0, 8, 8))), make([]byte, 3000)...), 6000},
	} {
		if testing.Short() && c.images > 1000 {
			continue
		}
		dir, fresh := t.TempDir(), t.TempDir()
		store := open(t, dir, nil)
		img := must(store.Decode(c.file))
		putMany(t, store, 0, c.images, func(int) *db.Image { return img })
		check(t, store.Close())
		store = open(t, dir, nil)
		deleteNineInTen(t, store, c.images)
		check(t, store.Compact(t.Context()))
		must(store.Verify(t.Context()))
		stats := must(store.Stats(t.Context()))
		check(t, store.Close())

		store = open(t, fresh, nil)
		putMany(t, store, 0, c.images/10, func(int) *db.Image { return img })
		check(t, store.Close())
		size, live := diskSize(t, dir), stats.FileBytes+stats.RasterBytes
		t.Logf("%s: %d bytes, %.2f of a fresh store and %.2f of the files and rasters", what, size, float64(size)/float64(diskSize(t, fresh)), float64(size)/float64(live))
		if size > diskSize(t, fresh)*11/10 || len(c.file) > 10_000 && int64(size) > live*13/10 {
			t.Errorf("%s: the store is too large", what)
		}
	}
}

func TestSpaceReturnsByItselfOnceReadersEnd(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	file := padded(1, 100_000)
	img := must(store.Decode(file))
	putMany(t, store, 0, 200, func(int) *db.Image { return img })
	check(t, store.View(t.Context(), func(old *db.Txn) error {
		deleteNineInTen(t, store, 200)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		wantError(t, "compact under a reader", store.Compact(ctx), context.DeadlineExceeded)
		put(t, store, "meanwhile", photo(2))
		for i := range 200 {
			if !bytes.Equal(must(old.Get(name(i))).Bytes(), file) {
				t.Fatal("the old snapshot has the wrong bytes")
			}
		}
		return nil
	}))
	eventually(t, "space returns", func() bool { return must(store.Stats(t.Context())).DiskBytes < 4<<20 })
}

// eventually waits for background work. Its limit only ends a test that has failed.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("still waiting until", what)
		}
	}
}

func TestShortRunsLeaveFewFiles(t *testing.T) {
	dir, runs, most := t.TempDir(), scaled("AXIALDB_RUNS", 60), 0
	for i := range runs {
		store := must(db.Open(dir, nil))
		put(t, store, name(i), photo(i%8))
		check(t, store.Close())
		most = max(most, len(files(t, dir)))
	}
	t.Logf("at most %d files in %d runs", most, runs)
	if keys := must(allKeys(open(t, dir, nil))); most > 45 || len(keys) != runs {
		t.Errorf("%d files, %d keys", most, len(keys))
	}
}
