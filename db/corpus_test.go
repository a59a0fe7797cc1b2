package db_test

import (
	"bytes"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func TestRealPhotosFindTheirOriginals(t *testing.T) {
	root := os.Getenv("AXIALDB_IMAGES")
	if root == "" || testing.Short() {
		t.Skip("AXIALDB_IMAGES names no folder of real images")
	}
	var paths []string
	check(t, filepath.WalkDir(filepath.Join(root, "photos"), func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	store := open(t, t.TempDir(), nil)
	each := func(do func(path string, file []byte) error) {
		var group errgroup.Group
		group.SetLimit(4 * runtime.GOMAXPROCS(0))
		for _, path := range paths {
			group.Go(func() error { return do(path, must(os.ReadFile(path))) })
		}
		check(t, group.Wait())
	}
	each(func(path string, file []byte) error {
		img := must(store.Decode(file))
		return store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put(path, img) })
	})
	var found atomic.Int64
	each(func(path string, file []byte) error {
		if !bytes.Equal(must(get(store, path)).Bytes(), file) {
			t.Errorf("%s came back changed", path)
		}
		original, _, err := image.Decode(bytes.NewReader(file))
		if err != nil {
			return err
		}
		size := original.Bounds().Size()
		matches, err := similar(store, imagetest.JPEG(imagetest.Resize(original, size.X/2, size.Y/2), 40), db.Edited)
		if slices.Contains(keysOf(matches), path) {
			found.Add(1)
		}
		return err
	})
	t.Logf("%d of %d half-size copies at quality 40 found their original", found.Load(), len(paths))
	if found.Load()*1000 < int64(len(paths))*995 || len(paths) == 0 {
		t.Error("that is under 99.5%")
	}
}
