package index_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

// signature mixes a few basis images with noise, in any proportion: from pure
// noise to one image alone, whose coefficient is clamped.
func signature(rng *rand.Rand, images [][]float64) (s feature.Signature) {
	var x [len(s)]float64
	noise, peak := math.Pow(rng.Float64(), 4), 0.0
	for range 1 + rng.IntN(8) {
		weight := rng.NormFloat64()
		for i, v := range images[rng.IntN(len(images))] {
			x[i] += weight * v
		}
	}
	for i := range x {
		x[i] += noise * rng.NormFloat64() / 4
		peak = max(peak, math.Abs(x[i]))
	}
	for i, v := range x {
		s[i] = int8(math.Round(127 * v / peak))
	}
	return s
}

func bases(t *testing.T, rng *rand.Rand) []*index.Basis {
	all := []*index.Basis{index.Fixed()}
	for _, size := range []int{1, 18, 127, 256} {
		images := make([][]float64, size)
		for i := range images {
			s := signature(rng, index.Fixed().Images())
			images[i] = index.Floats(&s)
		}
		b, err := axial.NewBasis(images)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, &index.Basis{Basis: b})
	}
	return all
}

func image(id uint64, basis *index.Basis, signatures ...feature.Signature) index.Image {
	return index.Image{ID: id, Signatures: signatures, Basis: basis, Coefficients: basis.Coefficients(signatures)}
}

func TestPairsAtTheThreshold(t *testing.T) {
	t.Log("kernel:", index.Kernel())
	rng := rand.New(rand.NewPCG(1, 1))
	for _, basis := range bases(t, rng) {
		for trial := range 600 {
			images := basis.Images()[:min(1+trial%20, basis.Size())]
			row, probe := signature(rng, images), feature.Probe{Signature: signature(rng, images)}
			if trial%7 == 0 {
				probe.Signature = row
			}
			c := new(index.Columns).Apply(slices.Values([]index.Image{image(1, basis, row)}), nil)
			probe.MinCorrelation = feature.Correlation(&row, &probe.Signature)
			if len(c.Search([]feature.Probe{probe})) != 1 || len(c.Search(slices.Repeat([]feature.Probe{probe}, 3))) != 1 { // which may be small
				t.Fatalf("size %d, trial %d: missed a pair at %v", basis.Size(), trial, probe.MinCorrelation)
			}
			probe.MinCorrelation = math.Nextafter(probe.MinCorrelation, 2)
			if len(c.Search([]feature.Probe{probe})) != 0 {
				t.Fatalf("size %d, trial %d: found a pair below %v", basis.Size(), trial, probe.MinCorrelation)
			}
		}
	}
}

func TestTheBoundPrunes(t *testing.T) {
	rng, basis := rand.New(rand.NewPCG(2, 2)), index.Fixed()
	waves := basis.Images()
	var images []index.Image
	for id := range uint64(2000) {
		images = append(images, image(id+1, basis, signature(rng, waves)))
	}
	probe := feature.Probe{Signature: images[0].Signatures[0], MinCorrelation: 0.99}
	if n := new(index.Columns).Apply(slices.Values(images), nil).FalseAlarms([]feature.Probe{probe}); n > 200 {
		t.Errorf("%d of 2000 rows survive", n)
	}
}

// Every version, old ones and branches from them included, must go on giving
// the brute-force answer while later ones are made.
func TestVersionsEqualBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	all, waves := bases(t, rng)[:3], index.Fixed().Images()
	var pool []feature.Signature
	for range 300 {
		pool = append(pool, signature(rng, waves[:24]))
	}
	coefficients := map[*index.Basis][]int8{}
	for _, b := range all {
		coefficients[b] = b.Coefficients(pool)
	}
	type version struct {
		columns *index.Columns
		model   map[uint64][]feature.Signature
	}
	versions := []version{{new(index.Columns), map[uint64][]feature.Signature{}}}
	basis, id, steps := all[0], uint64(0), 70
	if testing.Short() {
		steps = 20
	}
	for step := range steps {
		from := versions[max(0, len(versions)-1-rng.IntN(8)/6)]
		model := maps.Clone(from.model)
		var added []index.Image
		for range rng.IntN([]int{3, 100, 1500}[step%3]) {
			id += 1 + rng.Uint64N(2)
			at, n := rng.IntN(len(pool)-3), 1+rng.IntN(3)
			model[id] = pool[at : at+n]
			added = append(added, index.Image{ID: id, Signatures: model[id], Basis: basis,
				Coefficients: coefficients[basis][at*basis.Width() : (at+n)*basis.Width()]})
		}
		var removed []uint64
		for at, n := rng.Uint64N(id+1), rng.IntN([]int{2, 50, 2, 2500}[step%4]); n > 0; n-- {
			at += 1 + rng.Uint64N(1+uint64(step%3))
			removed = append(removed, at)
			delete(model, at)
		}
		columns := from.columns.Apply(slices.Values(added), removed)
		if step%16 == 15 {
			basis = all[rng.IntN(len(all))]
			columns = columns.Rebase(basis, rng.Uint64N(2*id))
		}
		versions = append(versions, version{columns, model})

		for _, v := range []version{versions[len(versions)-1], versions[rng.IntN(len(versions))]} {
			probes := make([]feature.Probe, 1+rng.IntN(6))
			for i := range probes {
				probes[i] = feature.Probe{Signature: pool[rng.IntN(len(pool))], MinCorrelation: 1 - 2*math.Pow(rng.Float64(), 4)}
			}
			var want []uint64
			for _, id := range slices.Sorted(maps.Keys(v.model)) {
				if index.Passes(probes, v.model[id]) {
					want = append(want, id)
				}
			}
			if got := v.columns.Search(probes); !slices.Equal(got, want) {
				t.Fatalf("step %d: found %d images, want %d", step, len(got), len(want))
			}
		}
	}
	last, got := versions[len(versions)-1], map[uint64][]feature.Signature{}
	for img := range last.columns.All() {
		got[img.ID] = img.Signatures
		if !slices.Equal(img.Coefficients, img.Basis.Coefficients(img.Signatures)) {
			t.Fatalf("image %d has the wrong coefficients", img.ID)
		}
	}
	if !reflect.DeepEqual(got, last.model) {
		t.Errorf("All yields %d images, want %d", len(got), len(last.model))
	}
}
