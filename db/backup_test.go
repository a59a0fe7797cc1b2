package db_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/db"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestABackupIsOneSnapshot(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	file := padded(1, 100_000)
	putMany(t, store, 0, 30, func(int) *db.Image { return must(store.Decode(file)) })
	want, writes := must(allKeys(store)), 0
	var backup bytes.Buffer
	check(t, store.Backup(t.Context(), writerFunc(func(b []byte) (int, error) {
		writes++
		put(t, store, name(29), photo(2))
		put(t, store, name(100+writes), photo(3))
		return backup.Write(b)
	})))
	dir := filepath.Join(t.TempDir(), "restored")
	check(t, db.Restore(t.Context(), dir, &backup))
	restored := open(t, dir, nil)
	if got := must(allKeys(restored)); writes < 5 || !slices.Equal(got, want) || !bytes.Equal(must(get(restored, name(29))).Bytes(), file) {
		t.Errorf("after %d writes, restored %v", writes, got)
	}
}

func TestRestoreRefuses(t *testing.T) {
	existing := t.TempDir()
	store := open(t, existing, nil)
	putMany(t, store, 0, 300, decoded(store, 3))
	var whole bytes.Buffer
	check(t, store.Backup(t.Context(), &whole))
	check(t, store.Close())
	backup, rng := whole.Bytes(), rand.New(rand.NewPCG(1, 1))

	bad := [][]byte{nil, photo(1), backup[:len(backup)-1], backup[:len(backup)-8], backup[:23], append(bytes.Clone(backup), 0)}
	for range 6 {
		flipped := bytes.Clone(backup)
		flipped[rng.IntN(len(backup))] ^= 1
		bad = append(bad, flipped, backup[:rng.IntN(len(backup))])
	}
	for i, data := range bad {
		dir := filepath.Join(t.TempDir(), "restored")
		wantError(t, name(i), db.Restore(t.Context(), dir, bytes.NewReader(data)), db.ErrBadBackup)
		_, err := os.Stat(dir)
		wantError(t, "the folder", err, fs.ErrNotExist)
	}

	before := files(t, existing)
	wantError(t, "over a store", db.Restore(t.Context(), existing, bytes.NewReader(backup)), fs.ErrExist)
	if !reflect.DeepEqual(files(t, existing), before) {
		t.Error("the store was changed")
	}

	killed := t.TempDir()
	writeFiles(t, killed, map[string][]byte{"AXIALDB.restoring": nil, "000001.vlog": {1}})
	_, err := db.Open(killed, nil)
	wantError(t, "an unfinished restore", err, db.ErrNotStore)
	check(t, db.Restore(t.Context(), killed, bytes.NewReader(backup)))
}
