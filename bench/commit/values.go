package main

import (
	"crypto/rand"
	"fmt"
	"os"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

// timeValues commits one value at a time, each under a new key. From 16 writers, ours
// runs until it has filled its memory table, and so pays for writing that. Plain Badger
// is spared that, as it would take minutes.
func timeValues() {
	const commitsPerWriter = 3000
	const plainCommits = 3000
	for _, c := range []struct{ writers, size int }{{1, 100}, {16, 100}, {16, 1000}} {
		value := make([]byte, c.size)
		measure.Must(rand.Read(value))
		plain := plainBadger(c.writers, plainCommits, value)
		ours := ourValues(c.writers, c.writers*commitsPerWriter, value)
		fmt.Printf("%2d writers of %4d bytes: plain Badger %.0f commits a second, ours %.0f: %.1fx\n", c.writers, c.size, plain, ours, ours/plain)
	}
}

func ourValues(writers, commits int, value []byte) float64 {
	store, remove := newStore()
	defer remove()
	return rate(writers, commits, func(i int) error {
		return store.Update(ctx, func(tx *db.Txn) error { return tx.PutValue(corpus.Key(i), value) })
	})
}

func newStore() (store *db.DB, remove func()) {
	dir := measure.Must(os.MkdirTemp(*work, "store"))
	store = measure.Must(db.Open(dir, nil))
	return store, func() {
		measure.Check(store.Close())
		measure.Check(os.RemoveAll(dir))
	}
}
