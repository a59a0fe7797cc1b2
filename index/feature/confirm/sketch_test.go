package confirm_test

import (
	"image"
	"reflect"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

func sketch(t testing.TB, data []byte, limits raster.Limits) *confirm.Sketch {
	t.Helper()
	s, err := confirm.NewSketch(t.Context(), data, limits)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The files helper holds every pair in this package's tests to the sketches' promise.
// Here they must also be of use.
func TestSketchesRuleOutLookAlikes(t *testing.T) {
	for name, c := range map[string]struct {
		draw    func(seed uint64) *image.RGBA
		resized bool
	}{
		"mail": {imagetest.Mail, true},
		"chat": {imagetest.Chat, true},
		"invoice": {func(seed uint64) *image.RGBA {
			img, _ := imagetest.Document{Seed: seed, Size: 14}.Invoice()
			return img
		}, false},
	} {
		one, other := c.draw(1), c.draw(2)
		own := sketch(t, imagetest.JPEG(one, 85), raster.Limits{})
		if !own.RulesOut(sketch(t, imagetest.JPEG(other, 85), raster.Limits{})) {
			t.Errorf("%s: another is not ruled out", name)
		}
		if c.resized && !own.RulesOut(sketch(t, imagetest.JPEG(half(other, draw.BiLinear), 85), raster.Limits{})) {
			t.Errorf("%s: another at half size is not ruled out", name)
		}
	}
}

func TestASketchDoesNotDependOnMemory(t *testing.T) {
	data := imagetest.PNG(imagetest.Scene(1, 403, 301))
	if !reflect.DeepEqual(sketch(t, data, raster.Limits{}), sketch(t, data, tightest(data, data))) {
		t.Error("the sketch differs when it is made in parts")
	}
}
