package main

import (
	"context"
	"fmt"
	"image"
	"runtime/metrics"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

const perCommit = 1000

// fill puts the vectors that a store lacks, all with one blank picture, so that the
// memory is theirs.
func fill(ctx context.Context, dir, path string) {
	store := open(dir)
	done := measure.Must(store.Stats(ctx)).Images
	if done == *images {
		measure.Check(store.Close())
		return
	}
	blank := measure.Must(store.Decode(imagetest.JPEG(image.NewGray(image.Rect(0, 0, side, side)), 90)))
	before, live := measure.Heap(), int64(0)
	run := measure.Call(func() {
		for first := done; first < *images; first += perCommit {
			vectors := make([]vector, min(perCommit, *images-first))
			read(vectors, path, first)
			measure.Check(store.Update(ctx, func(tx *db.Txn) error {
				for i := range vectors {
					if err := tx.Put(fmt.Sprintf("%08d", first+i), blank.WithVector(name, vectors[i][:])); err != nil {
						return err
					}
				}
				return nil
			}))
			live = max(live, liveHeap()-before)
		}
		measure.Check(store.Close())
	})
	size := float64(*images-done) * vectorBytes
	fmt.Printf("putting %.0f MiB of vectors: %s at the peak, %.2fx their size; live heap %.2fx\n",
		size/(1<<20), run, float64(run.Peak)/size, float64(live)/size)
}

// liveHeap is what the last collection found.
func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
