package raster_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

func TestOnePictureHoweverSaved(t *testing.T) {
	// The digest shows that rasters are the same on every processor. Stores keep
	// rasters, so it should change only with the samples.
	const want = "3b2348c455337ab4"
	if got := rastertest.Variants(t, stills(t)); got != want {
		t.Errorf("the rasters have digest %s, want %s", got, want)
	}
}

func TestPixelsAreExact(t *testing.T) {
	for _, path := range rastertest.Files(t, "testdata", "photo/want.png", "alpha/want.png", "keyed/want.png", "fax/want.png") {
		data := rastertest.Read(t, path)
		rastertest.Near(t, path, rastertest.Pixels(t, data), rastertest.StandardPixels(t, data), 0.5)
	}
}

func TestCodingsOfOneJPEGAreEqual(t *testing.T) {
	want := sample(t, "photo/lossy-baseline.jpg")
	for _, name := range []string{"optimised", "restarts", "progressive", "progressive-restarts", "three-scans"} {
		data := sample(t, "photo/lossy-"+name+".jpg")
		for _, side := range []int{128, 24, 12, 6, 2} { // these reach every block size
			rastertest.Near(t, fmt.Sprint(name, " at ", side), resized(t, data, side, side), resized(t, want, side, side), 0)
		}
	}
}

func resized(t *testing.T, data []byte, width, height int) rastertest.Planes {
	t.Helper()
	p, err := raster.DecodeView(t.Context(), data, raster.View{Width: width, Height: height}, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return rastertest.Planes{p.Y, p.Cb, p.Cr, p.Alpha}
}

func TestReducedJPEGIsNearAFullDecode(t *testing.T) {
	sizes := [][2]int{{500, 375}, {801, 777}, {1603, 1541}, {1931, 1925}, {5000, 130}}
	if testing.Short() {
		sizes = sizes[:2]
	}
	for i, size := range sizes {
		data := imagetest.JPEG(imagetest.Scene(uint64(i), size[0], size[1]), 90)
		full, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		rastertest.Near(t, fmt.Sprint(size), rastertest.Of(rastertest.Decode(t, data)), rastertest.Of(rastertest.Decode(t, imagetest.PNG(imagetest.Flatten(full, color.Black)))), 0.6)
	}
}

func TestOrientation(t *testing.T) {
	// How EXIF words each orientation: where the stored first row and column go.
	uprightPlace := func(orientation, x, y, w, h int) (int, int) {
		p := [...][2]int{1: {x, y}, {w - 1 - x, y}, {w - 1 - x, h - 1 - y}, {x, h - 1 - y}, {y, x}, {h - 1 - y, x}, {h - 1 - y, w - 1 - x}, {y, w - 1 - x}}
		return p[orientation][0], p[orientation][1]
	}
	const w, h = 134, 128
	jpg, png, webp := sample(t, "photo/lossy-baseline.jpg"), sample(t, "photo/want.png"), sample(t, "photo/lossy.webp")
	turn := func(p rastertest.Planes, orientation, w, h int) (out rastertest.Planes) {
		for k := range 3 {
			w, h := w, h
			if len(p[k]) < w*h {
				w, h = w/2, h/2
			}
			stride := map[bool]int{false: w, true: h}[orientation > 4]
			out[k] = make([]uint8, w*h)
			for i, v := range p[k] {
				x, y := uprightPlace(orientation, i%w, i/w, w, h)
				out[k][y*stride+x] = v
			}
		}
		return out
	}
	luma := rastertest.Pixels(t, png)[0]
	for format, save := range map[string]func(n int) []byte{
		"jpeg": func(n int) []byte {
			return splice(jpg, 2, 0, app1([]byte("Exif\x00\x00"), tiff(nil, tagOrientation, n)))
		},
		"png": func(n int) []byte {
			return splice(png, afterPNGHeader, 0, pngChunk("eXIf", tiff(nil, tagOrientation, n)))
		},
		"webp": func(n int) []byte { return withEXIF(webp, w, h, tiff(nil, tagOrientation, n)) },
		"tiff": func(n int) []byte {
			return tiff(luma, tagWidth, w, tagHeight, h, tagDepth, 8, tagPhotometric, 1, tagOffsets, 8, tagOrientation, n)
		},
	} {
		stored := save(1)
		for n := 2; n <= 8; n++ {
			what, r := fmt.Sprint(format, " orientation ", n), rastertest.Decode(t, save(n))
			if (r.Width == h) != (n > 4) {
				t.Errorf("%s is %dx%d", what, r.Width, r.Height)
			}
			rastertest.Near(t, what, rastertest.Pixels(t, save(n)), turn(rastertest.Pixels(t, stored), n, w, h), 0)
			rastertest.Near(t, what, rastertest.Of(r), turn(rastertest.Of(rastertest.Decode(t, stored)), n, raster.Side, raster.Side), 0)
		}
		rastertest.Near(t, format+" with a meaningless orientation", rastertest.Pixels(t, save(9)), rastertest.Pixels(t, stored), 0)
	}
}

func TestFlatPicturesOfAnyShapeStayFlat(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 3}, {95, 97}, {96, 96}, {1, 30000}, {30000, 2}} {
		img := image.NewNRGBA(image.Rect(0, 0, size[0], size[1]))
		draw.Draw(img, img.Rect, image.NewUniform(color.NRGBA{255, 255, 255, 51}), image.Point{}, draw.Src)
		flat := func(v uint8, side int) []uint8 { return bytes.Repeat([]byte{v}, side*side) }
		chroma, dim := flat(128, raster.ChromaSide), flat(51, raster.Side)
		r := rastertest.Decode(t, imagetest.PNG(img))
		rastertest.Near(t, fmt.Sprint("PNG ", size), rastertest.Of(r), rastertest.Planes{dim, chroma, chroma, dim}, 0)
		rastertest.Near(t, fmt.Sprint("JPEG ", size), rastertest.Of(rastertest.Decode(t, imagetest.JPEG(img, 100))), rastertest.Planes{dim, chroma, chroma}, 0)
		if r.Colours != 1 || r.Shades != 1 || r.Frames != 1 || r.LaterFrames != [16]byte{} {
			t.Errorf("%v: %+v", size, r.Facts)
		}
	}
}

func TestThumbnailIsNearItsOriginal(t *testing.T) {
	img := imagetest.Scene(1, 500, 500)
	want := rastertest.Of(rastertest.Decode(t, imagetest.PNG(img)))
	for side, tolerance := range map[int]float64{128: 1.5, 64: 3.5, 32: 7.5} {
		rastertest.Near(t, fmt.Sprint(side, " px"), rastertest.Of(rastertest.Decode(t, imagetest.PNG(imagetest.Resize(img, side, side)))), want, tolerance)
	}
}

func TestCountsTellGraphicsFromPhotos(t *testing.T) {
	flag := image.NewRGBA(image.Rect(0, 0, 450, 300))
	for i, c := range []color.RGBA{{0, 80, 164, 255}, {255, 255, 255, 255}, {236, 60, 52, 255}} {
		draw.Draw(flag, image.Rect(150*i, 0, 450, 300), image.NewUniform(c), image.Point{}, draw.Src)
	}
	photo := imagetest.Scene(1, 450, 300)
	for _, save := range []func(image.Image) []byte{imagetest.PNG, func(img image.Image) []byte { return imagetest.JPEG(img, 80) }} {
		if r := rastertest.Decode(t, save(flag)); r.Colours != 3 || r.Shades != 3 {
			t.Errorf("a tricolour as %s has %d colours and %d shades", r.Format, r.Colours, r.Shades)
		}
		if r := rastertest.Decode(t, save(photo)); r.Colours < 100 || r.Shades < 100 {
			t.Errorf("a photo as %s has %d colours and %d shades", r.Format, r.Colours, r.Shades)
		}
	}
}

func TestLaterFrames(t *testing.T) {
	for _, ext := range []string{".gif", ".webp", ".tiff"} {
		a := sample(t, "animated/a"+ext)
		rastertest.Animations(t, a, sample(t, "animated/b"+ext), sample(t, "animated/slow"+ext))
		rastertest.Near(t, ext, rastertest.Pixels(t, a), rastertest.Pixels(t, sample(t, "animated/want.png")), 0)
	}
	frame := func(seed uint64) []byte { return imagetest.PNG(imagetest.Scene(seed, 20, 20)) }
	a := apng(10, frame(1), frame(2), frame(3))
	rastertest.Animations(t, a, apng(10, frame(1), frame(2), frame(4)), apng(50, frame(1), frame(2), frame(3)))
	rastertest.Near(t, "APNG", rastertest.Pixels(t, a), rastertest.Pixels(t, frame(1)), 0)
}

func TestFrameSmallerThanItsScreen(t *testing.T) {
	data := overwrite(sample(t, "palette/interlaced.gif"), 6, "\x4a\x00\x1b\x00") // twice as wide
	alpha := rastertest.Pixels(t, data)[3]
	if want := bytes.Repeat(slices.Concat(bytes.Repeat([]byte{255}, 37), make([]byte, 37)), 27); !bytes.Equal(alpha, want) {
		t.Errorf("alpha is %v", alpha)
	}
}

func TestConcurrentUse(t *testing.T) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, path := range stills(t) {
		data := rastertest.Read(t, path)
		want := rastertest.Decode(t, data)
		group.Go(func() error {
			r, err := raster.Decode(data, raster.Limits{})
			if err == nil {
				rastertest.Near(t, path, rastertest.Of(r), rastertest.Of(want), 0)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

// Only a part of each block is kept of a ribbon in several scans.
func TestRibbonInSeveralScans(t *testing.T) {
	for _, path := range rastertest.Files(t, "testdata", "ribbon") {
		data := rastertest.Read(t, path)
		// The standard library's pixels give the raster that all coefficients would.
		want := rastertest.Decode(t, wide{toSRGB: unchanged}.export(t, data))
		rastertest.Near(t, path, rastertest.Of(rastertest.Decode(t, data)), rastertest.Of(want), 1)
		withinEstimate(t, path, data)
	}
}
