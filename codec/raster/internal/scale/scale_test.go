package scale

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(rng *rand.Rand, n int) []uint8 {
	plane := make([]uint8, n)
	for i := range plane {
		plane[i] = uint8(rng.Uint32())
	}
	return plane
}

func TestReducingIsTheExactAreaAverage(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	// shared is the overlap of sample i and output o of n, in n-ths of a unit.
	shared := func(a Axis, i, o, n int) int {
		return max(min((i+1)*a.Step*n, (o+1)*a.Extent)-max(i*a.Step*n, o*a.Extent), 0)
	}
	var s Scaler
	for trial := range 200 {
		width, height, channels := 1+rng.IntN(9), 1+rng.IntN(9), 1+rng.IntN(4)
		axis := func(n int) Axis { step := 1 + rng.IntN(4); return Axis{n*step + rng.IntN(40), step} }
		x, y := axis(width), axis(height)
		plane := noise(rng, x.Samples()*y.Samples()*channels)
		s.Reset(x, y, channels, width, height)
		s.WriteAll(plane, x.Samples()*channels)
		for at, got := range s.Out {
			sum, total := 0, x.Extent*y.Extent
			for j := range y.Samples() {
				for i := range x.Samples() {
					weight := shared(x, i, at/channels%width, width) * shared(y, j, at/channels/width, height)
					sum += weight * int(plane[(j*x.Samples()+i)*channels+at%channels])
				}
			}
			if want := (2*sum + total) / (2 * total); int(got) != want {
				t.Fatalf("trial %d: sample %d is %d, want %d", trial, at, got, want)
			}
		}
	}
}

func TestMirroringCommutesWithResizing(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for trial := range 300 {
		w, h, width, height := 1+rng.IntN(40), 1+rng.IntN(40), 1+rng.IntN(40), 1+rng.IntN(40)
		var straight, turned Scaler
		plane := noise(rng, w*h)
		straight.Reset(Pixels(w), Pixels(h), 1, width, height)
		straight.WriteAll(plane, w)
		slices.Reverse(plane)
		turned.Reset(Pixels(w), Pixels(h), 1, width, height)
		turned.WriteAll(plane, w)
		if slices.Reverse(turned.Out); !bytes.Equal(straight.Out, turned.Out) {
			t.Fatalf("trial %d: %dx%d to %dx%d", trial, w, h, width, height)
		}
	}
}

func TestLongestAxisDoesNotOverflow(t *testing.T) {
	var s Scaler
	longest := Axis{1 << 23, 1 << 17}
	s.Reset(longest, longest, 1, 3, 3)
	s.WriteAll(bytes.Repeat([]byte{254}, 64), 0)
	if want := bytes.Repeat([]byte{254}, 9); !bytes.Equal(s.Out, want) {
		t.Errorf("got %v", s.Out)
	}
}

func TestAccumulateEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for n := range 100 {
		for offset := range 4 {
			got := make([]int32, offset+n+vectorWidth)
			for i := range got {
				got[i] = int32(rng.Uint32())
			}
			want, row, weight := slices.Clone(got), noise(rng, offset+n)[offset:], int32(rng.Uint32())
			accumulate(got[offset:], row, weight)
			if accumulateGo(want[offset:], row, weight); !slices.Equal(got, want) {
				t.Fatalf("length %d at offset %d", n, offset)
			}
		}
	}
}

func TestWeighEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for trial := range 2000 {
		var f filter
		channels, total := 1+rng.IntN(4), 1+rng.Int32N(1<<rng.IntN(23))
		axis, n := Axis{1 + rng.IntN(300), 1 + rng.IntN(2)}, 1+rng.IntN(100)
		f.reset(axis, n, 0, n)
		sums, n := make([]int32, f.axis.Samples()*channels+lanes-1), len(f.taps)*channels
		for i := range sums {
			sums[i] = total * (rng.Int32N(256) - 20) / (1 + int32(trial%2)) // some overshoot, and some tie
		}
		got, want, d := make([]uint8, n+2*lanes), make([]uint8, n), newDivisor(int64(total)*int64(f.total))
		weigh(got, sums, &f, channels, d)
		if weighGo(want, sums, &f, channels, d); !bytes.Equal(got[:n], want) || slices.Max(got[n+lanes-1:]) != 0 {
			t.Fatalf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}

func TestGrowingEqualsTheGeneralWay(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	var fast, general Scaler
	for trial := range 500 {
		x, y, channels := Axis{1 + rng.IntN(30), 1 + trial%2}, Axis{1 + rng.IntN(30), 1 + trial%2}, 1+rng.IntN(4)
		size := image.Pt(x.Extent+1+rng.IntN(30), y.Extent+1+rng.IntN(30))
		part := image.Rectangle{Min: image.Pt(rng.IntN(size.X), rng.IntN(size.Y)).Mul(trial % 3 / 2), Max: size}
		stride := x.Samples() * channels
		plane := noise(rng, stride*y.Samples())
		for i := 0; trial%5 == 0 && i < len(plane); i++ {
			plane[i] = -(plane[i] & 1) // for the most overshoot
		}
		fast.ResetPart(x, y, channels, size, part)
		fast.WriteAll(plane, stride)
		general.ResetPart(x, y, channels, size, part)
		for row := range slices.Chunk(plane, stride) {
			general.enlarge(row)
			general.rowsIn++
		}
		if !bytes.Equal(fast.Out, general.Out) {
			t.Fatalf("trial %d: got %v, want %v", trial, fast.Out, general.Out)
		}
	}
}
