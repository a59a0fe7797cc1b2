package axial

import (
	"cmp"
	"slices"
)

// maxMerged is how many images start as clusters of their own. The cost of every
// pair takes 32 MB. The rest of the sample joins at the first refinement.
const maxMerged = 4096

// pairwise merges clusters and refines them. The paper refines after every
// merge, which is cubic; this refines at twice the final number, and at the end.
func (t *trainer) pairwise() ([]vector, error) {
	clusters := make([]cluster, min(len(t.sample), maxMerged))
	for i := range clusters {
		clusters[i] = cluster{centroid: t.sample[i], members: t.sample[i : i+1]}
	}
	for _, s := range []struct{ target, merged, refined int }{{2 * t.Size, 45, 80}, {t.Size, 82, percent}} {
		t.stage(s.merged)
		merged, err := t.merge(clusters, s.target)
		if err != nil {
			return nil, err
		}
		t.stage(s.refined)
		if clusters, err = t.refine(centroids(merged)); err != nil {
			return nil, err
		}
	}
	return centroids(clusters), nil
}

// A triangle holds a value for each pair of different indices.
type triangle []float32

func (t triangle) at(i, j int) *float32 {
	i, j = max(i, j), min(i, j)
	return &t[i*(i-1)/2+j]
}

// A merger moves one cluster into another, and adds cost to the distortion.
type merger struct {
	from, into int
	cost       float32
}

// merge joins the nearest two clusters until target are left. As is usual in
// pairwise nearest neighbour clustering, the nearest are those whose merger adds
// least to the distortion.
func (t *trainer) merge(clusters []cluster, target int) ([]cluster, error) {
	if len(clusters) <= target {
		return clusters, nil
	}
	mergers, err := t.mergers(clusters)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(mergers, func(a, b merger) int { return cmp.Compare(a.cost, b.cost) })
	into := map[int]int{}
	for _, m := range mergers[:len(clusters)-target] {
		into[m.from] = m.into
	}
	// A cluster only ever moves into an earlier one, so one pass finds each root.
	group := make([]int, len(clusters))
	var groups [][]vector
	for i, c := range clusters {
		if j, moved := into[i]; moved {
			group[i] = group[j]
		} else {
			group[i], groups = len(groups), append(groups, nil)
		}
		groups[group[i]] = append(groups[group[i]], c.members...)
	}
	merged := make([]cluster, len(groups))
	for i, members := range groups {
		merged[i] = newCluster(members)
	}
	return merged, nil
}

// mergers returns the mergers that leave one cluster, in no particular order.
//
// It follows a chain of nearest neighbours until two are each other's, and
// merges those. A merger brings no other cluster nearer, so the rest of the chain
// stays valid, and the time is quadratic whatever the images.
func (t *trainer) mergers(clusters []cluster) ([]merger, error) {
	n := len(clusters)
	costs, sizes, squares := make(triangle, n*(n-1)/2), make([]float32, n), make([]float32, n)
	live := make([]int, n)
	for i, c := range clusters {
		live[i], sizes[i], squares[i] = i, float32(len(c.members)), c.centroid.dot(c.centroid)
		for j, d := range clusters[:i] {
			distance := max(squares[i]+squares[j]-2*c.centroid.dot(d.centroid), 0)
			*costs.at(i, j) = distance * sizes[i] * sizes[j] / (sizes[i] + sizes[j])
		}
		if err := t.step(i*i/n, n); err != nil {
			return nil, err
		}
	}

	var mergers []merger
	var chain []int
	for len(live) > 1 {
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
		if len(chain) == 0 {
			chain = append(chain, live[0])
		}
		last, previous := chain[len(chain)-1], -1
		if len(chain) > 1 {
			previous = chain[len(chain)-2]
		}
		nearest := previous // which wins ties, so that the chain ends
		for _, k := range live {
			if k != last && (nearest < 0 || *costs.at(last, k) < *costs.at(last, nearest)) {
				nearest = k
			}
		}
		if nearest != previous {
			chain = append(chain, nearest)
			continue
		}
		chain = chain[:len(chain)-2]
		a, b := min(last, previous), max(last, previous)
		cost := *costs.at(a, b)
		mergers = append(mergers, merger{b, a, cost})
		live = slices.DeleteFunc(live, func(k int) bool { return k == b })
		for _, k := range live {
			if k != a {
				// The update of Lance and Williams, held to its bound against rounding.
				toA, toB := *costs.at(a, k), *costs.at(b, k)
				both := ((sizes[a]+sizes[k])*toA + (sizes[b]+sizes[k])*toB - sizes[k]*cost) / (sizes[a] + sizes[b] + sizes[k])
				*costs.at(a, k) = max(both, min(toA, toB))
			}
		}
		sizes[a] += sizes[b]
	}
	return mergers, nil
}
