package feature

import (
	"image"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A level is one scale of the alignment. It works on reliefs, which are a sheet's
// detail at that scale, from -1 to 1 whatever its contrast.
type level struct {
	levelSettings
	sharp, soft filter
	lattice     func() *lattice

	// powers is the outer product of (1, x, y) over the rows of a relief but the
	// first and last, and is 0 in their first and last samples.
	powers func() *[3][3][]float32
}

type levelSettings struct {
	side                int     // of a relief
	sharpBlur, softBlur float32 // a relief is the difference of these blurs, in its samples
	steps               int     // at most
	settled             float32 // a step that moves less, in samples, is the last
	slack               float32 // how far below 1 the reliefs' correlation may fall at Edited
}

const middleSide = 24

// The settings were chosen on the edits of the sets that docs/distance.md names.
var levels = [...]level{
	newLevel(levelSettings{side: 16, sharpBlur: 0.7, softBlur: 2, steps: 5, settled: 0.1, slack: 0.55}),
	newLevel(levelSettings{side: middleSide, sharpBlur: 0.6, softBlur: 1.6, steps: 4, settled: 0.1, slack: 0.44}),
	newLevel(levelSettings{side: sheetSide, sharpBlur: 0.7, softBlur: 2, steps: 5, settled: 0.05, slack: 0.44}),
}

func newLevel(settings levelSettings) level {
	n := settings.side
	lattice := newLattice(n)
	return level{settings, newBlur(n, settings.sharpBlur), newBlur(n, settings.softBlur), lattice, sync.OnceValue(func() *[3][3][]float32 {
		powers := new([3][3][]float32)
		for i := range powers {
			for j := range i + 1 {
				powers[i][j], _ = table(n-2, n, func(y, x int) float32 {
					if x == 0 || x == n-1 {
						return 0
					}
					at := [3]float32{1, lattice().x[(y+1)*n+x], lattice().y[(y+1)*n+x]}
					return at[i] * at[j]
				})
				powers[j][i] = powers[i][j]
			}
		}
		return powers
	})}
}

var ones = slices.Repeat([]float32{1}, len(grey{}))

// drawRelief draws that of s at the start of a buffer.
func (w *workspace) drawRelief(l *level, s *sheet, buffer []float32) {
	n := l.side * l.side
	relief, soft := buffer[:n], w.spare[0][:n]
	l.sharp.apply(relief, &s.grey, &w.spare[1])
	l.soft.apply(soft, &s.grey, &w.spare[1])
	kernel.Subtract(relief, soft, relief, soft)
	kernel.Soften(relief, 0.5+float32(kernel.DotFloats(soft, ones[:n]))/float32(n))
}

// refine takes one Gauss-Newton step towards the map under which relief b looks
// like a, giving little weight to the samples that differ most. It also returns
// their correlation before the step.
func (w *workspace) refine(l *level, a, b []float32, m affine) (affine, float32) {
	const outside = 1000 // marks a sample of a that b does not cover
	n, powers := l.side, l.powers()
	seen := w.spare[0][:n*n]
	warp(seen, l.lattice(), b, n, image.Rect(0, 0, n, n), m.then(onto(0.5, 0.5, 1, 1)), outside)
	var terms [kernel.FitTermCount][]float32
	for i := range terms {
		terms[i] = w.terms[i][:(n-2)*n]
	}
	kernel.FitTerms(&terms, a, seen, n, 16, outside/2)
	moment := func(term, i, j int) float32 { return float32(kernel.DotFloats(terms[term], powers[i][j])) }

	// The unknowns are the change of x, then of y, as multiples of (1, x, y).
	var system [6][7]float32
	samples := float32(n * n)
	for i := range 3 {
		for j := range i + 1 {
			for term, block := range [...]image.Point{kernel.XX: {0, 0}, kernel.XY: {3, 0}, kernel.YY: {3, 3}} {
				v, x, y := moment(term, i, j), block.X, block.Y
				system[y+i][x+j], system[y+j][x+i], system[x+i][y+j], system[x+j][y+i] = v, v, v, v
			}
		}
		system[i][6], system[3+i][6] = moment(kernel.XE, 0, i), moment(kernel.YE, 0, i)
		// Damping holds still whatever the pictures leave open, such as a shift along
		// stripes.
		damping := samples * samples / 2400
		if i == 0 {
			damping = samples / 200
		}
		system[i][i] += damping
		system[3+i][3+i] += damping
	}
	d := solve(&system)
	const gain = 4 * 1.35 // the slopes were four times too steep, and weighted steps fall short
	step := affine{
		1 + mul(gain, d[1]), gain * d[2], gain * d[0] / float32(n),
		gain * d[4], 1 + mul(gain, d[5]), gain * d[3] / float32(n),
	}
	if next := step.then(m); next.plausible() {
		m = next
	}
	return m, (moment(kernel.AB, 0, 0) + 0.5) / sqrt((moment(kernel.AA, 0, 0)+0.5)*(moment(kernel.BB, 0, 0)+0.5))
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

// align refines a map from sheet a to sheet b at one of the levels, and scores how
// their reliefs agree.
func (w *workspace) align(level int, a, b *sheet, m affine) (_ affine, score float32) {
	l := &levels[level]
	if level < len(a.reliefs) {
		reliefOf := func(s *sheet) []float32 {
			r := &s.reliefs[level]
			r.drawn.Do(func() { w.drawRelief(l, s, r.samples[:]) })
			return r.samples[:]
		}
		return w.fit(l, reliefOf(a), reliefOf(b), m)
	}
	// A relief depends on the sheet's scale and on where it ends, which would bias
	// the finest fit. So that one is between the parts that the sheets share.
	shared := newOverlap(a, b, m)
	toA, toB := w.parts[0].cut(a, shared.toA), w.parts[1].cut(b, shared.toB)
	for i := range w.parts {
		w.drawRelief(l, &w.parts[i], w.reliefs[i][:])
	}
	fine, score := w.fit(l, w.reliefs[0][:], w.reliefs[1][:], toA.then(m).then(toB.inverse()))
	if fine = toA.inverse().then(fine).then(toB); fine.plausible() {
		m = fine
	}
	return m, score
}

func (w *workspace) fit(l *level, a, b []float32, m affine) (_ affine, score float32) {
	previous := float32(-1)
	for range l.steps {
		next, correlation := w.refine(l, a, b, m)
		moved := max(abs(next.x-m.x), abs(next.y-m.y), (abs(next.xx-m.xx)+abs(next.xy-m.xy))/2, (abs(next.yx-m.yx)+abs(next.yy-m.yy))/2)
		m, score = next, (1-correlation)/l.slack
		// Unrelated pictures never settle, but soon stop improving.
		if moved*float32(l.side) < l.settled || correlation < min(previous+0.015, 0.8) || score > 1.3 {
			break
		}
		previous = correlation
	}
	return m, score
}
