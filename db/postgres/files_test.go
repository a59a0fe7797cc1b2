package postgres_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func withAndWithoutBucket(t *testing.T, test func(t *testing.T, place servertest.Place)) {
	t.Run("database", func(t *testing.T) { test(t, newPlace(t)) })
	t.Run("bucket", func(t *testing.T) { test(t, newPlace(t).WithBucket(t)) })
}

func TestLargeFilesAndLongKeys(t *testing.T) {
	withAndWithoutBucket(t, func(t *testing.T, place servertest.Place) {
		long := strings.Repeat("\xff\x00", db.MaxKeySize/2-1)
		images := map[string]*db.Image{long + "a": padded(1, 17<<20), long + "b": padded(2, 40_000), long + "c": photo(3), "\xff": photo(3)}
		store := open(t, place, nil)
		for key, img := range images {
			put(t, store, key, img.WithMetadata(make([]byte, db.MaxMetadataSize)))
		}
		check(t, store.Close())

		store = open(t, place, nil)
		var keys []string
		check(t, store.View(t.Context(), func(tx *db.Txn) error {
			for key, err := range tx.Keys("\xff") {
				check(t, err)
				keys = append(keys, key)
				if !bytes.Equal(must(tx.Get(key)).Bytes(), images[key].Bytes()) {
					t.Errorf("key %d has the wrong file", len(keys))
				}
			}
			return nil
		}))
		if !slices.Equal(keys, slices.Sorted(maps.Keys(images))) {
			t.Errorf("listed %d keys, or in the wrong order", len(keys))
		}
		if stats := must(store.Stats(t.Context())); stats.DiskBytes < stats.FileBytes {
			t.Errorf("the store takes %d bytes, with %d of files", stats.DiskBytes, stats.FileBytes)
		}
	})
}

func TestCompactErases(t *testing.T) {
	withAndWithoutBucket(t, func(t *testing.T, place servertest.Place) {
		store, other := open(t, place, nil), open(t, place, nil)
		erased := must(store.Decode(append(padded(1, 50_000).Bytes(), "private"...))).WithMetadata([]byte("private"))
		put(t, store, "kept", photo(2))
		put(t, other, "private key", erased)
		update(t, store, func(tx *db.Txn) error {
			return errors.Join(tx.Rename("private key", "private too"), tx.PutValue("private", []byte("private")))
		})
		traces := func() (n int) {
			for _, table := range tables {
				n += place.Count(t, "SELECT count(*) FROM @"+table+" t WHERE strpos(t::text, $1) > 0", hex.EncodeToString([]byte("private")))
			}
			return n
		}

		compacted := make(chan error)
		check(t, other.View(t.Context(), func(tx *db.Txn) error {
			update(t, store, func(tx *db.Txn) error { return errors.Join(tx.Delete("private too"), tx.DeleteValue("private")) })
			go func() { compacted <- store.Compact(t.Context()) }()
			select {
			case err := <-compacted:
				t.Fatal("Compact did not wait for another node's reader:", err)
			case <-time.After(time.Second):
			}
			if traces() == 0 {
				t.Error("the test cannot see the traces")
			}
			_, err := tx.Get("private too")
			return err
		}))
		check(t, <-compacted)
		if n := traces(); n > 0 {
			t.Errorf("%d rows have traces", n)
		}
		for _, kind := range []string{"f", "l", "r", "v", "x"} {
			if n := place.Count(t, "SELECT count(*) FROM (TABLE @records UNION ALL TABLE @vectors) r WHERE chr(get_byte(name, 0)) = $1", kind); n != 1 {
				t.Errorf("there are %d records of kind %s for one image", n, kind)
			}
		}
		if place.Get("bucket") != "" && len(place.Files(t)) != 1 {
			t.Errorf("the bucket has %v for one image", place.Files(t))
		}
	})
}

func TestCompactErasesTheVersionsInABucket(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	client, _ := place.S3(t)
	bucket := strings.ReplaceAll(place.Get("schema"), "_", "-")
	check(t, errors.Join(client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}), client.EnableVersioning(t.Context(), bucket)))
	versions := func(ctx context.Context) []minio.ObjectInfo {
		return slices.Collect(client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Recursive: true, WithVersions: true}))
	}
	t.Cleanup(func() {
		ctx := context.Background()
		for _, v := range versions(ctx) {
			check(t, client.RemoveObject(ctx, bucket, v.Key, minio.RemoveObjectOptions{VersionID: v.VersionID}))
		}
		check(t, client.RemoveBucket(ctx, bucket))
	})
	store := open(t, place.With("bucket", "s3://"+bucket), nil)
	put(t, store, "a", photo(1))
	put(t, store, "a", photo(2))
	check(t, store.Compact(t.Context()))
	if left := versions(t.Context()); len(left) != 2 {
		t.Errorf("the bucket has %d versions, want the marker and one file", len(left))
	}
	verify(t, store)
}

// TestAStoreTidiesItself covers a deleted file, which is kept for a time, and an object
// that no row names.
func TestAStoreTidiesItself(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	store := open(t, place, &postgres.Options{Timeout: 2 * time.Second, KeepFiles: time.Hour})
	put(t, store, "a", photo(1))
	put(t, store, "a", photo(2))
	client, bucket := place.S3(t)
	folder := path.Dir(place.Files(t)[0])
	for _, name := range []string{strings.Repeat("A", 26), "somebody's notes.txt"} {
		must(client.PutObject(t.Context(), bucket, folder+"/"+name, strings.NewReader("x"), 1, minio.PutObjectOptions{}))
	}
	place.Exec(t, "UPDATE @state SET swept = now() - interval '2 days'")

	eventually(t, "both are doomed", func() bool {
		return place.Count(t, "SELECT count(*) FROM @files WHERE due BETWEEN now() + interval '50 minutes' AND now() + interval '1 hour'") == 2
	})
	if files := place.Files(t); len(files) != 4 {
		t.Errorf("some went before their time, and left %v", files)
	}
	place.Exec(t, "UPDATE @files SET due = now() WHERE due IS NOT NULL; UPDATE @commits SET made = now() - interval '1 day'")
	eventually(t, "both are collected", func() bool { return len(place.Files(t)) == 2 })
	eventually(t, "the old features, the journal and the tokens are gone", func() bool {
		return place.Count(t, `SELECT count(*) FROM @records WHERE chr(get_byte(name, 0)) IN ('x', 'g')`) == 1 &&
			place.Count(t, "SELECT min(number) FROM @commits") > 2
	})
	verify(t, store)
}

func TestALostFileIsDamage(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	store := open(t, place, nil)
	put(t, store, "lost", photo(1))
	client, bucket := place.S3(t)
	lost := place.Files(t)[0]
	put(t, store, "sound", photo(2))
	check(t, client.RemoveObject(t.Context(), bucket, lost, minio.RemoveObjectOptions{}))

	_, err := get(store, "lost")
	wantError(t, "get", err, db.ErrCorrupt, "the file is missing")
	wantCopies(t, store, photo(1), "lost")
	dir := t.TempDir()
	report, err := postgres.Salvage(t.Context(), string(place), dir, nil)
	if !errors.Is(err, db.ErrCorrupt) || report.Images != 1 || len(report.Damage) != 1 || report.Damage[0].Key != "lost" {
		t.Errorf("salvaged %+v: %v", report, err)
	}

	check(t, client.RemoveObject(t.Context(), bucket, path.Dir(lost)+"/AXIALDB", minio.RemoveObjectOptions{}))
	_, err = get(store, "lost")
	wantError(t, "get from another bucket", err, "is not this store's")
	wantError(t, "open with another bucket", openError(t, place, nil), "is not this store's")
}
