package confirm_test

import (
	"image"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// compare compares in both orders, the second under the limits. They must agree.
func compare(t *testing.T, a, b []byte, limits raster.Limits) confirm.Comparison {
	t.Helper()
	run := func(a, b []byte, limits raster.Limits) confirm.Comparison {
		c, err := confirm.Compare(t.Context(), a, b, confirm.Options{Limits: limits, AnyOrientation: true})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	c, back := run(a, b, raster.Limits{}), run(b, a, limits)
	back.Source = [...]confirm.Side{confirm.Unknown, confirm.Second, confirm.First}[back.Source]
	back.Orientation = [...]int{0, 1, 2, 3, 4, 5, 8, 7, 6}[back.Orientation]
	if c != back {
		t.Fatalf("one order gives %+v, and the other %+v under %+v", c, back, limits)
	}
	return c
}

// rendered returns a file's pixels as a viewer shows them.
func rendered(t *testing.T, data []byte) *image.RGBA {
	t.Helper()
	return scale(decode(t, data), draw.NearestNeighbor, 320, 240)
}

func TestTheSourceIsNamed(t *testing.T) {
	master := shoot(imagetest.Scene(1, 320, 240), 0, 0.8, 25, 5, 1)
	camera := imagetest.JPEG(master, 88)
	shown := rendered(t, camera)
	soft := imagetest.JPEG(shoot(imagetest.Resize(imagetest.Scene(1, 80, 60), 320, 240), 0, 0.8, 25, 2, 1), 92)
	for name, pair := range map[string][2][]byte{
		"saved as PNG":       {camera, imagetest.PNG(shown)},
		"a higher quality":   {camera, imagetest.JPEG(shown, 98)},
		"a lower quality":    {camera, imagetest.JPEG(shown, 60)},
		"a lossless master":  {imagetest.PNG(master), imagetest.JPEG(master, 90)},
		"shrunk":             {camera, imagetest.JPEG(imagetest.Resize(shown, 280, 210), 98)},
		"a thumbnail":        {camera, imagetest.PNG(imagetest.Resize(shown, 32, 24))},
		"soft, and shrunk":   {soft, imagetest.PNG(imagetest.Resize(rendered(t, soft), 240, 180))},
		"enlarged":           {camera, imagetest.JPEG(scale(shown, draw.CatmullRom, 480, 360), 80)},
		"enlarged, lossless": {camera, imagetest.PNG(scale(shown, draw.BiLinear, 400, 300))},
		"turned, re-saved":   {camera, imagetest.JPEG(imagetest.Orient(shown, false, 1), 98)},
	} {
		if c := compare(t, pair[0], pair[1], raster.Limits{MaxMemory: 6 << 20}); !c.Same || c.Source != confirm.First {
			t.Errorf("%s: %+v", name, c)
		}
	}
	if c := compare(t, camera, imagetest.Shot{Orientation: 1}.In(camera), raster.Limits{}); !c.Same || c.Source != confirm.Unknown {
		t.Errorf("equal pixels: %+v", c)
	}
}

func TestTurnedCopies(t *testing.T) {
	scene := imagetest.Scene(1, 150, 101)
	original, small := imagetest.PNG(scene), imagetest.JPEG(half(scene, draw.CatmullRom), 85)
	scene.Pix[4*5000+1] ^= 2
	retouched := imagetest.PNG(scene)
	for orientation := 1; orientation <= 8; orientation++ {
		turned := imagetest.Shot{Orientation: orientation}.In(original)
		for _, other := range [][]byte{original, small} {
			if c := compare(t, turned, other, tightest(turned, other)); !c.Same || c.Orientation != orientation {
				t.Errorf("orientation %d: %+v", orientation, c)
			}
			if r := files(t, turned, other); r.Same != (orientation == 1) {
				t.Errorf("orientation %d, upright only: %+v", orientation, r)
			}
		}
		if c := compare(t, turned, retouched, raster.Limits{}); c.Same {
			t.Errorf("orientation %d, with a sample changed: %+v", orientation, c)
		}
	}
}
