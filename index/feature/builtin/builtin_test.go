package builtin

import (
	"image"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func decode(t testing.TB, file []byte) *raster.Raster {
	t.Helper()
	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// values splits what Extract returns by feature.
func values(r *raster.Raster) map[string][]byte {
	rest, split := Extract(r), map[string][]byte{}
	for _, f := range All() {
		split[f.Name()], rest = rest[:f.Size()], rest[f.Size():]
	}
	return split
}

func valuesOf(t testing.TB, img image.Image) map[string][]byte {
	t.Helper()
	return values(decode(t, imagetest.PNG(img)))
}

func distance(name string, a, b map[string][]byte) float32 {
	d := []float32{-1}
	for _, f := range All() {
		if f.Name() == name {
			f.Distances(d, a[name], b[name], nil)
		}
	}
	return d[0]
}

func TestCopiesAreNear(t *testing.T) {
	for seed := range uint64(6) {
		img := imagetest.Scene(seed, 480, 360)
		original := valuesOf(t, img)
		copied := values(decode(t, imagetest.JPEG(imagetest.Resize(img, 320, 240), 85)))
		for name := range original {
			if d := distance(name, original, copied); d < 0 || d > 0.15 {
				t.Errorf("scene %d: a smaller JPEG is at %s distance %.3f", seed, name, d)
			}
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	r := decode(b, imagetest.JPEG(imagetest.Scene(1, 480, 360), 85))
	b.ReportAllocs()
	for b.Loop() {
		Extract(r)
	}
}
