package raster_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"image"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// Tags of TIFF.
const (
	tiffWidth, tiffHeight, tiffDepth, tiffCompression, tiffPhotometric = 256, 257, 258, 259, 262
	tiffChannels, tiffPredictor, tiffExtra, tiffFormat, tiffProfile    = 277, 317, 338, 339, 34675
	tiffTileWidth, tiffTileHeight, tiffTileOffsets, tiffTileSizes      = 322, 323, 324, 325
)

const tiffSide = 48

// plainTIFF returns a square of uncompressed samples, which are 8-bit grey unless fields say more.
func plainTIFF(samples []byte, fields tiffFields) []byte {
	all := tiffFields{tiffWidth: tiffSide, tiffHeight: tiffSide, tiffDepth: 8, tiffPhotometric: 1}
	maps.Copy(all, fields)
	b := newTIFFBuilder("II*\x00")
	return b.finish(b.strip(samples, all), 0)
}

// eachGrey encodes the green of a drawn scene, sample by sample.
func eachGrey(seed uint64, encode func(out []byte, v uint8) []byte) (out []byte) {
	for pixel := range slices.Chunk(imagetest.Scene(seed, tiffSide, tiffSide).Pix, 4) {
		out = encode(out, pixel[1])
	}
	return out
}

func floatTIFF(seed uint64, gain, offset float32) []byte {
	return plainTIFF(eachGrey(seed, func(out []byte, v uint8) []byte {
		return le.AppendUint32(out, math.Float32bits(float32(float32(v)*gain)+offset))
	}), tiffFields{tiffDepth: 32, tiffFormat: 3})
}

func agree(t *testing.T, a, b []byte) bool {
	t.Helper()
	r, err := raster.SameSamples(t.Context(), a, b, raster.Limits{})
	if err != nil || !r.Comparable {
		t.Fatalf("%+v, %v", r, err)
	}
	return r.Same
}

func TestTIFFMeasurementsAreStretched(t *testing.T) {
	for name, file := range map[string]func(seed uint64, offset int) []byte{
		"heights":     func(seed uint64, offset int) []byte { return floatTIFF(seed, 4, 1000+float32(offset)) },
		"below zero":  func(seed uint64, offset int) []byte { return floatTIFF(seed, 1, -500+float32(offset)) },
		"tiny floats": func(seed uint64, offset int) []byte { return floatTIFF(seed, 1e-9, 1e-9*float32(offset)) },
		"dim 16 bits": func(seed uint64, offset int) []byte {
			samples := eachGrey(seed, func(out []byte, v uint8) []byte { return le.AppendUint16(out, uint16(int(v)+offset)) })
			return plainTIFF(samples, tiffFields{tiffDepth: 16})
		},
	} {
		one, other := rastertest.Decode(t, file(1, 0)), rastertest.Decode(t, file(2, 0))
		if !one.Stretched || !one.Lossless || one.Shades < 20 || one.Y == other.Y {
			t.Errorf("%s: %+v", name, one.Facts)
		}
		if !agree(t, file(1, 0), file(1, 0)) || agree(t, file(1, 0), file(1, 1)) {
			t.Errorf("%s: the samples are not compared as stored", name)
		}
	}
}

func TestHalfFloatTIFF(t *testing.T) {
	// Each grey becomes v/256, which a half holds exactly.
	halves := eachGrey(1, func(out []byte, v uint8) []byte {
		word := math.Float32bits(float32(v) / 256 * 0x1p-112)
		return le.AppendUint16(out, uint16(word>>13))
	})
	var predicted []byte
	for row := range slices.Chunk(halves, 2*tiffSide) {
		runs := make([]byte, len(row))
		for x := range tiffSide {
			runs[x], runs[tiffSide+x] = row[2*x+1], row[2*x]
		}
		for i := len(runs) - 1; i > 0; i-- {
			runs[i] -= runs[i-1]
		}
		predicted = append(predicted, runs...)
	}
	want := floatTIFF(1, 1.0/256, 0)
	for predictor, samples := range map[int][]byte{1: halves, 3: predicted} {
		file := plainTIFF(samples, tiffFields{tiffDepth: 16, tiffFormat: 3, tiffPredictor: predictor})
		rastertest.Near(t, "halves", rastertest.Pixels(t, file), rastertest.Pixels(t, want), 0)
		if !agree(t, file, want) || agree(t, file, floatTIFF(1, 1.0/255, 0)) {
			t.Errorf("predictor %d: the samples are not those of the floats", predictor)
		}
	}
}

func TestTIFFProfileIsApplied(t *testing.T) {
	scene, profile := imagetest.Scene(1, tiffSide, tiffSide), imagetest.DisplayP3.Profile()
	want := imagetest.WithProfile(imagetest.PNG(scene), profile)
	var deep []byte
	for _, v := range scene.Pix {
		deep = append(deep, v, v)
	}
	for depth, samples := range map[int][]byte{8: scene.Pix, 16: deep} {
		file := plainTIFF(samples, tiffFields{tiffDepth: depth, tiffPhotometric: 2, tiffChannels: 4, tiffExtra: 2, tiffProfile: profile})
		rastertest.Near(t, "Display P3", rastertest.Pixels(t, file), rastertest.Pixels(t, want), 0.1)
		if r := rastertest.Decode(t, file); !r.WideGamut || r.Depth != depth || !agree(t, file, want) {
			t.Errorf("%d bits: %+v", depth, r.Coding)
		}
	}
}

func TestHiddenTIFFChannelsCount(t *testing.T) {
	band := func(second uint8) *raster.Raster {
		samples := eachGrey(1, func(out []byte, v uint8) []byte { return append(out, v, second) })
		return rastertest.Decode(t, plainTIFF(samples, tiffFields{tiffChannels: 2, tiffExtra: 0}))
	}
	if a, b := band(1), band(2); a.Y != b.Y || a.LaterFrames == b.LaterFrames {
		t.Errorf("%+v and %+v", a.Facts, b.Facts)
	}
}

// blankTiles returns a TIFF whose tiles all share one blank.
func blankTiles(size, tile image.Point, channels int) []byte {
	var blank bytes.Buffer
	w := zlib.NewWriter(&blank)
	_, _ = w.Write(make([]byte, tile.X*tile.Y*channels)) // a buffer never fails
	_ = w.Close()
	b := newTIFFBuilder("II*\x00")
	n := (size.X + tile.X - 1) / tile.X * ((size.Y + tile.Y - 1) / tile.Y)
	return b.finish(tiffFields{
		tiffWidth: size.X, tiffHeight: size.Y, tiffDepth: 8, tiffPhotometric: 1, tiffChannels: channels, tiffCompression: 8,
		tiffTileWidth: tile.X, tiffTileHeight: tile.Y,
		tiffTileOffsets: slices.Repeat([]int{b.put(blank.Bytes())}, n), tiffTileSizes: slices.Repeat([]int{blank.Len()}, n),
	}, 0)
}

func TestTIFFWorkIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"a tiny picture in a usual tile": {blankTiles(image.Pt(16, 16), image.Pt(512, 512), 1), nil},
		"a blank map":                    {blankTiles(image.Pt(2000, 2000), image.Pt(256, 256), 1), nil},
		"a narrow picture in wide tiles": {blankTiles(image.Pt(16, 100_000), image.Pt(4096, 16), 1), raster.ErrTooLarge},
		"channels that are not shown":    {blankTiles(image.Pt(4000, 4000), image.Pt(256, 256), 16), raster.ErrTooLarge},
		"a tile for each pixel":          {blankTiles(image.Pt(200, 200), image.Pt(1, 1), 1), raster.ErrDamaged},
	} {
		if _, err := raster.Decode(c.file, raster.Limits{}); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestTIFFStopsWithinOneLargeTile(t *testing.T) {
	ctx := &countdown{t.Context(), 3}
	_, err := raster.DecodeContext(ctx, blankTiles(image.Pt(4096, 2048), image.Pt(2048, 2048), 1), raster.Limits{})
	const unwinding = 8
	if !errors.Is(err, context.Canceled) || ctx.left < -unwinding {
		t.Errorf("%v, after asking %d times too often", err, -ctx.left)
	}
}

func FuzzDeepTIFF(f *testing.F) {
	f.Add(floatTIFF(1, 4, 1000))
	f.Add(plainTIFF(make([]byte, 4*tiffSide*tiffSide), tiffFields{tiffDepth: 16, tiffFormat: 3, tiffPredictor: 3, tiffChannels: 2, 284: 1}))
	f.Add(blankTiles(image.Pt(20, 20), image.Pt(16, 16), 3))
	f.Fuzz(rastertest.Survives)
}
