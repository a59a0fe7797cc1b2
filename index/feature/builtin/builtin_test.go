package builtin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func decode(t testing.TB, file []byte) *raster.Raster {
	t.Helper()
	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// values splits what Extract returns by feature.
func values(r *raster.Raster) map[string][]byte {
	rest, split := Extract(r), map[string][]byte{}
	for _, f := range All() {
		split[f.Name()], rest = rest[:f.Size()], rest[f.Size():]
	}
	return split
}

func valuesOf(t testing.TB, img image.Image) map[string][]byte {
	t.Helper()
	return values(decode(t, imagetest.PNG(img)))
}

func distance(name string, a, b map[string][]byte) float32 {
	d := []float32{-1}
	for _, f := range All() {
		if f.Name() == name {
			f.Distances(d, a[name], b[name], nil)
		}
	}
	return d[0]
}

// synthetic builds a raster of blocks and noise from integers alone, so that it
// depends on no decoder. Odd seeds are transparent.
func synthetic(seed uint64) *raster.Raster {
	rng := rand.New(rand.NewPCG(seed, 0))
	r := &raster.Raster{Facts: raster.Facts{
		Width: 1 + rng.IntN(900), Height: 1 + rng.IntN(900), Colours: 1 + rng.IntN(900), Shades: 1 + rng.IntN(244),
	}}
	fill := func(plane []uint8, side int) {
		blocks, noise := 1+rng.IntN(9), 1<<rng.IntN(9)
		levels := make([]int, blocks*blocks)
		for i := range levels {
			levels[i] = rng.IntN(256)
		}
		for i := range plane {
			plane[i] = clamp(levels[i/side*blocks/side*blocks+i%side*blocks/side] + rng.IntN(noise) - noise/2)
		}
	}
	fill(r.Y[:], full)
	fill(r.Cb[:], half)
	fill(r.Cr[:], half)
	if seed%2 == 1 {
		r.Alpha = new([full * full]uint8)
		fill(r.Alpha[:], full)
		for i, a := range r.Alpha {
			r.Y[i] = min(r.Y[i], a)
		}
	}
	return r
}

// columns returns the values of n synthetic rasters, end to end, by feature.
func columns(n int) map[string][]byte {
	all := map[string][]byte{}
	for seed := range uint64(n) {
		for name, value := range values(synthetic(seed)) {
			all[name] = append(all[name], value...)
		}
	}
	return all
}

func TestCatalogue(t *testing.T) {
	size, seen := 0, map[string]bool{}
	for _, f := range All() {
		name := f.Name()
		if seen[name] || !regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`).MatchString(name) || Description(name) == "" {
			t.Errorf("%q is repeated, badly named or not described", name)
		}
		seen[name], size = true, size+f.Size()
		point := f.OrientationPoint()
		if len(point) != f.Size() || len(f.Elements(point)) != f.Size() {
			t.Errorf("%s: its orientation point or elements have the wrong length", name)
		}
		if f.Size() > 1 && hex.EncodeToString(point) != orientationPoints[name] {
			t.Errorf("%s: its orientation point is missing or mistyped", name)
		}
	}
	if got := len(Extract(new(raster.Raster))); len(seen) < 15 || size > 512 || got != size {
		t.Errorf("%d features have %d bytes, and Extract returns %d", len(seen), size, got)
	}
	for name, weight := range LooksLike() {
		if !seen[name] || weight <= 0 {
			t.Errorf("the default model gives %q weight %v", name, weight)
		}
	}
	if Description("nothing") != "" {
		t.Error("an unknown name has a description")
	}
}

// Stores keep values and counts of distances. If this test fails after a
// deliberate change, train subject again and raise Version.
func TestSameOnEveryCPU(t *testing.T) {
	const n = 61
	all, digest, distances := columns(n), sha256.New(), make([]float32, n)
	for _, f := range All() {
		column := all[f.Name()]
		digest.Write(column)
		for _, query := range [][]byte{f.OrientationPoint(), column[:f.Size()]} {
			f.Distances(distances, query, column, nil)
			if err := binary.Write(digest, binary.LittleEndian, distances); err != nil {
				t.Fatal(err)
			}
		}
	}
	const want = "2 4e413743d03d0a173dfb9b9b2a86b5f59a4660af00ab6ee300e47b15dfef9e62"
	if got := fmt.Sprintf("%d %x", Version, digest.Sum(nil)); got != want {
		t.Errorf("version and digest are %s, want %s", got, want)
	}
}

func TestDistancesKeepTheirContract(t *testing.T) {
	const n = 21
	all, rows := columns(n), []uint16{20, 0, 7, 7, 13}
	for _, f := range All() {
		column := all[f.Name()]
		var d [n][n]float32
		for i := range d {
			query := column[i*f.Size():][:f.Size()]
			f.Distances(d[i][:], query, column, nil)
			var listed [5]float32
			f.Distances(listed[:], query, column, rows)
			for j, row := range rows {
				if listed[j] != d[i][row] {
					t.Fatalf("%s: row %d is at %v when listed, and %v otherwise", f.Name(), row, listed[j], d[i][row])
				}
			}
		}
		for i := range d {
			for j, v := range d[i] {
				if v < 0 || v > 1 || v != d[j][i] || i == j && v != 0 {
					t.Fatalf("%s: from %d to %d is %v, and back is %v", f.Name(), i, j, v, d[j][i])
				}
			}
		}
		dst := d[0][:]
		if testing.AllocsPerRun(5, func() { f.Distances(dst, column[:f.Size()], column, nil) }) != 0 {
			t.Errorf("%s: Distances allocates", f.Name())
		}
	}
}

func TestExtractKeepsNothingBetweenCalls(t *testing.T) {
	first := Extract(synthetic(2))
	want := slices.Clone(first)
	var wg sync.WaitGroup
	for seed := range uint64(8) {
		wg.Go(func() {
			Extract(synthetic(seed))
			if !bytes.Equal(Extract(synthetic(2)), want) {
				t.Errorf("values differ after raster %d", seed)
			}
		})
	}
	wg.Wait()
	if !bytes.Equal(first, want) {
		t.Error("a later call changed an earlier result")
	}
}

func TestExtremeShapes(t *testing.T) {
	r := synthetic(4)
	r.Width, r.Height = 1<<20, 1
	wide := values(r)
	r.Width, r.Height = 1, 1<<20
	if d := distance("aspect", wide, values(r)); d != 1 {
		t.Errorf("the widest and tallest pictures are at aspect distance %v", d)
	}
}

func TestCopiesAreNear(t *testing.T) {
	for seed := range uint64(6) {
		img := imagetest.Scene(seed, 480, 360)
		original := valuesOf(t, img)
		copied := values(decode(t, imagetest.JPEG(imagetest.Resize(img, 320, 240), 85)))
		for name := range original {
			if d := distance(name, original, copied); d < 0 || d > 0.15 {
				t.Errorf("scene %d: a smaller JPEG is at %s distance %.3f", seed, name, d)
			}
		}
	}
}

func TestTransparencyIsWhiteUnlessThatHidesThePicture(t *testing.T) {
	for _, c := range []struct{ ink, background color.RGBA }{{red, white}, {black, white}, {white, black}} {
		logo := paint(disc(0.4, 0.5, 0.3), c.ink, color.RGBA{})
		transparent, flattened := valuesOf(t, logo), valuesOf(t, imagetest.Flatten(logo, c.background))
		for name := range transparent {
			// The counts are the raster's, which always has white behind.
			if c.background == black && (name == "colours" || name == "shades") {
				continue
			}
			if d := distance(name, transparent, flattened); d > 0.03 {
				t.Errorf("%v on nothing and on %v are at %s distance %.3f", c.ink, c.background, name, d)
			}
		}
	}
}

// BenchmarkExtract has a costly picture: transparent, with edges everywhere.
func BenchmarkExtract(b *testing.B) {
	r := decode(b, imagetest.PNG(paint(chequers(19), red, color.RGBA{B: 200, A: 200})))
	b.ReportAllocs()
	for b.Loop() {
		Extract(r)
	}
}
