package main

import (
	"bytes"
	"context"
	_ "embed"

	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/philippgille/chromem-go"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/index/feature"
)

//go:embed peer.py
var peerScript string

const installFAISS = `FAISS is not installed for %s. Install it with

	micromamba create -p ./faiss -c conda-forge 'faiss=1.7.4=*cpu*' 'numpy<2'

and pass -python ./faiss/bin/python`

func needFAISS() {
	if exec.Command(*python, "-c", "import faiss").Run() != nil {
		log.Fatalf(installFAISS, *python)
	}
}

type faissResult struct {
	Build   string
	Seconds []float64
	Found   [][]uint64
	Pairs   int
}

func (r faissResult) times() (times measure.Times) {
	for _, s := range r.Seconds {
		times = append(times, time.Duration(s*float64(time.Second)))
	}
	slices.Sort(times)
	return times
}

// runFAISS searches in batches on some threads or, with 0, singly on one.
func runFAISS(rows, queries []feature.Signature, threads int) (result faissResult) {
	args := []string{"-c", peerScript}
	for _, signatures := range [][]feature.Signature{rows, queries} {
		f := measure.Must(os.CreateTemp(*work, "signatures"))
		defer func() { measure.Check(os.Remove(f.Name())) }()
		measure.Must(f.Write(asBytes(signatures)))
		measure.Check(f.Close())
		args = append(args, f.Name())
	}
	cmd := exec.Command(*python, append(args, fmt.Sprint(correlation), strconv.Itoa(threads))...)
	cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), fmt.Sprint("OPENBLAS_NUM_THREADS=", max(threads, 1)))
	measure.Check(json.Unmarshal(measure.Must(cmd.Output()), &result))
	if !strings.Contains(result.Build, "AVX2") && !strings.Contains(result.Build, "NEON") {
		log.Printf("FAISS %s has no vector code, so it is slower than it could be", result.Build)
	}
	return result
}

// timeChromem asks for the ten nearest, as chromem-go has no range search.
func timeChromem(rows, queries []feature.Signature) measure.Times {
	floats := func(s *feature.Signature) []float32 {
		v := make([]float32, len(s))
		for i := range s {
			v[i] = float32(s[i])
		}
		return v
	}
	ctx, collection := context.Background(), measure.Must(chromem.NewDB().CreateCollection("images", nil, nil))
	for i := range rows {
		measure.Check(collection.AddDocument(ctx, chromem.Document{ID: strconv.Itoa(i), Embedding: floats(&rows[i])}))
	}
	var times measure.Times
	measure.OnThreads(1, func() {
		times = measure.Repeat(5, func(i int) { measure.Must(collection.QueryEmbedding(ctx, floats(&queries[i]), 10, nil, nil)) })
	})
	return times
}

// timeRead is the time of one thread to read some bytes from memory, by the
// standard library's vectorised search for a byte that is not there.
func timeRead(size int) time.Duration {
	data := bytes.Repeat([]byte{1}, size)
	return measure.Repeat(31, func(int) {
		if bytes.IndexByte(data, 0) >= 0 {
			panic("found a zero")
		}
	}).Median()
}
