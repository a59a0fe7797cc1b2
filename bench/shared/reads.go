package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func search(store *db.DB, query *db.Image) {
	measure.Check(store.View(ctx, func(tx *db.Txn) error {
		_, err := tx.Similar(query, db.Edited)
		return err
	}))
}

func cold() {
	file := measure.Must(corpus.Open(flag.Args()...)).Queries(2)[1]
	scratch := measure.Must(os.MkdirTemp("", "shared"))
	defer func() { measure.Check(os.RemoveAll(scratch)) }()
	start := func(what string, at servertest.Place) {
		var store *db.DB
		took := measure.Call(func() {
			store = open(at, db.Options{ReadOnly: true})
			search(store, measure.Must(store.Decode(file)))
		})
		fmt.Printf("Open and a first search among %d images, %s: %v\n", measure.Must(store.Stats(ctx)).Images, what, took)
		measure.Check(store.Close())
	}
	endProfile := startProfile()
	for range 3 {
		start("from the database", filled())
	}
	endProfile()
	start("with an empty folder", filled().With("checkpoint_dir", scratch))
	start("from its checkpoint", filled().With("checkpoint_dir", scratch))

	query := filepath.Join(scratch, "query.jpg")
	measure.Check(os.WriteFile(query, file, 0o600))
	tool := exec.Command(string(measure.BuildTool(scratch)), "similar", "--db", string(filled()), query)
	tool.Stderr = os.Stderr
	fmt.Println("dbtool similar:", measure.Show(measure.Time(func() { measure.Check(tool.Run()) })))
}

const addedDelay = 2 * time.Millisecond

// delay has another node commit before each search, so that every search has to catch up.
func delay() {
	const drop = "DROP SCHEMA IF EXISTS bench_delay CASCADE"
	execute(drop)
	defer execute(drop)
	at := place("bench_delay")
	relay := measure.Must(servertest.NewRelay(at.URL().Host, addedDelay))
	defer relay.Close()
	dir := measure.Must(os.MkdirTemp("", "shared"))
	defer func() { measure.Check(os.RemoveAll(dir)) }()
	badger, writer := measure.Must(db.Open(dir, nil)), open(at, db.Options{})
	near, far := open(at, db.Options{ReadOnly: true}), open(at.At(relay.Host()), db.Options{ReadOnly: true})
	scene := func(seed int) *db.Image {
		return measure.Must(badger.Decode(imagetest.JPEG(imagetest.Scene(uint64(seed), 320, 240), 80)))
	}
	put := func(store *db.DB, key string, img *db.Image) {
		measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Put(key, img) }))
	}
	other := scene(1000)

	fmt.Printf("| candidates | Badger | PostgreSQL | with %v added | round trips |\n|--:|--:|--:|--:|--:|\n", addedDelay)
	for _, candidates := range []int{0, 1, 16, 256} {
		query := scene(candidates)
		for range candidates {
			put(badger, randomKey(""), query)
			put(writer, randomKey(""), query)
		}
		var roundTrips []int64
		median := func(store, by *db.DB) string {
			times := make(measure.Times, 101)
			roundTrips = nil
			for i := range times {
				put(by, "other", other)
				before := relay.RoundTrips.Load()
				times[i] = measure.Time(func() { search(store, query) })
				roundTrips = append(roundTrips, relay.RoundTrips.Load()-before)
			}
			slices.Sort(times)
			return measure.Show(times.Median())
		}
		times := []string{median(badger, badger), median(near, writer), median(far, writer)}
		fmt.Printf("| %d | %s | %d |\n", candidates, strings.Join(times, " | "), slices.Min(roundTrips)) // the rest include polls and heartbeats
	}
	measure.Check(errors.Join(badger.Close(), writer.Close(), near.Close(), far.Close()))
}
