package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/axialdb/axialdb/db"
)

// needs skips a test that this machine cannot run, except in CI.
func needs(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("AXIALDB_CI") != "" {
		t.Fatalf("needs %s: %v", what, err)
	}
	t.Skipf("needs %s: %v", what, err)
}

func smallDisk(t *testing.T, options string) string {
	dir := t.TempDir()
	needs(t, "the right to mount a tmpfs", unix.Mount("tmpfs", dir, "tmpfs", 0, options))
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

// Something else takes every byte, and short runs then delete half of the images.
// Compaction must move records larger than any fixed reserve, in steps that just fit.
func TestCompactingADiskThatOthersFilled(t *testing.T) {
	for _, c := range []struct{ images, size, perRun int }{{12, 3 << 20, 1}, {150, 100_000, 25}, {2400, 5000, 64}} {
		for seed := range scaled("AXIALDB_SEEDS", 2) {
			t.Run(fmt.Sprintf("%d files of %d bytes, seed %d", c.images, c.size, seed), func(t *testing.T) {
				disk := smallDisk(t, "size=128m")
				dir, file := filepath.Join(disk, "store"), padded(1, c.size+seed*1237)
				store := open(t, dir, nil)
				img := must(store.Decode(file))
				putMany(t, store, 0, c.images, func(int) *db.Image { return img })
				check(t, store.Close())
				before := diskSize(t, dir)
				for i := 0; os.WriteFile(filepath.Join(disk, name(i)[6:]), make([]byte, 1<<20), 0o600) == nil; {
					i++
				}
				doomed := rand.New(rand.NewPCG(uint64(seed), 0)).Perm(c.images - 1)[:c.images/2] // the last one stays
				for run := range slices.Chunk(doomed, c.perRun) {
					store = open(t, dir, nil)
					remove := func(tx *db.Txn) (err error) {
						for _, i := range run {
							err = errors.Join(err, tx.Delete(name(i)))
						}
						return err
					}
					check(t, store.Update(t.Context(), remove))
					check(t, store.Close())
				}
				store = open(t, dir, nil)
				check(t, store.Compact(t.Context()))
				if keys := must(allKeys(store)); len(keys) != c.images-len(doomed) {
					t.Errorf("%d images are left", len(keys))
				}
				must(store.Verify(t.Context()))
				check(t, store.Close())
				if after := diskSize(t, dir); after > before*6/10 {
					t.Errorf("%d bytes went down to %d", before, after)
				}
			})
		}
	}
}
