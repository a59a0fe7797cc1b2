package db_test

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
)

func TestOtherFoldersAreRefusedUntouched(t *testing.T) {
	line := "axialdb format 3 magic 0123456789abcdef"
	newer := fmt.Appendf(nil, "%s crc %08x\n", line, crc32.Checksum([]byte(line), crc32.MakeTable(crc32.Castagnoli)))
	for what, c := range map[string]struct {
		contents map[string][]byte
		want     error
	}{
		"photos":         {map[string][]byte{"cat.jpg": photo(1)}, db.ErrNotStore},
		"another Badger": {map[string][]byte{"000001.sst": {1}, "000001.vlog": {2}}, db.ErrNotStore},
		"a newer format": {map[string][]byte{"AXIALDB": newer, "000001.sst": {1}}, db.ErrFormat},
	} {
		dir := t.TempDir()
		writeFiles(t, dir, c.contents)
		for _, options := range []*db.Options{nil, {ReadOnly: true}} {
			_, err := db.Open(dir, options)
			wantError(t, what, err, c.want)
		}
		if !reflect.DeepEqual(files(t, dir), c.contents) {
			t.Errorf("%s: the folder was changed", what)
		}
	}

	absent := filepath.Join(t.TempDir(), "absent")
	for _, options := range []*db.Options{{MustExist: true}, {ReadOnly: true}} {
		_, err := db.Open(absent, options)
		wantError(t, "absent", err, fs.ErrNotExist)
	}
	_, err := os.Stat(absent)
	wantError(t, "the folder", err, fs.ErrNotExist)
	check(t, os.WriteFile(absent, nil, 0o600))
	_, err = db.Open(absent, nil)
	wantError(t, "a file", err, db.ErrNotStore)
}

func TestReadersShareAndWritersDoNot(t *testing.T) {
	dir, reading := t.TempDir(), &db.Options{ReadOnly: true}
	writer := open(t, dir, nil)
	put(t, writer, "a", photo(1))
	for _, options := range []*db.Options{nil, reading} {
		_, err := db.Open(dir, options)
		wantError(t, "beside a writer", err, db.ErrLocked)
	}

	// All at once, and after a crash, so that one must recover for the others.
	after := t.TempDir()
	writeFiles(t, after, crashed(t, dir))
	readers := make([]*db.DB, 4)
	var opening errgroup.Group
	for i := range readers {
		opening.Go(func() (err error) { readers[i], err = db.Open(after, reading); return err })
	}
	check(t, opening.Wait())
	_, err := db.Open(after, nil)
	wantError(t, "beside readers", err, db.ErrLocked)
	for _, reader := range readers {
		must(get(reader, "a"))
		wantError(t, "update", reader.Update(t.Context(), func(*db.Txn) error { return nil }), db.ErrReadOnly)
		check(t, reader.Close())
	}
}

func TestEmptyLogsAndUnfinishedStoresNeedNoRepair(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string][]byte{"AXIALDB.creating": nil, "MANIFEST": nil, "00001.mem": nil})
	store := open(t, dir, nil)
	put(t, store, "a", photo(1))
	after := t.TempDir()
	writeFiles(t, after, crashed(t, dir))
	writeFiles(t, after, map[string][]byte{"00099.mem": nil, "000099.vlog": nil, "000099.sst": nil})
	if keys := must(allKeys(open(t, after, nil))); !slices.Equal(keys, []string{"a"}) {
		t.Errorf("the store has %v", keys)
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := filepath.Join(t.TempDir(), "store")
	check(t, os.Mkdir(dir, 0o755))
	store := open(t, dir, nil)
	put(t, store, "a", photo(1))
	for range 2 {
		check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
		check(t, store.Close())
	}
}
