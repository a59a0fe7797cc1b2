package feature_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

func decode(t testing.TB, data []byte) *raster.Raster {
	t.Helper()
	r, err := raster.Decode(data, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func lossless(t testing.TB, img image.Image) *raster.Raster {
	t.Helper()
	return decode(t, imagetest.PNG(img))
}

// distance also checks that a search finds each picture from the other, at
// that very distance.
func distance(t *testing.T, a, b *raster.Raster) float64 {
	t.Helper()
	return checkContract(t, a, b, false).Distance
}

// finds reports whether a search at Edited finds stored.
func finds(query, stored *raster.Raster) bool {
	q := feature.NewQuery(query, false)
	_, ok := q.Compare(stored, feature.Edited)
	return ok && index.Passes(q.Probes(feature.Edited), feature.Signatures(stored))
}

var (
	red   = color.NRGBA{206, 17, 38, 255}
	green = color.NRGBA{0, 140, 69, 255}
	blue  = color.NRGBA{0, 60, 160, 255}
	gold  = color.NRGBA{252, 209, 22, 255}
	white = color.NRGBA{255, 255, 255, 255}
	black = color.NRGBA{0, 0, 0, 255}
)

// painted draws a picture from a function of x and y, each from -1 to 1.
func painted(width, height int, at func(x, y float64) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetNRGBA(x, y, at(float64(2*x+1)/float64(width)-1, float64(2*y+1)/float64(height)-1))
		}
	}
	return img
}

func flag(stripes ...color.NRGBA) *image.NRGBA {
	return painted(240, 160, func(x, _ float64) color.NRGBA { return stripes[int((x+1)/2*float64(len(stripes)))] })
}

// arms draws a shield that bears a flower, on a transparent ground.
func arms(field, flower color.NRGBA) *image.NRGBA {
	return painted(200, 240, func(x, y float64) color.NRGBA {
		switch r := math.Hypot(x, y+0.1); {
		case math.Hypot(x, max(y, 0)) > 0.95 || y < -0.95:
			return color.NRGBA{}
		case r > 0.12 && r < 0.45+0.2*math.Cos(5*math.Atan2(y+0.1, x)):
			return flower
		}
		return field
	})
}

func TestEditedFindsEveryEdit(t *testing.T) {
	scenes := 7
	if testing.Short() {
		scenes = 1
	}
	edits := slices.Concat(imagetest.Edits(), imagetest.MoreEdits())
	missed := make([]int, len(edits))
	for seed := range uint64(scenes) {
		scene := imagetest.Scene(seed, 320, 240)
		original := lossless(t, scene)
		for i, edit := range edits {
			copied := decode(t, edit.Apply(scene, seed))
			if !finds(original, copied) || !finds(copied, original) {
				missed[i]++
			}
		}
	}
	for i, n := range missed {
		if n > scenes*15/100 {
			t.Errorf("%s: missed %d of %d", edits[i].Name, n, scenes)
		}
	}
}

func TestEditedFindsFlattenedPictures(t *testing.T) {
	cutOut := image.NewNRGBA(image.Rect(0, 0, 200, 240))
	draw.DrawMask(cutOut, cutOut.Rect, imagetest.Scene(1, 200, 240), image.Point{}, arms(red, color.NRGBA{}), image.Point{}, draw.Src)
	for name, img := range map[string]image.Image{
		"arms": arms(blue, gold), "cut-out photo": cutOut,
		"black logo": arms(color.NRGBA{}, black), "white logo": arms(color.NRGBA{}, white),
	} {
		for _, background := range []color.NRGBA{white, black} {
			if name == "black logo" && background == black || name == "white logo" && background == white {
				continue // nothing of it is left
			}
			flat := decode(t, imagetest.JPEG(imagetest.Flatten(img, background), 80))
			if d := distance(t, lossless(t, img), flat); d <= feature.Same || d > feature.Edited {
				t.Errorf("%s on %v: distance %.3f, want Edited but not Same", name, background, d)
			}
		}
	}
}

func TestEditedFindsCopiesOfGraphics(t *testing.T) {
	kinds := []string{"half size, quality 40", "JPEG quality 15", "128 px thumbnail", "gamma 1.8", "black bars", "centre crop 10%", "greyscale", "coloured frame"}
	for name, img := range map[string]image.Image{"flag": flag(green, gold, red), "arms": arms(blue, gold)} {
		for _, edit := range slices.Concat(imagetest.Resaves(), imagetest.Edits(), imagetest.MoreEdits()) {
			if !slices.Contains(kinds, edit.Name) {
				continue
			}
			if d := distance(t, lossless(t, img), decode(t, edit.Apply(img, 1))); d > feature.Edited {
				t.Errorf("%s, %s: distance %.3f", name, edit.Name, d)
			}
		}
	}
}

func TestEditedRejects(t *testing.T) {
	barred := func(seed uint64) image.Image {
		return imagetest.Pad(imagetest.Scene(seed, 240, 100), 0, 70, 0, 70, black)
	}
	for name, pair := range map[string][2]image.Image{
		"solid colours":       {flag(red), flag(blue)},
		"black and white":     {flag(black), flag(white)},
		"flags":               {flag(green, white, red), flag(blue, white, red)},
		"the field of arms":   {arms(red, white), arms(green, white)},
		"the charge of arms":  {arms(blue, white), arms(blue, gold)},
		"pictures in bars":    {barred(1), barred(2)},
		"a picture and blank": {imagetest.Scene(1, 240, 160), flag(white)},
	} {
		if d := distance(t, lossless(t, pair[0]), lossless(t, pair[1])); d <= feature.Edited {
			t.Errorf("%s: distance %.3f", name, d)
		}
	}
}

func TestUnrelatedPicturesRarelyReachCompare(t *testing.T) {
	var scenes []*raster.Raster
	var rows [][]feature.Signature
	candidates := 0
	for seed := range uint64(100) {
		r := lossless(t, imagetest.Scene(seed, 96, 96))
		query := feature.NewQuery(r, false)
		probes := query.Probes(feature.Edited)
		for i, other := range scenes {
			if !index.Passes(probes, rows[i]) {
				continue
			}
			candidates++
			if m, ok := query.Compare(other, feature.Edited); ok {
				t.Errorf("scenes %d and %d: distance %.3f", seed, i, m.Distance)
			}
		}
		scenes, rows = append(scenes, r), append(rows, feature.Signatures(r))
	}
	if candidates > 2 {
		t.Errorf("%d of 4,950 pairs passed the probes", candidates)
	}
}

func TestMatchSaysHow(t *testing.T) {
	scene := imagetest.Scene(3, 320, 240)
	whole, part := feature.Rect{X1: 1, Y1: 1}, feature.Rect{X0: 0.15, Y0: 0.02, X1: 1, Y1: 0.9}
	cropped := imagetest.Crop(scene, part.X0, part.Y0, part.X1, part.Y1)
	near := func(a, b feature.Rect) bool {
		return max(math.Abs(a.X0-b.X0), math.Abs(a.Y0-b.Y0), math.Abs(a.X1-b.X1), math.Abs(a.Y1-b.Y1)) < 0.01
	}
	for i, name := range []string{"upright", "turned 90", "turned 180", "turned 270", "mirrored", "transversed", "flipped", "transposed"} {
		query, stored := lossless(t, scene), lossless(t, imagetest.Orient(cropped, i >= 4, i%4))
		m := checkContract(t, query, stored, true)
		if m.Distance > feature.Edited || m.Orientation.String() != name || !near(m.Query, part) || !near(m.Stored, whole) {
			t.Errorf("%s crop: got %+v", name, m)
		}
		if d := distance(t, query, stored); (d <= feature.Edited) != (i == 0) {
			t.Errorf("%s crop: distance %.3f without any orientation", name, d)
		}
		if m := checkContract(t, query, lossless(t, imagetest.Orient(scene, i >= 4, i%4)), true); m.Distance > feature.Same {
			t.Errorf("%s copy: got %+v", name, m)
		}
	}

	m := checkContract(t, lossless(t, scene), lossless(t, imagetest.Pad(scene, 40, 0, 40, 60, gold)), false)
	if !near(m.Query, whole) || !near(m.Stored, feature.Rect{X0: 0.1, X1: 0.9, Y1: 0.8}) {
		t.Errorf("framed copy: got %+v", m)
	}
}
