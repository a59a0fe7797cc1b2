package main

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/raster"
)

// The costly files measure something only while they are read, or refused for their cost.
func TestCostlyFilesStayWithinTheirEstimates(t *testing.T) {
	for _, h := range hostiles {
		data := h.build(640)
		header, err := raster.Inspect(data, raster.Limits{})
		if err != nil {
			t.Fatalf("%s, %s: %v", h.format, h.name, err)
		}
		var before, after runtime.MemStats
		runtime.GC() // twice, to empty the pools
		runtime.GC()
		runtime.ReadMemStats(&before)
		_, err = raster.Decode(data, raster.Limits{})
		runtime.ReadMemStats(&after)
		if used := int64(after.TotalAlloc - before.TotalAlloc); used > header.Memory {
			t.Errorf("%s, %s: allocated %d bytes, estimated %d", h.format, h.name, used, header.Memory)
		}
		if err != nil && !strings.Contains(h.name, "groups") {
			t.Errorf("%s, %s: %v", h.format, h.name, err)
		}
	}
}

func TestMemoryDoesNotGrowWithDeclaredPixels(t *testing.T) {
	const side, most = 16383, 64 << 20
	for name, data := range map[string][]byte{
		"lossless WebP":  webpFile(noBits(side)),
		"lossy WebP":     webpFile(lossyChunk(side, make([]byte, 20), nil)),
		"GIF":            tinyFrames(side, 1),
		"interlaced PNG": pngShape{side, side, 16, 6, 1}.file(deflated(nil)),
	} {
		header, err := raster.Inspect(data, raster.Limits{})
		if err != nil || header.Memory > most {
			t.Errorf("%s needs %d bytes: %v", name, header.Memory, err)
		}
	}
}

func TestCountlessPartsAreRefused(t *testing.T) {
	const million = 1 << 20
	small := pngShape{8, 8, 8, 0, 0}
	for name, data := range map[string][]byte{
		"prefix codes":      manyGroups(64),
		"blocks of deflate": emptyBlocks(2000),
		"PNG chunks":        sloped(small, repeat(string(pngChunk("IDAT")), 2*million)),
		"WebP chunks":       webpFile(repeat("none\x00\x00\x00\x00", million), noBits(8)),
		"GIF frames":        tinyFrames(8, million/4),
		"JPEG segments":     join([]byte("\xff\xd8"), repeat("\xff\xfe\x00\x02", 2*million), blankJPEG(8, nil)[2:]),
	} {
		_, err := raster.Decode(data, raster.Limits{})
		if !errors.Is(err, raster.ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
