package raster_test

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

func TestHugeSizesAreRefusedFromTheHeader(t *testing.T) {
	jpg, gif := sample(t, "photo/lossy-progressive.jpg"), sample(t, "keyed/transparent.gif")
	for name, data := range map[string][]byte{
		"jpeg":      overwrite(jpg, find(jpg, "\xff\xc2")+5, "\xff\xff\xff\xff"),
		"png":       mendPNG(overwrite(sample(t, "colour/interlaced.png"), 16, "\x00\x01\x00\x00\x00\x01\x00\x00")),
		"wide png":  mendPNG(overwrite(sample(t, "colour/want.png"), 16, "\x10\x00\x00\x00\x00\x00\x00\x01")),
		"gif":       overwrite(gif, 6, "\xff\xff\xff\xff"),
		"gif frame": overwrite(gif, find(gif, ",\x00\x00\x00\x00")+5, "\xff\xff\xff\xff"),
		"webp":      overwrite(sample(t, "animated/a.webp"), 24, "\xff\xff\x00\xff\xff\x00"),
		"bmp":       overwrite(sample(t, "grey/runs.bmp"), 18, "\xff\xff\xff\x7f\xff\xff\xff\x7f"),
		"tiff":      tiff(nil, tagWidth, 1<<31-1, tagHeight, 1<<31-1, tagOffsets, 8),
		"tiff memory": tiff(make([]byte, 64), tagWidth, 22000, tagHeight, 22000, tagDepth, 8, tagChannels, 16,
			tagCompression, 7, tagOffsets, 8),
	} {
		var inspectErr, err error
		used := rastertest.Allocated(func() {
			_, inspectErr = raster.Inspect(data, raster.Limits{})
			_, err = raster.Decode(data, raster.Limits{})
		})
		if !errors.Is(err, raster.ErrTooLarge) || !errors.Is(inspectErr, raster.ErrTooLarge) || used > 64<<10 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, used)
		}
	}
}

func TestFalseSizesWithinTheLimitsCostLittle(t *testing.T) {
	jpg, gif := sample(t, "photo/lossy-progressive.jpg"), sample(t, "keyed/transparent.gif")
	for name, data := range map[string][]byte{
		"jpeg": overwrite(jpg, find(jpg, "\xff\xc2")+5, "\x50\x00\x50\x00"),
		"png":  mendPNG(overwrite(sample(t, "colour/interlaced.png"), 16, "\x00\x00\x50\x00\x00\x00\x50\x00")),
		"gif":  overwrite(gif, find(gif, ",\x00\x00\x00\x00")+5, "\x00\x50\x00\x50"),
		"bmp":  overwrite(sample(t, "colour/24-bit.bmp"), 18, "\x00\x50\x00\x00\x00\x50\x00\x00"),
		"tiff": tiff(nil, tagWidth, 0x5000, tagHeight, 0x5000, tagDepth, 8, tagOffsets, 8, tagSizes, 8),
	} {
		var err error
		if used := rastertest.Allocated(func() { _, err = raster.Decode(data, raster.Limits{}) }); !errors.Is(err, raster.ErrDamaged) || used > 4<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, used)
		}
	}
}

func TestRefusalsUnderAMemoryCap(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || testing.Short() {
		t.Skip("needs Linux, and neither an emulator nor the race detector")
	}
	cmd := exec.Command("sh", "-c", `ulimit -d 200000 && exec "$0" -test.v -test.run 'HugeSizes|FalseSizes'`, os.Args[0])
	if out, err := cmd.CombinedOutput(); err != nil || strings.Count(string(out), "--- PASS") != 2 {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestLimitsCanBeChanged(t *testing.T) {
	data := sample(t, "colour/want.png")
	h, err := raster.Inspect(data, raster.Limits{})
	if err != nil || h.Format != "png" || h.Width != 37 || h.Height != 27 {
		t.Fatalf("%+v, %v", h, err)
	}
	exact := raster.Limits{MaxPixels: 37 * 27, MaxFileSize: int64(len(data)), MaxMemory: h.Memory}
	if _, err := raster.Decode(data, exact); err != nil {
		t.Errorf("at the limits: %v", err)
	}
	for name, limits := range map[string]raster.Limits{
		"MaxPixels": {MaxPixels: exact.MaxPixels - 1}, "MaxFileSize": {MaxFileSize: exact.MaxFileSize - 1}, "MaxMemory": {MaxMemory: h.Memory - 1},
	} {
		if _, err := raster.Decode(data, limits); !errors.Is(err, raster.ErrTooLarge) || !strings.Contains(err.Error(), name) {
			t.Errorf("past %s: %v", name, err)
		}
	}
	if _, err := raster.DecodeView(t.Context(), data, raster.View{Width: 1 << 16, Height: 1 << 16}, raster.Limits{}); !errors.Is(err, raster.ErrTooLarge) {
		t.Errorf("a huge result: %v", err)
	}
	if _, err := raster.DecodeView(t.Context(), data, raster.View{Width: 0, Height: 1}, raster.Limits{}); err == nil {
		t.Error("an empty result is not refused")
	}
}

func TestMemoryEstimateIsAnUpperBound(t *testing.T) {
	img := imagetest.Scene(1, 9000, 60)
	for _, data := range [][]byte{imagetest.JPEG(img, 95), imagetest.PNG(img), imagetest.JPEG(imagetest.Orient(img, false, 1), 95)} {
		withinEstimate(t, "a panorama", data)
	}
	for _, path := range stills(t) {
		withinEstimate(t, path, rastertest.Read(t, path))
	}
}

func withinEstimate(t *testing.T, what string, data []byte) {
	t.Helper()
	h, err := raster.Inspect(data, raster.Limits{})
	if used := rastertest.Allocated(func() { rastertest.Decode(t, data) }); err != nil || used > h.Memory {
		t.Errorf("%s: allocated %d bytes, estimated %d (%v)", what, used, h.Memory, err)
	}
}
