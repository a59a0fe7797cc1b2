// Commit times durable commits of 100 KB beside plain Badger, and "search, then
// put" on a store of real photos:
//
//	go run ./bench/commit -work DIR [-n 100000] FOLDER...
//
// With -values it times commits of plain values instead. With -pauses it times the
// reads of one key during -n puts and deletes, with compaction and training.
package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var (
	work   = flag.String("work", os.TempDir(), "a folder on the disk to measure")
	images = flag.Int("n", 100_000, "how many images to search among, or to put and delete")
	values = flag.Bool("values", false, "time commits of plain values")
	pauses = flag.Bool("pauses", false, "time reads while the store is busy")
	ctx    = context.Background()
)

func main() {
	flag.Parse()
	switch {
	case *values:
		timeValues()
	case *pauses:
		timePauses()
	default:
		timeImages()
	}
}

func timeImages() {
	file := imagetest.JPEG(imagetest.Scene(1, 500, 375), 85)
	padding := make([]byte, 100_000-len(file))
	measure.Must(rand.Read(padding))
	file = append(file, padding...)
	for _, writers := range []int{1, 16, 16, 16} {
		plain := plainBadger(writers, imageCommits, file)
		ours := ours(writers, file)
		fmt.Printf("%2d writers: plain Badger %.0f commits a second, ours %.0f: %.1fx\n", writers, plain, ours, ours/plain)
	}
	if flag.NArg() > 0 {
		searchThenPut(measure.Must(corpus.Open(flag.Args()...)))
	}
}

// rate runs commit(i) for every i below n on some goroutines.
func rate(writers, n int, commit func(i int) error) float64 {
	var next atomic.Int64
	return float64(n) * measure.Ratio(time.Second, measure.Time(func() {
		var group sync.WaitGroup
		for range writers {
			group.Go(func() {
				for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
					measure.Check(commit(i))
				}
			})
		}
		group.Wait()
	}))
}

const imageCommits = 4000

func plainBadger(writers, commits int, file []byte) float64 {
	dir := measure.Must(os.MkdirTemp(*work, "badger"))
	store := measure.Must(badger.Open(badger.DefaultOptions(dir).WithSyncWrites(true).WithLogger(nil)))
	defer func() {
		measure.Check(store.Close())
		measure.Check(os.RemoveAll(dir))
	}()
	return rate(writers, commits, func(i int) error {
		return store.Update(func(tx *badger.Txn) error { return tx.Set([]byte(corpus.Key(i)), file) })
	})
}

func ours(writers int, file []byte) float64 {
	store, remove := newStore()
	defer remove()
	img := measure.Must(store.Decode(file))
	return rate(writers, imageCommits, func(i int) error {
		return store.Update(ctx, func(tx *db.Txn) error { return tx.Put(corpus.Key(i), img) })
	})
}

// searchThenPut uploads photos of which half have a copy stored, and then deletes
// those that were accepted.
func searchThenPut(photos *corpus.Photos) {
	dir := filepath.Join(*work, fmt.Sprint("store-", *images))
	measure.Check(photos.Fill(ctx, dir, *images))
	store, files := measure.Must(db.Open(dir, nil)), photos.Queries(800)
	for round, writers := range []int{1, 1, 16} { // the first loads the index
		var uploads []*db.Image
		for _, file := range files {
			uploads = append(uploads, measure.Must(store.Decode(file)))
		}
		before := store.Counters()
		perSecond := rate(writers, len(uploads), func(i int) error {
			return store.Update(ctx, func(tx *db.Txn) error {
				if matches, err := tx.Similar(uploads[i], db.Edited); err != nil || len(matches) > 0 {
					return err
				}
				return tx.Put(fmt.Sprint("upload/", i), uploads[i])
			})
		})
		if after := store.Counters(); round > 0 {
			fmt.Printf("search, then put among %d, %2d writers: %.0f a second; %d of %d stored, %d conflicts\n",
				*images, writers, perSecond, after.Puts-before.Puts, len(uploads), after.Conflicts-before.Conflicts)
		}
		measure.Check(store.Update(ctx, func(tx *db.Txn) error {
			for key, err := range tx.Keys("upload/") {
				measure.Check(err)
				measure.Check(tx.Delete(key))
			}
			return nil
		}))
	}
	measure.Check(store.Close())
}
