package heif_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/heif"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

const samples = "../testdata/heif"

func stills(t testing.TB) []string {
	return rastertest.Files(t, samples, "photo", "colour", "alpha", "grey")
}

// slow skips a test that compiles the decoders, which is slow under the race detector.
func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles WebAssembly")
	}
}

func TestOnePictureHoweverSaved(t *testing.T) {
	slow(t)
	const want = "b39467c73a3dec45" // on every processor, whatever libraries the system has
	if got := rastertest.Variants(t, stills(t)); got != want && heif.HasOwnVersions() {
		t.Errorf("the rasters have digest %s, want %s", got, want)
	}
}

func TestLaterFrames(t *testing.T) {
	slow(t)
	read := func(name string) []byte { return rastertest.Read(t, samples, "other", name) }
	rastertest.Animations(t, read("animated-a.avif"), read("animated-b.avif"), read("animated-slow.avif"))
	rastertest.Animations(t, read("collection-a.heic"), read("collection-b.heic"), read("collection-a.heic"))
	for _, path := range stills(t) {
		if r := rastertest.Decode(t, rastertest.Read(t, path)); r.Frames != 1 {
			t.Errorf("%s has %d frames", path, r.Frames)
		}
	}
}

func TestCutOffFilesAreRefused(t *testing.T) {
	slow(t)
	for _, path := range stills(t) {
		rastertest.CutOff(t, path, 5)
	}
}

func TestBrokenAV1IsRefused(t *testing.T) {
	slow(t)
	data := rastertest.Read(t, samples, "photo/lossy.avif")
	clear(data[len(data)/2:])
	if !heif.HasOwnVersions() {
		t.Skip("dav1d, in later modules, takes zeros for a picture")
	}
	if _, err := raster.Decode(data, raster.Limits{}); !errors.Is(err, raster.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsCountPixelsBeforeTheCrop(t *testing.T) {
	for _, name := range []string{"photo/lossy-cropped-flipped.avif", "photo/lossy.heic"} {
		data := rastertest.Read(t, samples, name)
		if h, err := raster.Inspect(data, raster.Limits{}); err != nil || h.Width != 134 || h.Height != 128 {
			t.Errorf("%s: %+v, %v", name, h, err)
		}
		var err error
		used := rastertest.Allocated(func() { _, err = raster.Decode(data, raster.Limits{MaxPixels: 134 * 128}) })
		if !errors.Is(err, raster.ErrTooLarge) || used > 64<<10 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, used)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	data := rastertest.Read(t, samples, "alpha/lossy.heic")
	var group errgroup.Group
	var rasters [4]*raster.Raster
	for i := range rasters {
		group.Go(func() (err error) {
			rasters[i], err = raster.Decode(data, raster.Limits{})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, r := range rasters[1:] {
		rastertest.Near(t, "in parallel", rastertest.Of(r), rastertest.Of(rasters[0]), 0)
	}
}

func TestChangedBytes(t *testing.T) {
	slow(t)
	rng := rand.New(rand.NewPCG(1, 0))
	for _, path := range rastertest.Files(t, samples, "alpha", "other", "photo/lossy-grid.avif") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			original := rastertest.Read(t, path)
			for range 15 {
				data := bytes.Clone(original)
				data[rng.IntN(len(data))] = byte(rng.IntN(2 << rng.IntN(8)))
				rastertest.Survives(t, data)
			}
		})
	}
}

// FuzzHeaders covers the parsers of this package, which all run before decoding.
func FuzzHeaders(f *testing.F) {
	for _, path := range rastertest.Files(f, samples, ".") {
		f.Add(rastertest.Read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := raster.Inspect(data, raster.Limits{})
		if rastertest.Panicked(err) || err == nil && (h.Width < 1 || h.Height < 1 || h.Memory < 1) {
			t.Fatalf("%+v, %v", h, err)
		}
	})
}

func TestCorpusTransformsAgree(t *testing.T) {
	read := func(name string) rastertest.Planes {
		return rastertest.Of(rastertest.Decode(t, rastertest.Read(t, rastertest.Corpus(t), "formats/avif/kimono"+name+".avif")))
	}
	upright := read("")
	for _, name := range []string{".rotate90", ".mirror-horizontal", ".mirror-vertical.rotate270"} {
		rastertest.Near(t, name, read(name), upright, 1)
	}
	// The two crops start half-way between pixels, and round to neighbouring ones.
	rastertest.Near(t, "crop", read(".mirror-vertical.rotate270.crop"), read(".crop"), 3)
}

func TestCorpusPhoneFiles(t *testing.T) {
	for _, path := range rastertest.Files(t, rastertest.Corpus(t), "formats/heic") {
		data := rastertest.Read(t, path)
		h, err := raster.Inspect(data, raster.Limits{})
		var r *raster.Raster
		used := rastertest.Allocated(func() { r = rastertest.Decode(t, data) })
		if err != nil || used > h.Memory || r.Frames != 1 || r.Alpha != nil || r.Shades < 50 {
			t.Errorf("%s: %+v, %v; allocated %d bytes for %+v", path, h, err, used, r.Facts)
		}
	}
}
