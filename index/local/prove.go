package local

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
)

// A Match says how a query and a stored picture lie on each other.
type Match struct {
	Part
	// Orientation is the one that comes nearest to turning the query to face the way
	// the stored picture does.
	Orientation feature.Orientation
}

// A Part is what two pictures share.
type Part struct {
	// Query and Stored outline it in each, corner for corner. Each outline is convex.
	Query, Stored []Point
	// Share is from 0 to 1: the geometric mean of its shares of the two pictures' areas,
	// less what differs within it.
	Share float64
}

// Bounds returns the least rectangle that holds an outline.
func Bounds(outline []Point) feature.Rect {
	from, to := bounds(outline)
	return feature.Rect{X0: from.X, Y0: from.Y, X1: to.X, Y1: to.Y}
}

// Area returns the share of a picture that an outline holds.
func Area(outline []Point) float64 { return math.Abs(polygon(outline).area()) }

// The bits of a feature.Orientation, in the order in which they apply.
const transposed, mirrored, flipped = 1, 2, 4

// Reversed returns the match with the two pictures changing places.
func (m Match) Reversed() Match {
	m.Query, m.Stored = m.Stored, m.Query
	if m.Orientation == transposed|mirrored || m.Orientation == transposed|flipped { // a quarter turn
		m.Orientation ^= mirrored | flipped
	}
	return m
}

// Prove takes the last step, with the candidate's raster.
func (c Candidate) Prove(r *raster.Raster) (Match, bool) {
	for _, p := range c.proposals {
		if m, ok := p.prove(r); ok {
			return m, true
		}
	}
	return Match{}, false
}

const (
	mostRounds = 4
	leastAlike = 150  // samples of the raster that must correlate, for another round
	settled    = 0.12 // samples; a correction that moves no corner further gains nothing
	leastPull  = 0.55 // the correlation of a block that helps to align
	blockSlack = 0.3  // samples; the standard deviation of how far a block seems to have moved
)

// An overlay is a query laid over a stored raster.
type overlay struct {
	proposal
	raster  *raster.Raster
	toUnits transform // from the raster's samples
	part    polygon   // of the raster, that the query covers
	inner   polygon   // the same, clear of the edges
	blocks  []block
	gain    float64 // the query's contrast over the stored picture's
}

// prove aligns the two pictures by turns, as long as more of them comes to agree. It
// returns the best match of any round.
func (p proposal) prove(r *raster.Raster) (best Match, found bool) {
	w := workspaces.Get().(*workspace)
	defer w.release()
	o := overlay{proposal: p, raster: r, toUnits: stretch(p.extent.scaled(1.0 / side))}
	whole := flatten(&w.kept, r)
	var before, mostProven float64
	for round := range mostRounds {
		spacing, ok := o.lay()
		if !ok {
			break
		}
		w.scratch.Reset()
		spans := o.inner.spans()
		part, warped := w.scratch.New(side, side), p.view.warp(&w.scratch, o.fromRaster(), spacing)
		isolate(part, whole, &spans)
		isolate(warped, warped, &spans)
		stored, query := newBand(&w.scratch, part, o.softer(spacing)), newBand(&w.scratch, warped, 0)
		measure(o.blocks, &stored, &query)
		o.gain = gainOf(o.blocks)
		t := o.tally()
		if m, ok := o.judge(&t); ok && (!found || t.proven >= mostProven) {
			best, found, mostProven = m, true, t.proven
		}
		stalled := round > 1 && t.alike <= 1.03*before
		if t.alike < leastAlike || stalled || o.align() < settled {
			break
		}
		before = t.alike
	}
	return best, found
}

// fromRaster leads from the raster's samples to the query's units.
func (o *overlay) fromRaster() transform { return o.toQuery.after(o.toUnits) }

// lay finds the part and its blocks. It returns how far apart the raster's samples lie
// in the query, or false if no camera or editor would make this transform.
func (o *overlay) lay() (spacing float64, ok bool) {
	const (
		mostSqueezed = 4.0 // the sum of the squares of the axes, over the area between them; 2 if they are square
		mostDeep     = 4.0 // the distance of the part's farthest corner, over that of its nearest
	)
	t := o.fromRaster()
	o.part = rectangle(Point{}, Point{side, side}).within(&t, o.view.shape.extent())
	if !(o.part.area() >= 4*blockSide*blockSide) {
		return 0, false
	}
	nearest, farthest := math.Inf(1), 0.0
	for _, corner := range o.part {
		nearest, farthest = min(nearest, t.row(2, corner)), max(farthest, t.row(2, corner))
	}
	right, down := o.middleAxes()
	zoom := right.cross(down)
	if !(farthest < mostDeep*nearest && right.squared()+down.squared() < mostSqueezed*zoom) {
		return 0, false
	}
	spacing = math.Sqrt(zoom) / side
	inset := Point{clearance, clearance}
	t = shift(inset.scaled(-spacing)).after(t)
	o.inner = rectangle(inset, Point{side, side}.minus(inset)).within(&t, o.view.shape.extent().minus(inset.scaled(2*spacing)))
	if len(o.inner) == 0 {
		return 0, false
	}
	o.blocks = blocksIn(o.inner)
	return spacing, len(o.blocks) > 0
}

// middleAxes are the transform's axes in the middle of the part.
func (o *overlay) middleAxes() (right, down Point) {
	from, to := bounds(o.part)
	return o.toQuery.axes(o.toUnits.apply(from.plus(to).scaled(0.5)))
}

// softer says by how many steps the query shows less detail than the raster.
func (o *overlay) softer(spacing float64) int {
	detail := o.view.detail / mul(spacing, o.view.shape.unit())
	return int(min(max(2*(detail-0.8), 0), float64(len(fineTaps)-1)))
}

// correlation is that of the two pictures' slopes. It is near 0 where they are flat.
func (b *block) correlation() float64 {
	return b.both.trace() / math.Sqrt((b.stored.trace()+faint)*(b.query.trace()+faint))
}

// gainOf is the median of the gains of the blocks that correlate.
func gainOf(blocks []block) float64 {
	var gains []float64
	for i := range blocks {
		if b := &blocks[i]; b.correlation() > leastPull {
			gains = append(gains, math.Sqrt(b.query.trace()/b.stored.trace()))
		}
	}
	return min(max(median(gains, 1), 1.0/3), 3)
}

// median reorders the values.
func median(values []float64, ifNone float64) float64 {
	if len(values) == 0 {
		return ifNone
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// align corrects the transform by how far each block that correlates seems to have
// moved. It returns the most that this moves a corner of the part, in samples.
func (o *overlay) align() (moved float64) {
	ties := o.ties(nil, o.support, 2)
	sample := o.extent.scaled(1.0 / side)
	for i := range o.blocks {
		b := &o.blocks[i]
		correlation := b.correlation()
		if correlation <= leastPull {
			continue
		}
		// The step of Lucas and Kanade, along the mean of the two pictures' slopes.
		slopes := b.stored.scaled(o.gain).plus(b.query.scaled(1 / o.gain)).plus(b.both.scaled(2)).scaled(0.5)
		damped := slopes.plus(evenly(mul(0.02, slopes.trace())))
		adjugate := tensor{damped.yy, -damped.xy, damped.xx}
		step := adjugate.apply(b.queryPull.minus(b.storedPull)).scaled(1 / damped.determinant())

		variance := mul(blockSlack, blockSlack) + mul(2, 1-min(correlation, 1))
		surety := slopes.scaled(1 / (variance * slopes.trace()))
		surety = tensor{surety.xx / (sample.X * sample.X), surety.xy / (sample.X * sample.Y), surety.yy / (sample.Y * sample.Y)}
		ties = append(ties, tie{b.centre().times(sample), b.centre().plus(step).times(sample), surety})
	}
	c, _ := correction(ties)
	o.toQuery = o.toQuery.after(c)
	for _, corner := range o.part {
		moved = max(moved, c.apply(corner.times(sample)).over(sample).minus(corner).squared())
	}
	return math.Sqrt(moved)
}
