package feature_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/index/feature"
)

// faint returns a scene whose shades span the given number of levels.
func faint(seed uint64, darkest, levels int) image.Image {
	img := imagetest.Scene(seed, 256, 192)
	for i, v := range img.Pix {
		if i%4 != 3 {
			img.Pix[i] = uint8(darkest + int(v)*levels/255)
		}
	}
	return img
}

// seamed is a flag with one translucent line, as a drawing has where two shapes meet.
func seamed(alpha uint8) image.Image {
	img := flag(green, white, red)
	for y := range img.Rect.Dy() {
		img.Pix[img.PixOffset(img.Rect.Dx()/2, y)+3] = alpha
	}
	return img
}

func TestSameFindsResavedPictures(t *testing.T) {
	invoice, _ := imagetest.Document{Seed: 1, Size: 12}.Invoice()
	screenshot, _ := imagetest.Document{Seed: 1, Size: 12}.Screenshot()
	ragged := flag(green, white, red)
	for x := range ragged.Rect.Dx() {
		ragged.Pix[ragged.PixOffset(x, ragged.Rect.Dy()-1)+3] = 170
	}
	for name, img := range map[string]image.Image{
		"seam":       seamed(195),
		"photo":      imagetest.Scene(1, 640, 480),
		"odd size":   imagetest.Scene(2, 333, 101),
		"tiny":       imagetest.Scene(3, 32, 32),
		"dark":       faint(4, 0, 30),
		"solid":      flag(blue),
		"gradient":   painted(300, 200, func(x, y float64) color.NRGBA { return color.NRGBA{uint8(90 + 60*x), 140, uint8(200 + 40*y), 255} }),
		"flag":       flag(green, gold, red),
		"ragged rim": ragged,
		"invoice":    invoice,
		"screenshot": screenshot,
	} {
		for _, edit := range imagetest.Resaves() {
			if d := distance(t, lossless(t, img), decode(t, edit.Apply(img, 0))); d > feature.Same {
				t.Errorf("%s, %s: distance %.3f", name, edit.Name, d)
			}
		}
	}
	shield := arms(red, gold)
	if d := distance(t, lossless(t, shield), lossless(t, imagetest.Resize(shield, 100, 120))); d > feature.Same {
		t.Errorf("transparent, half size: distance %.3f", d)
	}
}

func TestNeverSame(t *testing.T) {
	scene := imagetest.Scene(1, 320, 240)
	grey := image.NewGray(scene.Rect)
	draw.Draw(grey, grey.Rect, scene, image.Point{}, draw.Src)
	marked := func(img image.Image, x, y int) image.Image {
		out := imagetest.Flatten(img, white)
		draw.Draw(out, image.Rect(x, y, x+6, y+6), image.Black, image.Point{}, draw.Src)
		return out
	}
	barred := func(seed uint64) image.Image {
		return imagetest.Pad(imagetest.Scene(seed, 40, 30), 140, 105, 140, 105, black)
	}
	invoice := func(seed uint64) image.Image {
		img, _ := imagetest.Document{Seed: seed, Size: 12}.Invoice()
		return img
	}
	screenshot := func(seed uint64) image.Image {
		img, _ := imagetest.Document{Seed: seed, Size: 12}.Screenshot()
		return img
	}
	for name, pair := range map[string][2]image.Image{
		"solid colours":             {flag(red), flag(green)},
		"solids of one luminance":   {flag(color.NRGBA{120, 100, 100, 255}), flag(color.NRGBA{100, 110, 100, 255})},
		"solids one level apart":    {flag(white), flag(color.NRGBA{254, 254, 254, 255})},
		"dark photos":               {faint(1, 0, 10), faint(2, 0, 10)},
		"washed-out photos":         {faint(1, 245, 10), faint(2, 245, 10)},
		"nearly blank pages":        {marked(flag(white), 50, 50), marked(flag(white), 60, 50)},
		"pictures in the same bars": {barred(1), barred(2)},
		"shapes in alpha":           {arms(color.NRGBA{}, black), arms(black, color.NRGBA{})},
		"levels of alpha":           {arms(black, black), arms(color.NRGBA{A: 200}, color.NRGBA{A: 200})},
		"a seam of alpha":           {seamed(150), seamed(255)},
		"clear and opaque":          {flag(color.NRGBA{}), flag(black)},
		"clear and white":           {arms(red, color.NRGBA{}), arms(red, white)},
		"flags":                     {flag(blue, gold, red), flag(color.NRGBA{0, 38, 100, 255}, gold, red)},
		"arms":                      {arms(red, white), arms(color.NRGBA{0, 130, 10, 255}, white)},
		"a photo in grey":           {scene, grey},
		"a burst, camera moved":     {imagetest.Crop(scene, 0, 0, 0.99, 1), imagetest.Crop(scene, 0.01, 0, 1, 1)},
		"a burst, subject moved":    {marked(scene, 100, 100), marked(scene, 110, 100)},
		"a stretched photo":         {scene, imagetest.Resize(scene, 320, 200)},
		"invoices":                  {invoice(1), invoice(2)},
		"screenshots":               {screenshot(1), screenshot(2)},
	} {
		if d := distance(t, lossless(t, pair[0]), lossless(t, pair[1])); d <= feature.Same {
			t.Errorf("%s: distance %.3f", name, d)
		}
	}
}

func TestAnimationsWithOneFirstFrameAreEdited(t *testing.T) {
	a := lossless(t, imagetest.Scene(1, 96, 96))
	a.Frames, a.LaterFrames = 2, [16]byte{1}
	b := *a
	b.Hash, b.LaterFrames = [32]byte{2}, [16]byte{2}
	if d := distance(t, a, &b); d <= feature.Same || d > feature.Edited {
		t.Errorf("distance %.3f", d)
	}
}

func TestRastersOfOneFileAreEqualWhateverTheirSamples(t *testing.T) {
	a, b := lossless(t, imagetest.Scene(1, 96, 96)), lossless(t, imagetest.Scene(2, 120, 96))
	b.Hash = a.Hash
	whole := feature.Rect{X1: 1, Y1: 1}
	for _, anyOrientation := range []bool{false, true} {
		query := feature.NewQuery(a, anyOrientation)
		m, ok := query.Compare(b, 0)
		if !ok || m != (feature.Match{Query: whole, Stored: whole}) {
			t.Errorf("got %+v, %v", m, ok)
		}
		layers := query.Layers(b, m.Orientation)
		if len(layers) != 1 || layers[0].Distance != 0 {
			t.Errorf("layers %v", layers)
		}
	}
	a.Hash, b.Hash = [32]byte{}, [32]byte{}
	if d := distance(t, a, b); d <= feature.Edited {
		t.Errorf("without hashes: distance %.3f", d)
	}
}
