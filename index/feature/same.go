package feature

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/internal/backdrop"
)

// sameSlack is how far below 1 the correlation of a picture's plain view with
// a copy's may fall at Same. A tiny picture loses more to resizing.
func sameSlack(r *raster.Raster) float64 {
	return float64(mix(0.25, 0.7, ramp(float32(min(r.Width, r.Height)), 96, 16)))
}

// sameScore is at most 1 if a and b differ only as re-encoding and resizing
// would make them. It is the worst of its layers, or any value above 1 once a
// layer is. It is exactly symmetric.
func sameScore(a, b *picture, t *trace) (score float64) {
	layer := func(name string, s float64) {
		score = max(score, s)
		t.note(name, min(Same*s, 1))
	}
	ra, rb := a.raster, b.raster
	if ra.LaterFrames != rb.LaterFrames || exactSolid(ra) && exactSolid(rb) && colourOf(ra) != colourOf(rb) {
		layer("same: frames or solid colour", math.Inf(1))
	}
	layer("same: signature", (1-Correlation(&a.plain.row, &b.plain.row))/min(sameSlack(ra), sameSlack(rb)))
	layer("same: shape", shapeScore(ra, rb))
	layer("same: grain", sameGrainScore(a.ownGrain(), b.ownGrain()))
	ra, rb = flattenedLike(ra, rb), flattenedLike(rb, ra)
	width, height := min(ra.Width, rb.Width), min(ra.Height, rb.Height)
	for _, p := range [...]struct {
		name string
		a, b []uint8
		kind *planeKind
	}{
		{"same: luminance", ra.Y[:], rb.Y[:], &lumaPlane},
		{"same: blue chroma", ra.Cb[:], rb.Cb[:], &chromaPlane},
		{"same: red chroma", ra.Cr[:], rb.Cr[:], &chromaPlane},
		{"same: alpha", alphaOf(ra), alphaOf(rb), &lumaPlane},
	} {
		if score > 1 && t == nil {
			break
		}
		if &p.a[0] != &p.b[0] {
			layer(p.name, float64(p.kind.score(p.a, p.b, width, height)))
		}
	}
	return score
}

// At Same, this many cells of two grains may clash, and this share of those that agree.
// A picture no larger than its raster has smallLeeway times as much, as the noise of
// JPEG is then not averaged away.
const sameClashes, sameClashShare, smallLeeway = 3, 0.03, 3

// sameGrainScore is 0 unless there are two grains, on one background.
func sameGrainScore(a, b *grain) float64 {
	if a == nil || b == nil || (a[kindAt]^b[kindAt])&darkKind != 0 {
		return 0
	}
	agreeing, clashing := 0, 0
	for i := range tileCount {
		agreeing += a.tile(i).agreeing(b.tile(i))
		clashing += a.tile(i).clashing(b.tile(i))
	}
	leeway := mix(1, smallLeeway, ramp(float32(min(a[sizeAt], b[sizeAt])), math.MaxInt8, side/sizeUnit))
	return float64(float32(clashing) / mul(leeway, sameClashes+mul(sameClashShare, float32(agreeing))))
}

// exactSolid reports whether r is one colour in a format that adds no noise, so
// that the least difference is a real one.
func exactSolid(r *raster.Raster) bool {
	return r.Colours == 1 && (r.Format == "png" || r.Format == "bmp")
}

func colourOf(solid *raster.Raster) [4]uint8 {
	return [4]uint8{solid.Y[0], solid.Cb[0], solid.Cr[0], alphaOf(solid)[0]}
}

var opaque = func() (alpha [side * side]uint8) {
	for i := range alpha {
		alpha[i] = 255
	}
	return alpha
}()

func alphaOf(r *raster.Raster) []uint8 {
	if r.Alpha == nil {
		return opaque[:]
	}
	return r.Alpha[:]
}

// flattenedLike returns r on the background that makes it most like other, if it is
// opaque in effect and other's format could not have kept its alpha. A drawing is
// often a little translucent along its seams, and at a rim that splits a pixel.
func flattenedLike(r, other *raster.Raster) *raster.Raster {
	if r.Alpha == nil || other.Alpha != nil || backdrop.KeepsAlpha(other.Format) || seeThrough(r) || !backdrop.NearlyOpaque(r.Alpha[:]) {
		return r
	}
	flat := *r
	flat.Alpha = nil
	for i, alpha := range r.Alpha {
		flat.Y[i] = backdrop.Behind(r.Y[i], other.Y[i], alpha, false)
	}
	for i := range r.Cb {
		square := r.Alpha[2*(i/sheetSide*side+i%sheetSide):]
		alpha := min(square[0], square[1], square[side], square[side+1])
		flat.Cb[i], flat.Cr[i] = backdrop.Behind(r.Cb[i], other.Cb[i], alpha, true), backdrop.Behind(r.Cr[i], other.Cr[i], alpha, true)
	}
	return &flat
}

// shapeScore allows each side to be rounded to a pixel, and 1% more.
func shapeScore(a, b *raster.Raster) float64 {
	one, other := int64(a.Width)*int64(b.Height), int64(b.Width)*int64(a.Height)
	rounding := int64(max(a.Width+a.Height, b.Width+b.Height, 1))
	return math.Abs(float64(one-other)) / float64(rounding+max(one, other)/100)
}

// A planeKind says how much re-encoding and resizing can change a plane. The
// planes are averaged to cells, and each limit is some levels of noise plus a
// share of the contrast, which is the range of a cell and its four neighbours.
type planeKind struct {
	side   int
	pixels int // the fewest pixels of the smaller picture along the side of a cell

	shift  limit // of the mean difference, by the mean contrast
	spread limit // of the root mean square difference about that, by the mean contrast
	spot   limit // of the difference in any cell, by its contrast plus the mean
}

type limit struct{ noise, share float32 }

func (l limit) of(contrast float32) float32 { return l.noise + mul(l.share, contrast) }

var (
	lumaPlane   = planeKind{side: side, pixels: 4, shift: limit{1.5, 0.05}, spread: limit{0.8, 0.12}, spot: limit{4, 0.3}}
	chromaPlane = planeKind{side: raster.ChromaSide, pixels: 12, shift: limit{1.8, 0.1}, spread: limit{1.2, 0.2}, spot: limit{5, 0.4}}
)

// cellSide returns how many samples make a cell along an axis that the
// smaller picture has the given number of pixels on.
func (k *planeKind) cellSide(pixels int) int {
	n := 2
	for n < k.side && (k.side%n != 0 || n*pixels < k.pixels*k.side) {
		n++
	}
	return n
}

// A grid is a plane summed in cells.
type grid struct {
	columns, rows int
	sums          [sheetSide * sheetSide]int32
}

func (g *grid) of(plane []uint8, planeSide, cellWidth, cellHeight int) {
	g.columns, g.rows = planeSide/cellWidth, planeSide/cellHeight
	for row := range g.rows {
		var line [side]int32
		for y := range cellHeight {
			for x, v := range plane[(row*cellHeight+y)*planeSide:][:min(planeSide, side)] {
				line[x] += int32(v)
			}
		}
		sums := g.sums[row*g.columns:][:g.columns]
		for first := range cellWidth {
			for i := range sums {
				sums[i] += line[i*cellWidth+first]
			}
		}
	}
}

func (g *grid) contrast(x, y int) int32 {
	here := g.sums[y*g.columns:]
	v, left, right := here[x], here[max(x-1, 0)], here[min(x+1, g.columns-1)]
	up, down := g.sums[max(y-1, 0)*g.columns+x], g.sums[min(y+1, g.rows-1)*g.columns+x]
	return max(v, left, right, up, down) - min(v, left, right, up, down)
}

func (k *planeKind) score(a, b []uint8, width, height int) float32 {
	cellWidth, cellHeight := k.cellSide(width), k.cellSide(height)
	var ga, gb grid
	ga.of(a, k.side, cellWidth, cellHeight)
	gb.of(b, k.side, cellWidth, cellHeight)

	// The lesser contrast counts, so that a mark in one picture cannot excuse itself.
	var contrasts [len(ga.sums)]int32
	var sum, squares, contrast int64
	for y := range ga.rows {
		for x := range ga.columns {
			i := y*ga.columns + x
			d := int64(ga.sums[i] - gb.sums[i])
			contrasts[i] = min(ga.contrast(x, y), gb.contrast(x, y))
			sum, squares, contrast = sum+d, squares+d*d, contrast+int64(contrasts[i])
		}
	}
	count, area, samples := ga.columns*ga.rows, float32(cellWidth*cellHeight), float32(k.side*k.side)
	mean := float32(contrast) / samples
	if count <= 4 { // a tiny picture's contrast is within its cells
		mean = max(mean, float32(min(slices.Max(a)-slices.Min(a), slices.Max(b)-slices.Min(b))))
	}
	shift := abs(float32(sum)) / samples
	spread := sqrt(float32(squares*int64(count)-sum*sum)) / samples
	var spot float32
	for i, c := range contrasts[:count] {
		if s := abs(float32(ga.sums[i]-gb.sums[i])) / area / k.spot.of(float32(c)/area+mean); s > spot {
			spot = s
		}
	}
	return max(shift/k.shift.of(mean), spread/k.spread.of(mean), spot)
}
