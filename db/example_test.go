package db_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// sampleStore opens a store in a temporary folder, and puts three pictures in it.
func sampleStore(options *db.Options) (store *db.DB, remove func()) {
	dir := must(os.MkdirTemp("", "example"))
	store = must(db.Open(dir, options))
	for i, key := range []string{"beach", "forest", "street"} {
		img := must(store.Decode(imagetest.JPEG(imagetest.Scene(uint64(i), 400, 300), 90)))
		if err := store.Update(context.Background(), func(tx *db.Txn) error { return tx.Put(key, img) }); err != nil {
			log.Fatal(err)
		}
	}
	return store, func() { _, _ = store.Close(), os.RemoveAll(dir) }
}

// Put an image unless a copy of it is stored.
func Example() {
	store, remove := sampleStore(nil) // db.Open(folder, nil)
	defer remove()
	cropped := imagetest.JPEG(imagetest.Crop(imagetest.Scene(1, 400, 300), 0.05, 0.05, 0.95, 0.95), 70)

	img, err := store.Decode(cropped)
	if err != nil {
		fmt.Println(err)
		return
	}
	err = store.Update(context.Background(), func(tx *db.Txn) error {
		matches, err := tx.Similar(img, db.Edited)
		if err != nil {
			return err
		}
		if len(matches) > 0 {
			return fmt.Errorf("looks like a repost of %s", matches[0].Key)
		}
		return tx.Put("uploads/42", img)
	})
	fmt.Println(err)
	// Output: looks like a repost of forest
}

func ExampleAnyOrientation() {
	store, remove := sampleStore(nil)
	defer remove()
	mirrored := must(store.Decode(imagetest.PNG(imagetest.Orient(imagetest.Scene(2, 400, 300), true, 0))))

	err := store.View(context.Background(), func(tx *db.Txn) error {
		matches, err := tx.Similar(mirrored, db.Edited, db.AnyOrientation(), db.Limit(1))
		for _, m := range matches {
			fmt.Println(m.Key, m.Orientation)
		}
		return err
	})
	fmt.Println(err)
	// Output:
	// street mirrored
	// <nil>
}

// Search by vectors that were computed elsewhere.
func ExampleFeature() {
	store, remove := sampleStore(&db.Options{Features: []db.Feature{{Name: "embedding", Length: 3}}})
	defer remove()

	err := store.Update(context.Background(), func(tx *db.Txn) error {
		for key, vector := range map[string][]float32{"beach": {1, 0, 0}, "forest": {0, 1, 0}, "street": {1, 1, 0}} {
			img, err := tx.Get(key)
			if err != nil {
				return err
			}
			if err := tx.Put(key, img.WithVector("embedding", vector)); err != nil {
				return err
			}
		}
		beach, err := tx.Get("beach")
		if err != nil {
			return err
		}
		matches, err := tx.Nearest(beach, 2, db.Using(db.Model{{Feature: "embedding", Threshold: 1}}))
		for _, m := range matches {
			fmt.Printf("%s %.2f\n", m.Key, m.Distance)
		}
		return err
	})
	fmt.Println(err)
	// Output:
	// beach 0.00
	// street 0.15
	// <nil>
}

func ExampleTxn_Keys() {
	store, remove := sampleStore(nil)
	defer remove()

	err := store.View(context.Background(), func(tx *db.Txn) error {
		for key, err := range tx.Keys("") {
			if err != nil {
				return err
			}
			fmt.Println(key)
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// beach
	// forest
	// street
	// <nil>
}
