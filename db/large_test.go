package db_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// wantCopies checks a store of photo(i % 10) under name(i).
func wantCopies(t *testing.T, what string, store *db.DB, stored func(i int) bool, end int) {
	t.Helper()
	var want []string
	for i := 3; i < end; i += 10 {
		if stored(i) {
			want = append(want, name(i))
		}
	}
	if got, err := similar(store, photo(3), db.Same); !slices.Equal(keysOf(got), want) {
		t.Errorf("%s: found %d images, want %d: %v", what, len(got), len(want), err)
	}
	// The filter turns away more than the first round of a limited search gets.
	got := must(view(store, func(tx *db.Txn) ([]db.Match, error) {
		return tx.Nearest(must(store.Decode(photo(4))), 5, db.Filter(func(key string, _ []byte) bool { return key[len(key)-1] == '3' }))
	}))
	if !slices.Equal(keysOf(got), want[:5]) {
		t.Errorf("%s: the nearest are %v, want %v", what, got, want[:5])
	}
}

func TestTheCheckpointIsOnlyAShortCut(t *testing.T) {
	dir, options := t.TempDir(), &db.Options{IndexOnly: true, Witnesses: 16}
	path := filepath.Join(dir, "AXIALDB.index")
	store := open(t, dir, options)
	putMany(t, store, 0, 5000, decoded(store, 10))
	check(t, store.Close())
	first := must(os.ReadFile(path))

	// A few changes leave it as it is, and many replace it.
	for _, deleted := range []int{40, 1500} {
		store = open(t, dir, options)
		inGroups(t, store, 0, deleted, func(tx *db.Txn, i int) error { return tx.Delete(name(i)) })
		putMany(t, store, 5000, 5040, decoded(store, 10))
		check(t, store.Close())
		now := must(os.ReadFile(path))
		if bytes.Equal(now, first) != (deleted == 40) {
			t.Errorf("after %d deletions, the checkpoint has %d bytes, and had %d", deleted, len(now), len(first))
		}
		flipped := bytes.Clone(now)
		flipped[len(now)/2] ^= 1
		for what, data := range map[string][]byte{"whole": now, "stale": first, "damaged": flipped, "cut": now[:len(now)/2], "header": now[1:], "empty": nil} {
			var log bytes.Buffer
			check(t, os.WriteFile(path, data, 0o600))
			store = open(t, dir, &db.Options{ReadOnly: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
			wantCopies(t, what, store, func(i int) bool { return i >= deleted }, 5040)
			check(t, store.Close())
			if strings.Contains(log.String(), "checksum") != (what == "damaged") {
				t.Errorf("%s: the log has %q", what, &log)
			}
		}
		check(t, os.WriteFile(path, now, 0o600))
	}
	open(t, dir, options)
}

// Open checks a large store's tables only in part, so the reads must notice.
func TestFlipsInLargeTables(t *testing.T) {
	const images = 3000
	const mostPerBlock = 48 // the few dozen of docs/guarantees.md: a block has 4 KiB, and an entry over 85 bytes
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	store := open(t, dir, &db.Options{Witnesses: 4})
	file := append(imagetest.PNG(imagetest.Scene(1, 2, 2)), make([]byte, 3000)...)
	img := must(store.Decode(file)).WithMetadata(make([]byte, 2500))
	putMany(t, store, 0, images, func(int) *db.Image { return img })
	check(t, store.Compact(t.Context()))
	check(t, store.Close())
	contents := files(t, dir)
	tables := slices.DeleteFunc(slices.Sorted(maps.Keys(contents)), func(path string) bool { return !strings.HasSuffix(path, ".sst") })
	if size := diskSize(t, dir); size < 20<<20 {
		t.Fatalf("the store has %d bytes, so Open would check all of it", size)
	}
	worst := 0
	for flip := range scaled("AXIALDB_FLIPS", 8) {
		path := pick(rng, tables)
		data := bytes.Clone(contents[path])
		at := rng.IntN(len(data))
		if flip%2 == 0 { // in the catalogue, at a key
			path = tables[slices.IndexFunc(tables, func(path string) bool { return bytes.Contains(contents[path], []byte("akimage/01")) })]
			data = bytes.Clone(contents[path])
			at = bytes.Index(data, []byte("akimage/01")) + rng.IntN(8000)
		}
		data[at] ^= byte(1 + rng.IntN(255))
		writeFiles(t, dir, map[string][]byte{path: data})
		store, lost := must(db.Open(dir, &db.Options{ReadOnly: true})), 0
		for i := range images {
			if img, err := get(store, name(i)); errors.Is(err, db.ErrCorrupt) {
				lost++
			} else if err != nil || !bytes.Equal(img.Bytes(), file) {
				t.Fatalf("%s at %d: %s has wrong bytes, or %v", path, at, name(i), err)
			}
		}
		if keys, err := allKeys(store); len(keys) != images && !errors.Is(err, db.ErrCorrupt) {
			t.Fatalf("%s at %d: %d keys, %v", path, at, len(keys), err)
		}
		check(t, store.Close())
		if lost > mostPerBlock {
			t.Errorf("%s at %d: %d images are unreadable", path, at, lost)
		}
		worst = max(worst, lost)
		if flip < 2 {
			store = must(db.Open(dir, nil))
			wantError(t, "compact", store.Compact(t.Context()), db.ErrCorrupt)
			check(t, store.Close())
			if report, _ := db.Salvage(t.Context(), dir, filepath.Join(t.TempDir(), "saved")); report.Images < images-1 {
				t.Errorf("%s at %d: only %d images were saved", path, at, report.Images)
			}
			check(t, os.RemoveAll(dir))
			writeFiles(t, dir, contents)
		}
		writeFiles(t, dir, map[string][]byte{path: contents[path]})
	}
	t.Logf("%d bytes of tables; at worst %d images unreadable until salvaged", diskSize(t, dir), worst)
}

// mosaics repeat a random tile: pictures of one narrow kind, to which a basis can be fitted.
func mosaics(store *db.DB, n int) []*db.Image {
	rng, images := rand.New(rand.NewPCG(1, 1)), make([]*db.Image, n)
	for i := range images {
		img, tile := image.NewGray(image.Rect(0, 0, 8, 8)), rng.Perm(16)
		for at := range img.Pix {
			img.Pix[at] = uint8(16 * tile[at/8%4*4+at%4])
		}
		images[i] = must(store.Decode(imagetest.PNG(img)))
	}
	return images
}

func TestAStoreTrainsByItself(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, &db.Options{IndexOnly: true, Witnesses: 16})
	images := mosaics(store, 1200)
	putMany(t, store, 0, len(images), func(i int) *db.Image { return images[i] })
	search := func(i int) []db.Match {
		return must(view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(images[i], db.Edited) }))
	}
	i, before := 0, [][]db.Match{search(0), search(700), search(1199)}
	eventually(t, "it has trained", func() bool {
		i = (i + 1) % 3
		if !slices.Equal(search([]int{0, 700, 1199}[i]), before[i]) {
			t.Fatal("a result changed")
		}
		return must(store.Stats(t.Context())).Basis == "pca"
	})
	must(store.Verify(t.Context()))
	check(t, store.Close())
	if stats := must(open(t, dir, nil).Stats(t.Context())); stats.Basis != "pca" || stats.BasisSize != 64 {
		t.Errorf("got %+v", stats)
	}
}

func TestTrainingCanBeInterrupted(t *testing.T) {
	dir, options := t.TempDir(), &db.Options{IndexOnly: true, Witnesses: 16}
	store := open(t, dir, options)
	for _, how := range []db.Training{{}, {Scheme: "guess"}, {Size: 15}, {Size: 257}} {
		_, err := store.Train(t.Context(), how)
		wantError(t, "train", err, db.ErrInvalidArgument)
	}
	putMany(t, store, 0, 3000, decoded(store, 10))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := store.Train(ctx, db.Training{Progress: func(int, int) { cancel() }})
	wantError(t, "cancelled", err, context.Canceled)

	// Close as soon as the basis has changed, while the vectors are being rewritten.
	trained := make(chan error)
	go func() { _, err := store.Train(t.Context(), db.Training{Scheme: "blocking", Size: 32}); trained <- err }()
	for must(store.Stats(t.Context())).Basis != "blocking" {
		continue
	}
	check(t, store.Close())
	if err := <-trained; err != nil {
		wantError(t, "closed", err, db.ErrClosed)
	}
	store = open(t, dir, options)
	wantCopies(t, "half rewritten", store, func(int) bool { return true }, 3000)
	check(t, store.Compact(t.Context()))
	if _, err := os.Stat(filepath.Join(dir, "AXIALDB.index")); err != nil {
		t.Error("Compact left the store without a checkpoint:", err)
	}
}
