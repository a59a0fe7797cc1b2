package index_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/vector"
)

// counted counts the values that a query reads in full.
type counted struct {
	*vector.Feature
	read atomic.Int64
}

func (c *counted) Distances(dst []float32, query, column []byte, rows []uint16) {
	c.read.Add(int64(len(dst)))
	c.Feature.Distances(dst, query, column, rows)
}

// embedding has most of its length in a few floats, or is evenly random.
func embedding(rng *rand.Rand, length int, even bool) []float32 {
	floats := make([]float32, length)
	for i := range floats {
		floats[i] = rng.Float32() - 0.5
		if !even {
			floats[i] /= float32(4 + i)
		}
	}
	return floats
}

func byDistance(a, b index.Hit) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
}

func bruteForce(rows map[uint64][][]byte, layers []index.Layer, keep int, among []uint64) (hits []index.Hit) {
	if among == nil {
		among = slices.Collect(maps.Keys(rows))
	}
	for _, id := range among {
		values := rows[id]
		if values == nil {
			continue
		}
		if layers[0].Feature.Name() == "short" {
			values = [][]byte{values[1], values[0]}
		}
		if d, ok := index.Measure(layers, values); ok {
			hits = append(hits, index.Hit{ID: id, Distance: d})
		}
	}
	slices.SortFunc(hits, byDistance)
	if keep > 0 && keep < len(hits) {
		last := hits[keep-1].Distance
		hits = slices.DeleteFunc(hits, func(h index.Hit) bool { return h.Distance > last })
	}
	return hits
}

// Versions share their sketches, while rows are added, removed and rewritten.
func TestCosineQueriesEqualBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	long, short := vector.New("long", 130, nil), vector.New("short", 5, nil)
	repeated := embedding(rng, 130, false)
	value := func() []byte {
		odd := [][]float32{nil, make([]float32, 130), repeated, embedding(rng, 130, true)}
		if i := rng.IntN(30); i < len(odd) {
			return long.Value(odd[i])
		}
		return long.Value(embedding(rng, 130, false))
	}
	type version struct {
		table *index.Table
		rows  map[uint64][][]byte
	}
	versions := []version{{index.NewTable([]feature.Feature{long, short}), map[uint64][][]byte{}}}
	id := uint64(0)
	for step, count := range []int{300, 100, 9000, 10, 400, 300, 5000, 0} {
		from := versions[max(0, len(versions)-1-step/5%2)]
		rows := maps.Clone(from.rows)
		var added []index.Row
		for range count {
			id++
			rows[id] = [][]byte{value(), short.Value(embedding(rng, 5, true))}
			added = append(added, index.Row{ID: id, Values: rows[id]})
		}
		var removed []uint64
		for range id / 20 {
			gone := rng.Uint64N(id)
			removed = append(removed, gone)
			delete(rows, gone)
		}
		versions = append(versions, version{from.table.Apply(slices.Values(added), removed), rows})
		for trial := range 24 {
			v := versions[max(1, len(versions)-1-rng.IntN(2))]
			threshold := func() float64 { return []float64{1, 1, 0.5, 0.3, 0}[rng.IntN(5)] }
			layers := []index.Layer{{Feature: long, Value: value(), Threshold: threshold(), Weight: 1}}
			if trial%3 == 0 {
				layers[0].Weight = float64(rng.IntN(5)) / 4
				layers = append(layers, index.Layer{Feature: short, Value: short.OrientationPoint(), Threshold: threshold(), Weight: 1 - layers[0].Weight})
				rng.Shuffle(2, func(i, j int) { layers[i], layers[j] = layers[j], layers[i] })
			}
			var among []uint64
			for i := uint64(0); trial%4 == 0 && i < id; i += 1 + rng.Uint64N(8) {
				among = append(among, i)
			}
			keep := []int{0, 1, 10, 10, 500}[rng.IntN(5)]
			got, _ := v.table.Query(t.Context(), layers, keep, among)
			slices.SortFunc(got, byDistance)
			if want := bruteForce(v.rows, layers, keep, among); !slices.Equal(got, want) {
				t.Fatalf("step %d, trial %d: %d hits, want %d", step, trial, len(got), len(want))
			}
		}
	}
}

func TestNearestReadsFewVectors(t *testing.T) {
	const rows, length = 3 * 4096, 256
	for _, even := range []bool{false, true} {
		rng, f := rand.New(rand.NewPCG(6, 6)), &counted{Feature: vector.New("v", length, nil)}
		table := index.NewTable([]feature.Feature{f}).Apply(func(yield func(index.Row) bool) {
			for id := range uint64(rows) {
				yield(index.Row{ID: id, Values: [][]byte{f.Value(embedding(rng, length, even))}})
			}
		}, nil)
		table.Warm(t.Context())
		warm := table.Memory()
		layer := index.Layer{Feature: f, Value: f.Value(embedding(rng, length, even)), Threshold: 1, Weight: 1}
		hits, work := table.Query(t.Context(), []index.Layer{layer}, 10, nil)
		if len(hits) != 10 || work[0].Examined != rows || f.read.Load() > rows/30 {
			t.Errorf("even %t: %d hits, from %d rows, of which %d were read", even, len(hits), work[0].Examined, f.read.Load())
		}
		if table.Memory() != warm {
			t.Errorf("even %t: the search made sketches that Warm had not", even)
		}
	}
}
