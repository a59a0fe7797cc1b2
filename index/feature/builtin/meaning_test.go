package builtin

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
)

var (
	white  = color.RGBA{255, 255, 255, 255}
	black  = color.RGBA{0, 0, 0, 255}
	red    = color.RGBA{220, 30, 30, 255}
	green  = color.RGBA{20, 140, 40, 255}
	blue   = color.RGBA{30, 60, 200, 255}
	yellow = color.RGBA{250, 220, 30, 255}
)

func grey(v uint8) color.RGBA { return color.RGBA{v, v, v, 255} }

// A region says whether it holds a point of the unit square.
type region func(x, y float64) bool

func disc(cx, cy, radius float64) region {
	return func(x, y float64) bool { return math.Hypot(x-cx, y-cy) < radius }
}

func box(x0, y0, x1, y1 float64) region {
	return func(x, y float64) bool { return x >= x0 && x < x1 && y >= y0 && y < y1 }
}

// stripes has a band for each unit of a*x + b*y.
func stripes(a, b float64) region {
	return func(x, y float64) bool { return int(a*x+b*y+100)%2 == 0 }
}

func chequers(n float64) region {
	return func(x, y float64) bool { return (int(n*x)+int(n*y))%2 == 0 }
}

func draw(at func(x, y float64) color.RGBA) *image.RGBA {
	const side = 192
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		img.SetRGBA(i%side, i/side, at((float64(i%side)+0.5)/side, (float64(i/side)+0.5)/side))
	}
	return img
}

func paint(r region, inside, outside color.RGBA) *image.RGBA {
	return draw(func(x, y float64) color.RGBA {
		if r(x, y) {
			return inside
		}
		return outside
	})
}

func plain(c color.RGBA) *image.RGBA { return paint(box(0, 0, 1, 1), c, c) }

// Each feature must ignore a change to something else, and notice a change to
// what it is named after.
func TestFeaturesMeasureWhatTheyAreNamedAfter(t *testing.T) {
	var (
		left, top = box(0, 0, 0.5, 1), box(0, 0, 1, 0.5)
		scene     = imagetest.Scene(1, 192, 192)
		ramp      = draw(func(x, _ float64) color.RGBA { return grey(uint8(255 * x)) })
		rainbow   = draw(func(x, y float64) color.RGBA { return color.RGBA{uint8(255 * x), uint8(255 * y), 128, 255} })
		faded     = draw(func(x, y float64) color.RGBA {
			return grey(90 + color.GrayModel.Convert(scene.At(int(192*x), int(192*y))).(color.Gray).Y/2)
		})
	)
	cases := map[string]struct{ picture, alike, unlike image.Image }{
		"colours":          {paint(left, red, blue), paint(chequers(8), white, green), rainbow},
		"shades":           {ramp, imagetest.Orient(ramp, false, 1), paint(left, black, white)},
		"aspect":           {imagetest.Scene(1, 300, 200), imagetest.Scene(2, 150, 100), imagetest.Scene(1, 200, 300)},
		"brightness":       {plain(grey(128)), paint(left, black, white), plain(grey(240))},
		"contrast":         {paint(left, grey(20), grey(60)), paint(top, grey(200), grey(240)), paint(left, black, white)},
		"saturation":       {plain(color.RGBA{200, 0, 0, 255}), plain(color.RGBA{0, 0, 200, 255}), plain(grey(60))},
		"complexity":       {paint(left, black, white), paint(top, white, black), paint(chequers(12), black, white)},
		"symmetry":         {paint(disc(0.5, 0.5, 0.3), red, white), paint(box(0.25, 0.25, 0.75, 0.75), yellow, blue), paint(disc(0.7, 0.3, 0.3), red, white)},
		"colour-histogram": {paint(left, red, blue), paint(stripes(0, 8), red, blue), paint(left, green, yellow)},
		"colour-layout":    {paint(left, yellow, blue), paint(box(0, 0, 0.52, 1), yellow, blue), paint(left, blue, yellow)},
		"colour-texture":   {paint(chequers(19), red, green), paint(chequers(19), green, red), paint(chequers(19), grey(87), grey(93))},
		"edges":            {paint(stripes(13, 0), black, white), paint(stripes(13, 0), yellow, black), paint(stripes(0, 13), black, white)},
		"edge-layout":      {halfStriped(top, black), halfStriped(top, red), halfStriped(box(0, 0.5, 1, 1), black)},
		"texture":          {paint(chequers(32), black, white), paint(chequers(32), grey(100), grey(160)), paint(stripes(32, 0), black, white)},
		"shape":            {paint(disc(0.5, 0.5, 0.4), black, white), paint(disc(0.35, 0.6, 0.3), yellow, blue), paint(box(0.1, 0.45, 0.9, 0.55), black, white)},
		"object-layout":    {paint(disc(0.3, 0.3, 0.2), black, white), paint(disc(0.3, 0.3, 0.2), yellow, blue), paint(disc(0.65, 0.65, 0.27), black, white)},
		"division":         {paint(left, red, white), paint(left, yellow, blue), paint(top, red, white)},
		"axial":            {scene, faded, imagetest.Orient(scene, false, 2)},
		"subject":          {scene, imagetest.Crop(scene, 0.01, 0.01, 1, 1), paint(stripes(1, 30), black, white)},
	}
	for _, f := range All() {
		c, ok := cases[f.Name()]
		if !ok {
			t.Fatalf("%s has no case", f.Name())
		}
		v := valuesOf(t, c.picture)
		near, far := distance(f.Name(), v, valuesOf(t, c.alike)), distance(f.Name(), v, valuesOf(t, c.unlike))
		if near > 0.1 || far < 0.25 {
			t.Errorf("%s: the like picture is at %.3f and the unlike one at %.3f", f.Name(), near, far)
		}
	}
}

func halfStriped(r region, ink color.RGBA) *image.RGBA {
	return paint(func(x, y float64) bool { return r(x, y) && stripes(13, 0)(x, y) }, ink, white)
}

func TestShapeUndoesTheSqueeze(t *testing.T) {
	circle := paint(disc(0.5, 0.5, 0.45), black, white)
	v := valuesOf(t, circle)
	padded := distance("shape", v, valuesOf(t, imagetest.Pad(circle, 96, 0, 96, 0, white)))
	stretched := distance("shape", v, valuesOf(t, imagetest.Resize(circle, 384, 192)))
	if padded*2 > stretched {
		t.Errorf("in a wide picture a circle is at %.3f and an ellipse at %.3f", padded, stretched)
	}
}

func TestSymmetryHasOneElementForEachKind(t *testing.T) {
	for kind, r := range []region{
		disc(0.5, 0.25, 0.2),
		disc(0.25, 0.5, 0.2),
		func(x, y float64) bool { return disc(0.2, 0.35, 0.15)(x, y) || disc(0.8, 0.65, 0.15)(x, y) },
		disc(0.25, 0.25, 0.2),
	} {
		for i, v := range valuesOf(t, paint(r, black, white))["symmetry"] {
			if (v > 240) != (i == kind) {
				t.Errorf("a picture with symmetry %d has %d for symmetry %d", kind, v, i)
			}
		}
	}
}

func TestDivisionNamesThePartitionOfAShield(t *testing.T) {
	for want, inside := range partitions {
		shield := draw(func(x, y float64) color.RGBA {
			x = (x - 0.5) * 1.2 // leaves a margin on each side
			switch {
			case math.Abs(x) > 0.5 || y > 0.5 && math.Hypot(x, y-0.5) > 0.5:
				return color.RGBA{}
			case inside(int(x*12+6)*2-11, int(y*12)*2-11):
				return red
			}
			return yellow
		})
		value := valuesOf(t, shield)["division"]
		if got := slices.Index(value, slices.Max(value)); got != want {
			t.Errorf("partition %d is read as %d: %v", want, got, value)
		}
	}
}

func TestPatternsEqualTheirDefinition(t *testing.T) {
	for seed := range uint64(40) {
		plane := synthetic(seed).Y
		for y := 1; y < full-1; y++ {
			var rows [3][full]uint8
			for i := range rows {
				copy(rows[i][:], plane[(y+i-1)*full:])
			}
			var got, want [256]int32
			countPatterns(&got, &rows, uint(seed))
			for x := int(seed) + 1; x <= int(seed)+8; x++ {
				code := 0
				for bit, at := range [8][2]int{{0, -1}, {0, 0}, {0, 1}, {1, 1}, {2, 1}, {2, 0}, {2, -1}, {1, -1}} {
					if rows[at[0]][x+at[1]]/2 >= rows[1][x]/2+2 {
						code |= 1 << bit
					}
				}
				want[code]++
			}
			if got != want {
				t.Fatalf("raster %d, row %d: the counts differ", seed, y)
			}
		}
	}
}

func TestTurnIsWithinOneStep(t *testing.T) {
	for x := -60; x <= 60; x++ {
		for y := -60; y <= 60; y++ {
			want := math.Atan2(float64(y), float64(x)) * 128 / math.Pi
			if got := turn(x, y); math.Abs(math.Remainder(float64(got)-want, 256)) > 1 {
				t.Fatalf("turn(%d, %d) = %d, want %.2f", x, y, got, want)
			}
		}
	}
}
