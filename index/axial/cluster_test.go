package axial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sampled(t *testing.T, n int) *trainer {
	t.Helper()
	tr := &trainer{Training: Training{Size: MinSize, Tolerance: 1e-12}, ctx: t.Context(), rng: rand.New(rand.NewPCG(uint64(n), 0))}
	images := make([][]float64, n)
	for i := range images {
		for range 16 {
			images[i] = append(images[i], tr.rng.NormFloat64())
		}
	}
	if err := tr.draw(images); err != nil {
		t.Fatal(err)
	}
	return tr
}

func distortion(clusters ...cluster) (sum float64) {
	for _, c := range clusters {
		for _, x := range c.members {
			sum += squaredDistance(x, c.centroid)
		}
	}
	return sum
}

func squaredDistance(x, y vector) (sum float64) {
	for i := range x {
		sum += float64(x[i]-y[i]) * float64(x[i]-y[i])
	}
	return sum
}

func TestSampleIsBounded(t *testing.T) {
	if n := len(sampled(t, MaxSample+100).sample); n != MaxSample {
		t.Errorf("sampled %d images", n)
	}
}

// At the end of refinement each image is nearest to its own centroid, even if
// most clusters began empty.
func TestRefinementIsStable(t *testing.T) {
	tr := sampled(t, 300)
	clusters, err := tr.refine(slices.Repeat(tr.sample[:2], 8))
	if err != nil || len(clusters) != 16 {
		t.Fatalf("%d clusters, %v", len(clusters), err)
	}
	for _, c := range clusters {
		if want := distortion(c); math.Abs(c.distortion-want) > 1e-4 {
			t.Errorf("distortion %v, want %v", c.distortion, want)
		}
		for _, x := range c.members {
			for _, other := range clusters {
				if squaredDistance(x, other.centroid) < squaredDistance(x, c.centroid)-1e-6 {
					t.Fatal("an image is nearer to another cluster")
				}
			}
		}
	}
}

// The chain of neighbours merges what a search of all pairs at each step does.
func TestMergingEqualsTheCubicMethod(t *testing.T) {
	tr := sampled(t, 50)
	var start []cluster
	for members := range slices.Chunk(tr.sample[:40], 1) {
		start = append(start, newCluster(members))
	}
	start = append(start, newCluster(tr.sample[40:43]), newCluster(tr.sample[43:]))
	want := slices.Clone(start)
	for len(want) > 1 {
		var a, b int
		least := math.Inf(1)
		for i := range want {
			for j := range i {
				both := newCluster(slices.Concat(want[i].members, want[j].members))
				if cost := distortion(both) - distortion(want[i], want[j]); cost < least {
					a, b, least = j, i, cost
				}
			}
		}
		want[a] = newCluster(slices.Concat(want[a].members, want[b].members))
		want = slices.Delete(want, b, b+1)

		got, err := tr.merge(start, len(want))
		if err != nil || len(got) != len(want) || math.Abs(distortion(got...)-distortion(want...)) > 1e-4 {
			t.Fatalf("%d clusters of distortion %v, want %d of %v: %v", len(got), distortion(got...), len(want), distortion(want...), err)
		}
	}
}
