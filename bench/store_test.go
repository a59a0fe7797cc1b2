package bench

import (
	"errors"
	"fmt"
	"testing"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// These run on drawn pictures, to compare two versions of the code. The commands
// in the folders here measure real photos.

func drawn(seed int) []byte { return imagetest.JPEG(imagetest.Scene(uint64(seed), 500, 375), 85) }

// filled makes a store of 20,000 images, in eight orientations each.
func filled(b *testing.B) (dir string) {
	dir = b.TempDir()
	store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true}))
	for group := range 25 {
		measure.Check(store.Update(b.Context(), func(tx *db.Txn) (err error) {
			for seed := group * 100; seed < group*100+100; seed++ {
				scene := imagetest.Scene(uint64(seed), 64, 48)
				for turn := range 8 {
					img := measure.Must(store.Decode(imagetest.PNG(imagetest.Orient(scene, turn >= 4, turn%4))))
					err = errors.Join(err, tx.Put(fmt.Sprint(seed, "/", turn), img))
				}
			}
			return err
		}))
	}
	measure.Check(store.Close())
	return dir
}

// BenchmarkIngest is one 500 px JPEG, decoded and committed in groups of 100.
func BenchmarkIngest(b *testing.B) {
	store, file := measure.Must(db.Open(b.TempDir(), nil)), drawn(1)
	var group []*db.Image
	for i := 0; b.Loop(); i++ {
		if group = append(group, measure.Must(store.Decode(file))); len(group) == 100 {
			measure.Check(store.Update(b.Context(), func(tx *db.Txn) (err error) {
				for j, img := range group {
					err = errors.Join(err, tx.Put(fmt.Sprint(i-j), img))
				}
				return err
			}))
			group = nil
		}
	}
	measure.Check(store.Close())
}

func BenchmarkStore(b *testing.B) {
	dir, file, options := filled(b), drawn(1), &db.Options{ReadOnly: true}
	search := func(store *db.DB, find func(*db.Txn, *db.Image) ([]db.Match, error)) {
		query := measure.Must(store.Decode(file))
		measure.Check(store.View(b.Context(), func(tx *db.Txn) error { _, err := find(tx, query); return err }))
	}
	searches := map[string]func(*db.Txn, *db.Image) ([]db.Match, error){
		"Same":    func(tx *db.Txn, q *db.Image) ([]db.Match, error) { return tx.Similar(q, db.Same) },
		"Edited":  func(tx *db.Txn, q *db.Image) ([]db.Match, error) { return tx.Similar(q, db.Edited) },
		"Nearest": func(tx *db.Txn, q *db.Image) ([]db.Match, error) { return tx.Nearest(q, 10) },
	}
	b.Run("OpenAndSearch", func(b *testing.B) {
		for b.Loop() {
			store := measure.Must(db.Open(dir, options))
			search(store, searches["Same"])
			measure.Check(store.Close())
		}
	})
	store := measure.Must(db.Open(dir, options))
	for name, find := range searches {
		b.Run("DecodeAnd"+name, func(b *testing.B) {
			b.ReportAllocs()
			for search(store, find); b.Loop(); {
				search(store, find)
			}
		})
	}
	measure.Check(store.Close())
}

// BenchmarkConfirm sets a JPEG against a copy of half its size.
func BenchmarkConfirm(b *testing.B) {
	store := measure.Must(db.Open(b.TempDir(), nil))
	for name, width := range map[string]int{"500px": 500, "12MP": 4000} {
		b.Run(name, func(b *testing.B) {
			scene := imagetest.Scene(1, width, width*3/4)
			large, small := imagetest.JPEG(scene, 90), imagetest.JPEG(imagetest.Resize(scene, width/2, width*3/8), 75)
			for b.Loop() {
				if verdict := measure.Must(store.Confirm(large, small)); !verdict.Same {
					b.Fatal(verdict.Reason)
				}
			}
		})
	}
	measure.Check(store.Close())
}
