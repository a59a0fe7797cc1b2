package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

const (
	triples = 60_000 // for each set
	// A feature with less weight than this costs a search more than it gives.
	leastWeight = 0.02
	// A fit would favour subject, which was trained on the same collections. Of
	// 0, 0.3, 0.5, 0.7 and 1, this did best on a collection left out of training.
	subjectWeight = 0.5
)

// fit returns weights that sum to 1. Apart from subject's, they are the mean of
// those that suit each set, so that the habits of one collection do not decide.
func fit(sets [][]group) []float64 {
	weights := make([]float64, len(features))
	for _, groups := range sets {
		floats.Add(weights, normalise(regress(margins(groups)), 1))
	}
	for i, w := range normalise(weights, 1-subjectWeight) {
		if w < leastWeight {
			weights[i] = 0
		}
	}
	normalise(weights, 1-subjectWeight)[len(weights)-1] = subjectWeight
	return weights
}

func normalise(weights []float64, total float64) []float64 {
	if sum := floats.Sum(weights); sum > 0 {
		floats.Scale(total/sum, weights)
	}
	return weights
}

// margins draws triples of a query, an image of its class and one of another.
// It returns, by feature and triple, how much nearer the image of its class is.
// Subject is left at zero, and so is aspect, which in a collection tells how a
// class was cropped.
func margins(groups []group) [][]float64 {
	rng := rand.New(rand.NewPCG(2, 2))
	m := make([][]float64, len(features))
	for f := range m {
		m[f] = make([]float64, triples)
	}
	var d [2]float32
	for t := range triples {
		g := groups[rng.IntN(len(groups))]
		query := rng.IntN(len(g.classes))
		draw := func(same bool) uint16 {
			for {
				if i := rng.IntN(len(g.classes)); i != query && (g.classes[i] == g.classes[query]) == same {
					return uint16(i)
				}
			}
		}
		rows := []uint16{draw(true), draw(false)}
		for f := range len(m) - 1 {
			if features[f].Name() != "aspect" {
				g.distances(d[:], f, query, rows)
				m[f][t] = float64(d[1] - d[0])
			}
		}
	}
	return m
}

// regress is logistic regression without negative weights, by a Newton step on
// one weight at a time.
func regress(margins [][]float64) []float64 {
	weights, scores := make([]float64, len(margins)), make([]float64, triples)
	for range 25 {
		for f, m := range margins {
			slope, curve := -weights[f], 1.0 // a slight ridge keeps separable classes finite
			for t, score := range scores {
				wrong := 1 / (1 + math.Exp(score))
				slope += wrong * m[t]
				curve += wrong * (1 - wrong) * m[t] * m[t]
			}
			step := max(min(slope/curve, 1), -1, -weights[f])
			weights[f] += step
			floats.AddScaled(scores, step, m)
		}
	}
	return weights
}
