// Lookalikes times Similar among pictures that share one layout.
//
//	go run ./bench/quality -layouts -n 5020 -save DIR
//	go run ./bench/lookalikes DIR/mail DIR/shirt
//
// Each folder makes one store. Its last files are held back as queries, and reposts of its
// first files are queries too. It uses only calls that every release has, so copy this
// folder into the source of another release to compare them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var queries = flag.Int("queries", 20, "how many of each kind")

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() == 0 || *queries < 1 {
		log.Fatal("usage: lookalikes [-queries COUNT] FOLDER...")
	}
	for _, folder := range flag.Args() {
		measure.Check(timeFolder(folder))
	}
}

func timeFolder(folder string) error {
	paths, err := corpus.Files(folder)
	if err != nil {
		return err
	}
	if len(paths) < 2**queries {
		return fmt.Errorf("%s has fewer than %d images", folder, 2**queries)
	}
	stored, held := paths[:len(paths)-*queries], paths[len(paths)-*queries:]
	var fresh, reposts [][]byte
	for i := range held {
		fresh = append(fresh, measure.Must(os.ReadFile(held[i])))
		cropped := imagetest.Crop(measure.Must(corpus.Read(stored[i])), 0.02, 0.01, 0.97, 0.96)
		half := imagetest.Resize(cropped, cropped.Rect.Dx()/2, cropped.Rect.Dy()/2)
		reposts = append(reposts, imagetest.JPEG(half, 80))
	}

	dir, err := os.MkdirTemp("", "lookalikes")
	if err != nil {
		return err
	}
	store, err := db.Open(dir, &db.Options{IndexOnly: true})
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	err = fill(store, stored)
	if err == nil {
		fmt.Printf("%s: %d stored; medians on one thread\n", filepath.Base(folder), len(stored))
		timeSearches(store, "Same, a new picture", fresh, db.Same)
		timeSearches(store, "Edited, a new picture", fresh, db.Edited)
		timeSearches(store, "Edited, a repost", reposts, db.Edited)
	}
	return errors.Join(err, store.Close(), os.RemoveAll(dir))
}

func fill(store *db.DB, paths []string) error {
	groups := slices.Collect(slices.Chunk(paths, 250))
	return corpus.Each(len(groups), func(i int) error {
		var images []*db.Image
		for _, path := range groups[i] {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			img, err := store.Decode(data)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			images = append(images, img)
		}
		return store.Update(context.Background(), func(tx *db.Txn) (err error) {
			for j, img := range images {
				err = errors.Join(err, tx.Put(groups[i][j], img))
			}
			return err
		})
	})
}

func timeSearches(store *db.DB, name string, files [][]byte, threshold float64) {
	search := func(query *db.Image) {
		measure.Check(store.View(context.Background(), func(tx *db.Txn) error {
			_, err := tx.Similar(query, threshold)
			return err
		}))
	}
	var images []*db.Image
	for _, file := range files {
		images = append(images, measure.Must(store.Decode(file)))
	}
	search(measure.Must(store.Decode(files[0]))) // loads the index
	before := store.Counters()
	var times measure.Times
	measure.OnThreads(1, func() { times = measure.Repeat(len(images), func(i int) { search(images[i]) }) })
	after := store.Counters()
	each := func(count int64) float64 { return float64(count) / float64(len(images)) }
	fmt.Printf("  %-22s %-8s %.1f rasters read and %.1f matches a query\n",
		name, measure.Show(times.Median()), each(after.Candidates-before.Candidates), each(after.Matches-before.Matches))
}
