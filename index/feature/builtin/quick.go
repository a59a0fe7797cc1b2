package builtin

import "math/bits"

// colours spreads 1 to 1,024 colours over the byte, by a logarithm that is
// linear between powers of two.
func colours(p *picture, value []byte) {
	n := max(p.facts.Colours, 1)
	octave := bits.Len(uint(n)) - 1
	value[0] = clamp((octave*256 + n*256>>octave - 256) / 10)
}

// shades is half linear, which separates photos, and half a root, which
// separates graphics.
func shades(p *picture, value []byte) {
	const most = 243 // 95% of 256, less the one that every picture has
	n := max(p.facts.Shades-1, 0)
	value[0] = clamp(n*128/most + int(root(n, most, 128)))
}

// aspect follows the logarithm of the ratio near a square, and flattens towards
// strips without ever being cut off.
func aspect(p *picture, value []byte) {
	w, h := int64(max(p.facts.Width, 1)), int64(max(p.facts.Height, 1))
	value[0] = uint8(256 * w * w / (w*w + h*h))
}

func brightness(p *picture, value []byte) {
	value[0] = uint8(mean(p.tiny[0][:]))
}

func contrast(p *picture, value []byte) {
	m, squares := mean(p.tiny[0][:]), 0
	for _, v := range &p.coarse[0] {
		squares += (int(v) - m) * (int(v) - m)
	}
	value[0] = root(squares, coarse*coarse*127*127, 255)
}

func saturation(p *picture, value []byte) {
	hues, sum := hueTable(), 0
	for i, cb := range &p.coarse[1] {
		sum += int(hues[cb][p.coarse[2][i]].chroma)
	}
	value[0] = root(sum, coarse*coarse*255, 255)
}

func complexity(p *picture, value []byte) {
	value[0] = clamp(p.detail * 4 / (half * half))
}

// symmetry compares the picture with itself mirrored left to right, mirrored
// top to bottom, turned by half and transposed. A byte is 255 where they are
// equal, and about 64 where they are unrelated.
func symmetry(p *picture, value []byte) {
	const n = tiny
	var differences [4]int
	spread := n * n // keeps the noise of a flat picture from counting
	for c := range p.tiny {
		plane := &p.tiny[c]
		m := mean(plane[:])
		for y := range n {
			row, opposite := (*[n]uint8)(plane[y*n:]), (*[n]uint8)(plane[(n-1-y)*n:])
			for _, v := range row {
				spread += abs(int(v) - m)
			}
			// Each pair of samples is visited once.
			for x := range n / 2 {
				differences[0] += abs(int(row[x]) - int(row[n-1-x]))
				differences[2] += abs(int(row[x]) - int(opposite[n-1-x]))
				differences[1] += abs(int(plane[x*n+y]) - int(plane[(n-1-x)*n+y]))
			}
			for x, v := range row[:y] {
				differences[3] += abs(int(v) - int(plane[x*n+y]))
			}
		}
	}
	for i, d := range differences {
		value[i] = clamp(255 - d*272/spread)
	}
}

func mean(plane []uint8) int {
	sum := len(plane) / 2
	for _, v := range plane {
		sum += int(v)
	}
	return sum / len(plane)
}
