package db_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/db"
)

// A history makes a store with replaced and deleted images in several tables and
// logs, and returns the photo that each key should have.
func history(t *testing.T, dir string) map[string]int {
	want := map[string]int{}
	for run := range 3 {
		store := open(t, dir, nil)
		inGroups(t, store, 12*run, 12*run+16, func(tx *db.Txn, i int) error {
			want[name(i)] = 100*run + i
			return tx.Put(name(i), must(store.Decode(photo(want[name(i)]))).WithMetadata([]byte(name(i))))
		})
		delete(want, name(5*run))
		check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Delete(name(5 * run)) }))
		if run == 1 {
			must(store.Train(t.Context(), db.Training{Size: 16}))
		}
		check(t, store.Close())
	}
	return want
}

// lostImages fails the test for a wrong answer, and returns the keys for which
// the store gives an error.
func lostImages(t *testing.T, what string, store *db.DB, want map[string]int) (lost []string) {
	t.Helper()
	for i := range 42 {
		img, err := get(store, name(i))
		seed, stored := want[name(i)]
		switch {
		case errors.Is(err, db.ErrCorrupt):
			lost = append(lost, name(i))
		case !stored && !errors.Is(err, db.ErrNotFound):
			t.Fatalf("%s: deleted %s gives %v", what, name(i), err)
		case stored && (err != nil || !bytes.Equal(img.Bytes(), photo(seed)) || string(img.Info().Metadata) != name(i)):
			t.Fatalf("%s: %s has wrong bytes, or %v", what, name(i), err)
		}
	}
	if keys, err := allKeys(store); !errors.Is(err, db.ErrCorrupt) && !slices.Equal(keys, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("%s: the keys are %v, %v", what, keys, err)
	}
	matches, err := view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Nearest(must(store.Decode(photo(1))), 100) })
	if !errors.Is(err, db.ErrCorrupt) && len(matches) != len(want) {
		t.Fatalf("%s: nearest gives %d images, %v", what, len(matches), err)
	}
	for _, key := range []string{name(1), name(20), name(39)} {
		if matches, err := similar(store, photo(want[key]), db.Same); !errors.Is(err, db.ErrCorrupt) && !slices.Equal(keysOf(matches), []string{key}) {
			t.Fatalf("%s: a search for %s finds %v, %v", what, key, matches, err)
		}
	}
	return lost
}

func TestFlippedBytes(t *testing.T) {
	sound := t.TempDir()
	want := history(t, sound)
	contents, rng := files(t, sound), rand.New(rand.NewPCG(1, 1))
	kinds := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		if kind := strings.TrimLeft(strings.Split(path, "/")[0], "0123456789"); len(contents[path]) > 0 {
			kinds[kind] = append(kinds[kind], path)
		}
	}
	type count struct{ flips, noticed, lost, worst int }
	counts, choices := map[string]count{}, append(slices.Sorted(maps.Keys(kinds)), ".sst", ".sst", ".sst", ".vlog", ".vlog", ".vlog")
	for range scaled("AXIALDB_FLIPS", 60) {
		kind := pick(rng, choices)
		path, dir := pick(rng, kinds[kind]), t.TempDir()
		data := bytes.Clone(contents[path])
		at := rng.IntN(len(data))
		if rng.IntN(5) == 0 { // headers and footers are small, and matter most
			at = (len(data) + rng.IntN(160) - 80 + 80*len(data)) % len(data)
		}
		data[at] ^= byte(1 + rng.IntN(255))
		writeFiles(t, dir, contents)
		writeFiles(t, dir, map[string][]byte{path: data})
		what := path + " at " + name(at)

		store := must(db.Open(dir, &db.Options{ReadOnly: rng.IntN(2) == 0}))
		lost := lostImages(t, what, store, want)
		report, err := store.Verify(t.Context())
		for _, key := range lost {
			if !slices.ContainsFunc(report.Damage, func(d db.Damage) bool { return d.Key == key }) {
				t.Fatalf("%s: Verify does not name %s: %v", what, key, err)
			}
		}
		c := counts[kind]
		c = count{c.flips + 1, c.noticed, c.lost + len(lost), max(c.worst, len(lost))}
		if err != nil {
			wantError(t, what, err, db.ErrCorrupt)
			c.noticed++
		}
		// Neither compacting nor opening again may spread it.
		if err := store.Compact(t.Context()); err != nil && !errors.Is(err, db.ErrCorrupt) && !errors.Is(err, db.ErrReadOnly) {
			t.Fatalf("%s: %v", what, err)
		}
		check(t, store.Close())
		saved := filepath.Join(t.TempDir(), "saved")
		if report, _ := db.Salvage(t.Context(), dir, saved); len(lost) > 1 || report.Images < len(want)-len(lost) {
			t.Fatalf("%s: %v are lost, and %d of %d were saved", what, lost, report.Images, len(want))
		}
		counts[kind] = c
		check(t, errors.Join(os.RemoveAll(dir), os.RemoveAll(saved)))
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%-16s %+v", kind, counts[kind])
	}
}

// flipIn damages the middle of the last place where a store's logs hold data.
func flipIn(t *testing.T, dir string, data []byte) {
	contents := files(t, dir)
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(contents))) {
		if at := bytes.LastIndex(contents[path], data); at >= 0 && strings.HasSuffix(path, ".vlog") {
			contents[path][at+len(data)/2] ^= 0xff
			writeFiles(t, dir, map[string][]byte{path: contents[path]})
			return
		}
	}
	t.Fatal("no log holds the data")
}

func TestDamageStaysWithItsImage(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, nil)
	putMany(t, store, 0, 30, decoded(store, 30))
	analysis := must(store.Analyse(must(get(store, name(7)))))
	check(t, store.Close())
	flipIn(t, dir, photo(2))           // a file, early in the newest log
	flipIn(t, dir, analysis.SHA256[:]) // a raster

	store = must(db.Open(dir, nil))
	inGroups(t, store, 10, 28, func(tx *db.Txn, i int) error { return tx.Delete(name(i)) })
	check(t, store.Compact(t.Context()))
	report, err := store.Verify(t.Context())
	wantError(t, "verify", err, db.ErrCorrupt)
	if d := report.Damage; report.Images != 10 || len(d) != 2 || d[0].Key != name(2) || d[0].Derived || d[1].Key != name(7) || !d[1].Derived {
		t.Fatalf("got %+v", report)
	}
	for _, i := range []int{2, 7, 29} {
		if got := keysOf(must(similar(store, photo(i), db.Same))); !slices.Equal(got, []string{name(i)}) {
			t.Errorf("photo %d finds %v", i, got)
		}
	}
	wantError(t, "backup", store.Backup(t.Context(), new(bytes.Buffer)), db.ErrCorrupt)
	report, _ = store.Rebuild(t.Context())
	if report.Images != 1 || len(report.Damage) != 1 {
		t.Errorf("rebuild: %+v", report)
	}
	put(t, store, name(2), photo(2))
	must(store.Verify(t.Context()))
	check(t, store.Close())
}

func TestASearchNamesADamagedCandidate(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, &db.Options{IndexOnly: true})
	putMany(t, store, 0, 4, decoded(store, 2))
	analysis := must(store.Analyse(must(get(store, name(0)))))
	check(t, store.Close())
	flipIn(t, dir, analysis.SHA256[:])

	store = must(db.Open(dir, nil))
	defer func() { check(t, store.Close()) }()
	matches, err := similar(store, photo(0), db.Same)
	if !errors.Is(err, db.ErrCorrupt) || len(matches) != 1 || strings.Contains(err.Error(), matches[0].Key) || !strings.Contains(err.Error(), "image/") {
		t.Errorf("got %v, %v", matches, err)
	}
	if matches := must(similar(store, photo(1), db.Same)); len(matches) != 2 {
		t.Errorf("got %v", matches)
	}
}

func TestMissingFilesAreRefusedUntouched(t *testing.T) {
	sound := t.TempDir()
	want := history(t, sound)
	for path := range files(t, sound) {
		if strings.HasPrefix(path, "AXIALDB.") {
			continue // these hold nothing that is not elsewhere
		}
		dir, contents := t.TempDir(), files(t, sound)
		delete(contents, path)
		writeFiles(t, dir, contents)
		for _, options := range []*db.Options{nil, {ReadOnly: true}} {
			if _, err := db.Open(dir, options); !errors.Is(err, db.ErrCorrupt) && !errors.Is(err, db.ErrNotStore) {
				t.Errorf("without %s: %v", path, err)
			}
		}
		if path == "MANIFEST" {
			saved := filepath.Join(t.TempDir(), "saved")
			must(db.Salvage(t.Context(), dir, saved))
			if lost := lostImages(t, "salvaged", open(t, saved, nil), want); lost != nil {
				t.Errorf("lost %v", lost)
			}
		}
		if !reflect.DeepEqual(files(t, dir), contents) {
			t.Errorf("without %s: the folder was changed", path)
		}
	}
}

// crashed returns an open store's files as a kill would leave them, without most
// of the zeros that its logs end in. Background work may commit meanwhile, so the
// write-ahead log is read before the value logs that it refers to.
func crashed(t *testing.T, dir string) map[string][]byte {
	contents := map[string][]byte{}
	for _, path := range append(must(filepath.Glob(filepath.Join(dir, "*.mem"))), must(filepath.Glob(filepath.Join(dir, "*")))...) {
		if name := filepath.Base(path); contents[name] == nil && name != "AXIALDB.reserve" {
			f := must(os.Open(path))
			contents[name] = must(io.ReadAll(io.LimitReader(f, 1<<20)))
			check(t, f.Close())
		}
	}
	return contents
}

func TestDamageAfterACrash(t *testing.T) {
	live := t.TempDir()
	store := open(t, live, nil)
	for i := range 10 {
		put(t, store, name(i), photo(i))
	}
	contents := crashed(t, live)
	for _, ext := range []string{".mem", ".vlog"} {
		dir := t.TempDir()
		writeFiles(t, dir, contents)
		for path, data := range contents {
			if strings.HasSuffix(path, ext) && len(data) > 3000 {
				data = bytes.Clone(data)
				data[3000] ^= 1 // Badger alone would drop all that follows
				writeFiles(t, dir, map[string][]byte{path: data})
			}
		}
		damaged, lost := must(db.Open(dir, nil)), 0
		for i := range 10 {
			if _, err := get(damaged, name(i)); err != nil {
				wantError(t, ext, err, db.ErrCorrupt)
				lost++
			}
		}
		_, err := damaged.Verify(t.Context())
		check(t, damaged.Close())
		if lost > 1 || !errors.Is(err, db.ErrCorrupt) {
			t.Errorf("%s: %d images are lost, and Verify says %v", ext, lost, err)
		}
	}
}
