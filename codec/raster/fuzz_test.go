package raster_test

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

func seed(f *testing.F, ext string) {
	for _, path := range append(stills(f), rastertest.Files(f, "testdata", "animated", "webp")...) {
		if filepath.Ext(path) == ext {
			f.Add(rastertest.Read(f, path))
		}
	}
}

// survives also decodes to a small size, for which JPEG takes its shortcuts.
func survives(t *testing.T, data []byte) {
	rastertest.Survives(t, data)
	if _, err := raster.DecodeView(t.Context(), data, raster.View{Width: 3, Height: 2}, raster.Limits{MaxPixels: 1 << 18, MaxMemory: 256 << 20}); rastertest.Panicked(err) {
		t.Fatal(err)
	}
}

func FuzzJPEG(f *testing.F) {
	seed(f, ".jpg")
	f.Add(splice(sample(f, "grey/lossy.jpg"), 2, 0, app1([]byte("Exif\x00\x00"), tiff(nil, tagOrientation, 6))))
	f.Add(imagetest.MPO(sample(f, "grey/lossy.jpg"), imagetest.MPOUndefined, scene(1, 8), scene(2, 8)))
	f.Fuzz(survives)
}

func FuzzPNG(f *testing.F) {
	seed(f, ".png")
	frame := sample(f, "palette/want.png")
	f.Add(apng(1, frame, frame))
	f.Fuzz(func(t *testing.T, data []byte) { survives(t, mendPNG(data)) })
}

func FuzzGIF(f *testing.F)  { seed(f, ".gif"); f.Fuzz(survives) }
func FuzzWebP(f *testing.F) { seed(f, ".webp"); f.Fuzz(survives) }
func FuzzBMP(f *testing.F)  { seed(f, ".bmp"); f.Fuzz(survives) }
func FuzzTIFF(f *testing.F) { seed(f, ".tiff"); f.Fuzz(survives) }

// Headers are at either end of a file, so that is where most changes go.
func TestChangedBytes(t *testing.T) {
	trials := 50
	if testing.Short() {
		trials = 3
	}
	rng := rand.New(rand.NewPCG(1, 0))
	for _, path := range append(stills(t), rastertest.Files(t, "testdata", "animated", "webp")...) {
		t.Run(path, func(t *testing.T) {
			original := rastertest.Read(t, path)
			for range trials {
				data := bytes.Clone(original)
				for range 1 + rng.IntN(3) {
					near := rng.IntN(min(len(data), 250))
					data[[]int{near, len(data) - 1 - near, rng.IntN(len(data))}[rng.IntN(3)]] = byte(rng.IntN(2 << rng.IntN(8)))
				}
				if filepath.Ext(path) == ".png" {
					data = mendPNG(data)
				}
				survives(t, data)
			}
		})
	}
}
