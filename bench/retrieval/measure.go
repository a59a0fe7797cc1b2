package main

import (
	"math"
	"slices"
)

// meanAveragePrecision ranks each image's group, less the image itself, by the
// weighted distance.
func meanAveragePrecision(groups []group, weights []float64) float64 {
	sum, queries := 0.0, 0
	for _, g := range groups {
		n := len(g.classes)
		one, total, ranking := make([]float32, n), make([]float32, n), make([]uint32, 0, n)
		for query, c := range g.classes {
			clear(total)
			for f, w := range weights {
				if w > 0 {
					g.distances(one, f, query, nil)
					for i, d := range one {
						total[i] += float32(float32(w) * d)
					}
				}
			}
			ranking = ranking[:0]
			for i, d := range total {
				if i != query {
					ranking = append(ranking, rank(d, g.classes[i] == c))
				}
			}
			sum += averagePrecision(ranking)
		}
		queries += n
	}
	return sum / float64(queries)
}

// rank sorts by distance, and has whether the image is relevant in its lowest
// bit. So ties go against the feature.
func rank(distance float32, relevant bool) uint32 {
	key := math.Float32bits(distance) << 1
	if relevant {
		key++
	}
	return key
}

func averagePrecision(ranking []uint32) float64 {
	slices.Sort(ranking)
	sum, found := 0.0, 0.0
	for i, key := range ranking {
		if key&1 == 1 {
			found++
			sum += found / float64(i+1)
		}
	}
	return sum / found
}
