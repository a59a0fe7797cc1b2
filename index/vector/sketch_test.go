package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/index/feature"
)

// Each shape gives float i of a vector.
var shapes = map[string]func(rng *rand.Rand, i int) float64{
	"random":       func(rng *rand.Rand, _ int) float64 { return rng.NormFloat64() },
	"falling":      func(rng *rand.Rand, i int) float64 { return rng.NormFloat64() / float64(1+i) },
	"nearly equal": func(rng *rand.Rand, _ int) float64 { return 1 + 1e-4*rng.NormFloat64() },
	"equal":        func(_ *rand.Rand, i int) float64 { return float64(i%7 - 2) },
	"of rank 3":    func(rng *rand.Rand, i int) float64 { return float64(max(3-i, 0)) * rng.NormFloat64() },
	"sparse":       func(rng *rand.Rand, _ int) float64 { return float64(rng.IntN(50) / 49) },
	"of any size":  func(rng *rand.Rand, _ int) float64 { return math.Ldexp(rng.Float64()-0.5, rng.IntN(270)-145) },
	"signs":        func(rng *rand.Rand, _ int) float64 { return float64(rng.IntN(2)*2 - 1) },
}

func makeColumn(v *Feature, shape string, rows int) (column []byte) {
	rng, floats := rand.New(rand.NewPCG(1, 1)), make([]float32, v.length)
	for range rows {
		for i := range floats {
			floats[i] = float32(shapes[shape](rng, i))
		}
		column = append(column, v.Value(floats)...)
	}
	return column
}

func rowsUpTo(n int) (rows []uint16) {
	for i := range n {
		rows = append(rows, uint16(i))
	}
	return rows
}

func TestNoFloorIsAboveItsDistance(t *testing.T) {
	const sketched = 300
	for shape := range shapes {
		for _, length := range []int{1, 3, 130, 16384} {
			if length > 1000 && shape != "signs" { // whose sums are the largest
				continue
			}
			v := New("v", length, nil)
			column := slices.Concat(v.Value(nil), v.Value(make([]float32, length)), makeColumn(v, shape, sketched+5))
			rows, all := rowsUpTo(len(column)/v.Size()), new(Sketches)
			queries := slices.Concat(column[2*v.Size():][:8*v.Size()], makeColumn(v, "random", 2), v.OrientationPoint())
			floors, distances := make([]float32, len(rows)), make([]float32, len(rows))
			for _, axes := range []*Axes{nil, v.Train(column)} {
				s := all.get(v, column[:sketched*v.Size()], axes)
				for value := range slices.Chunk(queries, v.Size()) {
					q := v.NewQuery(value)
					if q == nil {
						continue
					}
					Bound{q, column, s}.Floors(floors, rows)
					v.Distances(distances, value, column, nil)
					for row, floor := range floors {
						if valid := floor >= 0 && floor <= distances[row] && (row > 0 || floor == feature.Absent); !valid {
							t.Fatalf("%s, length %d, coarse %t, row %d: floor %v, distance %v", shape, length, axes != nil, row, floor, distances[row])
						}
					}
				}
			}
		}
	}
}

func TestTheQuickestBoundIsTight(t *testing.T) {
	v := New("v", 256, nil)
	for shape, coarse := range map[string]bool{"falling": true, "random": false} {
		column, rows := makeColumn(v, shape, 1000), rowsUpTo(1000)
		value := column[:v.Size()]
		bound := v.NewQuery(value).Quickest(column, new(Sketches), v.Train(column))
		floors, distances := make([]float32, len(rows)), make([]float32, len(rows))
		bound.Floors(floors, rows)
		v.Distances(distances, value, column, nil)
		var gap float32
		for row := range rows {
			gap += (distances[row] - floors[row]) / float32(len(rows))
		}
		if bound.Coarse() != coarse || gap > 0.02 {
			t.Errorf("%s: coarse is %t, and the mean gap %v", shape, bound.Coarse(), gap)
		}
	}
}
