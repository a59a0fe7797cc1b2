package main

import (
	"bytes"
	"fmt"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
)

// A vector of a photo has a value for each scale, cell and direction of edges.
const (
	scales, cells, directions = 4, 4, 8

	length = scales * cells * cells * directions
	side   = 64 // of the finest scale
)

type vector = [length]float32

const vectorBytes = 4 * length

func asBytes(vectors []vector) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(vectors))), vectorBytes*len(vectors))
}

// vectorFile returns the path of the vectors to store, which are followed by those to query by.
// It makes the file unless the work folder has it.
func vectorFile(kind string, folders []string) string {
	path := filepath.Join(*work, fmt.Sprintf("vectors-%s-%d", kind, *images))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	all := make([]vector, *images+queryCount)
	switch kind {
	case "random":
		rng := rand.New(rand.NewPCG(1, 1))
		for i := range all {
			for j := range all[i] {
				all[i][j] = float32(rng.NormFloat64())
			}
		}
	case "photos":
		describePhotos(all, folders)
	case "centred":
		read(all, vectorFile("photos", folders), 0)
		centre(all)
	default:
		log.Fatalf("there are no %q vectors", kind)
	}
	measure.Check(os.WriteFile(path, asBytes(all), 0o600))
	return path
}

// read fills some vectors from a file, starting at one of its own.
func read(vectors []vector, path string, first int) {
	f := measure.Must(os.Open(path))
	measure.Must(f.ReadAt(asBytes(vectors), int64(first)*vectorBytes))
	measure.Check(f.Close())
}

// describePhotos takes the queries from photos that are not stored.
func describePhotos(all []vector, folders []string) {
	photos := measure.Must(corpus.Open(folders...))
	measure.Check(photos.Images(*images, func(i int, file []byte) error { return describe(&all[i], file) }))
	for i, file := range photos.Queries(2 * queryCount) {
		if i%2 == 0 {
			measure.Check(describe(&all[*images+i/2], file))
		}
	}
}

// describe sums the strength of a picture's edges, as the GIST and HOG descriptors do.
func describe(v *vector, file []byte) error {
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return err
	}
	grey, size := make([]float32, side*side), picture.Bounds().Size()
	for i := range grey {
		r, g, b, _ := picture.(image.RGBA64Image).RGBA64At(i%side*size.X/side, i/side*size.Y/side).RGBA()
		grey[i] = float32(r+2*g+b) / (4 * math.MaxUint16)
	}
	n := side
	for sums := range slices.Chunk(v[:], length/scales) {
		sumEdges(sums, grey, n)
		for i := range n * n / 4 {
			at := i/(n/2)*2*n + i%(n/2)*2
			grey[i] = (grey[at] + grey[at+1] + grey[at+n] + grey[at+n+1]) / 4
		}
		n /= 2
	}
	return nil
}

func sumEdges(sums, grey []float32, n int) {
	for y := range n {
		above, row, below := grey[max(y-1, 0)*n:], grey[y*n:], grey[min(y+1, n-1)*n:]
		for x := range n {
			dx, dy := row[min(x+1, n-1)]-row[max(x-1, 0)], below[x]-above[x]
			octant := math.Float32bits(dx)>>31<<2 | math.Float32bits(dy)>>31<<1 | math.Float32bits(dx*dx-dy*dy)>>31
			cell := y*cells/n*cells + x*cells/n
			sums[cell*directions+int(octant)] += float32(math.Sqrt(float64(dx*dx+dy*dy))) / float32(n*n)
		}
	}
}

// centre takes the mean vector from each, so that what they all share is no help.
func centre(all []vector) {
	var mean [length]float64
	for i := range all {
		for j, x := range &all[i] {
			mean[j] += float64(x) / float64(len(all))
		}
	}
	for i := range all {
		for j := range mean {
			all[i][j] -= float32(mean[j])
		}
	}
}
