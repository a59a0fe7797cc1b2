package builtin

// shape is a histogram of the outlines around their own centre: 8 sectors by 4
// rings, with the rings sized by the outlines' spread. It undoes the raster's
// squeeze, so that a circle is round in a picture of any aspect.
func shape(p *picture, value []byte) {
	var mass, sumX, sumY int
	for y := range outlineSide {
		for x, w := range &p.outline[y] {
			mass, sumX, sumY = mass+int(w), sumX+int(w)*x, sumY+int(w)*y
		}
	}
	if mass == 0 {
		return
	}
	// Offsets from the centre, in 64ths of the longer side of a cell.
	width, height := max(p.facts.Width, 1), max(p.facts.Height, 1)
	var dx, dy [outlineSide]int
	for i := range outlineSide {
		dx[i] = (64*i - 64*sumX/mass) * width / max(width, height)
		dy[i] = (64*i - 64*sumY/mass) * height / max(width, height)
	}
	var squares int64
	for y := range outlineSide {
		for x, w := range &p.outline[y] {
			squares += int64(w) * int64(dx[x]*dx[x]+dy[y]*dy[y])
		}
	}
	spread := sqrt(int(squares/int64(mass))) + 1

	// Each point is shared between two sectors and two rings. The rings are
	// centred on 0.4, 0.8, 1.2 and 1.6 times the spread.
	var bins [8][4]int
	for y := range outlineSide {
		for x, w := range &p.outline[y] {
			if w == 0 {
				continue
			}
			angle := uint(turn(dx[x], dy[y]))
			radius := uint(min(max(sqrt(dx[x]*dx[x]+dy[y]*dy[y])*40/spread-16, 0), 47))
			outer := int(w) * int(radius%16)
			inner := int(w)*16 - outer
			a, b, share, ring := &bins[angle/32], &bins[(angle/32+1)%8], int(angle%32), radius/16
			a[ring] += inner * (32 - share)
			a[ring+1] += outer * (32 - share)
			b[ring] += inner * share
			b[ring+1] += outer * share
		}
	}
	for i := range value {
		value[i] = root(bins[i/4][i%4], (mass+64)*16*32, 600)
	}
}

// objectLayout says how much of each cell of a 4x4 grid differs from the
// background, which is the median colour of a frame just inside the border.
func objectLayout(p *picture, value []byte) {
	var background [3]int
	for c := range background {
		background[c] = frameMedian(&p.coarse[c])
	}
	var cover [16]int
	for y := range coarse {
		for x := range coarse {
			i := y*coarse + x
			d := abs(int(p.coarse[0][i])-background[0]) +
				2*(abs(int(p.coarse[1][i])-background[1])+abs(int(p.coarse[2][i])-background[2]))
			cover[y/6*4+x/6] += min(d, 128)
		}
	}
	most := 36 * 32 // a fainter object than this is not stretched to full cover
	for _, v := range cover {
		most = max(most, v)
	}
	for i, v := range cover {
		value[i] = uint8(v * 255 / most)
	}
}

// frameMedian is the mean of the middle quarter of the frame's samples. Unlike
// the true median, it moves smoothly when the frame is half one colour and half
// another.
func frameMedian(plane *[coarse * coarse]uint8) int {
	const last, samples = coarse - 2, 4 * (coarse - 3)
	const from, to = samples * 3 / 8, samples - samples*3/8
	var counts [256]uint8
	for i := 1; i < last; i++ {
		counts[plane[coarse+i]]++
		counts[plane[i*coarse+last]]++
		counts[plane[last*coarse+i+1]]++
		counts[plane[(i+1)*coarse+1]]++
	}
	sum := 0
	for v, seen := 0, 0; seen < to; v++ {
		next := seen + int(counts[v])
		sum += v * max(min(next, to)-max(seen, from), 0)
		seen = next
	}
	return sum / (to - from)
}

// cosines holds 64*cos(pi*u*(2x+1)/24), by u and x, and 64/sqrt(2) for u = 0.
var cosines = [6][tiny]int{
	{45, 45, 45, 45, 45, 45, 45, 45, 45, 45, 45, 45},
	{63, 59, 51, 39, 24, 8, -8, -24, -39, -51, -59, -63},
	{62, 45, 17, -17, -45, -62, -62, -45, -17, 17, 45, 62},
	{59, 24, -24, -59, -59, -24, 24, 59, 59, 24, -24, -59},
	{55, 0, -55, -55, 0, 55, 55, 0, -55, -55, 0, 55},
	{51, -24, -63, -8, 59, 39, -39, -59, 8, 63, 24, -51},
}

// axial projects the luminance on the 32 lowest cosine axes after the mean,
// and scales the coefficients to a fixed sum of magnitudes.
func axial(p *picture, value []byte) {
	var rows [len(cosines)][tiny]int
	for u := range cosines {
		for y := range tiny {
			sum := 0
			for x, v := range p.tiny[0][y*tiny:][:tiny] {
				sum += cosines[u][x] * int(v)
			}
			rows[u][y] = sum
		}
	}
	var coefficients [32]int
	n, total := 0, 1<<14 // keeps the noise of a flat picture small
	for v := range cosines {
		for u := range cosines {
			if u+v == 0 || u+v > 8 {
				continue
			}
			sum := 0
			for y, c := range &cosines[v] {
				sum += c * rows[u][y]
			}
			// Amplitude falls with frequency, and the lowest axes would decide alone.
			coefficients[n] = sum / 256 * (2 + u + v)
			total += abs(coefficients[n])
			n++
		}
	}
	for i, c := range coefficients {
		value[i] = clamp(128 + int(int64(c)*640/int64(total)))
	}
}
