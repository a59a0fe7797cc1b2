package scale

// accumulateGo adds each sample of row, times weight, to its sum.
func accumulateGo(sums []int32, row []uint8, weight int32) {
	sums = sums[:len(row)]
	for i, v := range row {
		sums[i] += int32(v) * weight
	}
}

// vectorWidth is the number of samples that the assembly takes at a time.
const vectorWidth = 16

func accumulate(sums []int32, row []uint8, weight int32) {
	if n := len(row) &^ (vectorWidth - 1); hasVectors && n > 0 {
		_ = sums[n-1]
		accumulateVectors(&sums[0], &row[0], n, weight)
		sums, row = sums[n:], row[n:]
	}
	accumulateGo(sums, row, weight)
}

// lanes is how many sums the assembly weighs at a time: the channels of a pixel,
// or neighbours in a single channel. So it needs lanes-1 spare sums, spare bytes
// of output, and zeros after each tap's weights up to a multiple of lanes.
const lanes = 4

// A divisor divides by the sum of an output sample's weights, and rounds to nearest.
// The quarter keeps a tie clear of the reciprocal's error, for weights that total up to 2^41.
type divisor struct{ bias, reciprocal float64 }

func newDivisor(total int64) divisor { return divisor{float64(total)/2 + 0.25, 1 / float64(total)} }

// weighGo resizes a row of sums, and clamps what interpolation has overshot.
func weighGo(out []uint8, sums []int32, f *filter, channels int, d divisor) {
	for i, t := range f.taps {
		for c := range channels {
			var total int64
			for k, weight := range f.weights[t.from:t.to] {
				total += int64(weight) * int64(sums[(int(t.first)+k)*channels+c])
			}
			out[i*channels+c] = uint8(min(max(int((float64(total)+d.bias)*d.reciprocal), 0), 255))
		}
	}
}

func weigh(out []uint8, sums []int32, f *filter, channels int, d divisor) {
	if !hasVectors {
		weighGo(out, sums, f, channels, d)
		return
	}
	_, _ = out[len(f.taps)*channels+lanes-2], sums[f.axis.Samples()*channels+lanes-2]
	weighVectors(&out[0], &sums[0], &f.taps[0], len(f.taps), &f.weights[0], channels, d.bias, d.reciprocal)
}
