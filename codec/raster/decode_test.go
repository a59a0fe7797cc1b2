package raster_test

import (
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func TestOnePictureOneRaster(t *testing.T) {
	img := imagetest.Scene(1, 500, 375)
	want, err := raster.Decode(imagetest.PNG(img), raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"jpeg": imagetest.JPEG(img, 90), "gif": imagetest.GIF(img),
		"64": imagetest.PNG(imagetest.Resize(img, 64, 48)), "64j": imagetest.JPEG(imagetest.Resize(img, 65, 47), 95),
	} {
		got, err := raster.Decode(data, raster.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		sum := 0
		for i, v := range got.Y {
			sum += max(int(v)-int(want.Y[i]), int(want.Y[i])-int(v))
		}
		for i, v := range got.Cb {
			sum += max(int(v)-int(want.Cb[i]), int(want.Cb[i])-int(v))
		}
		t.Log(name, float64(sum)/float64(len(got.Y)), got.Colours, got.Shades, want.Colours, want.Shades)
		if sum > 5*len(got.Y) {
			t.Errorf("%s differs by %d in all", name, sum)
		}
	}
	for _, size := range [][2]int{{1, 1}, {1, 3000}, {3000, 2}, {96, 96}} {
		if _, err := raster.Decode(imagetest.JPEG(imagetest.Scene(1, size[0], size[1]), 90), raster.Limits{}); err != nil {
			t.Error(err)
		}
	}
}
