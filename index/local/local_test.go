package local

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"reflect"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

// A sample is an image file, with all that is made of it.
type sample struct {
	raster   *raster.Raster
	features func() *Features
	query    func() *Query // finds mirror images too
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decode(t testing.TB, file []byte, view raster.View) *raster.Picture {
	return must(raster.DecodeView(t.Context(), file, view, raster.Limits{}))
}

func newSample(t testing.TB, file []byte) sample {
	r := must(raster.Decode(file, raster.Limits{}))
	return sample{
		raster:   r,
		features: sync.OnceValue(func() *Features { return Extract(decode(t, file, StoredView(r.Width, r.Height))) }),
		query:    sync.OnceValue(func() *Query { return NewQuery(decode(t, file, QueryView(r.Width, r.Height)), true) }),
	}
}

func jpeg(t testing.TB, img image.Image) sample { return newSample(t, imagetest.JPEG(img, 90)) }

func match(query, stored sample) (Match, bool) {
	c, _ := query.query().Candidate(stored.features())
	return c.Prove(stored.raster)
}

var photos = sync.OnceValue(func() (photos []image.Image) {
	for seed := range uint64(6) {
		photos = append(photos, imagetest.Leaves(1000+seed, 320, 240))
	}
	return photos
})

func TestHeavyEditsAreFoundBothWays(t *testing.T) {
	for i, edit := range imagetest.HeavyEdits(photos()[3:]) {
		original := jpeg(t, photos()[i%3])
		edited := newSample(t, edit.Apply(photos()[i%3], uint64(i)))
		if _, ok := match(edited, original); !ok {
			t.Errorf("%s does not find its original", edit.Name)
		}
		if _, ok := match(original, edited); !ok {
			t.Errorf("%s is not found by its original", edit.Name)
		}
		if _, ok := match(edited, jpeg(t, photos()[(i+1)%3])); ok {
			t.Errorf("%s finds another photo", edit.Name)
		}
	}
}

func TestRastersServeWithoutFiles(t *testing.T) {
	whole, crop := jpeg(t, photos()[0]), jpeg(t, imagetest.Crop(photos()[0], 0.3, 0.1, 0.9, 0.7))
	for _, q := range []*Query{crop.query(), NewRasterQuery(crop.raster, false)} {
		c, _ := q.Candidate(ExtractRaster(whole.raster))
		if _, ok := c.Prove(whole.raster); !ok {
			t.Error("a crop does not find a raster")
		}
	}
}

func TestOutlinesSayWhereThePartLies(t *testing.T) {
	const x0, y0, x1, y1 = 0.35, 0.1, 0.9, 0.7
	whole := jpeg(t, photos()[1])
	for _, mirrored := range []bool{false, true} {
		// The crop is turned by a quarter, so its top is what was its left side.
		m, ok := match(jpeg(t, imagetest.Orient(imagetest.Crop(photos()[1], x0, y0, x1, y1), mirrored, 1)), whole)
		orientation := map[bool]string{false: "turned 270", true: "transversed"}[mirrored]
		if !ok || m.Orientation.String() != orientation || len(m.Query) != 4 || len(m.Stored) != 4 {
			t.Fatalf("mirrored %v: got %v, %+v", mirrored, ok, m)
		}
		back, _ := match(whole, jpeg(t, imagetest.Orient(imagetest.Crop(photos()[1], x0, y0, x1, y1), mirrored, 1)))
		if r := back.Reversed(); r.Orientation != m.Orientation || math.Abs(Area(r.Stored)-Area(m.Stored)) > 0.02 {
			t.Errorf("mirrored %v: the other way round is %+v, and this way %+v", mirrored, r, m)
		}
		for i, corner := range m.Query {
			along := corner.Y
			if mirrored {
				along = 1 - along
			}
			want := Point{x0 + along*(x1-x0), y1 - corner.X*(y1-y0)}
			if math.Sqrt(want.minus(m.Stored[i]).squared()) > 0.015 {
				t.Errorf("mirrored %v: the crop's corner %v is at %v, want %v", mirrored, corner, m.Stored[i], want)
			}
		}
		if want := math.Sqrt((x1 - x0) * (y1 - y0)); math.Abs(m.Share-want) > 0.05 {
			t.Errorf("the share is %v, want %v", m.Share, want)
		}
	}
}

func TestMirrorImagesAreFoundOnlyIfWanted(t *testing.T) {
	file := imagetest.JPEG(imagetest.Orient(photos()[0], true, 0), 90)
	q := NewQuery(decode(t, file, QueryView(320, 240)), false)
	original := jpeg(t, photos()[0])
	c, _ := q.Candidate(original.features())
	if _, ok := c.Prove(original.raster); ok {
		t.Error("found a mirror image")
	}
}

func TestWhatIsDrawnOnBothIsNoMatch(t *testing.T) {
	for _, overlay := range imagetest.Overlays() {
		a, b := newSample(t, overlay.Apply(photos()[0], 1)), newSample(t, overlay.Apply(photos()[1], 1))
		if m, ok := match(a, b); ok {
			t.Errorf("two photos with one %s match: %+v", overlay.Name, m)
		}
	}
	for _, layout := range imagetest.Layouts() {
		if m, ok := match(jpeg(t, layout.Draw(1)), jpeg(t, layout.Draw(2))); ok {
			t.Errorf("two pictures on the layout %s match: %+v", layout.Name, m)
		}
	}
}

func TestATranslucentPictureIsFoundOnAPhoto(t *testing.T) {
	badge := imagetest.Crop(photos()[2], 0, 0, 0.75, 1)
	for i := range len(badge.Pix) / 4 {
		if math.Hypot(float64(i%240-120), float64(i/240-120)) > 120 {
			clear(badge.Pix[4*i:][:4])
		}
	}
	alone, pasted := newSample(t, imagetest.PNG(badge)), jpeg(t, imagetest.PasteOn(photos()[3], badge, 0.8, 20, 1))
	_, forwards := match(pasted, alone)
	_, backwards := match(alone, pasted)
	if !forwards || !backwards {
		t.Errorf("found by the photo: %v; finds the photo: %v", forwards, backwards)
	}
}

func TestPlainPicturesHaveFewFeatures(t *testing.T) {
	blank := func(width, height int) *image.RGBA {
		return imagetest.Flatten(image.NewRGBA(image.Rect(0, 0, width, height)), color.White)
	}
	bricks := blank(384, 384)
	for i := range 384 * 384 {
		if x, y := i%384, i/384; y%16 < 2 || (x+y/16*16)%32 < 2 {
			bricks.Set(x, y, color.Black)
		}
	}
	for name, c := range map[string]struct {
		img  image.Image
		most int
	}{
		"blank": {blank(300, 200), 0}, "one pixel": {blank(1, 1), 0}, "tiny": {imagetest.Scene(1, 7, 7), 0},
		"a line": {imagetest.Scene(1, 5000, 2), 0}, "bricks": {bricks, mostFeatures / 3},
	} {
		s := newSample(t, imagetest.PNG(c.img))
		if got := s.features().Len(); got > c.most {
			t.Errorf("%s has %d features, want at most %d", name, got, c.most)
		}
		c, _ := NewRasterQuery(s.raster, true).Candidate(ExtractRaster(s.raster))
		c.Prove(s.raster)
		if _, ok := match(s, jpeg(t, photos()[0])); ok {
			t.Errorf("%s matches a photo", name)
		}
	}
}

// inIntegers returns a part of a picture that is drawn the same on every CPU, and by
// every version of the decoders. Its sides are multiples of the raster's.
func inIntegers(part image.Rectangle) sample {
	width, height := part.Dx(), part.Dy()
	picture := &raster.Picture{Width: width, Height: height, Y: make([]uint8, width*height), Facts: raster.Facts{Width: width, Height: height}}
	for i, state := 0, uint32(1); i < 400; i++ {
		state = state*1664525 + 1013904223
		x, y, radius := int(state>>8)%288-part.Min.X, int(state>>17)%192-part.Min.Y, 4+60/(1+i/12)
		for at := range picture.Y {
			if dx, dy := at%width-x, at/width-y; dx*dx+2*dy*dy+dx*dy < radius*radius {
				picture.Y[at] = uint8(state>>25) + uint8(dx+dy+128)/2
			}
		}
	}
	var sums [side * side]int
	for at, level := range picture.Y {
		sums[at/width*side/height*side+at%width*side/width] += int(level)
	}
	r := &raster.Raster{Facts: picture.Facts}
	for i, sum := range sums {
		r.Y[i] = uint8(sum * len(sums) / len(picture.Y))
	}
	return sample{r, func() *Features { return Extract(picture) }, func() *Query { return NewQuery(picture, true) }}
}

func TestResultsAreTheSameBitsEverywhere(t *testing.T) {
	whole, crop := inIntegers(image.Rect(0, 0, 288, 192)), inIntegers(image.Rect(70, 31, 262, 127))
	sum := sha256.New()
	sum.Write(whole.features().Append(ExtractRaster(crop.raster).Append(nil)))
	for _, pair := range [][2]sample{{crop, whole}, {whole, crop}} {
		m, ok := match(pair[0], pair[1])
		if !ok {
			t.Fatal("no match")
		}
		sum.Write(fmt.Appendf(nil, "%x %x %x", m.Share, m.Query, m.Stored))
	}
	const want = "c63bcf56e6318773"
	if got := fmt.Sprintf("%x", sum.Sum(nil)[:8]); got != want {
		t.Errorf("the digest is %s, want %s; if features were meant to change, raise Version", got, want)
	}
}

func FuzzDecodeFeatures(f *testing.F) {
	s := jpeg(f, photos()[0])
	record, q := s.features().Append(nil), s.query()
	if !reflect.DeepEqual(must(DecodeFeatures(record)), s.features()) {
		f.Fatal("features do not survive their encoding")
	}
	for _, seed := range [][]byte{record, record[:headerSize+9*featureSize], record[:len(record)-1], {Version, 0, 0, 0, 0}, {Version + 1}, nil} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		features, err := DecodeFeatures(record)
		if errors.Is(err, ErrMalformed) || errors.Is(err, ErrVersion) {
			return
		}
		if !bytes.Equal(features.Append(nil), record) {
			t.Fatal("the features encode to other bytes")
		}
		for _, c := range new(Lists).Apply([]Image{{1, features}}, nil).Search(q) {
			c.Prove(s.raster)
		}
	})
}

func BenchmarkSteps(b *testing.B) {
	file := imagetest.JPEG(imagetest.Leaves(1, 500, 375), 90)
	whole, crop := newSample(b, file), jpeg(b, imagetest.Crop(imagetest.Leaves(1, 500, 375), 0.1, 0.2, 0.7, 0.8))
	stored, query := decode(b, file, StoredView(500, 375)), decode(b, file, QueryView(500, 375))
	candidate, _ := crop.query().Candidate(whole.features())
	for name, step := range map[string]func(){
		"Extract":            func() { Extract(stored) },
		"decode for Extract": func() { decode(b, file, StoredView(500, 375)) },
		"ExtractRaster":      func() { ExtractRaster(whole.raster) },
		"NewQuery":           func() { NewQuery(query, false) },
		"Prove":              func() { candidate.Prove(whole.raster) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
