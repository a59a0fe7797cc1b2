package imagetest

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

// Flatten returns a copy of img over a background.
func Flatten(img image.Image, background color.Color) *image.RGBA {
	return Pad(img, 0, 0, 0, 0, background)
}

// Pad returns img over a background that shows for the given number of pixels
// on each side.
func Pad(img image.Image, left, top, right, bottom int, background color.Color) *image.RGBA {
	size := img.Bounds().Size()
	out := image.NewRGBA(image.Rect(0, 0, left+size.X+right, top+size.Y+bottom))
	draw.Draw(out, out.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(out, image.Rect(left, top, left+size.X, top+size.Y), img, img.Bounds().Min, draw.Over)
	return out
}

// Crop returns the part of img between the given fractions of its width and
// height.
func Crop(img image.Image, x0, y0, x1, y1 float64) *image.RGBA {
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	out := image.NewRGBA(image.Rect(0, 0, max(portion(w, x1-x0), 1), max(portion(h, y1-y0), 1)))
	draw.Draw(out, out.Rect, img, img.Bounds().Min.Add(image.Pt(portion(w, x0), portion(h, y0))), draw.Src)
	return out
}

// Orient returns img mirrored left to right if asked, then turned clockwise by
// quarters.
func Orient(img image.Image, mirror bool, quarters int) *image.RGBA {
	out := Crop(img, 0, 0, 1, 1)
	move := func(size image.Point, m f64.Aff3) {
		next := image.NewRGBA(image.Rectangle{Max: size})
		draw.NearestNeighbor.Transform(next, m, out, out.Rect, draw.Src, nil)
		out = next
	}
	if mirror {
		move(out.Rect.Max, f64.Aff3{-1, 0, float64(out.Rect.Dx()), 0, 1, 0})
	}
	for range quarters {
		move(image.Pt(out.Rect.Dy(), out.Rect.Dx()), f64.Aff3{0, -1, float64(out.Rect.Dy()), 1, 0, 0})
	}
	return out
}

func portion(pixels int, fraction float64) int { return int(math.Round(float64(pixels) * fraction)) }

func scaleBy(x, y float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		return Resize(img, portion(img.Rect.Dx(), x), portion(img.Rect.Dy(), y))
	}
}

func thumbnailOf(longSide float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		scale := longSide / float64(max(img.Rect.Dx(), img.Rect.Dy()))
		return scaleBy(scale, scale)(img, rng)
	}
}

// cropAt cuts a fraction of the width and of the height. The shares say how
// much of each cut comes off the left and the top.
func cropAt(img *image.RGBA, cutX, cutY, shareX, shareY float64) *image.RGBA {
	return Crop(img, cutX*shareX, cutY*shareY, 1-cutX*(1-shareX), 1-cutY*(1-shareY))
}

func cropCentre(cut float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA { return cropAt(img, cut, cut, 0.5, 0.5) }
}

// cropAnywhere shares each cut between the two sides at random.
func cropAnywhere(cut float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		return cropAt(img, cut, cut, rng.Float64(), rng.Float64())
	}
}

// cropOffCentre takes at least three quarters of each cut from one side.
func cropOffCentre(cut float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		share := func() float64 { return math.Mod(0.75+rng.Float64()/2, 1) }
		return cropAt(img, cut, cut, share(), share())
	}
}

func cropCorner(cut float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		return cropAt(img, cut, cut, float64(rng.IntN(2)), float64(rng.IntN(2)))
	}
}

func cropOneSide(cut float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		across, share := float64(rng.IntN(2)), float64(rng.IntN(2))
		return cropAt(img, cut*across, cut*(1-across), share, share)
	}
}

// cropUnevenly cuts up to the given fraction from each of the four sides.
func cropUnevenly(most float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		return Crop(img, most*rng.Float64(), most*rng.Float64(), 1-most*rng.Float64(), 1-most*rng.Float64())
	}
}

// cropToShape keeps the largest central part whose long side is ratio times
// its short side, lying the way the picture does.
func cropToShape(ratio float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		shape := float64(img.Rect.Dx()) / float64(img.Rect.Dy())
		want := ratio
		if shape < 1 {
			want = 1 / ratio
		}
		return cropAt(img, max(1-want/shape, 0), max(1-shape/want, 0), 0.5, 0.5)
	}
}

// rotateBy turns a picture either way within its frame, leaving black corners.
func rotateBy(degrees float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		sin, cos := math.Sincos(degrees * math.Pi / 180 * float64(1-2*rng.IntN(2)))
		x, y := float64(img.Rect.Dx())/2, float64(img.Rect.Dy())/2
		out := image.NewRGBA(img.Rect)
		draw.BiLinear.Transform(out, f64.Aff3{cos, -sin, x - cos*x + sin*y, sin, cos, y - sin*x - cos*y}, img, img.Rect, draw.Src, nil)
		return Flatten(out, color.Black)
	}
}

func addBorder(width float64, c color.Color) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		x, y := portion(img.Rect.Dx(), width), portion(img.Rect.Dy(), width)
		return Pad(img, x, y, x, y, c)
	}
}

// addFrame adds a frame of any colour, up to twice as deep at the bottom.
func addFrame(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	n := portion(min(img.Rect.Dx(), img.Rect.Dy()), 0.03+0.15*rng.Float64())
	return Pad(img, n, n, n, portion(n, 1+rng.Float64()), anyColour(rng))
}

// addBars adds black bars, above and below a wide picture and beside a tall
// one.
func addBars(img *image.RGBA, _ *rand.Rand) *image.RGBA {
	x, y := barSize(img)
	return Pad(img, x, y, x, y, color.Black)
}

// addBlurredBars fills the bars with the picture itself, enlarged and blurred.
func addBlurredBars(img *image.RGBA, _ *rand.Rand) *image.RGBA {
	x, y := barSize(img)
	out := Resize(Resize(img, 8, 8), img.Rect.Dx()+2*x, img.Rect.Dy()+2*y)
	draw.Draw(out, img.Rect.Add(image.Pt(x, y)), img, image.Point{}, draw.Src)
	return out
}

func barSize(img *image.RGBA) (x, y int) {
	if img.Rect.Dx() < img.Rect.Dy() {
		return img.Rect.Dx() / 6, 0
	}
	return 0, img.Rect.Dy() / 6
}
