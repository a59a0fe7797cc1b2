package heif

import (
	"bytes"
	"context"
	"crypto/md5" //nolint:gosec // the checksum that H.265 specifies
	"encoding/binary"
	"errors"
	"testing"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/heif/internal/hevc"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// The encoder has put a checksum of each plane after the picture (H.265, annex D.3.20).
func TestHEVCIsBitExact(t *testing.T) {
	var d hevc.Decoder
	for _, path := range rastertest.Files(t, "testdata", "tools") {
		it := coded(t, path)
		config, err := hevc.ReadConfig(it.properties.Find("hvcC"))
		if err != nil {
			t.Fatal(path, err)
		}
		if err := d.Decode(t.Context(), config, it.data(), false); err != nil {
			t.Fatal(path, err)
		}
		for i, p := range d.Planes {
			var samples []byte
			for _, v := range p.Samples {
				samples = binary.LittleEndian.AppendUint16(samples, v)[:len(samples)+(config.Depth+7)/8]
			}
			if sum := md5.Sum(samples); !bytes.Contains(it.data(), sum[:]) { //nolint:gosec // as above
				t.Errorf("%s: plane %d is not the encoder's", path, i)
			}
		}
	}
}

func TestHEVCThatIsCutShortOrCancelled(t *testing.T) {
	it := coded(t, hevcSample)
	config, err := hevc.ReadConfig(it.properties.Find("hvcC"))
	if err != nil {
		t.Fatal(err)
	}
	var d hevc.Decoder
	short := it.data()[:it.size()/2]
	be.PutUint32(short, uint32(len(short)-4))
	if err := d.Decode(t.Context(), config, short, false); !errors.Is(err, raster.ErrDamaged) {
		t.Errorf("half a slice: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := d.Decode(ctx, config, it.data(), false); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func FuzzHEVC(f *testing.F) {
	for _, path := range rastertest.Files(f, "testdata", "tools") {
		it := coded(f, path)
		f.Add(it.properties.Find("hvcC"), it.data())
	}
	f.Fuzz(func(t *testing.T, record, data []byte) {
		config, err := hevc.ReadConfig(record)
		if err != nil || area(config.Coded) > 1<<16 {
			return
		}
		var d hevc.Decoder
		if d.Decode(t.Context(), config, data, false) != nil {
			return
		}
		for _, p := range d.Planes {
			for _, v := range p.Samples {
				if v>>config.Depth != 0 {
					t.Fatalf("a sample of %d in %d bits", v, config.Depth)
				}
			}
		}
	})
}
