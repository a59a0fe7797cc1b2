package feature

// A placement is where the grain of one picture lies on another picture, and how
// their cells agree there.
type placement struct {
	to                 affine // from the samples of the grain's raster to those of the other
	atlas              *atlas
	agreeing, clashing int
}

func (p *placement) support() int { return p.agreeing - p.clashing }

var (
	identity  = affine{xx: 1, yy: 1}
	toSamples = onto(-0.5, -0.5, side, side) // from a raster that spans 0 to 1
)

// placeGrain finds where another picture's grain lies on p, from its rows alone. It
// searches about no change at all, and about the best pairing of their signatures. It
// fails unless both have a grain, and that pairing is of the backgrounds of the grains
// and at a scale that they bear.
func (p *picture) placeGrain(g *grain, paired pairing) (placement, bool) {
	if g == nil || p.ownGrain() == nil {
		return placement{}, false
	}
	frame, ok := g.frame(paired.sheet)
	if !ok || paired.guess.sheet.ground != p.grainGround() {
		return placement{}, false
	}
	from := paired.guess.sheet.place().inverse().then(paired.guess.fit()).then(placeOf(frame))
	start := toSamples.inverse().then(from.inverse()).then(toSamples)
	if !(min(start.xx, start.yy) >= leastScale && max(start.xx, start.yy) <= mostScale) {
		return placement{}, false
	}

	best := p.atlas(identity).place(g, identity)
	endX, endY := start.apply(side, side)
	if max(abs(start.x), abs(start.y), abs(endX-side), abs(endY-side)) > searchReach/2 {
		other := p.atlas(start).place(g, start)
		if other.support() > best.support() {
			best = other
		}
	}
	return best, true
}

// A sighting is a tile, found some way from where it was expected.
type sighting struct {
	x, y   float32 // the tile's middle
	dx, dy float32
	weight float32
}

// seeds is how many of the surest sightings each start a fit.
const seeds = 3

// place looks for each tile of g near where a map expects it. Many are found in wrong
// places, so it grows a fit from each of the surest, and returns the best.
func (a *atlas) place(g *grain, start affine) placement {
	sightings := make([]sighting, 0, tileCount)
	for i := range tileCount {
		t := g.tile(i)
		if t.marks() < 3 {
			continue
		}
		x, y := tileMiddle(i)
		wantX, wantY := start.apply(x, y)
		at, gain := a.find(t, nearest(wantX), nearest(wantY))
		if gain > 0 {
			sightings = append(sightings, sighting{x, y, float32(at.X) - wantX, float32(at.Y) - wantY, float32(gain)})
		}
	}

	best := a.tally(g, start)
	for n := range min(seeds, len(sightings)) {
		for i := n + 1; i < len(sightings); i++ {
			if sightings[i].weight > sightings[n].weight {
				sightings[n], sightings[i] = sightings[i], sightings[n]
			}
		}
		seed := sightings[n]
		shift := affine{x: seed.dx, y: seed.dy}
		for _, spread := range spreads {
			shift = refit(sightings, seed, shift, spread)
		}
		fitted := a.tally(g, start.plus(shift))
		if fitted.support() > best.support() {
			best = fitted
		}
	}
	return best
}

// A sighting joins a fit if it is within nearFit samples of it, plus a spread times its
// distance from the seed. The first spread allows a turn of 5 degrees in a wide picture.
const nearFit = 1.3

var spreads = [...]float32{0.15, 0.04, 0}

// refit returns the shift, as a map of a tile's middle, that best fits the sightings
// that are near an earlier one.
func refit(sightings []sighting, seed sighting, shift affine, spread float32) affine {
	// The weighted sums of the places (x, y), from the seed, and of the shifts (u, v).
	var total, x, y, xx, yy, xy, u, v, xu, yu, xv, yv float32
	for i := range sightings {
		s := &sightings[i]
		wantX, wantY := shift.apply(s.x, s.y)
		fromX, fromY := s.x-seed.x, s.y-seed.y
		near := nearFit + mul(spread, larger(abs(fromX), abs(fromY)))
		if larger(abs(s.dx-wantX), abs(s.dy-wantY)) > near {
			continue
		}
		wx, wy := mul(s.weight, fromX), mul(s.weight, fromY)
		total, x, y = total+s.weight, x+wx, y+wy
		xx, yy, xy = xx+mul(wx, fromX), yy+mul(wy, fromY), xy+mul(wx, fromY)
		u, v = u+mul(s.weight, s.dx), v+mul(s.weight, s.dy)
		xu, yu = xu+mul(wx, s.dx), yu+mul(wy, s.dx)
		xv, yv = xv+mul(wx, s.dy), yv+mul(wy, s.dy)
	}
	if total == 0 {
		return shift
	}
	// Damping holds still whatever the sightings leave open. It is as strong as two
	// weak ones a tile apart.
	const damping = 600
	meanX, meanY := x/total, y/total
	xx, yy, xy = xx-mul(x, meanX)+damping, yy-mul(y, meanY)+damping, xy-mul(x, meanY)
	xu, yu = xu-mul(u, meanX), yu-mul(u, meanY)
	xv, yv = xv-mul(v, meanX), yv-mul(v, meanY)
	det := dot(xx, yy, -xy, xy)
	shift = affine{
		xx: dot(yy, xu, -xy, yu) / det, xy: dot(xx, yu, -xy, xu) / det,
		yx: dot(yy, xv, -xy, yv) / det, yy: dot(xx, yv, -xy, xv) / det,
	}
	atX, atY := shift.apply(seed.x+meanX, seed.y+meanY)
	shift.x, shift.y = u/total-atX, v/total-atY
	return shift
}

// under returns the tile of the atlas on which a map puts tile i, or a blank one.
func (a *atlas) under(i int, m affine) tile {
	atX, atY := m.apply(tileMiddle(i))
	if !(atX > -0.5 && atY > -0.5 && atX < side-1 && atY < side-1) {
		return 0
	}
	return a.tiles[nearest(atY)][nearest(atX)]
}

func (a *atlas) tally(g *grain, m affine) placement {
	p := placement{to: m, atlas: a}
	for i := range tileCount {
		t, under := g.tile(i), a.under(i, m)
		p.agreeing += t.agreeing(under)
		p.clashing += t.clashing(under)
	}
	return p
}

// The limits of a placement were chosen as those of the content were.
const (
	// The correlations of two tiles at which they start to be rivals, and are.
	leastRivalry, fullRivalry = 0.55, 0.25

	// The share of the marks that may be in rival tiles. A placement that scales or turns
	// the picture is less sure, and is allowed more.
	rivalsInPlace, rivalsMoved = 0.145, 0.55
	slightMove, greatMove      = 0.03, 0.17

	// Pictures on one layout have signatures that correlate well. Below that, a rival is
	// more often an overlay.
	rivalsOverlaid                  = 0.3
	layoutLikeness, overlayLikeness = 0.86, 0.76

	// So many more marks are taken to agree, so that a few rivals decide nothing.
	benefitOfDoubt = 120
)

// score is above 1 if too much of the grain is in tiles where each picture has a
// pattern of its own. It is a rough and lenient [content.layoutScore]. The likeness is
// the correlation of their signatures.
func (p *placement) score(g *grain, likeness float64) float32 {
	var rival, all float32
	for i := range tileCount {
		t, under := g.tile(i), p.atlas.under(i, p.to)
		marks := float32(min(t.marks(), under.marks()))
		correlation := float32(t.agreeing(under)-t.clashing(under)) / (sqrt(float32(t.marks()*under.marks())) + 1)
		all += marks
		if i < tilesAcross || i >= tileCount-tilesAcross {
			marks = mul(marks, captionWeight)
		}
		rival += mul(marks, ramp(correlation, leastRivalry, fullRivalry))
	}
	moved := max(abs(p.to.xx-1), abs(p.to.yy-1), abs(p.to.xy), abs(p.to.yx))
	allowed := mix(rivalsInPlace, rivalsMoved, ramp(moved, slightMove, greatMove))
	allowed = max(allowed, mix(rivalsInPlace, rivalsOverlaid, ramp(float32(likeness), layoutLikeness, overlayLikeness)))
	return rival / (all + benefitOfDoubt) / allowed
}

// sure reports whether so many cells agree that the placement must be right. It then
// knows better than the signatures, which cannot tell one row of a list from the next.
func (p *placement) sure() bool { return p.support() >= 100 && p.agreeing > 6*p.clashing }

// between returns the placement as a map from a sheet of the picture to a sheet of the
// grain's picture.
func (p *placement) between(from, to *sheet) affine {
	return from.place().then(toSamples).then(p.to.inverse()).then(toSamples.inverse()).then(to.place().inverse())
}
