package confirm_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// files compares in both orders, which must agree.
func files(t *testing.T, a, b []byte) confirm.Result {
	t.Helper()
	r, err := confirm.Files(a, b, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if back, err := confirm.Files(b, a, raster.Limits{}); err != nil || back != r {
		t.Fatalf("one order gives %+v, the other %+v, %v", r, back, err)
	}
	if r.Same != (r.Reason == "") || r.Same != r.Where.Empty() {
		t.Fatalf("inconsistent result %+v", r)
	}
	if r.Same && sketch(t, a, raster.Limits{}).RulesOut(sketch(t, b, raster.Limits{})) {
		t.Fatal("the sketches rule out a pair that is the same")
	}
	return r
}

func seeds(n uint64) uint64 {
	if testing.Short() {
		return 1
	}
	return n
}

func scale(img image.Image, by draw.Scaler, w, h int) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, w, h))
	by.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

func half(img image.Image, by draw.Scaler) *image.RGBA {
	return scale(img, by, img.Bounds().Dx()/2, img.Bounds().Dy()/2)
}

// paint draws a picture pixel by pixel.
func paint(w, h int, at func(x, y int) color.Color) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			out.Set(x, y, at(x, y))
		}
	}
	return out
}

func solid(w, h int, c color.Color) *image.NRGBA {
	return paint(w, h, func(int, int) color.Color { return c })
}

func recolour(img *image.RGBA, f func(c color.RGBA) color.Color) *image.NRGBA {
	return paint(img.Rect.Dx(), img.Rect.Dy(), func(x, y int) color.Color { return f(img.RGBAAt(x, y)) })
}

// shoot photographs 320x240 pixels of a scene, from dx pixels to the right,
// with the given exposure and sensor noise.
func shoot(scene *image.RGBA, dx int, gain, offset, noise float64, seed uint64) *image.NRGBA {
	rng := rand.New(rand.NewPCG(seed, 0))
	return paint(320, 240, func(x, y int) color.Color {
		c, e := scene.RGBAAt(x+dx, y), rng.NormFloat64()*noise
		expose := func(v uint8) uint8 { return uint8(min(max(float64(v)*gain+offset+e+0.5, 0), 255)) }
		return color.RGBA{expose(c.R), expose(c.G), expose(c.B), 255}
	})
}

// reduce makes each pixel of a copy from a square of the original, with the
// last squares cut short. It averages the gamma'th power of the samples.
func reduce(img *image.RGBA, factor int, gamma float64) image.Image {
	return paint((img.Rect.Dx()+factor-1)/factor, (img.Rect.Dy()+factor-1)/factor, func(x, y int) color.Color {
		square := image.Rect(x*factor, y*factor, (x+1)*factor, (y+1)*factor).Intersect(img.Rect)
		mean := func(c int) uint8 {
			sum := 0.0
			for v := square.Min.Y; v < square.Max.Y; v++ {
				for u := square.Min.X; u < square.Max.X; u++ {
					sum += math.Pow(float64(img.Pix[img.PixOffset(u, v)+c]), gamma)
				}
			}
			return uint8(math.Pow(sum/float64(square.Dx()*square.Dy()), 1/gamma) + 0.5)
		}
		return color.RGBA{mean(0), mean(1), mean(2), 255}
	})
}

// unsharp adds to a picture an amount of what a 3x3 blur takes from it.
func unsharp(img *image.RGBA, amount float64) image.Image {
	return paint(img.Rect.Dx(), img.Rect.Dy(), func(x, y int) color.Color {
		sample := func(c int) uint8 {
			own, soft := float64(img.Pix[img.PixOffset(x, y)+c]), 0.0
			for i, weight := range []float64{1, 2, 1, 2, 4, 2, 1, 2, 1} {
				u, v := min(max(x+i%3-1, 0), img.Rect.Dx()-1), min(max(y+i/3-1, 0), img.Rect.Dy()-1)
				soft += weight / 16 * float64(img.Pix[img.PixOffset(u, v)+c])
			}
			return uint8(min(max(own+amount*(own-soft)+0.5, 0), 255))
		}
		return color.RGBA{sample(0), sample(1), sample(2), 255}
	})
}

func decode(t *testing.T, data []byte) image.Image {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestCopiesAreSame(t *testing.T) {
	for seed := range seeds(2) {
		invoice, _ := imagetest.Document{Seed: seed, Size: 11}.Invoice()
		screenshot, _ := imagetest.Document{Seed: seed, Size: 11}.Screenshot()
		for kind, img := range map[string]*image.RGBA{"scene": imagetest.Scene(seed, 401, 267), "invoice": invoice, "screenshot": screenshot} {
			w, h := img.Rect.Dx(), img.Rect.Dy()
			original := imagetest.PNG(img)
			for name, made := range map[string][]byte{
				"JPEG 50":               imagetest.JPEG(img, 50),
				"JPEG 95":               imagetest.JPEG(img, 95),
				"JPEG twice":            imagetest.JPEG(decode(t, imagetest.JPEG(img, 80)), 60),
				"GIF":                   imagetest.GIF(img),
				"bicubic":               imagetest.PNG(half(img, draw.CatmullRom)),
				"bilinear":              imagetest.PNG(half(img, draw.BiLinear)),
				"bilinear, unfiltered":  imagetest.PNG(scale(img, draw.ApproxBiLinear, w/3, h/3)),
				"nearest":               imagetest.PNG(half(img, draw.NearestNeighbor)),
				"nearest, a ninth":      imagetest.PNG(scale(img, draw.NearestNeighbor, w/9, h/9)),
				"box, sides rounded up": imagetest.PNG(reduce(img, 4, 1)),
				"linear light":          imagetest.JPEG(reduce(img, 2, 2.2), 90),
				"half, JPEG 50":         imagetest.JPEG(half(img, draw.CatmullRom), 50),
				"a tenth, JPEG 75":      imagetest.JPEG(imagetest.Resize(img, w/10, h/10), 75),
				"doubled":               imagetest.PNG(imagetest.Resize(img, 2*w, 2*h)),
			} {
				if r := files(t, original, made); !r.Same {
					t.Errorf("%s %d, %s: %+v", kind, seed, name, r)
				}
			}
		}
	}
}

func TestTinyAndFlatPicturesAreSame(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 40}, {40, 1}, {2, 3}, {7, 9}, {16, 16}, {100, 70}} {
		for _, img := range []image.Image{
			imagetest.Scene(1, size.X, size.Y),
			solid(size.X, size.Y, color.Black),
			solid(size.X, size.Y, color.RGBA{200, 30, 60, 255}),
		} {
			for _, file := range [][]byte{imagetest.JPEG(img, 90), imagetest.GIF(img)} {
				if r := files(t, file, imagetest.PNG(decode(t, file))); !r.Same {
					t.Errorf("%v against a PNG of itself: %+v", size, r)
				}
			}
			small := imagetest.Resize(img, size.X/2, size.Y/2)
			if r := files(t, imagetest.PNG(img), imagetest.PNG(small)); !r.Same {
				t.Errorf("%v against half: %+v", size, r)
			}
		}
	}
}

// An edge between two cells shows as no contrast within either.
func TestEdgeOnTheGridIsSame(t *testing.T) {
	flag := paint(96, 64, func(x, y int) color.Color {
		if x/16 == 2 || y/16 == 1 {
			return color.RGBA{254, 204, 0, 255}
		}
		return color.RGBA{0, 82, 147, 255}
	})
	if r := files(t, imagetest.PNG(flag), imagetest.JPEG(flag, 90)); !r.Same {
		t.Errorf("%+v", r)
	}
}

func TestTransparentCopyIsSame(t *testing.T) {
	scene := imagetest.Scene(2, 200, 200)
	badge := paint(200, 200, func(x, y int) color.Color {
		c := scene.RGBAAt(x, y)
		return color.NRGBA{c.R, c.G, c.B, uint8(min(max(40*(90-math.Hypot(float64(x-100), float64(y-100))), 0), 255))}
	})
	if r := files(t, imagetest.PNG(badge), imagetest.PNG(half(badge, draw.CatmullRom))); !r.Same {
		t.Errorf("%+v", r)
	}
}

func TestOneDigitDiffers(t *testing.T) {
	alike := [][2]int{{6, 8}, {3, 8}, {5, 6}, {0, 8}, {8, 9}, {1, 7}}
	saves := []struct {
		name     string
		smallest int // type size
		scale    int
		save     func(image.Image) []byte
	}{
		{"PNG", 9, 1, imagetest.PNG},
		{"JPEG 50", 9, 1, func(img image.Image) []byte { return imagetest.JPEG(img, 50) }},
		{"GIF", 12, 1, imagetest.GIF},
		{"half", 12, 2, func(img image.Image) []byte { return imagetest.PNG(half(img, draw.BiLinear)) }},
		{"half, JPEG 75", 16, 2, func(img image.Image) []byte { return imagetest.JPEG(half(img, draw.CatmullRom), 75) }},
	}
	for seed := range seeds(uint64(len(alike))) {
		for kind, page := range map[string]func(imagetest.Document) (*image.RGBA, image.Rectangle){
			"invoice": imagetest.Document.Invoice, "screenshot": imagetest.Document.Screenshot,
		} {
			for _, s := range saves {
				one, digit := page(imagetest.Document{Seed: seed, Size: s.smallest, Digit: alike[seed][0]})
				other, _ := page(imagetest.Document{Seed: seed, Size: s.smallest, Digit: alike[seed][1]})
				digit = image.Rectangle{digit.Min.Div(s.scale), digit.Max.Div(s.scale)}
				if r := files(t, imagetest.PNG(one), s.save(other)); r.Same || !r.Where.Overlaps(digit) {
					t.Errorf("%s %d, %s: %+v, want a difference at %v", kind, seed, s.name, r, digit)
				}
			}
		}
	}
}

func animation(t *testing.T, seeds ...uint64) []byte {
	t.Helper()
	var g gif.GIF
	for _, seed := range seeds {
		frame := image.NewPaletted(image.Rect(0, 0, 48, 48), palette.WebSafe)
		draw.Draw(frame, frame.Rect, imagetest.Scene(seed, 48, 48), image.Point{}, draw.Src)
		g.Image, g.Delay = append(g.Image, frame), append(g.Delay, 10)
	}
	var b bytes.Buffer
	if err := gif.EncodeAll(&b, &g); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestDifferentPicturesAreNotSame(t *testing.T) {
	png := imagetest.PNG
	jpeg := func(img image.Image) []byte { return imagetest.JPEG(img, 88) }
	for seed := range seeds(2) {
		scene, other := imagetest.Scene(seed, 330, 240), imagetest.Scene(seed+100, 330, 240)
		soft := imagetest.Resize(imagetest.Resize(scene, 55, 40), 330, 240)
		with := func(r image.Rectangle, c color.Color) image.Image {
			out := imagetest.Flatten(scene, color.White)
			draw.Draw(out, r, image.NewUniform(c), image.Point{}, draw.Over)
			return out
		}
		oneLevelUp := solid(50, 50, color.Gray{90})
		oneLevelUp.Pix[4*777+2]++
		bird := image.Rect(200, 50, 205, 53)
		shot := jpeg(shoot(scene, 0, 1, 0, 2, 1))
		shape := func(side int) image.Image {
			return paint(64, 64, func(x, y int) color.Color {
				if max(x, y) < side {
					return color.Black
				}
				return color.Transparent
			})
		}
		stripes := func(c color.Color) image.Image {
			return paint(90, 60, func(x, _ int) color.Color {
				return []color.Color{c, color.White, color.RGBA{206, 17, 38, 255}}[x/30]
			})
		}
		ruled := func(ink color.Color) image.Image {
			return paint(120, 120, func(x, y int) color.Color {
				if (x+y)%12 == 0 {
					return ink
				}
				return color.White
			})
		}
		for _, c := range []struct {
			name   string
			a, b   []byte
			reason string
		}{
			{"burst, 1 px", shot, jpeg(shoot(scene, 1, 1, 0, 2, 2)), ""},
			{"burst, 5 px", shot, jpeg(shoot(scene, 5, 1, 0, 2, 2)), ""},
			{"burst, 2 px, then half", shot, jpeg(half(shoot(scene, 2, 1, 0, 2, 2), draw.CatmullRom)), ""},
			{"burst, out of focus", jpeg(shoot(soft, 0, 1, 0, 2, 1)), jpeg(shoot(soft, 1, 1, 0, 2, 2)), ""},
			{"burst, on a tripod", jpeg(shoot(soft, 0, 1, 0, 4, 1)), jpeg(shoot(soft, 0, 1, 0, 4, 2)), "texture"},
			{"burst, other exposure", shot, jpeg(shoot(scene, 0, 1.06, 0, 2, 1)), "light"},
			{"moved object", jpeg(with(bird, color.Black)), jpeg(with(bird.Add(image.Pt(2, 0)), color.Black)), "detail"},
			{"watermark", png(scene), jpeg(with(image.Rect(290, 220, 320, 228), color.NRGBA{255, 255, 255, 60})), ""},
			{"sharpened", jpeg(scene), jpeg(unsharp(scene, 1)), "sharpened"},
			{"blurred", jpeg(scene), jpeg(unsharp(scene, -0.6)), "blurred"},
			{"one sample, lossless", png(solid(50, 50, color.Gray{90})), png(oneLevelUp), "samples"},
			{"greyscale", jpeg(scene), jpeg(recolour(scene, func(c color.RGBA) color.Color { return color.GrayModel.Convert(c) })), "colours"},
			{"one colour of a flag", jpeg(stripes(color.RGBA{0, 43, 127, 255})), png(stripes(color.RGBA{0, 48, 98, 255})), "colours"},
			{"colour of thin lines", png(ruled(color.RGBA{235, 185, 185, 255})), jpeg(ruled(color.RGBA{195, 195, 240, 255})), "colours"},
			{"alpha alone", png(shape(40)), png(shape(42)), "transparency"},
			{"translucent", png(scene), png(recolour(scene, func(c color.RGBA) color.Color { return color.NRGBA{c.R, c.G, c.B, 245} })), "transparency"},
			{"flattened", png(shape(40)), png(imagetest.Flatten(shape(40), color.White)), "transparency"},
			{"solid, lossless", png(solid(50, 50, color.Gray{10})), png(solid(50, 50, color.Gray{11})), "light"},
			{"solid, JPEG", jpeg(solid(50, 50, color.Gray{250})), jpeg(solid(50, 50, color.Gray{255})), "light"},
			{"solid, one pixel", png(solid(1, 1, color.RGBA{200, 0, 0, 255})), png(solid(1, 1, color.RGBA{200, 0, 8, 255})), "colours"},
			{"dark", jpeg(shoot(scene, 0, 0.03, 1, 1, 1)), jpeg(shoot(other, 0, 0.03, 1, 1, 2)), "light"},
			{"nearly blank", jpeg(shoot(scene, 0, 0.03, 246, 0, 1)), jpeg(shoot(other, 0, 0.03, 246, 0, 2)), "light"},
			{"lens cap", jpeg(shoot(scene, 0, 0, 9, 3, 1)), jpeg(shoot(scene, 0, 0, 9, 3, 2)), "texture"},
			{"stretched", png(scene), png(imagetest.Resize(scene, 165, 124)), "shapes"},
			{"a row cut off", png(scene), png(scene.SubImage(image.Rect(0, 0, 330, 239))), "shapes"},
			{"a speck", png(scene), png(imagetest.Resize(scene, 4, 3)), "too small"},
			{"later frames", animation(t, 1, 2), animation(t, 1, 3), "frames"},
			{"first frame alone", animation(t, 1, 2), animation(t, 1), "frames"},
		} {
			if r := files(t, c.a, c.b); r.Same || !strings.Contains(r.Reason, c.reason) {
				t.Errorf("%s, seed %d: %+v, want a reason with %q", c.name, seed, r, c.reason)
			}
		}
	}
}

// Any two sizes, however thin or odd, must be compared without a fault.
func TestAnySizes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 100 * seeds(3) {
		img := imagetest.Scene(rng.Uint64(), 1+rng.IntN(1<<rng.IntN(8)), 1+rng.IntN(1<<rng.IntN(8)))
		factor := 1 + 3*rng.Float64()
		small := imagetest.Resize(img, int(float64(img.Rect.Dx())/factor+0.5), int(float64(img.Rect.Dy())/factor+0.5))
		r := files(t, imagetest.PNG(img), imagetest.PNG(small))
		if !r.Same && !strings.Contains(r.Reason, "too small") && !strings.Contains(r.Reason, "shapes") {
			t.Errorf("%v to %v: %+v", img.Rect.Max, small.Rect.Max, r)
		}
	}
}

func TestErrors(t *testing.T) {
	good := imagetest.PNG(imagetest.Scene(1, 64, 64))
	for _, c := range []struct {
		a, b   []byte
		limits raster.Limits
		want   error
		names  string
	}{
		{nil, good, raster.Limits{}, raster.ErrNotImage, "first"},
		{[]byte("text"), []byte("text"), raster.Limits{}, raster.ErrNotImage, "first"},
		{good, good[:len(good)/2], raster.Limits{}, raster.ErrDamaged, "second"},
		{good, good, raster.Limits{MaxPixels: 100}, raster.ErrTooLarge, "first"},
	} {
		r, err := confirm.Files(c.a, c.b, c.limits)
		if r.Same || !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.names) {
			t.Errorf("got %+v, %v; want %v for the %s file", r, err, c.want, c.names)
		}
	}
}

func ExampleFiles() {
	invoice, _ := imagetest.Document{Size: 14, Digit: 6}.Invoice()
	amended, _ := imagetest.Document{Size: 14, Digit: 8}.Invoice()
	for _, other := range []image.Image{invoice, amended} {
		r, err := confirm.Files(imagetest.PNG(invoice), imagetest.JPEG(other, 60), raster.Limits{})
		if err != nil {
			panic(err)
		}
		fmt.Printf("%v %q\n", r.Same, r.Reason)
	}
	// Output:
	// true ""
	// false "a detail differs"
}

func TestOnlyAFormatWithoutAlphaMayFlattenASeam(t *testing.T) {
	scene := imagetest.Scene(1, 240, 160)
	seamed := func(alpha uint8) image.Image {
		return paint(240, 160, func(x, y int) color.Color {
			c := color.NRGBA(scene.RGBAAt(x, y))
			if x == 80 || y == 100 {
				c.A = alpha
			}
			return c
		})
	}
	for _, ground := range []color.Color{color.White, color.Black} {
		seam, gap := seamed(195), seamed(60)
		for name, c := range map[string]struct {
			original image.Image
			copied   []byte
			same     bool
		}{
			"a seam, as JPEG": {seam, imagetest.JPEG(imagetest.Flatten(seam, ground), 80), true},
			"a seam, as PNG":  {seam, imagetest.PNG(imagetest.Flatten(seam, ground)), false},
			"a gap, as JPEG":  {gap, imagetest.JPEG(imagetest.Flatten(gap, ground), 80), false},
		} {
			if r := files(t, imagetest.PNG(c.original), c.copied); r.Same != c.same {
				t.Errorf("%s, on %v: %+v", name, ground, r)
			}
		}
	}
}

func TestAJPEGNeedNotKeepARaggedRim(t *testing.T) {
	scene := imagetest.Scene(1, 240, 160)
	for rows, same := range map[int]bool{1: true, 6: false} {
		ragged := paint(240, 160, func(x, y int) color.Color {
			c := color.NRGBA(scene.RGBAAt(x, y))
			if y >= 160-rows {
				c.A = 60
			}
			return c
		})
		for _, ground := range []color.Color{color.White, color.Black} {
			flat := imagetest.Flatten(ragged, ground)
			for _, copied := range []image.Image{flat, half(flat, draw.CatmullRom)} {
				if r := files(t, imagetest.PNG(ragged), imagetest.JPEG(copied, 80)); r.Same != same {
					t.Errorf("%d clear rows, on %v, at %v: %+v", rows, ground, copied.Bounds().Size(), r)
				}
			}
		}
	}
}
