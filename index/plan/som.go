package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The self-organising map is the paper's: hexagonal, of 8 columns and 6 rows.
const (
	mapColumns, mapRows = 8, 6
	mapEpochs           = 8
	mapExamples         = 128 // witnesses that describe an element

	// Elements this far apart on the map count as unrelated.
	unrelated = 3.0
)

// apart is the distance between two nodes, where neighbours are 1 apart.
func apart(a, b int) float64 {
	x := func(node int) float64 { return float64(node%mapColumns) + float64(node/mapColumns%2)/2 }
	return math.Hypot(x(a)-x(b), float64(a/mapColumns-b/mapColumns)*math.Sqrt(3)/2)
}

// organise trains a map by the batch rule, and returns the node of each point.
func organise(points [][]float64) []int {
	rng, nodes := rand.New(rand.NewPCG(1, 1)), make([][]float64, mapColumns*mapRows)
	for i := range nodes {
		nodes[i] = slices.Clone(points[rng.IntN(len(points))])
	}
	places, sums := make([]int, len(points)), make([][]float64, len(nodes))
	for epoch := 0; ; epoch++ {
		counts, squares := make([]float64, len(nodes)), make([]float64, len(nodes))
		for i, node := range nodes {
			sums[i], squares[i] = make([]float64, len(node)), floats.Dot(node, node)
		}
		for p, point := range points {
			best := math.Inf(1)
			for i, node := range nodes {
				if d := squares[i] - 2*floats.Dot(point, node); d < best {
					best, places[p] = d, i
				}
			}
			floats.Add(sums[places[p]], point)
			counts[places[p]]++
		}
		if epoch == mapEpochs {
			return places
		}
		radius := 3 * math.Pow(0.2, float64(epoch)/(mapEpochs-1))
		for i, node := range nodes {
			clear(node)
			total := math.SmallestNonzeroFloat64
			for j := range nodes {
				pull := math.Exp(-apart(i, j) * apart(i, j) / (2 * radius * radius))
				floats.AddScaled(node, pull, sums[j])
				total += pull * counts[j]
			}
			for k := range node {
				node[k] /= total
			}
		}
	}
}

// relationships says of each two features, from 0 to 1, how alike their
// elements vary. An element is a point whose coordinates are its standardised
// values in the witnesses.
func (t *Tally) relationships() [][]float64 {
	examples := t.Witnesses[:min(len(t.Witnesses), mapExamples)]
	related := make([][]float64, len(t.Features))
	for i := range related {
		related[i] = make([]float64, len(t.Features))
	}
	if len(examples) < 2 {
		return related
	}
	var points [][]float64
	starts := []int{0}
	for i, f := range t.Features {
		for w, m := range examples {
			for e, v := range f.Elements(m.Values[i]) {
				if w == 0 {
					points = append(points, make([]float64, len(examples)))
				}
				points[starts[i]+e][w] = v
			}
		}
		starts = append(starts, len(points))
	}
	for _, point := range points {
		mean, deviation := stat.MeanStdDev(point, nil)
		floats.AddConst(-mean, point)
		floats.Scale(1/max(deviation, 1e-12), point)
	}
	places := organise(points)
	for i := range related {
		for j := range i + 1 {
			related[i][j] = relationship(places[starts[i]:starts[i+1]], places[starts[j]:starts[j+1]])
			related[j][i] = related[i][j]
		}
	}
	return related
}

// relationship is the paper's: for each element of the longer feature, the
// distance on the map to the nearest of the other, summed, standardised and
// limited.
func relationship(longer, shorter []int) float64 {
	if len(longer) < len(shorter) {
		longer, shorter = shorter, longer
	}
	var total float64
	for _, a := range longer {
		nearest := math.Inf(1)
		for _, b := range shorter {
			nearest = min(nearest, apart(a, b))
		}
		total += nearest
	}
	return max(0, 1-total/float64(len(longer))/unrelated)
}
