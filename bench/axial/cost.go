package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
)

// cost prints the time and memory of training on 10,000 and 100,000 signatures,
// or on as many as there are.
func cost(files []file) error {
	const few, many = 10_000, 100_000
	all, err := signatures(files, many)
	if err != nil {
		return err
	}
	counts := []int{min(few, len(all))}
	if len(all) > few {
		counts = append(counts, len(all))
	}
	header("Training, with the most heap that it adds to the images, garbage included", "scheme", "size", "images", "time", "peak memory")
	for _, scheme := range axial.Schemes() {
		for _, size := range []int{index.DefaultSize, axial.MaxSize} {
			for _, n := range counts {
				took, peak := watch(func() {
					_, err = axial.Train(context.Background(), all[:n], axial.Training{Scheme: scheme, Size: size})
				})
				if err != nil {
					return err
				}
				fmt.Printf("| %s | %d | %d | %.2f s | %.0f MB |\n", scheme, size, n, took.Seconds(), float64(peak)/1e6)
			}
		}
	}
	return nil
}

// watch runs f, and samples the heap meanwhile.
func watch(f func()) (took time.Duration, peak uint64) {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC()
	before, done := heap(), make(chan struct{})
	go func() {
		defer close(done)
		start := time.Now()
		f()
		took = time.Since(start)
	}()
	peak = before
	for tick := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-tick:
			peak = max(peak, heap())
		case <-done:
			return took, max(peak, heap()) - before
		}
	}
}
