package index

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// rowOf quantises a direction, at a length, as the whole level of a row or of a probe.
func rowOf(b *Basis, p []float64, length float64, probe bool) []int8 {
	row := make([]int8, b.Width())
	q, e := b.levels()[whole].quantise(row, floats.ScaleTo(make([]float64, len(p)), length/floats.Norm(p, 2), p), 0, 1)
	row[len(row)-1] = int8(math.Ceil(e * scale / 127))
	if probe {
		row[len(row)-1] = int8(math.Ceil(127 * min(q, 1)))
	}
	return row
}

func TestARowThatPassesTheWholeLevelPassesItsOutline(t *testing.T) {
	const tiles = 4
	rng := rand.New(rand.NewPCG(7, 7))
	for _, size := range []int{18, 64, 256} {
		axes, err := axial.Fixed(feature.SignatureSide, size)
		if err != nil {
			t.Fatal(err)
		}
		b := &Basis{Basis: axes}
		direction := func() []float64 { // even, or with a peak
			p, power := make([]float64, size), float64(1+rng.IntN(6)*rng.IntN(2))
			for i := range p {
				p[i] = math.Pow(rng.NormFloat64(), power)
			}
			return p
		}
		s := newSegment(layout{basis: b}, 0)
		var rows [][]int8
		for id := range uint64(tiles * kernel.TileRows) {
			rows = append(rows, rowOf(b, direction(), min(1.2*rng.Float64(), 1), false))
			s.append(item{id: id, rows: 1, coefficients: rows[id]})
		}
		ruledOut := 0
		for row, values := range rows {
			worst := make([]float64, size) // lies along what the nibbles leave out
			for i, c := range values[terms:][:min(size, outlineSize)] {
				n := max(0, min(math.Floor(float64(c)/outlineStep+8), 15))
				worst[i] = float64(c) + outlineMiddle - outlineStep*n + 1e-9
			}
			for _, probe := range [][]int8{values, rowOf(b, direction(), rng.Float64(), true), rowOf(b, worst, 1, true)} {
				var dot int32
				for i := terms; i < len(values); i++ {
					dot += int32(values[i]) * int32(probe[i])
				}
				passes := func(floor int32) bool {
					masks := s.scanOutlines(make([]uint64, tiles), new(b.outlineProbe(probe, floor)))
					return masks[row/kernel.TileRows]>>(row%kernel.TileRows)&1 != 0
				}
				if !passes(dot) {
					t.Fatalf("row %v fails probe %v", values, probe)
				}
				if !passes(dot + scale*scale/4) {
					ruledOut++
				}
			}
		}
		if ruledOut < len(rows)*3/2 {
			t.Errorf("size %d: of %d pairs far below the floor, %d are ruled out", size, 3*len(rows), ruledOut)
		}
	}
}
