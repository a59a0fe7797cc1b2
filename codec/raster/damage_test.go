package raster_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

const sos, dht, sof = "\xff\xda", "\xff\xc4", "\xff\xc0"

func TestReadsWhatBrowsersShow(t *testing.T) {
	baseline, progressive := sample(t, "photo/lossy-baseline.jpg"), sample(t, "photo/lossy-progressive.jpg")
	png, gif := sample(t, "colour/want.png"), sample(t, "keyed/transparent.gif")
	stray, tables, scan := []byte("\x00stray\xff\x00\xff\xff"), find(baseline, dht), find(baseline, sos)
	thumbnail := app1([]byte("Exif\x00\x00"), tiff(imagetest.JPEG(imagetest.Scene(9, 16, 16), 50)))
	bmp := sample(t, "alpha/32-bit.bmp")
	unfilled, opaque := bytes.Clone(bmp), bytes.Clone(bmp)
	for i := int(le.Uint32(bmp[10:])) + 3; i < len(bmp); i += 4 {
		unfilled[i], opaque[i] = 0, 255
	}
	for name, c := range map[string]struct{ odd, clean []byte }{
		"no end marker":              {baseline[:len(baseline)-2], baseline},
		"half an end marker":         {baseline[:len(baseline)-1], baseline},
		"no end marker, progressive": {progressive[:len(progressive)-2], progressive},
		"stray bytes in the header":  {splice(baseline, tables, 0, stray), baseline},
		"stray bytes at the end":     {splice(baseline, len(baseline)-2, 0, stray), baseline},
		"stray bytes between scans":  {splice(progressive, bytes.LastIndex(progressive, []byte(dht)), 0, stray), progressive},
		"a video after the picture":  {slices.Concat(progressive, stray, baseline), progressive},
		"no Huffman tables":          {splice(baseline, tables, scan-tables), baseline},
		"another picture in EXIF":    {splice(baseline, 2, 0, thumbnail), baseline},
		"broken EXIF":                {splice(baseline, 2, 0, app1([]byte("Exif\x00\x00II*\x00"), stray, stray)), baseline},
		"JPEG in TIFF, old style":    {tiff(baseline, tagWidth, 134, tagHeight, 128, tagCompression, 6, tagOffsets, 8), baseline},
		"PNG without its end":        {png[:len(png)-12], png},
		"PNG with a broken comment":  {splice(png, afterPNGHeader, 0, overwrite(pngChunk("tEXt", stray), 9, "!")), png},
		"GIF without its trailer":    {gif[:len(gif)-1], gif},
		"GIF without a screen size":  {overwrite(gif, 6, "\x00\x00\x00\x00"), gif},
		"BMP with unfilled alpha":    {unfilled, opaque},
	} {
		if r, err := raster.Decode(c.odd, raster.Limits{}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else {
			rastertest.Near(t, name, rastertest.Of(r), rastertest.Of(rastertest.Decode(t, c.clean)), 0)
		}
	}
}

func TestFaxRunsWithoutLineEnds(t *testing.T) {
	// Two rows of 8: white 2, black 3, white 3; and white 8.
	fax := tiff([]byte{0b0111_10_10, 0b00_000000, 0b10011_000}, tagWidth, 8, tagHeight, 2, tagCompression, 2, tagOffsets, 8, tagSizes, 3)
	if got, want := rastertest.Pixels(t, fax)[0], append([]byte{255, 255, 0, 0, 0}, bytes.Repeat([]byte{255}, 11)...); !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCutOffFilesAreRefused(t *testing.T) {
	step := 7
	if testing.Short() {
		step = 211
	}
	for _, path := range append(stills(t), rastertest.Files(t, "testdata", "animated")...) {
		rastertest.CutOff(t, path, step)
	}
}

// fewBytes is how much a scan may seem to lack.
const fewBytes = 32

func TestScanThatEndsAFewBytesEarly(t *testing.T) {
	files := map[string][]byte{"flat": imagetest.JPEG(image.NewGray(image.Rect(0, 0, 400, 300)), 80)}
	for _, name := range []string{"baseline", "optimised", "restarts", "progressive", "progressive-restarts", "three-scans", "ycck"} {
		files[name] = sample(t, "photo/lossy-"+name+".jpg")
	}
	for seed := range uint64(4) {
		files[fmt.Sprint("scene ", seed)] = imagetest.JPEG(imagetest.Scene(seed, 640, 480), 30+20*int(seed))
	}
	for name, data := range files {
		whole := rastertest.Pixels(t, data)
		for lost := 1; lost <= 4; lost++ {
			for _, end := range []string{"\xff\xd9", ""} {
				what, short := fmt.Sprintf("%s, %d bytes short, ending %q", name, lost, end), splice(data, len(data)-2-lost, 2+lost, []byte(end))
				_, err := raster.Decode(short, raster.Limits{})
				if err != nil {
					t.Errorf("%s: %v", what, err)
					continue
				}
				got := rastertest.Pixels(t, short)
				upper := len(got[0]) * 3 / 4
				rastertest.Near(t, what, got, whole, 1)
				rastertest.Near(t, what, rastertest.Planes{got[0][:upper]}, rastertest.Planes{whole[0][:upper]}, 0)
			}
		}
	}
}

// At a small size, most scans of a progressive file are skipped.
func TestCutOffScansAreNoticedWhenSkipped(t *testing.T) {
	data := sample(t, "photo/lossy-progressive.jpg")
	for n := find(data, sos); n < len(data)-2-fewBytes; n += 3 {
		if _, err := raster.DecodeView(t.Context(), data[:n], raster.View{Width: 2, Height: 2}, raster.Limits{}); !errors.Is(err, raster.ErrDamaged) {
			t.Fatalf("cut to %d of %d bytes: %v", n, len(data), err)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	jpg, restarts, png := sample(t, "photo/lossy-baseline.jpg"), sample(t, "photo/lossy-restarts.jpg"), sample(t, "colour/want.png")
	frame, middle := find(jpg, sof), len(jpg)/2
	animation, gif := apng(1, png, png, png), sample(t, "animated/a.gif")
	looped := tiff([]byte{0}, tagWidth, 1, tagHeight, 1, tagOffsets, 8)
	deflated := sample(t, "alpha/straight.tiff")
	for _, c := range []struct {
		data []byte
		kind error
		says string
	}{
		{nil, raster.ErrNotImage, "empty"},
		{[]byte("BMW service history, 1998 to 2004"), raster.ErrNotImage, "not an image"},
		{[]byte("\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isommp41"), raster.ErrNotImage, "not an image"},
		{[]byte("<!DOCTYPE html><html><svg></svg>"), raster.ErrNotImage, "not an image"},

		{[]byte("<?xml version=\"1.0\"?>\n<svg/>"), raster.ErrUnsupported, "SVG"},
		{[]byte("P6\n# a comment\n2 2\n255\n"), raster.ErrUnsupported, "Netpbm"},
		{[]byte("\xff\x0a\x00\x00"), raster.ErrUnsupported, "JPEG XL"},
		{[]byte("FOVb"), raster.ErrUnsupported, "camera raw"},
		{tiff(nil, tagWidth, 1, tagHeight, 1, 50706, 1), raster.ErrUnsupported, "camera raw"},
		{tiff(nil, tagWidth, 160, tagHeight, 120, tagPhotometric, 32803), raster.ErrUnsupported, "camera raw"},
		{tiff(nil, tagWidth, 1, tagHeight, 1, tagOffsets, 8, tagCompression, 34712), raster.ErrUnsupported, "JPEG 2000"},
		{tiff(nil, tagWidth, 1, tagHeight, 1, tagPhotometric, 8), raster.ErrUnsupported, "Lab"},
		{overwrite(jpg, frame, "\xff\xc3"), raster.ErrUnsupported, "lossless JPEG"},
		{overwrite(jpg, frame, "\xff\xc9"), raster.ErrUnsupported, "arithmetic"},
		{overwrite(jpg, frame+4, "\x0c"), raster.ErrUnsupported, "12-bit"},
		{splice(png, 8, 0, pngChunk("CgBI", make([]byte, 4))), raster.ErrUnsupported, "CgBI"},
		{sample(t, "heif/photo/lossy.heic"), raster.ErrUnsupported, `HEIC needs import _ "github.com/axialdb/axialdb/codec/raster/heif"`},
		{sample(t, "heif/photo/lossy.avif"), raster.ErrUnsupported, "AVIF needs import"},

		{jpg[:middle], raster.ErrDamaged, "JPEG: damaged image: the file is cut off"},
		{slices.Concat(jpg[:middle], make([]byte, 1<<16)), raster.ErrDamaged, "cut off"},
		{slices.Concat(jpg[:middle], []byte("\xff\xd9")), raster.ErrDamaged, "of the way down"},
		{splice(jpg, middle, 512), raster.ErrDamaged, "coded data"},
		{splice(jpg, middle, 512, make([]byte, 512)), raster.ErrDamaged, "coded data"},
		{overwrite(restarts, find(restarts, "\xff\xd3"), "\xff\xd5"), raster.ErrDamaged, "restart marker"},
		{splice(jpg, 2, 0, app1(), jpg), raster.ErrDamaged, "second picture"},
		{overwrite(png, len(png)/2, "oops"), raster.ErrDamaged, "checksum"},
		{overwrite(deflated, len(deflated)/2, "oops"), raster.ErrDamaged, "TIFF"},
		{bytes.Replace(png, []byte("\r\n"), []byte("\n"), 1), raster.ErrDamaged, "text mode"},
		{animation[:len(animation)-100], raster.ErrDamaged, "cut off"},
		{gif[:len(gif)-20], raster.ErrDamaged, "cut off"},
		{overwrite(looped, len(looped)-4, "\x09"), raster.ErrDamaged, "loop"},
	} {
		if _, err := raster.Decode(c.data, raster.Limits{}); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %q with %q", err, c.kind, c.says)
		}
	}
}
