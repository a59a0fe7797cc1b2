package index_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/vector"
)

func TestQueryEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	var features []feature.Feature
	for _, name := range []string{"a", "b", "c"} {
		features = append(features, vector.New(name, 1, func(a, b []float32) float64 { return math.Abs(float64(a[0] - b[0])) }))
	}
	// Few different values make many ties.
	value := func() []byte { return features[0].(*vector.Feature).Value([]float32{float32(rng.IntN(30)) / 30}) }
	var rows, live []index.Row
	var removed []uint64
	for id := range uint64(40_000) {
		if rows = append(rows, index.Row{ID: id, Values: [][]byte{value(), value(), value()}}); rng.IntN(10) == 0 {
			removed = append(removed, id)
		} else {
			live = append(live, rows[id])
		}
	}
	table := index.NewTable(features).Apply(slices.Values(rows), removed)
	for trial := range 20 {
		var layers []index.Layer
		for i, f := range features {
			layers = append(layers, index.Layer{Feature: f, Value: value(), Threshold: min(1, 1.5*rng.Float64()), Weight: []float64{0.2, 0.7, 0.1}[i]})
		}
		var want []index.Hit
		for _, row := range live {
			if d, ok := index.Measure(layers, row.Values); ok {
				want = append(want, index.Hit{ID: row.ID, Distance: d})
			}
		}
		order := func(a, b index.Hit) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID)) }
		slices.SortFunc(want, order)
		keep := []int{0, 1, 10, 3000}[trial%4]
		if keep > 0 && keep < len(want) {
			last := want[keep-1].Distance
			want = slices.DeleteFunc(want, func(h index.Hit) bool { return h.Distance > last })
		}
		rng.Shuffle(len(layers), func(i, j int) { layers[i], layers[j] = layers[j], layers[i] })
		got, work := table.Query(t.Context(), layers, keep, nil)
		if slices.SortFunc(got, order); !slices.Equal(got, want) || work[0].Examined != len(live) {
			t.Fatalf("trial %d: %d hits, want %d; examined %d of %d", trial, len(got), len(want), work[0].Examined, len(live))
		}
	}
}
