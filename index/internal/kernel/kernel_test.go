package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// fill writes random values, or only the extremes, which would saturate a
// careless kernel.
func fill(rng *rand.Rand, v []int8, extreme bool) []int8 {
	for i := range v {
		v[i] = int8(rng.IntN(255) - 127)
		if extreme {
			v[i] = int8(rng.IntN(2)*254 - 127)
		}
	}
	return v
}

// shrink limits the size of each value, and what the sizes add up to.
func shrink(rng *rand.Rand, q []int8, most, left int) {
	for _, i := range rng.Perm(len(q)) {
		size := min(max(int(q[i]), -int(q[i])), most, left)
		left -= size
		q[i] = int8(size * cmp.Compare(q[i], 0))
	}
}

func TestScanEqualsItsDefinition(t *testing.T) {
	t.Log("kernels:", supported())
	rng := rand.New(rand.NewPCG(1, 1))
	for width := Lanes; width <= 264; width += Lanes {
		for probes := 1; probes <= 9; probes++ {
			count, extreme := 1+rng.IntN(3), rng.IntN(2) == 0
			shift := rng.IntN(64) * (probes % 2)
			split := Lanes * (1 + rng.IntN(width/Lanes))
			tiles := func(width int) *Tiles {
				stride := TileRows * (width + Lanes*rng.IntN(3))
				values := fenced(t, shift+(count-1)*stride+max(TileRows*width, 1), probes%4 != 0)
				return &Tiles{fill(rng, values[shift:], extreme), stride, width}
			}
			front, back := tiles(split), tiles(width-split)
			dot := func(row int, q []int8) (sum int32) {
				for i, v := range q {
					from := front
					if i >= split {
						from, i = back, i-split
					}
					sum += int32(v) * int32(from.Values[row/TileRows*from.Stride+Offset(row%TileRows, i)])
				}
				return sum
			}
			p := Probes{values: fenced(t, probes*width, true)[:0], raised: fencedAs[uint8](t, probes*width, true)[:0]}
			p.Small = rng.IntN(2) == 0
			want := make([]uint64, count*probes+1) // the last must stay zero
			for i := range probes {
				q := fill(rng, make([]int8, width), extreme)
				if p.Small {
					shrink(rng, q, SmallMost, math.MaxInt16/127)
				}
				floor := dot(rng.IntN(count*TileRows), q) + int32(rng.IntN(2)) // at a row, or just past it
				p.Add(q, floor)
				for row := range count * TileRows {
					if dot(row, q) >= floor {
						want[row/TileRows*probes+i] |= 1 << (row % TileRows)
					}
				}
			}
			for _, s := range supported() {
				got := make([]uint64, len(want))
				s.scan(got, count, front, back, &p)
				if !slices.Equal(got, want) {
					t.Fatalf("%s, width %d, %d probes: got %x, want %x", s, width, probes, got, want)
				}
			}
		}
	}
}

func TestDotEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for n := 64; n <= 1024; n += 64 {
		for shift := range 64 {
			a := fill(rng, fenced(t, n+shift, false)[shift:], shift%2 == 0)
			b := fill(rng, fenced(t, n, true), shift%2 == 0)
			a[0], b[0] = -128, -128
			for _, s := range supported() {
				if got, want := s.dot(a, b), dotGo(a, b); got != want {
					t.Fatalf("%s, length %d: got %d, want %d", s, n, got, want)
				}
			}
		}
	}
}

func TestProductsEqualTheirTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	floats := func(n int, atEnd bool) []float32 {
		v := unsafe.Slice((*float32)(unsafe.Pointer(&fenced(t, 4*n, atEnd)[0])), n)
		for i := range v {
			v[i] = float32(rng.NormFloat64())
		}
		return v
	}
	for n := FloatLanes; n <= 1024; n += FloatLanes {
		a, b := floats(n, false), floats(n, true)
		var want [FloatLanes]float32
		productsGo(&want, a, b)
		for _, s := range supported() {
			var got [FloatLanes]float32
			if s.products(&got, a, b); got != want {
				t.Fatalf("%s, length %d: got %v, want %v", s, n, got, want)
			}
		}
	}
}
