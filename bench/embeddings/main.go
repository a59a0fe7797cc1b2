// Embeddings times exact Nearest on attached vectors of 512 floats, beside FAISS:
//
//	go run ./bench/embeddings -python PYTHON -work DIR [-n 200000] [-kind photos] FOLDER...
//
// The kinds of vector are photos, which describe the edges of real photos; centred, which
// are those less their mean; and random. It keeps the vectors and stores that it makes
// in the work folder, for later runs, and reports the memory that filling a store takes.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/axialdb/axialdb/bench/internal/faiss"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

const (
	name       = "embedding"
	queryCount = 100
	nearest    = 10
)

var (
	python = flag.String("python", "python3", "a Python that can import faiss")
	work   = flag.String("work", os.TempDir(), "a folder for vectors and stores")
	images = flag.Int("n", 200_000, "how many images")
	kind   = flag.String("kind", "photos", "photos, centred or random")
	alone  = flag.Bool("alone", false, "run no peer")
)

//go:embed peer.py
var peerScript string

func main() {
	flag.Parse()
	if !*alone {
		faiss.Need(*python)
	}
	ctx := context.Background()
	path := vectorFile(*kind, flag.Args())
	dir := filepath.Join(*work, fmt.Sprintf("embeddings-%s-%d", *kind, *images))
	fill(ctx, dir, path)
	all := make([]vector, *images+queryCount)
	read(all, path, 0)
	stored, queries := all[:*images], all[*images:]

	store := open(dir)
	defer func() { measure.Check(store.Close()) }()
	found := make([][]uint64, len(queries))
	search := func(i int) { found[i] = nearestTo(ctx, store, &queries[i]) }
	before := measure.Heap()
	first := measure.Time(func() { search(0) })
	var times measure.Times
	measure.OnThreads(1, func() { times = measure.Repeat(len(queries), search) })
	fmt.Printf("the %d nearest of %d vectors (%s), on one thread; medians\n", nearest, len(stored), *kind)
	fmt.Printf("ours: %s (p99 %s); the first search, which loads them, %s; %d bytes of heap a vector\n",
		measure.Show(times.Median()), measure.Show(times.P99()), measure.Show(first), (measure.Heap()-before)/int64(len(stored)))
	if *alone {
		return
	}
	peer := faiss.Run(*python, peerScript, 1, path, length, len(queries), nearest)
	flat := peer.Times().Median()
	fmt.Printf("FAISS %s, IndexFlatIP: %s; ours is %.1fx\n", peer.Build, measure.Show(flat), measure.Ratio(flat, times.Median()))
	compare(stored, queries, found, peer.Found)
}

func open(dir string) *db.DB {
	return measure.Must(db.Open(dir, &db.Options{IndexOnly: true, Features: []db.Feature{{Name: name, Length: length}}}))
}

func nearestTo(ctx context.Context, store *db.DB, query *vector) (rows []uint64) {
	measure.Check(store.View(ctx, func(tx *db.Txn) error {
		matches, err := tx.Nearest(db.ByVector(name, query[:]), nearest)
		for _, m := range matches {
			rows = append(rows, measure.Must(strconv.ParseUint(m.Key, 10, 64)))
		}
		return err
	}))
	return rows
}

// compare allows for ties, which the two may break differently.
func compare(stored, queries []vector, ours, theirs [][]uint64) {
	differ, gap := 0, 0.0
	for i := range queries {
		if !slices.Equal(ours[i], theirs[i]) {
			differ++
		}
		for rank, row := range theirs[i] {
			gap = max(gap, math.Abs(cosine(&queries[i], &stored[row])-cosine(&queries[i], &stored[ours[i][rank]])))
		}
	}
	fmt.Printf("%d of %d lists differ, by at most %.0e in a cosine\n", differ, len(queries), gap)
}

func cosine(a, b *vector) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab += x * y
		aa += x * x
		bb += y * y
	}
	return ab / math.Sqrt(aa*bb)
}
