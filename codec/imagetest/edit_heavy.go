package imagetest

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/font/gofont/goregular"
	"gonum.org/v1/gonum/mat"
)

// HeavyEdits returns twelve edits that leave only a part of a picture, or make it a
// part of another. Those that need other pictures pick them from others.
func HeavyEdits(others []image.Image) []Edit {
	o := backgrounds(others)
	return []Edit{
		newEdit("crop to 60%", cropAnywhere(0.4)),
		newEdit("crop to 50%", cropAnywhere(0.5)),
		newEdit("one half", cropOneSide(0.5)),
		newEdit("rotation 15 to 75", rotateBetween(15, 75)),
		newEdit("perspective", skewBy(0.35)),
		newEdit("pasted at half size", o.paste(0.5, 0)),
		newEdit("collage of 4", o.collage(2, 2)),
		newEdit("desktop screenshot", addDesktop),
		{"photographed", 80, []editStep{o.photograph, blurBy(1.0 / 300), gammaOf(1.2)}},
		newEdit("middle covered", coverMiddle),
		newEdit("mirrored, crop to 65%", mirror, cropAnywhere(0.35)),
		{"crop, turn, caption, quality 40", 40, []editStep{cropAnywhere(0.3), rotateBetween(0, 25), addCaption}},
	}
}

// OtherHeavyEdits returns six more edits like HeavyEdits, most of them harder.
func OtherHeavyEdits(others []image.Image) []Edit {
	o := backgrounds(others)
	return []Edit{
		newEdit("crop to 40%", cropAnywhere(0.6)),
		newEdit("collage of 6", o.collage(3, 2)),
		newEdit("pasted at any angle", o.paste(0.55, 180)),
		newEdit("middle under a photo", o.coverMiddle),
		newEdit("crop to 60%, stretched", cropAnywhere(0.4), scaleBy(1.3, 1)),
		newEdit("crop to 60%, gamma, meme text", cropAnywhere(0.4), gammaOf(1.6), addMemeText),
	}
}

// Overlays returns edits that draw the same thing on every picture, if given the same seed.
func Overlays() []Edit {
	return []Edit{
		newEdit("watermark", addWatermark),
		newEdit("logo", addLogo),
		newEdit("caption", addCaption),
		newEdit("meme text", addMemeText),
		newEdit("meme band", addMemeBand),
		newEdit("phone's frame", addScreen),
		newEdit("desktop", addDesktop),
	}
}

// PasteOn returns background with img on it, turned by up to the given degrees. The
// longer side of img is a share of the shorter side of background.
func PasteOn(background, img image.Image, share, degrees float64, seed uint64) *image.RGBA {
	out := Flatten(background, color.White)
	size := img.Bounds().Size()
	scale := share * float64(min(out.Rect.Dx(), out.Rect.Dy())) / float64(max(size.X, size.Y))
	pasteAnywhere(out, Resize(img, portion(size.X, scale), portion(size.Y, scale)), degrees, rand.New(rand.NewPCG(seed, 5)))
	return out
}

type backgrounds []image.Image

// pick returns one of the pictures at a given size.
func (b backgrounds) pick(width, height int, rng *rand.Rand) *image.RGBA {
	return Resize(b[rng.IntN(len(b))], width, height)
}

// paste shrinks a picture, and puts it on another of its old size.
func (b backgrounds) paste(scale, degrees float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		out := b.pick(img.Rect.Dx(), img.Rect.Dy(), rng)
		pasteAnywhere(out, scaleBy(scale, scale)(img, rng), degrees, rng)
		return out
	}
}

func pasteAnywhere(dst, img *image.RGBA, degrees float64, rng *rand.Rand) {
	x := rng.IntN(max(dst.Rect.Dx()-img.Rect.Dx(), 0) + 1)
	y := rng.IntN(max(dst.Rect.Dy()-img.Rect.Dy(), 0) + 1)
	angle := degrees * (2*rng.Float64() - 1)
	project(dst, img, turned(cornersOf(img.Rect.Add(image.Pt(x, y))), angle))
}

// collage makes a picture, at half its size, one cell of a grid.
func (b backgrounds) collage(columns, rows int) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		img = scaleBy(0.5, 0.5)(img, rng)
		width, height := img.Rect.Dx(), img.Rect.Dy()
		out := image.NewRGBA(image.Rect(0, 0, columns*width, rows*height))
		own := rng.IntN(columns * rows)
		for i := range columns * rows {
			cell := img
			if i != own {
				cell = b.pick(width, height, rng)
			}
			draw.Draw(out, img.Rect.Add(image.Pt(i%columns*width, i/columns*height)), cell, image.Point{}, draw.Src)
		}
		return out
	}
}

// photograph shows a picture as a print that lies on something, seen from one side.
func (b backgrounds) photograph(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	out := b.pick(img.Rect.Dx()*4/3, img.Rect.Dy()*4/3, rng)
	corners := cornersOf(img.Rect.Add(img.Rect.Max.Div(6)))
	project(out, img, turned(pulledIn(corners, 0.12, rng), 30*rng.Float64()-15))
	return out
}

func (b backgrounds) coverMiddle(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	box := region(img, 0.15, 0.15, 0.85, 0.85)
	draw.Draw(img, box, b.pick(box.Dx(), box.Dy(), rng), image.Point{}, draw.Src)
	return img
}

// coverMiddle hides 70% of each side behind a card with a word on it.
func coverMiddle(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	draw.Draw(img, region(img, 0.15, 0.15, 0.85, 0.85), image.NewUniform(anyColour(rng)), image.Point{}, draw.Src)
	scribble(img, region(img, 0.2, 0.44, 0.8, 0.56), anyColour(rng), rng)
	return img
}

// addLogo puts a badge with a drawing and a name in the bottom right corner.
func addLogo(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	side := min(img.Rect.Dx(), img.Rect.Dy()) * 3 / 10
	box := image.Rectangle{img.Rect.Max.Sub(image.Pt(side, side)), img.Rect.Max}
	draw.Draw(img, box, Scene(rng.Uint64(), side, side), image.Point{}, draw.Src)
	box.Min.Y += side * 3 / 4
	scribble(img, box, color.White, rng)
	return img
}

// addDesktop shows a picture at half the height of a screen, in a window full of text.
func addDesktop(img *image.RGBA, rng *rand.Rand) *image.RGBA {
	const width, height = 1024, 640
	c := newCanvas(rng.Uint64(), width, height, color.White)
	face := newFace(goregular.TTF, 14)
	c.fill(image.Rect(0, 0, width, 44), appColor)
	c.write(face, 20, 28, c.words(face, 400), color.White)
	c.fill(image.Rect(0, 44, 170, height), ruleInk)
	for y := 76; y < height-10; y += 22 {
		c.write(face, 16, y, c.words(face, c.between(60, 130)), paleInk)
		c.write(face, 190, y, c.words(face, c.between(500, 810)), darkInk)
	}
	scale := min(height/2/float64(img.Rect.Dy()), 800/float64(img.Rect.Dx()))
	across, down := c.rng.Float64(), c.rng.Float64()
	img = scaleBy(scale, scale)(img, rng)
	box := img.Rect.Add(image.Pt(190+portion(820-img.Rect.Dx(), across), 60+portion(560-img.Rect.Dy(), down)))
	c.fill(box.Inset(-10), color.White)
	c.paste(box, img)
	return c.img
}

func mirror(img *image.RGBA, _ *rand.Rand) *image.RGBA { return Orient(img, true, 0) }

func rotateBetween(least, most float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		return rotateBy(least+(most-least)*rng.Float64())(img, rng)
	}
}

// skewBy moves each corner inwards by up to a share of the sides, over black.
func skewBy(most float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		out := Flatten(image.NewRGBA(img.Rect), color.Black)
		project(out, img, pulledIn(cornersOf(img.Rect), most, rng))
		return out
	}
}

// A quad is four corners, clockwise from the top left.
type quad [4]point

func cornersOf(r image.Rectangle) quad {
	x0, y0, x1, y1 := float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)
	return quad{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}
}

// pulledIn moves each corner of a rectangle inwards, by up to a share of its sides.
func pulledIn(q quad, most float64, rng *rand.Rand) (moved quad) {
	for i, p := range q {
		opposite, share := q[(i+2)%4], most*rng.Float64()
		sin, cos := math.Sincos(rng.Float64() * math.Pi / 2)
		moved[i] = point{p.x + share*cos*(opposite.x-p.x), p.y + share*sin*(opposite.y-p.y)}
	}
	return moved
}

func turned(q quad, degrees float64) quad {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	middle := point{(q[0].x + q[2].x) / 2, (q[0].y + q[2].y) / 2}
	for i, p := range q {
		x, y := p.x-middle.x, p.y-middle.y
		q[i] = point{middle.x + x*cos - y*sin, middle.y + x*sin + y*cos}
	}
	return q
}

// project draws src over dst in perspective, with its corners at the given points.
func project(dst, src *image.RGBA, corners quad) {
	var equations, results []float64
	for i, to := range cornersOf(src.Rect) {
		p := corners[i]
		equations = append(equations, p.x, p.y, 1, 0, 0, 0, -p.x*to.x, -p.y*to.x, 0, 0, 0, p.x, p.y, 1, -p.x*to.y, -p.y*to.y)
		results = append(results, to.x, to.y)
	}
	var solution mat.VecDense
	if err := solution.SolveVec(mat.NewDense(8, 8, equations), mat.NewVecDense(8, results)); err != nil {
		return // the corners are in a line, so there is nothing to see
	}
	h := solution.RawVector().Data
	for row := range dst.Rect.Dy() {
		for column := range dst.Rect.Dx() {
			x, y := float64(column)+0.5, float64(row)+0.5
			depth := h[6]*x + h[7]*y + 1
			from := point{(h[0]*x + h[1]*y + h[2]) / depth, (h[3]*x + h[4]*y + h[5]) / depth}
			if from.x >= 0 && from.y >= 0 && from.x < float64(src.Rect.Dx()) && from.y < float64(src.Rect.Dy()) {
				blend(dst.Pix[dst.PixOffset(column, row):], src, from)
			}
		}
	}
}

// blend puts what lies between the pixels of src over one pixel.
func blend(pixel []uint8, src *image.RGBA, at point) {
	x, across := math.Modf(max(at.x-0.5, 0))
	y, down := math.Modf(max(at.y-0.5, 0))
	var mixed [4]float64
	for i, weight := range [4]float64{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down} {
		from := src.Pix[src.PixOffset(min(int(x)+i%2, src.Rect.Dx()-1), min(int(y)+i/2, src.Rect.Dy()-1)):]
		for c := range mixed {
			mixed[c] += weight * float64(from[c])
		}
	}
	for c, v := range mixed {
		pixel[c] = uint8(min(v+float64(pixel[c])*(1-mixed[3]/255)+0.5, 255))
	}
}
