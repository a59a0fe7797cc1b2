package heif

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"image"
	"image/color"
	"runtime"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

const (
	hevcSample = "testdata/tile.heic"
	av1Sample  = "../testdata/heif/photo/lossy.avif"
)

func needsDecoders(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles WebAssembly")
	}
}

// asPNG returns what a file shows.
func asPNG(t *testing.T, data []byte) []byte {
	t.Helper()
	r := rastertest.Decode(t, data)
	p, err := raster.DecodeView(t.Context(), data, raster.View{Width: r.Width, Height: r.Height}, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	img := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Y {
		img.Set(i%p.Width, i/p.Width, color.YCbCr{Y: p.Y[i], Cb: p.Cb[i], Cr: p.Cr[i]})
	}
	return imagetest.PNG(img)
}

func TestColoursAreThoseOfAPNGWithTheSameCodes(t *testing.T) {
	needsDecoders(t)
	const bt601 = 6
	for _, path := range []string{hevcSample, av1Sample} {
		it := coded(t, path)
		plain := build(with(it, codes{1, 13, bt601, true}.property()))
		samples := asPNG(t, plain)
		for name, c := range map[string]codes{"Display P3": {12, 13, bt601, true}, "PQ": {9, 16, bt601, true}, "HLG": {9, 18, bt601, true}} {
			want := rastertest.Decode(t, imagetest.WithChunk(samples, "cICP", []byte{byte(c.primaries), byte(c.transfer), 0, 1}))
			got := rastertest.Decode(t, build(with(it, c.property())))
			rastertest.Near(t, path+" in "+name, rastertest.Of(got), rastertest.Of(want), 1)
			if got.Space == 0 || got.Space != want.Space || !got.WideGamut {
				t.Errorf("%s in %s: %+v, want %+v", path, name, got.Coding, want.Coding)
			}
		}
	}
}

func TestAProfileComesBeforeCodes(t *testing.T) {
	tile := with(coded(t, hevcSample), codes{9, 16, 6, true}.property())
	space := func(properties ...bmff.Box) uint64 {
		h, err := raster.Inspect(build(with(gridOf(tile, 2, 1, image.Pt(256, 128)), properties...)), raster.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		return h.Space
	}
	profile := imagetest.DisplayP3.Profile()
	byCodes, byProfile := space(), space(bmff.Box{Kind: "colr", Body: append([]byte("prof"), profile...)})
	if byCodes == 0 || byProfile == 0 || byProfile == byCodes {
		t.Errorf("spaces %x by codes and %x by a profile", byCodes, byProfile)
	}
	if got := space(bmff.Box{Kind: "colr", Body: []byte("profbroken")}); got != byCodes {
		t.Errorf("a broken profile gives space %x, want %x", got, byCodes)
	}
}

func TestAV1GivesItsOwnCodes(t *testing.T) {
	it := coded(t, "../testdata/heif/photo/lossy-10-bit-limited.avif")
	got, err := openAV1(it, it)
	if err != nil || got.codes != (codes{1, 13, 1, false}) || got.depth != 10 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestHiddenWorkIsRefusedFromTheHeaders(t *testing.T) {
	tile := coded(t, hevcSample)
	onePixel := bmff.Box{Kind: "clap", Body: words(1, 1, 1, 1, 0, 1, 0, 1)}
	for name, it := range map[string]*item{
		"tiles past the edge": gridOf(tile, 100, 1, image.Pt(16, 16)),
		"a crop":              with(gridOf(tile, 8, 8, image.Pt(1024, 1024)), onePixel),
	} {
		if _, err := raster.Inspect(build(it), raster.Limits{}); !errors.Is(err, raster.ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// endless is a module whose decode never returns: it has a loop around an empty loop.
func endless(t *testing.T) *library {
	section := func(kind byte, body ...byte) []byte { return appendSized([]byte{kind}, body) }
	const int32Type, function = 0x7f, 0x60
	module := slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, 2, function, 1, int32Type, 1, int32Type, function, 2, int32Type, int32Type, 1, int32Type),
		section(3, 2, 0, 1),
		section(5, 1, 0, 1),
		section(7, []byte("\x02\x06malloc\x00\x00\x06decode\x00\x01")...),
		section(10, 2, 4, 0, opConst32, 32, opEnd,
			11, 0, opLoop, noResult, opLoop, noResult, opEnd, opBranch, 0, opEnd, opUnreachable, opEnd))
	l := newLibrary(2, zipped(t, module))
	if ok, err := l.available(t.Context()); !ok {
		t.Fatalf("the module does not compile: %v", err)
	}
	return l
}

func zipped(t *testing.T, data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestEndlessCodeIsStopped(t *testing.T) {
	r := run{library: endless(t), fuel: 1 << 20, arguments: func(_, _ uint64) []uint64 { return nil }}
	if _, err := newSandbox(1<<16).run(t.Context(), r); !errors.Is(err, raster.ErrTooLarge) {
		t.Errorf("with little fuel: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	r.fuel = 1 << 62
	r.arguments = func(_, _ uint64) []uint64 {
		go func() {
			runtime.GC() // which waits for every goroutine to yield
			cancel()
		}()
		return nil
	}
	if _, err := newSandbox(1<<16).run(ctx, r); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTheWrapperIsALastResort(t *testing.T) {
	needsDecoders(t)
	it := coded(t, av1Sample)
	colours := codes{1, 13, 6, true}.property()
	img := image.NewRGBA(image.Rectangle{Max: declaredSize(it)})
	file := wrap(it, img.Rect.Max, bmff.Boxes{{Kind: "av1C", Body: it.properties.Find("av1C")}, colours})
	if err := decodeByWrapper(img, file); err != nil {
		t.Fatal(err)
	}
	rastertest.Near(t, "by the wrapper", rastertest.Pixels(t, imagetest.PNG(img)), rastertest.Pixels(t, build(with(it, colours))), 2)
}

// A phone's thumbnail lies a fraction of a pixel off, and is not Same as an export of the photo.
func TestAThumbnailChangesNothing(t *testing.T) {
	picture := gridOf(coded(t, hevcSample), 4, 3, image.Pt(512, 384))
	want := rastertest.Decode(t, build(picture))
	got := rastertest.Decode(t, build(picture, coded(t, hevcSample)))
	got.Hash = want.Hash
	if *got != *want {
		t.Errorf("the rasters differ: %+v, and %+v without the thumbnail", got.Facts, want.Facts)
	}
}

// FuzzMeter covers the reader of modules.
func FuzzMeter(f *testing.F) {
	f.Add([]byte("\x00asm\x01\x00\x00\x00\x0a\x0a\x01\x08\x00\x03\x40\x10\x00\x0b\x0b\x0b"))
	f.Fuzz(func(t *testing.T, module []byte) {
		out, err := metered(module)
		if err == nil && len(out) > len(tick)*len(module) {
			t.Errorf("%d bytes became %d", len(module), len(out))
		}
	})
}
