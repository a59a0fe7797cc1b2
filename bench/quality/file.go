package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math/bits"
	"os"

	"github.com/corona10/goimagehash"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// hashBits is the usual threshold of a 64-bit hash.
const hashBits = 10

// farthest is the largest distance that is measured and plotted.
const farthest = feature.Edited * 1.08

var hashNames = [...]string{"pHash", "dHash"}

// A file is an image as each method sees it.
type file struct {
	path   string // empty for a copy
	raster *raster.Raster
	rows   []feature.Signature
	hashes [len(hashNames)]uint64
}

func readFile(path string) (*file, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decode(path, data)
}

func decode(path string, data []byte) (*file, error) {
	r, err := raster.Decode(data, raster.Limits{})
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	img = imagetest.Flatten(img, color.White) // as the copies are
	p, errP := goimagehash.PerceptionHash(img)
	d, errD := goimagehash.DifferenceHash(img)
	if err := errors.Join(errP, errD); err != nil {
		return nil, err
	}
	return &file{path, r, feature.Signatures(r), [...]uint64{p.GetHash(), d.GetHash()}}, nil
}

func (f *file) bitsApart(g *file, hash int) int {
	return bits.OnesCount64(f.hashes[hash] ^ g.hashes[hash])
}

// search returns the distance at which a search for the query finds f, or 1.
func (f *file) search(query *feature.Query) float64 {
	if index.Passes(query.Probes(farthest), f.rows) {
		if m, ok := query.Compare(f.raster, farthest); ok {
			return m.Distance
		}
	}
	return 1
}
