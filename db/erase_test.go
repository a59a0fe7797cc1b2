package db_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
)

// traces are bytes that only something erased has, by what they are.
type traces map[string][]byte

// secret adds a trace, and returns it within at least some bytes.
func (tr traces) secret(what string, size int) []byte {
	sum := sha256.Sum256([]byte(what))
	tr[what] = fmt.Appendf(nil, "%x", sum[:12])
	return append(bytes.Repeat([]byte("."), size), tr[what]...)
}

// image adds the traces of an image that is stored nowhere else, and returns it.
func (tr traces) image(store *db.DB, what string, seed int) *db.Image {
	file := photo(seed)
	vector := []float32{float32(seed) + 0.123, 0.456, 0.789, -float32(seed) / 7}
	img := must(store.Decode(file)).WithVector("attached", vector).WithMetadata(tr.secret(what+": metadata", seed%2*5000))
	analysis := must(store.Analyse(img))
	tr[what+": file"] = file[len(file)/2:][:24]
	tr[what+": hash"] = analysis.SHA256[:]
	for _, x := range vector {
		tr[what+": attached vector"] = binary.LittleEndian.AppendUint32(tr[what+": attached vector"], math.Float32bits(x))
	}
	tr[what+": signature"] = must(binary.Append(nil, binary.LittleEndian, analysis.Signatures[0][100:132]))
	return img
}

// addRecords adds pieces of the raster, the vector and the features that a closed store
// has for each of the images above.
func (tr traces) addRecords(t *testing.T, dir string, images []string) {
	magic := must(folder.Dir(dir).Marker()).Magic
	bodies := map[string][]byte{}
	for _, data := range files(t, dir) {
		for _, f := range magic.Carve(data) {
			bodies[string(f.Name)] = f.Body
		}
	}
	for _, what := range images {
		for name, body := range bodies {
			if name[0] != 'r' || !bytes.Contains(body, tr[what+": hash"]) {
				continue
			}
			for _, kind := range []string{"r", "v", "x"} {
				record := bodies[kind+name[1:]]
				tr[what+": record "+kind] = record[len(record)/4:][:min(len(record)/2, 256)]
			}
		}
		if tr[what+": record x"] == nil {
			t.Fatalf("the records of %s were not found", what)
		}
	}
}

// foundIn returns the file that has each trace, for those that any file has.
func (tr traces) foundIn(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		listing, err := folder.Dir(filepath.Dir(path)).Trim(folder.Listing{{Name: entry.Name(), Kind: folder.Log, Size: must(entry.Info()).Size()}})
		if err != nil {
			return err
		}
		return folder.Dir(filepath.Dir(path)).Read(listing[0], func(data []byte) error {
			for what, trace := range tr {
				if bytes.Contains(data, trace) {
					found[what] = entry.Name()
				}
			}
			return nil
		})
	}))
	return found
}

func TestCompactLeavesNoTrace(t *testing.T) {
	// The larger has a checkpoint, and logs with so little waste that it is erased in place.
	large, err := strconv.Atoi(os.Getenv("AXIALDB_ERASE"))
	if err != nil {
		large = 2400
	}
	for _, images := range []int{200, large} {
		t.Run(fmt.Sprint(images, " images"), func(t *testing.T) { testErasing(t, images) })
	}
}

func testErasing(t *testing.T, images int) {
	dir := t.TempDir()
	options := &db.Options{Witnesses: 8, Features: []db.Feature{{Name: "attached", Length: 4}}}
	store := open(t, dir, options)
	update := func(do func(tx *db.Txn) error) { check(t, store.Update(t.Context(), do)) }
	tr := traces{}
	deletedKey := string(tr.secret("deleted image: key", 0))
	longKey := string(tr.secret("deleted value: longest key", 4096-24))
	oldKey := string(tr.secret("renamed image: old key", 0))
	valueKey := string(tr.secret("deleted value: key", 0))
	others := decoded(store, 4)
	putMany(t, store, 0, images/2, others)
	update(func(tx *db.Txn) error {
		return errors.Join(
			tx.Put(deletedKey, tr.image(store, "deleted image", 101)),
			tx.Put("replaced", tr.image(store, "replaced image", 102)),
			tx.Put(oldKey, others(0)),
			tx.Put("retagged", others(0).WithMetadata(tr.secret("old metadata", 0))),
			tx.Put("retagged at length", others(0).WithMetadata(tr.secret("long old metadata", 5000))),
			tx.PutValue(valueKey, tr.secret("deleted value", 5000)),
			tx.PutValue(longKey, tr.secret("deleted value of the longest key", 160)),
			tx.PutValue("short", tr.secret("replaced short value", 0)),
			tx.PutValue("medium", tr.secret("replaced medium value", 1000)),
		)
	})
	putMany(t, store, images/2, images, others)
	check(t, store.Close())
	tr.addRecords(t, dir, []string{"deleted image", "replaced image"})
	found := tr.foundIn(t, dir)
	for what := range tr {
		isOnlyInCheckpoint := strings.HasSuffix(what, "signature") // its record may be compressed
		if found[what] == "" && (images > 2048 || !isOnlyInCheckpoint) {
			t.Errorf("%s is not found even before it is erased", what)
		}
	}

	store = open(t, dir, options)
	must(similar(store, photo(101), db.Same)) // so that the index is loaded
	update(func(tx *db.Txn) error { return tx.Put("brief", tr.image(store, "image that no table ever held", 103)) })
	update(func(tx *db.Txn) error {
		return errors.Join(
			tx.Delete(deletedKey),
			tx.Delete("brief"),
			tx.Put("replaced", others(1)),
			tx.Rename(oldKey, "renamed"),
			tx.SetMetadata("retagged", []byte("new")),
			tx.SetMetadata("retagged at length", nil),
			tx.DeleteValue(valueKey),
			tx.DeleteValue(longKey),
			tx.PutValue("short", []byte("new")),
			tx.PutValue("medium", []byte("new")),
		)
	})
	want := must(allKeys(store))
	check(t, store.Compact(t.Context()))
	for _, when := range []string{"open", "closed"} {
		found := tr.foundIn(t, dir)
		for _, what := range slices.Sorted(maps.Keys(found)) {
			t.Errorf("%s: %s is in %s", when, what, found[what])
		}
		if when == "open" {
			must(store.Verify(t.Context()))
			check(t, store.Close())
		}
	}
	t.Logf("%d traces were looked for", len(tr))

	if images == 200 { // the raw files must not give back what has lost its tombstone
		check(t, os.Remove(filepath.Join(dir, "MANIFEST")))
		saved := filepath.Join(t.TempDir(), "saved")
		report := must(db.Salvage(t.Context(), dir, saved))
		if got := must(allKeys(open(t, saved, options))); !slices.Equal(got, want) || report.Values != 2 {
			t.Errorf("%d of %d images and %d of 2 values were salvaged", len(got), len(want), report.Values)
		}
	}
}
