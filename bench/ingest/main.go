// Ingest times a whole, durable "dbtool add" of each folder beside image/jpeg
// with a pHash on all cores, and a second add beside walking the folder:
//
//	go run ./bench/ingest [-work DIR] [-dupes] FOLDER...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/corona10/goimagehash"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

var (
	work   = flag.String("work", os.TempDir(), "a folder on the disk to measure")
	rounds = flag.Int("rounds", 3, "how often to alternate; the best of each counts")
	dupes  = flag.Bool("dupes", false, "also time dbtool dupes on the store")
)

func main() {
	flag.Parse()
	scratch := measure.Must(os.MkdirTemp(*work, "ingest"))
	defer func() { measure.Check(os.RemoveAll(scratch)) }()
	tool, store := measure.BuildTool(scratch), filepath.Join(scratch, "store")
	fresh := func() string { measure.Check(os.RemoveAll(store)); return store }
	for _, folder := range flag.Args() {
		paths := measure.Must(corpus.Files(folder))
		var hashes []time.Duration
		var calls, adds, whole []measure.Run
		for range *rounds {
			hashes = append(hashes, measure.Time(func() { hashAll(paths) }))
			fresh()
			calls = append(calls, measure.Call(func() { putAll(store, paths) }))
			whole = append(whole, tool.Run("add", "--db", fresh(), folder))
			adds = append(adds, tool.Run("add", "--db", fresh(), "--index-only", folder))
		}
		add, hash := measure.Fastest(adds), slices.Min(hashes)
		fmt.Printf("%s: %d files\n  image/jpeg and pHash    %s\n", folder, len(paths), measure.Show(hash))
		fmt.Printf("  dbtool add --index-only %v: %.1fx, %d bytes an image\n", add, measure.Ratio(hash, add.Time), walk(store)/int64(len(paths)))
		fmt.Printf("  dbtool add              %v\n", measure.Fastest(whole))
		fmt.Printf("  Decode and Put          %v\n", measure.Fastest(calls))
		again, stat := tool.Best("add", "--db", store, "--index-only", folder), measure.Repeat(3, func(int) { walk(folder) })[0]
		fmt.Printf("  a second add            %v: %.1fx a walk with stat, which takes %s\n", again, measure.Ratio(again.Time, stat), measure.Show(stat))
		for i := 0; *dupes && i < 2; i++ {
			threshold := []string{"same", "edited"}[i]
			fmt.Printf("  dbtool dupes at %-7s %v\n", threshold, tool.Run("dupes", "--db", store, "--threshold", threshold))
		}
	}
}

func hashAll(paths []string) {
	measure.Check(corpus.Each(len(paths), func(i int) error {
		if img, err := corpus.Read(paths[i]); err == nil { // dbtool passes over a bad file too
			measure.Must(goimagehash.PerceptionHash(img))
		}
		return nil
	}))
}

// putAll is what a caller of the API would write: index-only, in groups.
func putAll(dir string, paths []string) {
	store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true}))
	groups := slices.Collect(slices.Chunk(paths, min(256, len(paths)/16+1)))
	err := corpus.Each(len(groups), func(i int) error {
		images := map[string]*db.Image{}
		for _, path := range groups[i] {
			if img, err := store.Decode(measure.Must(os.ReadFile(path))); err == nil {
				images[path] = img
			}
		}
		return store.Update(context.Background(), func(tx *db.Txn) (err error) {
			for key, img := range images {
				err = errors.Join(err, tx.Put(key, img))
			}
			return err
		})
	})
	measure.Check(errors.Join(err, store.Close()))
}

func walk(folder string) (size int64) {
	measure.Check(filepath.WalkDir(folder, func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			size += measure.Must(e.Info()).Size()
		}
		return err
	}))
	return size
}
