package raster_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

func TestCorpusIsReadOrRefusedByName(t *testing.T) {
	unsupported := regexp.MustCompile(`(?i)arithmetic|testimgari|x12_|testorig12|_dnl|\.(heic|heif|avif)$`)
	for _, path := range rastertest.Files(t, rastertest.Corpus(t), "formats", "photos", "graphics") {
		var want error
		if unsupported.MatchString(path) {
			want = raster.ErrUnsupported
		} else if filepath.Base(filepath.Dir(path)) == "invalid" {
			want = raster.ErrDamaged
		}
		if _, err := raster.Decode(rastertest.Read(t, path), raster.Limits{}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestCorpusPNGEqualsTheStandardLibrary(t *testing.T) {
	for _, path := range rastertest.Files(t, rastertest.Corpus(t), "formats/pngsuite/valid") {
		// It knows no gamma.
		data := mendPNG(bytes.Replace(rastertest.Read(t, path), []byte("gAMA"), []byte("gaMA"), 1))
		rastertest.Near(t, path, rastertest.Pixels(t, data), rastertest.StandardPixels(t, data), 1) // it truncates where we round
	}
}

func TestCorpusProgressiveEqualsBaseline(t *testing.T) {
	for _, path := range rastertest.Files(t, rastertest.Corpus(t), "formats/jpegsuite/baseline") {
		if !strings.Contains(path, "_dnl") {
			progressive := rastertest.Read(t, filepath.Dir(path), "..", "progressive_huffman", filepath.Base(path))
			rastertest.Near(t, path, rastertest.Pixels(t, progressive), rastertest.Pixels(t, rastertest.Read(t, path)), 0)
		}
	}
}

func TestCorpusOrientationsAgree(t *testing.T) {
	landscape := func(n int) rastertest.Planes {
		return rastertest.Of(rastertest.Decode(t, rastertest.Read(t, rastertest.Corpus(t), fmt.Sprintf("formats/exif-orientation/Landscape_%d.jpg", n))))
	}
	for n := range 9 {
		rastertest.Near(t, fmt.Sprint("orientation ", n), landscape(n), landscape(1), 2) // each has its number printed on it
	}
}

func TestCorpusReducedJPEGIsNearAFullDecode(t *testing.T) {
	root := rastertest.Corpus(t)
	for _, path := range append(rastertest.Files(t, root, "large"), rastertest.Files(t, root, "photos/coco")[:20]...) {
		// The standard library knows no profiles.
		data := bytes.ReplaceAll(rastertest.Read(t, path), []byte("ICC_PROFILE"), []byte("ICC_IGNORED"))
		full, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		rgba := image.NewRGBA(full.Bounds())
		draw.Draw(rgba, rgba.Rect, full, image.Point{}, draw.Src)
		rastertest.Near(t, path, rastertest.Of(rastertest.Decode(t, data)), rastertest.Of(rastertest.Decode(t, imagetest.PNG(rgba))), 1)
		withinEstimate(t, path, data)
	}
}

func TestCorpusMemoryEstimates(t *testing.T) {
	for _, path := range rastertest.Files(t, rastertest.Corpus(t), "formats/go-x-image", "formats/image-rs", "formats/jpeg-real", "formats/pillow") {
		withinEstimate(t, path, rastertest.Read(t, path))
	}
}
