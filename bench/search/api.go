package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

// wholeStore times Similar through the public API. Each query is decoded anew,
// outside the timing, so that nothing is cached in it.
func wholeStore(photos *corpus.Photos, files [][]byte, flat time.Duration) {
	ctx, dir := context.Background(), filepath.Join(*work, fmt.Sprint("store-", *images))
	measure.Check(photos.Fill(ctx, dir, *images))
	store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true}))
	defer func() { measure.Check(store.Close()) }()
	decode := func() (queries []*db.Image) {
		for _, file := range files {
			queries = append(queries, measure.Must(store.Decode(file)))
		}
		runtime.GC()
		return queries
	}
	search := func(queries []*db.Image, threshold float64) measure.Times {
		return measure.Repeat(len(queries), func(i int) {
			measure.Check(store.View(ctx, func(tx *db.Txn) error {
				_, err := tx.Similar(queries[i], threshold)
				queries[i] = nil
				return err
			}))
		})
	}
	search(decode(), db.Edited) // loads the index, and maps the rasters that the queries meet
	read, cores := timeRead(64**images), runtime.GOMAXPROCS(0)
	fmt.Printf("Similar on a store of %d images, %s basis; reading 64 bytes an image takes %s\n",
		*images, measure.Must(store.Stats(ctx)).Basis, measure.Show(read))
	for _, c := range []struct {
		name      string
		threshold float64
	}{{"Same", db.Same}, {"Edited", db.Edited}} {
		report := func(how string, times measure.Times) {
			fmt.Printf("%-6s %-22s median %-8s p99 %-8s %.1fx the read", c.name, how, measure.Show(times.Median()), measure.Show(times.P99()), measure.Ratio(times.Median(), read))
			if flat > 0 {
				fmt.Printf(", %.3f of FAISS", measure.Ratio(times.Median(), flat))
			}
			fmt.Println()
		}
		queries, before := decode(), store.Counters()
		var alone time.Duration
		measure.OnThreads(1, func() { alone = measure.Time(func() { report("one thread", search(queries, c.threshold)) }) })
		after := store.Counters()
		report("all cores", search(decode(), c.threshold))
		queries = decode()
		whileWriting(ctx, store, files, func() { report("while a writer commits", search(queries, c.threshold)) })

		var all [][]*db.Image
		for range cores {
			all = append(all, decode())
		}
		together := measure.Time(func() {
			var group sync.WaitGroup
			for _, queries := range all {
				group.Go(func() { search(queries, c.threshold) })
			}
			group.Wait()
		})
		fmt.Printf("%-6s %d at once: %.2fx the rate of one thread; %.1f candidates and %.1f matches a query\n", c.name, cores, float64(cores)*measure.Ratio(alone, together),
			float64(after.Candidates-before.Candidates)/float64(len(files)), float64(after.Matches-before.Matches)/float64(len(files)))
	}
}

// whileWriting commits one image at a time, as fast as it can, during do.
func whileWriting(ctx context.Context, store *db.DB, files [][]byte, do func()) {
	img, done := measure.Must(store.Decode(files[0])), make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Delete("written") }))
				return
			default:
				measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Put("written", img) }))
			}
		}
	})
	do()
	close(done)
	writer.Wait()
}
