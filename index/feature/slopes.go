package feature

import "github.com/axialdb/axialdb/index/internal/kernel"

// around returns a row of p, moved by up to two samples each way along an axis.
// The edges repeat.
func (p *plane) around(y int, vertical bool, padded *[side + 4]float32) (lines [5][]float32) {
	if !vertical {
		copy(padded[2:], p[y*side:][:side])
		padded[0], padded[1], padded[side+2], padded[side+3] = padded[2], padded[2], padded[side+1], padded[side+1]
	}
	for i := range lines {
		if lines[i] = padded[i:]; vertical {
			lines[i] = p[min(max(y+i-2, 0), side-1)*side:]
		}
	}
	return lines
}

// matchSharpness blurs the sharper plane along one axis, so that blur or a smaller
// size is no difference. It reports whether more blur may be needed.
func matchSharpness(a, b, spare *plane, vertical bool) bool {
	ratio := a.sharpness(vertical) / b.sharpness(vertical)
	if ratio < 1 {
		a, ratio = b, 1/ratio
	}
	amount := ramp(ratio, 1.03, 1.43)
	if amount == 0 {
		return false
	}
	near, far := mul(0.24, amount), mul(0.11, amount)
	a.smooth(spare, vertical, 1-dot(2, near, 2, far), near, far)
	return amount > 0.5
}

// smooth weighs each sample with its two neighbours each way along one axis.
func (p *plane) smooth(spare *plane, vertical bool, centre, near, far float32) {
	var padded [side + 4]float32
	*spare = *p
	for y := range side {
		lines := spare.around(y, vertical, &padded)
		kernel.Smooth(p[y*side:][:side], &lines, centre, near, far)
	}
}

// sharpness compares how much p bends over one step and over two, on every
// other row.
func (p *plane) sharpness(vertical bool) float32 {
	var near, far [side]float32
	var padded [side + 4]float32
	for y := margin; y < side-margin; y += 2 {
		lines := p.around(y, vertical, &padded)
		kernel.Bends(near[:], far[:], &lines)
	}
	return (25 + sumInside(&near)) / (50 + sumInside(&far))
}

func sumInside(columns *[side]float32) float32 { return sum(columns[margin : side-margin]) }

// slopes are the gradients of a plane, by Sobel's operator, which is 8 times the slope.
type slopes struct {
	x, y  plane
	mean  float32 // length
	flat  float32 // the share of samples that have none
	field float32 // the part of flat that is no white or black background

	// They are shortened to at most 1, so that texture above this length counts
	// nearly as much as a bold edge.
	faint float32
}

func (s *slopes) of(p *plane) {
	var length, flat, field [side]float32
	sums := kernel.Flatness{Length: length[:], Flat: flat[:], Field: field[:], Level: 8 * 0.3, Dark: 12, Light: 225}
	for y := margin; y < side-margin; y++ {
		kernel.Sobel(s.x[y*side:][:side], s.y[y*side:], p[(y-1)*side-1:], side, &sums)
	}
	const inside = (side - 2*margin) * (side - 2*margin)
	s.mean, s.flat, s.field = sumInside(&length)/inside, sumInside(&flat)/inside, sumInside(&field)/inside
}

// setFaint takes the greater of the two pictures' flat shares, since the
// artefacts of JPEG hide how flat a copy is.
func (s *slopes) setFaint(flat, page float32) {
	// Where all but a few edges is flat there is no faint texture to bring out, only
	// those artefacts and how wide resampling has left the edges.
	typical := s.mean / (1 - mul(0.9, flat))
	s.faint = 8*1.5 + mul(typical, mix(0.37, 2, mul(1-page, ramp(flat, 0.5, 0.85))))
}

func (s *slopes) row(y int) kernel.Slopes {
	return kernel.Slopes{X: s.x[y*side:], Y: s.y[y*side:], Faint: s.faint}
}

// A tensor is the mean product of two fields of slopes over a block.
type tensor struct{ xx, yy, xy float32 }

func (t tensor) total() float32 { return t.xx + t.yy }

// least is the part of total in the direction that has the least.
func (t tensor) least() float32 {
	half := mul(t.xx-t.yy, 0.5)
	return mul(t.total(), 0.5) - sqrt(dot(half, half, t.xy, t.xy))
}

// compareBlocks returns, for each block, the tensors of a with a, of b with b, and
// of a with b. The margin counts as flat.
func compareBlocks(a, b *slopes) (all [blocks * blocks][3]tensor) {
	for row := range blocks {
		var columns [3][3][side]float32
		var sums [3][3][]float32
		for i := range 9 {
			sums[i/3][i%3] = columns[i/3][i%3][:]
		}
		for y := max(row*blockSide, margin); y < min((row+1)*blockSide, side-margin); y++ {
			kernel.SlopeProducts(&sums, a.row(y), b.row(y))
		}
		for column := range blocks {
			from, to := max(column*blockSide, margin), min((column+1)*blockSide, side-margin)
			mean := func(values []float32) float32 { return mul(sum(values[from:to]), 1.0/(blockSide*blockSide)) }
			for pair, s := range &sums {
				all[row*blocks+column][pair] = tensor{mean(s[0]), mean(s[1]), mul(mean(s[2]), 0.5)}
			}
		}
	}
	return all
}
