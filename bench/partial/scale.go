package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corona10/goimagehash"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

// scale times searches in index-only stores, which it keeps for the next run.
func scale(flags *flag.FlagSet, args []string) {
	sizes := flags.String("sizes", "1000,100000", "the numbers of images")
	work := flags.String("work", os.TempDir(), "the `folder` for the stores")
	measure.Check(flags.Parse(args))
	ctx := context.Background()
	photos := measure.Must(corpus.Open(flags.Args()...))
	queries := photos.Queries(200)
	tool, query := measure.BuildTool(*work), filepath.Join(*work, "query.jpg")
	measure.Check(os.WriteFile(query, queries[0], 0o600))
	for size := range strings.SplitSeq(*sizes, ",") {
		n := measure.Must(strconv.Atoi(size))
		dir := filepath.Join(*work, "partial-"+size)
		measure.Check(photos.Fill(ctx, dir, n))
		fmt.Printf("%d images\n", n)
		prepare(ctx, dir, n)
		timeSearches(ctx, dir, n, queries)
		fmt.Printf("  dbtool similar            %v\n", tool.Best("similar", "--db", dir, query))
		fmt.Printf("  dbtool similar --partial  %v\n", tool.Best("similar", "--db", dir, "--partial", query))
	}
}

// prepare has a store make and keep its local features, unless it has.
func prepare(ctx context.Context, dir string, n int) {
	store := measure.Must(db.Open(dir, &db.Options{Partial: true}))
	before := measure.Must(store.Stats(ctx))
	if before.Partial {
		measure.Check(store.Close())
		return
	}
	first := measure.Time(func() { measure.Check(store.Warm(ctx)) })
	measure.Check(store.Compact(ctx))
	after := measure.Must(store.Stats(ctx))
	measure.Check(store.Close())
	fmt.Printf("  the first search          %s, and %d more bytes of disk an image\n", measure.Show(first), (after.DiskBytes-before.DiskBytes)/int64(n))
}

func timeSearches(ctx context.Context, dir string, n int, queries [][]byte) {
	store := measure.Must(db.Open(dir, &db.Options{ReadOnly: true}))
	defer func() { measure.Check(store.Close()) }()
	run := func(name string, options ...db.SearchOption) time.Duration {
		var images []*db.Image // new ones, so that each search prepares its query
		for _, file := range append(queries, queries[0]) {
			images = append(images, measure.Must(store.Decode(file)))
		}
		search := func(i int) {
			measure.Check(store.View(ctx, func(tx *db.Txn) error {
				_, err := tx.Similar(images[i], db.Edited, options...)
				return err
			}))
		}
		before := measure.Heap()
		search(len(queries))
		heap := measure.Heap() - before
		candidates := store.Counters().Candidates
		var times measure.Times
		measure.OnThreads(1, func() { times = measure.Repeat(len(queries), search) })
		fmt.Printf("  %-24s  %s, 99th percentile %s; %d candidates a search; %d bytes of heap an image\n", name,
			measure.Show(times.Median()), measure.Show(times.P99()), (store.Counters().Candidates-candidates)/int64(len(queries)), heap/int64(n))
		return times.Median()
	}
	plain := run("Edited, one thread")
	partial := run("with Partial", db.Partial())
	fmt.Printf("  ratio                     %.1fx\n", measure.Ratio(partial, plain))
}

// add times a bulk load with and without local features, beside pHash.
func add(flags *flag.FlagSet, args []string) {
	work := flags.String("work", os.TempDir(), "a `folder` on the disk to measure")
	measure.Check(flags.Parse(args))
	paths := measure.Must(corpus.Files(flags.Args()...))
	var hashing, plain, partial []time.Duration
	for range 3 {
		hashing = append(hashing, measure.Time(func() { hashAll(paths) }))
		plain = append(plain, load(*work, paths, false))
		partial = append(partial, load(*work, paths, true))
	}
	peer := slices.Min(hashing)
	fmt.Printf("%d files\n  image/jpeg and pHash  %s\n", len(paths), measure.Show(peer))
	fmt.Printf("  Load                  %s: %.1fx\n", measure.Show(slices.Min(plain)), measure.Ratio(peer, slices.Min(plain)))
	fmt.Printf("  Load, with Partial    %s: %.1fx\n", measure.Show(slices.Min(partial)), measure.Ratio(peer, slices.Min(partial)))
}

func hashAll(paths []string) {
	measure.Check(corpus.Each(len(paths), func(i int) error {
		_, err := goimagehash.PerceptionHash(measure.Must(corpus.Read(paths[i])))
		return err
	}))
}

func load(work string, paths []string, partial bool) time.Duration {
	dir := measure.Must(os.MkdirTemp(work, "add"))
	defer func() { measure.Check(os.RemoveAll(dir)) }()
	sources := make([]db.Source, len(paths))
	for i, path := range paths {
		sources[i] = db.Source{Key: path, Open: func() (fs.File, error) { return os.Open(path) }}
	}
	return measure.Time(func() {
		store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true, Partial: partial}))
		measure.Check(store.Load(context.Background(), slices.Values(sources), nil))
		measure.Check(store.Close())
	})
}
