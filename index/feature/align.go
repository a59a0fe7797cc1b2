package feature

// An affine map takes a point of one plane to a point of another.
type affine struct{ xx, xy, x, yx, yy, y float32 }

func (m affine) apply(x, y float32) (float32, float32) {
	return dot(m.xx, x, m.xy, y) + m.x, dot(m.yx, x, m.yy, y) + m.y
}

// then returns the map that applies m and then n.
func (m affine) then(n affine) affine {
	x, y := n.apply(m.x, m.y)
	return affine{
		dot(n.xx, m.xx, n.xy, m.yx), dot(n.xx, m.xy, n.xy, m.yy), x,
		dot(n.yx, m.xx, n.yy, m.yx), dot(n.yx, m.xy, n.yy, m.yy), y,
	}
}

// inverse needs a map that flattens nothing.
func (m affine) inverse() affine {
	det := dot(m.xx, m.yy, -m.xy, m.yx)
	inv := affine{xx: m.yy / det, xy: -m.xy / det, yx: -m.yx / det, yy: m.xx / det}
	inv.x, inv.y = inv.apply(-m.x, -m.y)
	return inv
}

// onto maps a sheet, which spans -0.5 to 0.5, to the given place.
func onto(centreX, centreY, width, height float32) affine {
	return affine{xx: width, x: centreX, yy: height, y: centreY}
}

// plausible reports whether an edit could move a sheet as m does. Such a map
// has an inverse.
func (m affine) plausible() bool {
	return min(m.xx, m.yy) > 0.4 && max(m.xx, m.yy) < 2.5 && max(abs(m.xy), abs(m.yx)) < 0.35 && max(abs(m.x), abs(m.y)) < 0.5
}

// A relief is a sheet's detail at one scale, from -1 to 1 whatever its
// contrast.
type relief struct {
	side    int
	samples []float32
}

// A level is one scale of the alignment.
type level struct {
	sharp, soft filter
	steps       int     // at most
	slack       float32 // how far below 1 the reliefs' correlation may fall at Edited
}

var levels = [...]level{
	{newBlur(16, 0.7), newBlur(16, 2), 5, 0.55},
	{newBlur(24, 0.6), newBlur(24, 1.6), 4, 0.44},
	{newBlur(48, 0.7), newBlur(48, 2), 3, 0.44},
}

// relief draws s in the given buffer.
func (l *level) relief(s *sheet, buffer *[sheetSide * sheetSide]float32) relief {
	n := l.sharp.to
	var soft [sheetSide * sheetSide]float32
	samples := buffer[:n*n]
	l.sharp.apply(samples, s.grey[:])
	l.soft.apply(soft[:n*n], s.grey[:])
	var total float32
	for i := range samples {
		samples[i] -= soft[i]
		total += abs(samples[i])
	}
	faint := 0.5 + total/float32(len(samples))
	for i, v := range samples {
		samples[i] = v / (abs(v) + faint)
	}
	return relief{n, samples}
}

// outside marks a sample of one relief that the other does not cover.
const outside = 1000

// warp sets dst to b as seen from the samples of the sheet that m maps to b's.
func (b relief) warp(dst []float32, m affine) {
	n := b.side
	middle, last := float32(n-1)/2, float32(n-1)
	grid := onto(middle, middle, float32(n), float32(n))
	m = grid.inverse().then(m).then(grid)
	for y := range n {
		u, v := m.apply(0, float32(y))
		row := dst[y*n:][:n]
		for x := range row {
			row[x] = outside
			if u >= 0 && v >= 0 && u < last && v < last {
				iu, iv := int(u), int(v)
				fu, near := u-float32(iu), b.samples[iv*n+iu:][:n+2]
				row[x] = mix(mix(near[0], near[1], fu), mix(near[n], near[n+1], fu), v-float32(iv))
			}
			u, v = u+m.xx, v+m.yx
		}
	}
}

// refine takes one Gauss-Newton step towards the map under which b looks like
// a, giving little weight to the samples that differ most. It also returns
// their correlation before the step.
func refine(a, b relief, m affine) (affine, float32) {
	n := a.side
	var buffer [sheetSide * sheetSide]float32
	seen := buffer[:n*n]
	b.warp(seen, m)

	var sums [5]areaMoments // of the same five products as a row's
	var ab, aa, bb float32
	middle := float32(n-1) / 2
	for y := 1; y < n-1; y++ {
		var xx, xy, yy, xe, ye moments
		aUp, aRow, aDown := a.samples[(y-1)*n:][:n], a.samples[y*n:][:n], a.samples[(y+1)*n:][:n]
		bUp, bRow, bDown := seen[(y-1)*n:][:n], seen[y*n:][:n], seen[(y+1)*n:][:n]
		for x := 1; x < n-1; x++ {
			if bRow[x+1]+bRow[x-1]+bUp[x]+bDown[x] > outside/2 {
				continue
			}
			// The slopes of both planes together converge faster than either's.
			gx := aRow[x+1] - aRow[x-1] + bRow[x+1] - bRow[x-1]
			gy := aDown[x] - aUp[x] + bDown[x] - bUp[x]
			va, vb := aRow[x], bRow[x]
			ab, aa, bb = ab+mul(va, vb), aa+mul(va, va), bb+mul(vb, vb)
			e := va - vb
			weight := 1 / (1 + mul(16*e, e))
			wx, wy, at := weight*gx, weight*gy, float32(x)-middle
			xx.add(mul(wx, gx), at)
			xy.add(mul(wx, gy), at)
			yy.add(mul(wy, gy), at)
			xe.add(mul(wx, e), at)
			ye.add(mul(wy, e), at)
		}
		for i, row := range [...]moments{xx, xy, yy, xe, ye} {
			sums[i].add(row, float32(y)-middle)
		}
	}
	system := normalEquations(&sums, float32(n*n))
	d := solve(&system)
	const gain = 4 * 1.35 // the slopes were four times too steep, and weighted steps fall short
	step := affine{
		1 + mul(gain, d[1]), gain * d[2], gain * d[0] / float32(n),
		gain * d[4], 1 + mul(gain, d[5]), gain * d[3] / float32(n),
	}
	if next := step.then(m); next.plausible() {
		m = next
	}
	return m, (ab + 0.5) / sqrt((aa+0.5)*(bb+0.5))
}

// moments are the sums along a row of some value times 1, x and x*x.
type moments struct{ sum, first, second float32 }

func (m *moments) add(v, x float32) {
	vx := mul(v, x)
	m.sum, m.first, m.second = m.sum+v, m.first+vx, m.second+mul(vx, x)
}

// areaMoments are the sums over a plane of some value times the outer product
// of (1, x, y).
type areaMoments struct{ one, x, y, xx, xy, yy float32 }

func (m *areaMoments) add(row moments, y float32) {
	vy := mul(row.sum, y)
	*m = areaMoments{m.one + row.sum, m.x + row.first, m.y + vy, m.xx + row.second, m.xy + mul(row.first, y), m.yy + mul(vy, y)}
}

// normalEquations has as unknowns the change of x, then of y, as multiples of
// (1, x, y).
func normalEquations(sums *[5]areaMoments, samples float32) (system [6][7]float32) {
	var blocks [5][3][3]float32
	for i, m := range sums {
		blocks[i] = [3][3]float32{{m.one, m.x, m.y}, {m.x, m.xx, m.xy}, {m.y, m.xy, m.yy}}
	}
	for i := range system {
		for j := range system {
			system[i][j] = blocks[i/3+j/3][i%3][j%3]
		}
		system[i][6] = blocks[3+i/3][0][i%3]
		// Damping holds still whatever the pictures leave open, such as a shift along
		// stripes.
		if i%3 == 0 {
			system[i][i] += samples / 200
		} else {
			system[i][i] += samples * samples / 2400
		}
	}
	return system
}

// solve solves a positive definite system, whose last column is its right-hand
// side, by elimination. gonum's solvers round differently on different CPUs.
func solve(system *[6][7]float32) (x [6]float32) {
	for i := range system {
		for j := range system {
			if j == i {
				continue
			}
			factor := system[j][i] / system[i][i]
			for k := i; k < 7; k++ {
				system[j][k] -= mul(factor, system[i][k])
			}
		}
	}
	for i := range x {
		x[i] = system[i][6] / system[i][i]
	}
	return x
}

// align refines a map from sheet a to sheet b, and scores how their reliefs
// agree.
func (l *level) align(a, b *sheet, m affine) (_ affine, score float32) {
	if l.sharp.to < sheetSide {
		return l.fit(a, b, m)
	}
	// A relief depends on the sheet's scale and on where it ends, which would bias
	// the finest fit. So that one is between the parts that the sheets share.
	shared := newOverlap(a, b, m)
	var partA, partB sheet
	toA, toB := partA.cut(a, shared.toA), partB.cut(b, shared.toB)
	fine, score := l.fit(&partA, &partB, toA.then(m).then(toB.inverse()))
	if fine = toA.inverse().then(fine).then(toB); fine.plausible() {
		m = fine
	}
	return m, score
}

func (l *level) fit(a, b *sheet, m affine) (_ affine, score float32) {
	var bufferA, bufferB [sheetSide * sheetSide]float32
	reliefA, reliefB := l.relief(a, &bufferA), l.relief(b, &bufferB)
	previous := float32(-1)
	for range l.steps {
		next, correlation := refine(reliefA, reliefB, m)
		moved := max(abs(next.x-m.x), abs(next.y-m.y), (abs(next.xx-m.xx)+abs(next.xy-m.xy))/2, (abs(next.yx-m.yx)+abs(next.yy-m.yy))/2)
		m, score = next, (1-correlation)/l.slack
		// Unrelated pictures never settle, but soon stop improving.
		if moved*float32(reliefA.side) < 0.1 || correlation < min(previous+0.015, 0.8) || score > 1.3 {
			break
		}
		previous = correlation
	}
	return m, score
}
