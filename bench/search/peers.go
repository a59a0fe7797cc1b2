package main

import (
	"bytes"
	"context"
	_ "embed"
	"os"
	"strconv"
	"time"

	"github.com/philippgille/chromem-go"

	"github.com/axialdb/axialdb/bench/internal/faiss"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/index/feature"
)

//go:embed peer.py
var peerScript string

// runFAISS searches in batches on some threads or, with 0, singly on one.
func runFAISS(rows, queries []feature.Signature, threads int) faiss.Result {
	var args []any
	for _, signatures := range [][]feature.Signature{rows, queries} {
		f := measure.Must(os.CreateTemp(*work, "signatures"))
		defer func() { measure.Check(os.Remove(f.Name())) }()
		measure.Must(f.Write(asBytes(signatures)))
		measure.Check(f.Close())
		args = append(args, f.Name())
	}
	return faiss.Run(*python, peerScript, max(threads, 1), append(args, correlation, threads)...)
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
