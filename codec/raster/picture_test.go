package raster_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func TestPartsAreExactlyThoseOfTheWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	scene := imagetest.Scene(1, 470, 410)
	files := map[string][]byte{
		"JPEG": imagetest.JPEG(scene, 90), "PNG": imagetest.PNG(scene),
		"tiny JPEG": imagetest.JPEG(imagetest.Scene(1, 60, 50), 90),
	}
	for _, name := range []string{"photo/lossy-progressive.jpg", "photo/lossy-three-scans.jpg", "photo/lossy.webp", "alpha/32-bit.bmp"} {
		files[name] = sample(t, name)
	}
	for name, stored := range files {
		for orientation := 1; orientation <= 8; orientation++ {
			data := stored
			if stored[0] == 0xff {
				data = splice(stored, 2, 0, app1([]byte("Exif\x00\x00"), tiff(nil, tagOrientation, orientation)))
			} else if orientation > 1 {
				break
			}
			h, err := raster.Inspect(data, raster.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			for _, size := range []image.Point{{h.Width, h.Height}, {h.Width - 9, h.Height - 7}, {h.Width / 3, h.Height / 3}, {h.Width + 30, h.Height + 20}} {
				x, y := rng.IntN(size.X), rng.IntN(size.Y)
				part := image.Rect(x, y, x+1+rng.IntN(size.X-x), y+1+rng.IntN(size.Y-y))
				whole := resized(t, data, size.X, size.Y)
				p, err := raster.DecodeView(t.Context(), data, raster.View{Width: size.X, Height: size.Y, Part: part}, raster.Limits{})
				if err != nil {
					t.Fatal(err)
				}
				for k, plane := range [][]uint8{p.Y, p.Cb, p.Cr} {
					for row := range p.Height {
						if !bytes.Equal(plane[row*p.Width:][:p.Width], whole[k][(y+row)*size.X+x:][:p.Width]) {
							t.Fatalf("%s, orientation %d: %v of %v differs in row %d of plane %d", name, orientation, part, size, row, k)
						}
					}
				}
			}
		}
	}
}
