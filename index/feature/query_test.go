package feature_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// checkContract checks all that Compare and Probes promise about two pictures,
// and returns how the first matches the second.
func checkContract(t *testing.T, a, b *raster.Raster, anyOrientation bool) feature.Match {
	t.Helper()
	var matches [2]feature.Match
	for i, pair := range [2][2]*raster.Raster{{a, b}, {b, a}} {
		query, stored := feature.NewQuery(pair[0], anyOrientation), pair[1]
		m, ok := query.Compare(stored, 1)
		if !ok || !(m.Distance >= 0 && m.Distance <= 1) {
			t.Fatalf("at threshold 1: got %+v, %v", m, ok)
		}
		rows := feature.Signatures(stored)
		for _, threshold := range []float64{m.Distance, math.Nextafter(m.Distance, 0), feature.Same, feature.Edited} {
			got, ok := query.Compare(stored, threshold)
			if ok != (m.Distance <= threshold) || ok && got != m {
				t.Fatalf("at threshold %v: got %+v, %v, but at 1 %+v", threshold, got, ok, m)
			}
			if ok && !index.Passes(query.Probes(threshold), rows) {
				t.Fatalf("at threshold %v no probe finds %+v", threshold, m)
			}
		}
		matches[i] = m
	}
	if matches[0].Distance != matches[1].Distance {
		t.Fatalf("not symmetric: %+v", matches)
	}
	return matches[0]
}

// variant makes a raster in integers alone, so it is the same on every CPU.
// The seed picks a pattern, and rng picks its size, crop, tone, noise, border
// and alpha.
func variant(seed uint64, rng *rand.Rand) *raster.Raster {
	var blobs [60][4]int
	pattern := rand.New(rand.NewPCG(seed, 2))
	for i := range blobs {
		blobs[i] = [4]int{pattern.IntN(1000), pattern.IntN(1000), 30 + pattern.IntN(400/(1+i/6)), pattern.IntN(256)}
	}
	sometimes := func(n int) int { return rng.IntN(n) * (rng.IntN(3) / 2) }
	left, top, right, bottom := sometimes(200), sometimes(200), 1000-sometimes(200), 1000-sometimes(200)
	gain, noise, border := 256-sometimes(257), 1+sometimes(8), sometimes(20)
	at := func(x, y int) int {
		if x < border || x >= raster.Side-border {
			return 0
		}
		x, y = left+(x-border)*(right-left)/(raster.Side-2*border), top+y*(bottom-top)/raster.Side
		v := 128
		switch seed % 8 {
		case 0: // constant
		case 1:
			v = x / 150 % 2 * 255
		case 2:
			v = (x/10 + y/10) % 2 * 255
		default:
			for _, b := range blobs {
				if (x-b[0])*(x-b[0])+(y-b[1])*(y-b[1]) < b[2]*b[2] {
					v = b[3]
				}
			}
		}
		return min(v*gain/256+rng.IntN(noise), 255)
	}

	size := 1 + rng.IntN(1+sometimes(2000))
	r := &raster.Raster{Facts: raster.Facts{Width: size, Height: size, Frames: 1}}
	if rng.IntN(5) == 0 {
		r.Alpha = new([raster.Side * raster.Side]uint8)
	}
	for i := range r.Y {
		r.Y[i] = uint8(at(i%raster.Side, i/raster.Side))
		if r.Alpha != nil && r.Y[i] > 40 {
			r.Alpha[i] = 255
		}
	}
	for i := range r.Cb {
		v := r.Y[i/raster.ChromaSide*2*raster.Side+i%raster.ChromaSide*2]
		r.Cb[i], r.Cr[i] = 96+v/4, 160-v/4
	}
	return r
}

// variants returns two pictures, usually of one pattern.
func variants(seed uint64) (a, b *raster.Raster) {
	rng := rand.New(rand.NewPCG(seed, 3))
	return variant(seed, rng), variant(seed+uint64(rng.IntN(4)/3*rng.IntN(8)), rng)
}

func TestContract(t *testing.T) {
	seeds := uint64(200)
	if testing.Short() {
		seeds = 12
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a, b := variants(seed)
			checkContract(t, a, b, seed%11 == 0)
			twin := *a
			if m, ok := feature.NewQuery(a, seed%2 == 0).Compare(&twin, 0); !ok || m.Distance != 0 || m.Orientation != 0 {
				t.Errorf("with itself: got %+v, %v", m, ok)
			}
			for _, s := range feature.WithoutGrain(feature.Signatures(a)) {
				if s == (feature.Signature{}) || slices.Contains(s[:], -128) {
					t.Errorf("signature %v", s)
				}
			}
		})
	}
}

// FuzzContract tiles planes with arbitrary bytes, as no decoder would.
func FuzzContract(f *testing.F) {
	f.Add([]byte{0}, []byte{255}, uint16(0), uint16(0), false)
	f.Add([]byte{0, 255, 3}, []byte{9, 0, 0, 0, 200}, uint16(1), uint16(65535), true)
	f.Fuzz(func(t *testing.T, one, other []byte, width, height uint16, transparent bool) {
		tiled := func(tile []byte) *raster.Raster {
			r := &raster.Raster{Facts: raster.Facts{Width: int(width), Height: int(height)}}
			for _, plane := range [][]uint8{r.Y[:], r.Cb[:], r.Cr[:]} {
				for i := 0; i < len(plane) && len(tile) > 0; i++ {
					plane[i] = tile[i/(1+int(tile[0]))%len(tile)]
				}
			}
			if transparent {
				r.Alpha = &r.Y
			}
			return r
		}
		checkContract(t, tiled(one), tiled(other), false)
	})
}

// A store outlives the CPU that wrote it. If this digest changes on purpose,
// so must Version.
func TestResultsAreTheSameOnEveryCPU(t *testing.T) {
	const version, want = 2, "927be2912c854a36"
	var results []byte
	for seed := range uint64(32) {
		a, b := variants(seed)
		query := feature.NewQuery(a, seed == 5)
		m, _ := query.Compare(b, 1)
		results = fmt.Append(results, feature.Signatures(b), m, query.Layers(b, m.Orientation))
		for _, probe := range slices.Concat(query.Probes(0.03), query.Probes(feature.Edited)) {
			results = fmt.Append(results, probe.Signature, probe.MinCorrelation, probe.Screen.Admits(feature.Signatures(b)))
		}
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(results))[:16]; got != want || feature.Version != version {
		t.Errorf("version %d has digest %s; want version %d with %s", feature.Version, got, version, want)
	}
}

func TestProbesAreFew(t *testing.T) {
	photo := lossless(t, imagetest.Scene(1, 320, 240))
	if probes := feature.NewQuery(photo, false).Probes(feature.Same); len(probes) != 1 || probes[0].MinCorrelation < 0.74 {
		t.Errorf("at Same: %v", probes)
	}
	if rows := feature.Signatures(photo); len(rows) != 1 {
		t.Errorf("a photo has %d rows", len(rows))
	}
	most := lossless(t, arms(blue, gold))
	if probes := feature.NewQuery(most, false).Probes(feature.Edited); len(probes) > 64 {
		t.Errorf("at Edited: %d probes", len(probes))
	}
}

func TestQueryIsSafeForConcurrentUse(t *testing.T) {
	a, b := variants(3)
	want, _ := feature.NewQuery(a, false).Compare(b, 1)
	query := feature.NewQuery(a, false)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			query.Probes(feature.Edited)
			if got, _ := query.Compare(b, 1); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
	group.Wait()
}

// A search of the columns applies each probe's screen as Passes does, whatever rows an
// image has and wherever they fall among the tiles.
func TestColumnsScreenAsPassesDoes(t *testing.T) {
	var rasters []*raster.Raster
	for seed := range uint64(6) {
		shirt := imagetest.Shirt(seed)
		rasters = append(rasters, lossless(t, shirt), decode(t, imagetest.Repost().Apply(shirt, seed)))
	}
	rasters = append(rasters, lossless(t, imagetest.Icon(1, 96, white)), lossless(t, imagetest.Scene(1, 96, 96)))
	var images []index.Image
	for i := range 10 * len(rasters) {
		rows := feature.Signatures(rasters[i%len(rasters)])
		images = append(images, index.Image{ID: uint64(i), Signatures: rows, Basis: index.Fixed(), Coefficients: index.Fixed().Coefficients(rows)})
	}
	columns := new(index.Columns).Apply(slices.Values(images), nil)
	for _, threshold := range []float64{0, feature.Same, feature.Edited, 0.9, 1} {
		var queries [][]feature.Probe
		for _, i := range []int{0, 1, len(rasters) - 2, len(rasters) - 1} {
			queries = append(queries, feature.NewQuery(rasters[i], i == 1).Probes(threshold))
		}
		for q, got := range columns.SearchEach(t.Context(), queries...) {
			var want []uint64
			for _, img := range images {
				if index.Passes(queries[q], img.Signatures) {
					want = append(want, img.ID)
				}
			}
			if !slices.Equal(got, want) || len(want) < 10 {
				t.Errorf("query %d at %v: got %v, want %v", q, threshold, got, want)
			}
		}
	}
}
