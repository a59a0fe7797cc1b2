package axial

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

// A vector is an image in training. Single precision halves the time and the
// memory, and no answer depends on the exact basis.
type vector []float32

var blas32 gonum.Implementation

func (x vector) dot(y vector) float32 { return blas32.Sdot(len(x), x, 1, y, 1) }

func (x vector) addScaled(a float32, y vector) { blas32.Saxpy(len(x), a, y, 1, x, 1) }

func (x vector) scale(a float32) { blas32.Sscal(len(x), a, x, 1) }

// coincident is the squared distance under which two vectors of about unit
// length differ by rounding alone.
const coincident = 1e-5

// A cluster is a set of images, and is never empty.
type cluster struct {
	centroid   vector
	members    []vector
	distortion float64 // the sum of the members' squared distances
}

func newCluster(members []vector) cluster {
	c := cluster{centroid: make(vector, len(members[0])), members: members}
	for _, x := range members {
		c.centroid.addScaled(1, x)
	}
	c.centroid.scale(1 / float32(len(members)))
	// The members have unit length.
	c.distortion = float64(len(members)) * max(1-float64(c.centroid.dot(c.centroid)), 0)
	return c
}

// centroids lists those of the largest clusters first.
func centroids(clusters []cluster) []vector {
	slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(len(b.members), len(a.members)) })
	out := make([]vector, len(clusters))
	for i, c := range clusters {
		out[i] = c.centroid
	}
	return out
}

// refine clusters the sample around representatives until the clusters are
// stable (equations 2 to 5). It returns fewer clusters than representatives only
// if the sample has too few distinct images.
func (t *trainer) refine(representatives []vector) ([]cluster, error) {
	const maxRounds, usualRounds = 100, 8
	var clusters []cluster
	old := math.Inf(1)
	for round := range maxRounds {
		groups, err := t.assign(representatives)
		if err != nil {
			return nil, err
		}
		clusters = clusters[:0]
		distortion := 0.0
		for _, members := range groups {
			if len(members) > 0 {
				c := newCluster(members)
				clusters, distortion = append(clusters, c), distortion+c.distortion
			}
		}
		if err := t.step(round+1, round+1+usualRounds); err != nil {
			return nil, err
		}
		if round > 0 && math.Abs(old-distortion) <= t.Tolerance*old {
			break
		}
		old, representatives = distortion, centroids(clusters)
	}
	return clusters, nil
}

// assign groups the sample by nearest representative (equation 2). One that is
// nearest to no image takes over the image that is worst served.
func (t *trainer) assign(representatives []vector) ([][]vector, error) {
	squares := make([]float32, len(representatives))
	for j, r := range representatives {
		squares[j] = r.dot(r)
	}
	nearest, distances := make([]int, len(t.sample)), make([]float32, len(t.sample))
	sizes := make([]int, len(representatives))
	for i, x := range t.sample {
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
		distances[i] = math.MaxFloat32
		for j, r := range representatives {
			if d := 1 + squares[j] - 2*x.dot(r); d < distances[i] {
				nearest[i], distances[i] = j, d
			}
		}
		sizes[nearest[i]]++
	}
	for j := range sizes {
		if sizes[j] > 0 {
			continue
		}
		worst := t.sample[slices.Index(distances, slices.Max(distances))]
		for i, x := range t.sample {
			if d := 2 - 2*x.dot(worst); d+coincident < distances[i] {
				nearest[i], distances[i] = j, d
			}
		}
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
	}
	groups := make([][]vector, len(representatives))
	for i, j := range nearest {
		groups[j] = append(groups[j], t.sample[i])
	}
	return groups, nil
}

func (t *trainer) random() ([]vector, error) {
	t.stage(percent)
	clusters, err := t.refine(t.sample[:min(t.Size, len(t.sample))])
	return centroids(clusters), err
}

// splitting splits the most distorted clusters first, and leaves tight ones whole.
func (t *trainer) splitting() ([]vector, error) {
	clusters := []cluster{newCluster(t.sample)}
	for before := 0; before < len(clusters) && len(clusters) < t.Size; {
		before = len(clusters)
		slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(b.distortion, a.distortion) })
		mean := 0.0
		for _, c := range clusters {
			mean += c.distortion / float64(before)
		}
		var representatives []vector
		for i, c := range clusters {
			representatives = append(representatives, c.centroid)
			if before+i < t.Size && c.distortion >= mean/2 {
				// Nudged towards a member, the twin divides the cluster along a
				// direction in which it is spread.
				twin := slices.Clone(c.centroid)
				twin.scale(0.99)
				twin.addScaled(0.01, c.members[t.rng.IntN(len(c.members))])
				representatives = append(representatives, twin)
			}
		}
		t.stage(percent * len(representatives) / t.Size)
		var err error
		if clusters, err = t.refine(representatives); err != nil {
			return nil, err
		}
	}
	return centroids(clusters), nil
}
