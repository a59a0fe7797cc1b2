package raster_test

import (
	"os"
	"testing"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// BenchmarkDecode takes up to 300 files from the folder AXIALDB_BENCH in turn, or else the samples.
func BenchmarkDecode(b *testing.B) {
	paths := stills(b)
	if folder := os.Getenv("AXIALDB_BENCH"); folder != "" {
		paths = rastertest.Files(b, folder, ".")
	}
	var files [][]byte
	for _, path := range paths[:min(len(paths), 300)] {
		files = append(files, rastertest.Read(b, path))
	}
	for i := 0; b.Loop(); i++ {
		_, err := raster.Decode(files[i%len(files)], raster.Limits{})
		if err != nil {
			b.Fatal(err)
		}
	}
}
