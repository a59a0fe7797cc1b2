package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// timePauses reads one image every millisecond, while others are put and deleted and the
// store is compacted and trained.
func timePauses() {
	heapBefore := measure.Heap()
	store, remove := newStore()
	defer remove()
	fmt.Printf("an idle store holds %d MiB of heap\n", (measure.Heap()-heapBefore)>>20)

	const scenes = 256
	var photos []*db.Image
	for i := range uint64(scenes) {
		photos = append(photos, measure.Must(store.Decode(imagetest.JPEG(imagetest.Scene(i, 320, 240), 85))))
	}
	measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Put("read", photos[0]) }))

	busy, finish := context.WithCancel(ctx)
	var views measure.Times
	var reader sync.WaitGroup
	reader.Go(func() {
		read := func(tx *db.Txn) error {
			_, err := tx.Get("read")
			return err
		}
		for busy.Err() == nil {
			start := time.Now()
			measure.Check(store.View(ctx, read))
			views = append(views, time.Since(start))
			time.Sleep(time.Millisecond)
		}
	})
	churn(store, photos)
	finish()
	reader.Wait()

	slices.Sort(views)
	quick, _ := slices.BinarySearch(views, 20*time.Millisecond)
	fmt.Printf("%d views during %d puts and deletes: median %s, 99th percentile %s, longest %s; %d took 20 ms or more\n",
		len(views), *images, measure.Show(views.Median()), measure.Show(views.P99()), measure.Show(slices.Max(views)), len(views)-quick)
	fmt.Printf("Compact returned at most %s after its deadline\n", measure.Show(lateness(store)))
}

// churn puts three images for every two that it deletes. After each quarter of that, it
// trains and compacts beside the writes.
func churn(store *db.DB, photos []*db.Image) {
	const puts, deletes = 30, 20
	transactions := *images / (puts + deletes)
	var maintenance sync.WaitGroup
	defer maintenance.Wait()
	for n := range transactions {
		measure.Check(store.Update(ctx, func(tx *db.Txn) (err error) {
			for i := n * puts; i < (n+1)*puts; i++ {
				err = errors.Join(err, tx.Put(corpus.Key(i), photos[i%len(photos)]))
			}
			for i := range min(n, 1) * deletes { // of an earlier transaction's
				err = errors.Join(err, tx.Delete(corpus.Key((n-1)*puts+i)))
			}
			return err
		}))
		if (n+1)%max(transactions/4, 1) == 0 {
			maintenance.Go(func() {
				measure.Must(store.Train(ctx, db.Training{}))
				measure.Check(store.Compact(ctx))
			})
		}
	}
}

// lateness gives Compact longer and longer deadlines, until it finishes.
func lateness(store *db.DB) (worst time.Duration) {
	measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Delete("read") }))
	for limit := 10 * time.Millisecond; ; limit += limit / 2 {
		deadline := time.Now().Add(limit)
		limited, cancel := context.WithDeadline(ctx, deadline)
		err := store.Compact(limited)
		worst = max(worst, time.Since(deadline))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			measure.Check(err)
			return worst
		}
	}
}
