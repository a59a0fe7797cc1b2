package webp_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"path/filepath"
	"testing"

	peer "golang.org/x/image/webp"

	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8"
	"github.com/axialdb/axialdb/codec/raster/internal/vp8l"
)

func TestDecodersEqualTheirPeer(t *testing.T) {
	compareAll(t, rastertest.Files(t, "../../testdata", "photo", "colour", "alpha", "webp"))
}

func TestCorpusDecodersEqualTheirPeer(t *testing.T) {
	compareAll(t, rastertest.Files(t, rastertest.Corpus(t), "formats"))
}

func compareAll(t *testing.T, paths []string) {
	compared := 0
	for _, path := range paths {
		if filepath.Ext(path) != ".webp" {
			continue
		}
		data := rastertest.Read(t, path)
		img, err := peer.Decode(bytes.NewReader(data))
		if err != nil {
			continue // an animation
		}
		compared++
		t.Run(filepath.Base(path), func(t *testing.T) {
			switch img := img.(type) {
			case *image.NRGBA:
				compareLossless(t, chunk(data, "VP8L"), img)
			case *image.YCbCr:
				compareLossy(t, chunk(data, "VP8 "), img)
			case *image.NYCbCrA:
				compareLossy(t, chunk(data, "VP8 "), &img.YCbCr)
				rastertest.Near(t, "alpha", rastertest.Planes{3: rastertest.Pixels(t, data)[3]}, rastertest.Planes{3: img.A}, 0)
			}
		})
	}
	if compared < 5 {
		t.Errorf("only %d files are compared", compared)
	}
}

func chunk(data []byte, kind string) []byte {
	_, data, _ = bytes.Cut(data, []byte(kind))
	return data[4:][:binary.LittleEndian.Uint32(data)]
}

func compareLossy(t *testing.T, frame []byte, want *image.YCbCr) {
	d, err := vp8.NewDecoder(frame, true)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Release()
	width := want.Rect.Dx()
	for y := range want.Rect.Dy() {
		err := d.Reach(y)
		if err != nil {
			t.Fatal(err)
		}
		chroma := y / 2 * want.CStride
		if !bytes.HasPrefix(d.Row(0, y), want.Y[y*want.YStride:][:width]) ||
			!bytes.HasPrefix(d.Row(1, y/2), want.Cb[chroma:][:(width+1)/2]) ||
			!bytes.HasPrefix(d.Row(2, y/2), want.Cr[chroma:][:(width+1)/2]) {
			t.Fatalf("row %d differs", y)
		}
	}
}

func compareLossless(t *testing.T, coded []byte, want *image.NRGBA) {
	d, err := vp8l.NewDecoder(t.Context(), coded[vp8l.HeadSize:], want.Rect.Dx(), want.Rect.Dy())
	if err != nil {
		t.Fatal(err)
	}
	for y := range want.Rect.Dy() {
		row, err := d.Next()
		if err != nil {
			t.Fatal(err)
		}
		for x, got := range row {
			c := want.NRGBAAt(x, y)
			if got != binary.BigEndian.Uint32([]byte{c.A, c.R, c.G, c.B}) {
				t.Fatalf("pixel %d, %d is %08x, want %v", x, y, got, c)
			}
		}
	}
}
