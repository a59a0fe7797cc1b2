package raster_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math/rand/v2"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
	"github.com/axialdb/axialdb/index/feature"
)

func greyScene(seed uint64) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, 120, 90))
	draw.Draw(img, img.Rect, imagetest.Scene(seed, 120, 90), image.Point{}, draw.Src)
	return img
}

// deep returns a PNG file of 16 bits, in which a picture's black and white are low and high.
func deep(picture *image.Gray, low, high int) []byte {
	img := image.NewGray16(picture.Rect)
	for i, v := range picture.Pix {
		be.PutUint16(img.Pix[2*i:], uint16(low+int(v)*(high-low)/255))
	}
	return imagetest.PNG(img)
}

// mask returns a picture in which one of three boxes, or none, gives each sample its label.
func mask(seed uint64, labels [4]uint8) *image.Gray {
	rng, img := rand.New(rand.NewPCG(seed, 0)), image.NewGray(image.Rect(0, 0, 120, 90))
	box := img.Rect
	for _, label := range labels {
		draw.Draw(img, box, image.NewUniform(color.Gray{label}), image.Point{}, draw.Src)
		box = image.Rect(0, 0, 15+rng.IntN(25), 15+rng.IntN(25)).Add(image.Pt(1+rng.IntN(78), rng.IntN(50)))
	}
	return img
}

func TestHiddenSamplesAreNoCandidatesOfEachOther(t *testing.T) {
	for name, save := range map[string]func(seed uint64) []byte{
		"7 bits in 16":    func(seed uint64) []byte { return deep(greyScene(seed), 0, 127) },
		"10 bits in 16":   func(seed uint64) []byte { return deep(greyScene(seed), 0, 1023) },
		"12 bits in 16":   func(seed uint64) []byte { return deep(greyScene(seed), 0, 4095) },
		"a narrow band":   func(seed uint64) []byte { return deep(greyScene(seed), 30000, 30400) },
		"a wider band":    func(seed uint64) []byte { return deep(greyScene(seed), 30000, 31500) },
		"around 32,768":   func(seed uint64) []byte { return deep(greyScene(seed), 32700, 32900) },
		"0 and 1":         func(seed uint64) []byte { return imagetest.PNG(mask(seed, [4]uint8{0, 1, 1, 1})) },
		"254 and 255":     func(seed uint64) []byte { return imagetest.PNG(mask(seed, [4]uint8{255, 254, 254, 254})) },
		"labels 0 to 3":   func(seed uint64) []byte { return imagetest.PNG(mask(seed, [4]uint8{0, 1, 2, 3})) },
		"labels 0 to 2":   func(seed uint64) []byte { return imagetest.PNG(mask(seed, [4]uint8{0, 1, 1, 2})) },
		"labels to 20":    func(seed uint64) []byte { return imagetest.PNG(mask(seed, [4]uint8{0, 7, 15, 20})) },
		"labels and void": func(seed uint64) []byte { return imagetest.PNG(voided(mask(seed, [4]uint8{0, 1, 2, 1}))) },
		"16-bit labels":   func(seed uint64) []byte { return deep(mask(seed, [4]uint8{0, 1, 2, 3}), 0, 255) },
		"0 and 1 in GIF":  func(seed uint64) []byte { return greyGIF(t, mask(seed, [4]uint8{0, 1, 1, 1})) },
	} {
		var earlier []*raster.Raster
		pairs := 0
		for seed := range uint64(20) {
			r := rastertest.Decode(t, save(seed))
			query := feature.NewQuery(r, false)
			for _, other := range earlier {
				_, same := query.Compare(other, feature.Same)
				if same {
					pairs++
				}
			}
			earlier = append(earlier, r)
		}
		if pairs > 0 {
			t.Errorf("%s: %d pairs of different pictures are Same", name, pairs)
		}
	}
}

// voided marks the top rows as having no label.
func voided(img *image.Gray) *image.Gray {
	draw.Draw(img, image.Rect(0, 0, 120, 3), image.White, image.Point{}, draw.Src)
	return img
}

func greyGIF(t *testing.T, img *image.Gray) []byte {
	t.Helper()
	var file bytes.Buffer
	palette := color.Palette{color.Gray{0}, color.Gray{1}}
	err := gif.Encode(&file, &image.Paletted{Pix: img.Pix, Stride: img.Stride, Rect: img.Rect, Palette: palette}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// A picture that is merely near blank must stay like its lossy copy.
func TestOrdinaryPicturesAreNotStretched(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	drawn := func(sample func(x, i int) int) *image.Gray {
		img := greyScene(1)
		for i := range img.Pix {
			img.Pix[i] = uint8(sample(i%img.Stride, i))
		}
		return img
	}
	photo, noise := greyScene(1), drawn(func(int, int) int { return rng.IntN(256) })
	for name, data := range map[string][]byte{
		"a photo":           deep(photo, 0, 65535),
		"a dim photo":       imagetest.PNG(drawn(func(_, i int) int { return int(photo.Pix[i]) / 32 })),
		"a faint gradient":  imagetest.PNG(drawn(func(x, _ int) int { return 200 + x/60 })),
		"a dark gradient":   imagetest.PNG(drawn(func(x, _ int) int { return x / 12 })),
		"black on white":    imagetest.PNG(mask(1, [4]uint8{255, 0, 3, 0})),
		"a blank":           imagetest.PNG(drawn(func(int, int) int { return 1 })),
		"blank, with noise": imagetest.PNG(drawn(func(int, int) int { return 250 + rng.IntN(2) })),
		"16 bits of paper":  deep(noise, 64000, 64400),
	} {
		if rastertest.Decode(t, data).Stretched {
			t.Errorf("%s is stretched", name)
		}
	}
}

func TestSameSamples(t *testing.T) {
	photo, dotted := greyScene(1), greyScene(1)
	dot := image.Pt(77, 61)
	dotted.Pix[dotted.PixOffset(dot.X, dot.Y)] ^= 1
	plain, inColour := imagetest.PNG(photo), imagetest.PNG(imagetest.Flatten(photo, color.Black))
	same, differs := raster.SampleResult{Comparable: true, Same: true}, raster.SampleResult{Comparable: true, Where: dot}
	turned := splice(imagetest.PNG(imagetest.Orient(photo, false, 2)), afterPNGHeader, 0, pngChunk("eXIf", tiff(nil, tagOrientation, 3)))
	for name, c := range map[string]struct {
		a, b []byte
		want raster.SampleResult
	}{
		"a level in one pixel":    {plain, imagetest.PNG(dotted), differs},
		"the same in colour":      {inColour, imagetest.PNG(imagetest.Flatten(dotted, color.Black)), differs},
		"grey and colour":         {plain, inColour, same},
		"8 and 16 bits":           {plain, deep(photo, 0, 65535), same},
		"8 bits, rounded":         {plain, deep(photo, 100, 65435), same},
		"8 bits, a level off":     {plain, deep(dotted, 0, 65535), differs},
		"16 bits, a level off":    {deep(photo, 0, 255), deep(dotted, 0, 255), differs},
		"bands that look alike":   {deep(photo, 0, 127), deep(photo, 1000, 1127), raster.SampleResult{Comparable: true}},
		"stored upside down":      {plain, turned, same},
		"PNG and WebP":            {sample(t, "colour/want.png"), sample(t, "colour/lossless.webp"), same},
		"PNG and BMP, with alpha": {sample(t, "alpha/want.png"), sample(t, "alpha/32-bit.bmp"), same},
		"PNG and GIF":             {sample(t, "keyed/rgb.png"), sample(t, "keyed/transparent.gif"), same},
		"a lossy file":            {plain, imagetest.JPEG(photo, 100), raster.SampleResult{}},
		"another size":            {plain, sample(t, "grey/want.png"), raster.SampleResult{}},
		"another space":           {inColour, withProfile(inColour, imagetest.DisplayP3.Profile()), raster.SampleResult{}},
	} {
		for _, pair := range [][2][]byte{{c.a, c.b}, {c.b, c.a}} {
			got, err := raster.SameSamples(t.Context(), pair[0], pair[1], raster.Limits{})
			if err != nil || got != c.want {
				t.Errorf("%s: got %+v, %v, want %+v", name, got, err, c.want)
			}
		}
	}
}

func TestSameSamplesInTheLeastMemory(t *testing.T) {
	img := imagetest.Scene(1, 700, 600)
	a := imagetest.PNG(img)
	img.Pix[img.PixOffset(690, 590)] ^= 1
	b := imagetest.PNG(img)
	var limits raster.Limits
	for _, data := range [][]byte{a, b} {
		h, err := raster.Inspect(data, raster.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		limits.MaxMemory = max(limits.MaxMemory, h.Memory)
	}
	memory, err := raster.SameSamplesMemory(a, b, limits)
	if err != nil || memory > limits.MaxMemory {
		t.Errorf("it needs %d bytes of %d: %v", memory, limits.MaxMemory, err)
	}
	got, err := raster.SameSamples(t.Context(), a, b, limits)
	if want := (raster.SampleResult{Comparable: true, Where: image.Pt(690, 590)}); err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

// A countdown is a context that ends once it has been looked at so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestDecodingStopsWithItsContext(t *testing.T) {
	for _, path := range append(stills(t), rastertest.Files(t, "testdata", "animated", "webp")...) {
		data := rastertest.Read(t, path)
		const plenty, toUnwind = 1 << 30, 25
		all := &countdown{t.Context(), plenty}
		want, err := raster.DecodeContext(all, data, raster.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		looks := plenty - all.left
		if want.Format != "tiff" && looks < want.Height/32+3 {
			t.Errorf("%s: %d looks at the context in %d rows", path, looks, want.Height)
		}
		for _, after := range []int{0, looks / 3, looks / 2, looks - 1} {
			ctx := &countdown{t.Context(), after}
			_, err := raster.DecodeContext(ctx, data, raster.Limits{})
			if !errors.Is(err, context.Canceled) || ctx.left < -toUnwind {
				t.Errorf("%s, cancelled after %d of %d looks: %v, after %d more", path, after, looks, err, -ctx.left)
			}
		}
		rastertest.Near(t, path+" after cancelling", rastertest.Of(rastertest.Decode(t, data)), rastertest.Of(want), 0)
	}
}
