package db_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/hook"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that cannot fail unless the test's own set-up is broken.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantError(t testing.TB, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// scaled is how often to repeat something: less in a short run, and as often as
// an environment variable says.
func scaled(variable string, usual int) int {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return n
	} else if testing.Short() {
		return usual/4 + 1
	}
	return usual
}

// open verifies the store when the test ends, if it is still open.
func open(t testing.TB, dir string, options *db.Options) *db.DB {
	t.Helper()
	store, err := db.Open(dir, options)
	check(t, err)
	return verified(t, store)
}

// openOn is open for any engine.
func openOn(t testing.TB, e engine.Engine, options *db.Options) *db.DB {
	t.Helper()
	store, err := hook.Open(t.Context(), "a test's store", options, func() (engine.Engine, error) { return e, nil })
	check(t, err)
	return verified(t, store.(*db.DB))
}

func verified(t testing.TB, store *db.DB) *db.DB {
	t.Cleanup(func() {
		if _, err := store.Verify(context.Background()); err != nil && !errors.Is(err, db.ErrClosed) {
			t.Error("verify:", err)
		}
		check(t, store.Close())
	})
	return store
}

var photos sync.Map

// photo is a small JPEG, unrelated to that of any other seed.
func photo(seed int) []byte {
	draw, _ := photos.LoadOrStore(seed, sync.OnceValue(func() []byte {
		return imagetest.JPEG(imagetest.Scene(uint64(seed), 160, 120), 90)
	}))
	return draw.(func() []byte)()
}

// padded is a photo followed by other bytes, as cameras leave them.
func padded(seed, size int) []byte {
	file := append([]byte(nil), photo(seed)...)
	for i := 0; len(file) < size; i++ {
		file = append(file, byte(i*i>>3+seed)&0x7f)
	}
	return file
}

func name(i int) string { return fmt.Sprintf("image/%05d", i) }

func put(t testing.TB, store *db.DB, key string, file []byte) {
	t.Helper()
	img := must(store.Decode(file))
	check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put(key, img) }))
}

// putMany stores image(i) under name(i), from first up to end.
func putMany(t testing.TB, store *db.DB, first, end int, image func(i int) *db.Image) {
	t.Helper()
	inGroups(t, store, first, end, func(tx *db.Txn, i int) error { return tx.Put(name(i), image(i)) })
}

func inGroups(t testing.TB, store *db.DB, first, end int, do func(tx *db.Txn, i int) error) {
	t.Helper()
	for ; first < end; first += 200 {
		check(t, store.Update(t.Context(), func(tx *db.Txn) (err error) {
			for i := first; i < min(first+200, end) && err == nil; i++ {
				err = do(tx, i)
			}
			return err
		}))
	}
}

// decoded returns photo(i) for any i, of which there are only n different ones.
func decoded(store *db.DB, n int) func(i int) *db.Image {
	images := make([]*db.Image, n)
	return func(i int) *db.Image {
		if images[i%n] == nil {
			images[i%n] = must(store.Decode(photo(i % n)))
		}
		return images[i%n]
	}
}

func view[T any](store *db.DB, read func(*db.Txn) (T, error)) (v T, err error) {
	err = store.View(context.Background(), func(tx *db.Txn) error {
		v, err = read(tx)
		return err
	})
	return v, err
}

func get(store *db.DB, key string) (*db.Image, error) {
	return view(store, func(tx *db.Txn) (*db.Image, error) { return tx.Get(key) })
}

func similar(store *db.DB, file []byte, threshold float64) ([]db.Match, error) {
	return view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(must(store.Decode(file)), threshold) })
}

func keysIn(tx *db.Txn, prefix string) (keys []string, err error) {
	for key, err := range tx.Keys(prefix) {
		if err != nil {
			return keys, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func allKeys(store *db.DB) ([]string, error) {
	return view(store, func(tx *db.Txn) ([]string, error) { return keysIn(tx, "") })
}

func keysOf(matches []db.Match) (keys []string) {
	for _, m := range matches {
		keys = append(keys, m.Key)
	}
	return keys
}

// files returns the contents of a folder's files, by path within it.
func files(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			contents[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return contents
}

func writeFiles(t testing.TB, dir string, contents map[string][]byte) {
	t.Helper()
	for path, data := range contents {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, path), data, 0o600))
	}
}

func diskSize(t testing.TB, dir string) (size int) {
	for _, data := range files(t, dir) {
		size += len(data)
	}
	return size
}
