package local

import (
	"math"
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/index/feature"
)

// The limits in this file were set on photos, layouts and graphics that the figures of
// docs/partial.md leave out. Areas are in samples of the raster, which has 9,216.

// What a block must show. Its agreement is the correlation of the two pictures' slopes
// along the direction in which that is least, so one straight edge proves nothing.
const (
	faint = 0.15 // the square of a slope that is noise, in levels of grey

	alikeCorrelation = 0.7
	provenAgreement  = 0.7  // with noise counted against it
	differsAgreement = 0.45 // this and the next two, with noise counted for it
	closeAgreement   = 0.8
	exactAgreement   = 0.92

	differsLevels = 30 // of grey, between the two pictures' brightness
	closeLevels   = 15
	exactLevels   = 4
)

// A tally is how much of the shared part is of each kind.
type tally struct {
	area, each float64 // of the part, and for each of its blocks
	alike      float64 // correlates, if only along one edge
	proven     float64 // has detail in every direction, and that agrees
	differing  float64

	close, exact []*block // these may be flat
}

func (t *tally) areaOf(blocks []*block) float64 { return t.each * float64(len(blocks)) }

// isExact reports whether a share of what is close is exact too. Most of a copy is, and
// far less of a second photo of one scene, or of another thing in the same pose.
func (t *tally) isExact(share float64) bool {
	return float64(len(t.exact)) >= share*float64(len(t.close))
}

func (o *overlay) tally() tally {
	t := tally{area: o.part.area()}
	t.each = t.area / float64(len(o.blocks))
	slope, offset := o.tone()
	for i := range o.blocks {
		b := &o.blocks[i]
		if b.correlation() > alikeCorrelation {
			t.alike += t.each
		}
		// Noise grows with the detail, as no two ways of scaling a picture agree.
		own := b.stored.scaled(o.gain).plus(b.query.scaled(1 / o.gain)).scaled(0.5)
		noise := evenly(faint + mul(0.01, own.trace()))
		strict := b.both.leastRatio(own.plus(noise))
		noise = evenly(2*faint + mul(0.03, own.trace()))
		lenient := b.both.plus(noise).leastRatio(own.plus(noise))
		levels := math.Abs(b.queryLevel - mul(slope, b.storedLevel) - offset)

		if strict > provenAgreement {
			t.proven += t.each
		} else if (lenient < differsAgreement || levels > differsLevels) && !o.showsBackdrop(b) {
			t.differing += t.each
		}
		if lenient > closeAgreement && levels < closeLevels {
			t.close = append(t.close, b)
		}
		if lenient > exactAgreement && levels < exactLevels {
			t.exact = append(t.exact, b)
		}
	}
	return t
}

// judge accepts a part in any of three ways. The more of it differs, the more it must
// look like a photo where it agrees: pictures on one layout agree outside their content too.
func (o *overlay) judge(t *tally) (Match, bool) {
	const leastArea, leastProven = 650, 250
	if t.area < leastArea || t.proven < leastProven {
		return Match{}, false
	}
	inQuery := o.part.moved(o.fromRaster())
	storedShare, queryShare := t.area/(side*side), inQuery.area()
	held := max(storedShare, queryShare)
	if !o.isWhole(t, held) && !o.isMostlyWhole(t, held) && !o.isCovered(t, held) {
		return Match{}, false
	}
	part := Part{
		Query:  fractions(inQuery, o.view.shape.extent()),
		Stored: fractions(o.part, Point{side, side}),
		Share:  min(math.Sqrt(storedShare*queryShare)*(1-t.differing/t.area), 1),
	}
	if o.view.mirrored {
		for i, corner := range part.Query {
			part.Query[i].X = 1 - corner.X
		}
	}
	return Match{part, o.orientation()}, true
}

func (o *overlay) orientation() (nearest feature.Orientation) {
	right, down := o.middleAxes()
	right = Point{right.X + down.Y, right.Y - down.X} // without the shear
	down = Point{-right.Y, right.X}
	if o.view.mirrored {
		right.X, down.X = -right.X, -down.X
	}
	if math.Abs(right.Y) > math.Abs(right.X) {
		nearest = transposed
		right.X, down.Y = right.Y, down.X
	}
	if right.X < 0 {
		nearest |= mirrored
	}
	if down.Y < 0 {
		nearest |= flipped
	}
	return nearest
}

func fractions(p polygon, extent Point) []Point {
	corners := make([]Point, len(p))
	for i, corner := range p {
		corner = corner.over(extent)
		corners[i] = Point{min(max(corner.X, 0), 1), min(max(corner.Y, 0), 1)}
	}
	return corners
}

// isWhole reports whether little of the part differs. held is the greater of its
// shares of the two pictures.
func (o *overlay) isWhole(t *tally, held float64) bool {
	if o.isFramedAlike() { // as two forms or two receipts are
		return t.proven >= 0.3*t.area && t.differing <= 0.05*t.proven
	}
	return held >= 0.3 && t.proven >= 330 && t.differing <= 0.1*t.proven
}

// isMostlyWhole reports whether one picture holds the other but for a caption, a
// sticker or the corners that turning it left bare.
func (o *overlay) isMostlyWhole(t *tally, held float64) bool {
	if o.isFramedAlike() || held < 0.8 || max(o.gain, 1/o.gain) > 2 {
		return false
	}
	if t.proven < max(400, 0.6*t.differing) || t.areaOf(t.close) < 0.4*t.area {
		return false
	}
	if t.areaOf(t.close) < 0.58*t.area && !t.isExact(0.7) {
		return false
	}
	blocks, _ := o.offPaper(t.close)
	return blocks*t.each >= 0.2*t.area
}

// isCovered reports whether the pictures agree exactly all around something that hides
// much of one. A logo or a caption lies to one side.
func (o *overlay) isCovered(t *tally, held float64) bool {
	if o.raster.Alpha != nil || held < 0.5 || max(o.gain, 1/o.gain) > 1.25 {
		return false
	}
	if t.alike < 800 || t.areaOf(t.exact) < 0.2*t.area {
		return false
	}
	// Two prints on one mug differ in little, and agree in smooth shading. A small
	// sticker leaves a photo's detail all over.
	if t.differing < 0.45*t.area && t.proven < 0.25*t.area {
		return false
	}
	if !t.isExact(0.72) || !isScattered(t.exact, o.part) {
		return false
	}
	blocks, centres := o.offPaper(t.exact)
	if len(centres) == 0 {
		return false
	}
	// A caption has detail, and an even backdrop is off paper. Only a photo is both at once.
	detailed := slices.DeleteFunc(slices.Clone(t.exact), func(b *block) bool {
		return b.correlation() <= alikeCorrelation || !slices.Contains(centres, b.centre()) || o.mayBeInk(b)
	})
	if t.areaOf(detailed) < 380 {
		return false
	}
	from, to := bounds(centres)
	partFrom, partTo := bounds(o.part)
	spread := to.minus(from).over(partTo.minus(partFrom))
	if blocks*t.each >= 800 && min(spread.X, spread.Y) >= 0.6 {
		return true
	}
	// A landscape has its detail along one side, and a clear sky passes for paper. So
	// paper may do for the other sides, if it is neither white nor black.
	tinted := slices.DeleteFunc(slices.Clone(t.exact), func(b *block) bool { return b.storedLevel < 8 || b.storedLevel > 246 })
	return blocks*t.each >= 450 && max(spread.X, spread.Y) >= 0.7 && t.areaOf(tinted) >= 0.2*t.area && t.isExact(0.82)
}

// isScattered reports whether the middle half of the blocks that have detail reaches over
// a good share of the part. On two even backdrops with one logo, it does not.
func isScattered(blocks []*block, part polygon) bool {
	var across, down []int
	for _, b := range blocks {
		if b.correlation() > alikeCorrelation {
			across, down = append(across, b.x), append(down, b.y)
		}
	}
	reach := func(starts []int) float64 {
		slices.Sort(starts)
		return float64(starts[len(starts)*3/4] - starts[len(starts)/4])
	}
	from, to := bounds(part)
	return len(across) > 0 && max(reach(across)/(to.X-from.X), reach(down)/(to.Y-from.Y)) >= 0.3
}

// isFramedAlike reports whether each corner of one picture lies near that of the other.
func (o *overlay) isFramedAlike() bool {
	const near = 0.12 // of a side
	for _, corner := range rectangle(Point{}, o.extent) {
		moved := o.toQuery.apply(corner).over(o.view.shape.extent()).minus(corner.over(o.extent))
		if !(moved.squared() < near*near) {
			return false
		}
	}
	return true
}

// tone fits a line from the stored picture's brightness to the query's, in the blocks
// that correlate. If those are all about as bright, its slope is the gain.
func (o *overlay) tone() (slope, offset float64) {
	const forGain = 1000 // squared levels of grey
	var levels []Point
	var mean Point
	for i := range o.blocks {
		if b := &o.blocks[i]; b.correlation() > closeAgreement {
			levels = append(levels, Point{b.storedLevel, b.queryLevel})
			mean = mean.plus(Point{b.storedLevel, b.queryLevel})
		}
	}
	mean = mean.scaled(1 / float64(max(len(levels), 1)))
	sums := Point{1, o.gain}.scaled(forGain)
	for _, l := range levels {
		sums = sums.plus(l.minus(mean).scaled(l.X - mean.X))
	}
	slope = min(max(sums.Y/sums.X, o.gain/2), 2*o.gain)
	return slope, mean.Y - mul(slope, mean.X)
}

const blockArea = blockSide * blockSide

func (o *overlay) row(b *block, y int) *[blockSide]uint8 {
	return (*[blockSide]uint8)(o.raster.Y[(b.y+y)*side+b.x:])
}

// mayBeInk reports whether a block reaches white, or spans most of the greys, as lettering does.
func (o *overlay) mayBeInk(b *block) bool {
	darkest, lightest := uint8(255), uint8(0)
	for y := range blockSide {
		darkest, lightest = min(darkest, slices.Min(o.row(b, y)[:])), max(lightest, slices.Max(o.row(b, y)[:]))
	}
	return lightest >= 240 || lightest-darkest > 180
}

// paper returns 1 for each level of grey that is a drawn colour in some blocks: far
// more common than the levels beside it, or common and all but black or white.
func (o *overlay) paper(blocks []*block) (paper [256]uint8) {
	const near = 3 // levels, that compression spreads one over
	var counts [256]int
	for _, b := range blocks {
		for y := range blockSide {
			for _, level := range o.row(b, y) {
				counts[min(max(level, near), 255-near)]++
			}
		}
	}
	for level := near; level <= 255-near; level++ {
		common := float64(counts[level]) > 0.03*float64(len(blocks)*blockArea)
		if common && 2*counts[level] > 3*(counts[level-1]+counts[level+1]) {
			for i := level - near; i <= level+near; i++ {
				paper[i] = 1
			}
		}
	}
	return paper
}

// offPaper returns how many blocks' worth of samples are neither paper nor next to it,
// and the centres of the blocks that are mostly so. Writing and drawings lie on paper
// or are filled with it, and little of a photo does.
func (o *overlay) offPaper(blocks []*block) (worth float64, centres []Point) {
	const firstColumn, lastColumn = 0x8080808080808080, 0x0101010101010101
	paper := o.paper(blocks)
	samples := 0
	for _, b := range blocks {
		var near uint64 // a bit for each sample
		for y := range blockSide {
			for _, level := range o.row(b, y) {
				near = near<<1 | uint64(paper[level])
			}
		}
		near |= near<<1&^lastColumn | near>>1&^firstColumn
		near |= near<<blockSide | near>>blockSide
		off := blockArea - bits.OnesCount64(near)
		samples += off
		if 2*off > blockArea {
			centres = append(centres, b.centre())
		}
	}
	return float64(samples) / blockArea, centres
}

// showsBackdrop reports whether one picture is opaque throughout, and the other is
// translucent in a block. The first may then show anything there.
func (o *overlay) showsBackdrop(b *block) bool {
	stored, query := rasterOpacity(o.raster), &o.view.opacity
	if (stored.alpha == nil) == (query.alpha == nil) {
		return false
	}
	t := o.fromRaster()
	for _, corner := range b.corners() {
		corner = corner.plus(corner.minus(b.centre()).scaled(0.5)) // as far as the blurs reach
		if !stored.opaque(corner.scaled(1.0/side)) || !query.opaque(t.apply(corner).over(o.view.shape.extent())) {
			return true
		}
	}
	return false
}
