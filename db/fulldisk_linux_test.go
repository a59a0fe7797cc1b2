package db_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/axialdb/axialdb/db"
)

func smallDisk(t *testing.T, options string) string {
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, options); err != nil {
		t.Skip("needs the right to mount a tmpfs:", err)
	}
	t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

func TestAFullDisk(t *testing.T) {
	file := padded(1, 100_000)
	for what, c := range map[string]struct {
		images int // before something else fills the disk; 0 if we do
		fill   func(disk string, i int) error
	}{
		"of our images": {0, nil},
		"of bytes": {150, func(disk string, i int) error {
			return os.WriteFile(filepath.Join(disk, name(i)[6:]), make([]byte, 1<<20), 0o600)
		}},
		"of inodes": {150, func(disk string, i int) error { return os.WriteFile(filepath.Join(disk, name(i)[6:]), nil, 0o600) }},
	} {
		for _, reopen := range []bool{false, true} {
			t.Run(what, func(t *testing.T) {
				disk := smallDisk(t, "size=32m,nr_inodes=100")
				dir := filepath.Join(disk, "store")
				store := open(t, dir, nil)
				img := must(store.Decode(file))
				putMany(t, store, 0, c.images, func(int) *db.Image { return img })
				for i := 0; c.fill != nil && c.fill(disk, i) == nil; {
					i++
				}
				stored := c.images
				for ; ; stored++ {
					err := store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put(name(stored), img) })
					if errors.Is(err, db.ErrDiskFull) {
						break
					}
					check(t, err)
				}
				if reopen {
					check(t, store.Close())
					store = open(t, dir, nil)
				}
				if keys := must(allKeys(store)); len(keys) != stored || stored < 150 {
					t.Fatalf("%d of %d images are there", len(keys), stored)
				}
				for i := 0; i < stored; i += 2 {
					check(t, store.Update(t.Context(), func(tx *db.Txn) error { return tx.Delete(name(i)) }))
				}
				check(t, store.Compact(t.Context()))
				if size := must(store.Stats(t.Context())).DiskBytes; size > int64(stored)*62_000 {
					t.Errorf("half of %d images take %d bytes", stored, size)
				}
				check(t, store.Close())
				store = open(t, dir, &db.Options{ReadOnly: true})
				if !bytes.Equal(must(get(store, name(1))).Bytes(), file) {
					t.Error("wrong bytes")
				}
			})
		}
	}
}

func TestAFullDiskTakesNoNewStore(t *testing.T) {
	dir := filepath.Join(smallDisk(t, "size=256k"), "store")
	_, err := db.Open(dir, nil)
	wantError(t, "open", err, db.ErrDiskFull)
}
