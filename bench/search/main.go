// Search times exact range search beside FAISS and chromem-go, on the signatures
// of real photos:
//
//	go run ./bench/search -python PYTHON -work DIR [-n 1000000] FOLDER...
//
// It keeps the signatures and stores that it makes in the work folder, for later
// runs. With -api it also times Similar on a whole store of as many images.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
	"unsafe"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/faiss"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

const correlation = 0.75

var (
	python = flag.String("python", "python3", "a Python that can import faiss")
	work   = flag.String("work", os.TempDir(), "a folder for signatures and stores")
	images = flag.Int("n", 1_000_000, "how many images")
	api    = flag.Bool("api", false, "also time Similar on a whole store")
	pairs  = flag.Bool("pairs", false, "time all pairs, and not single queries")
	alone  = flag.Bool("alone", false, "run no peer")
)

func main() {
	flag.Parse()
	if !*alone {
		faiss.Need(*python)
	}
	photos := measure.Must(corpus.Open(flag.Args()...))
	rows, files := signatures(photos), photos.Queries(400)
	if *pairs {
		allPairs(rows)
		return
	}
	var queries []feature.Signature
	for _, file := range files {
		queries = append(queries, feature.Signatures(measure.Must(raster.Decode(file, raster.Limits{})))[0])
	}
	var flat time.Duration
	var peer faiss.Result
	if !*alone {
		peer = runFAISS(rows, queries[:100], 0)
		flat = peer.Times().Median()
		fmt.Printf("%d signatures, one thread, correlation %v; medians\n", len(rows), correlation)
		fmt.Printf("FAISS %s, IndexFlatIP: %s\n", peer.Build, measure.Show(flat))
		fmt.Printf("chromem-go, ten nearest: %s\n", measure.Show(timeChromem(rows, queries).Median()))
	}
	oneView(rows, queries, files, flat, peer.Found)
	if !*alone && !*api && runtime.GOARCH == "amd64" && index.Kernel() != "avx2" {
		cmd := exec.Command(os.Args[0], append([]string{"-alone", "-work", *work, "-n", fmt.Sprint(*images)}, flag.Args()...)...)
		cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), "GODEBUG=cpu.avx512f=off")
		measure.Check(cmd.Run())
	}
	if *api {
		wholeStore(photos, files, flat)
	}
}

func asBytes(rows []feature.Signature) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*len(feature.Signature{}))
}

// signatures returns the plain view of each image. Past two million, it takes 25
// crops of each, which are quicker to make than as many images.
func signatures(photos *corpus.Photos) []feature.Signature {
	rows, path := make([]feature.Signature, *images), filepath.Join(*work, fmt.Sprint("signatures-", *images))
	if f, err := os.Open(path); err == nil {
		measure.Must(io.ReadFull(f, asBytes(rows)))
		measure.Check(f.Close())
		return rows
	}
	each := 1
	if len(rows) > 2_000_000 {
		each = 25
	}
	measure.Check(photos.Images((len(rows)+each-1)/each, func(i int, file []byte) error {
		r, err := raster.Decode(file, raster.Limits{})
		if err != nil {
			return err
		}
		if rows[i*each] = feature.Signatures(r)[0]; each > 1 {
			for j, view := range feature.NewQuery(r, false).Probes(feature.Edited)[:min(each, len(rows)-i*each)] {
				rows[i*each+j] = view.Signature
			}
		}
		return nil
	}))
	measure.Check(os.WriteFile(path, asBytes(rows), 0o600))
	return rows
}
