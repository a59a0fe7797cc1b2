package scale

// A plane that is enlarged both ways is interpolated across first, and all in 32 bits.
// The result is exactly that of the general way, which is several times slower.

// growSlack is how many elements past their ends the assembly reads and writes.
const growSlack = 16

// grow emits the output rows that were waiting for this row.
func (s *Scaler) grow(row []uint8) {
	size := len(s.across.taps) * s.channels
	slot := func(y int) []int32 { return s.widened[y%reach*(size+growSlack):][:size+growSlack] }
	if s.rowsOut == len(s.down.taps) || int(s.down.taps[s.rowsOut].first) > s.rowsIn {
		return
	}
	copy(s.recent, row)
	widen(slot(s.rowsIn), s.recent, &s.across, s.channels)
	for s.rowsOut < len(s.down.taps) && s.down.taps[s.rowsOut].last() <= s.rowsIn {
		t := s.down.taps[s.rowsOut]
		var rows [reach][]int32
		for k := range rows {
			rows[k] = slot(int(t.first) + k)
		}
		blend(s.Out[s.rowsOut*size:][:size], &rows, (*[reach]int32)(s.down.weights[t.from:]))
		s.rowsOut++
	}
}

// widenGo interpolates a row across, without dividing by the weights' total.
func widenGo(sums []int32, row []uint8, f *filter, channels int) {
	for i, t := range f.taps {
		w := (*[reach]int32)(f.weights[t.from:])
		for c := range channels {
			s := row[int(t.first)*channels+c:]
			sums[i*channels+c] = w[0]*int32(s[0]) + w[1]*int32(s[channels]) + w[2]*int32(s[2*channels]) + w[3]*int32(s[3*channels])
		}
	}
}

// blendGo weighs widened rows into an output row.
func blendGo(out []uint8, rows *[reach][]int32, w *[reach]int32) {
	for i := range out {
		total := w[0]*rows[0][i] + w[1]*rows[1][i] + w[2]*rows[2][i] + w[3]*rows[3][i]
		out[i] = uint8(min(max((total+1<<(2*weightBits-1))>>(2*weightBits), 0), 255))
	}
}

// gathers gives, for each number of channels, where the channels of four pixels in a row
// are, each as the low byte of 16 bits: the first two pixels interleaved, and then the others.
var gathers = func() (all [5][2][16]uint8) {
	const zero = 0xff
	for channels := range all {
		for i := range 16 {
			pair, c, pixel := i/8, i/2%4, i/8*2+i%2
			all[channels][pair][i%8*2] = uint8(pixel*channels + c)
			all[channels][pair][i%8*2+1] = zero
		}
	}
	return all
}()

func widen(sums []int32, row []uint8, f *filter, channels int) {
	if !hasVectors {
		widenGo(sums, row, f, channels)
		return
	}
	_, _ = sums[len(f.taps)*channels+growSlack-1], row[f.axis.Samples()*channels+growSlack-1]
	widenVectors(&sums[0], &row[0], &f.taps[0], len(f.taps), &f.weights[0], channels, &gathers[channels])
}

// blend may overwrite the slack after out.
func blend(out []uint8, rows *[reach][]int32, w *[reach]int32) {
	if !hasVectors {
		blendGo(out, rows, w)
		return
	}
	_ = out[:len(out)+growSlack]
	blendVectors(&out[0], len(out), rows, w)
}
