package feature

// A placement is where the grain of one picture lies on another picture, and how
// their cells agree there.
type placement struct {
	to                 affine          // from the samples of the grain's raster to those of the other
	under              [tileCount]tile // what the other has under each tile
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

	best := p.placeNear(g, identity)
	endX, endY := start.apply(side, side)
	if max(abs(start.x), abs(start.y), abs(endX-side), abs(endY-side)) > searchReach/2 {
		other := p.placeNear(g, start)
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

const (
	leastTileMarks = 3 // for a tile to be looked for
	seeds          = 3 // how many of the surest sightings each start a fit
)

// place looks for each tile of g near where a map expects it. Many are found in wrong
// places, so it grows a fit from each of the surest, and returns the best.
func (a *atlas) place(g *grain, start affine) placement {
	var tiles [tileCount]tile
	sightings := make([]sighting, 0, tileCount)
	// The compiler keeps these in registers, as it does not an affine.
	xx, xy, x0, yx, yy, y0 := start.xx, start.xy, start.x, start.yx, start.yy, start.y
	for i := range tiles {
		tiles[i] = g.tile(i)
		if tiles[i].marks() < leastTileMarks {
			continue
		}
		x, y := tileMiddle(i)
		wantX, wantY := dot(xx, x, xy, y)+x0, dot(yx, x, yy, y)+y0
		at, gain := a.find(tiles[i], nearest(wantX), nearest(wantY))
		if gain > 0 {
			sightings = append(sightings, sighting{x, y, float32(at.X) - wantX, float32(at.Y) - wantY, float32(gain)})
		}
	}

	var best, fitted placement
	var shift affine
	a.lay(&best, &tiles, &start)
	for n := range min(seeds, len(sightings)) {
		for i := n + 1; i < len(sightings); i++ {
			if sightings[i].weight > sightings[n].weight {
				sightings[n], sightings[i] = sightings[i], sightings[n]
			}
		}
		seed := sightings[n]
		x, y := shift.apply(seed.x, seed.y)
		if n > 0 && max(abs(seed.dx-x), abs(seed.dy-y)) <= nearFit {
			continue // it would grow the last fit again
		}
		shift = affine{x: seed.dx, y: seed.dy}
		for _, spread := range spreads {
			shift = refit(sightings, seed, shift, spread)
		}
		moved := start.plus(shift)
		a.lay(&fitted, &tiles, &moved)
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
	uPerX, uPerY, u0, vPerX, vPerY, v0 := shift.xx, shift.xy, shift.x, shift.yx, shift.yy, shift.y
	for i := range sightings {
		s := &sightings[i]
		wantX, wantY := dot(uPerX, s.x, uPerY, s.y)+u0, dot(vPerX, s.x, vPerY, s.y)+v0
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

// A course is a map of the middles of the tiles to the nearest samples, along one axis.
// It counts in 65,536ths of a sample, as integers are much the quicker here.
type course struct{ first, across, down int64 }

func newCourse(perX, perY, offset float32) course {
	const one = 1 << 16
	fixed := func(v float32) int64 { return int64(mul(clamp(v, -1024, 1024), one)) }
	x, y := fixed(perX), fixed(perY)
	return course{
		first:  fixed(offset) + x*(firstCell+middleX) + y*(firstCell+middleY) + one/2,
		across: x * tileColumns * cellPitch,
		down:   y * tileRows * cellPitch,
	}
}

func (c course) at(column, row int64) int { return int((c.first + column*c.across + row*c.down) >> 16) }

// lay sets p to the placement of some tiles by a map.
func (a *atlas) lay(p *placement, tiles *[tileCount]tile, m *affine) {
	across, down := newCourse(m.xx, m.xy, m.x), newCourse(m.yx, m.yy, m.y)
	agreeing, clashing := 0, 0
	for row := range int64(tilesDown) {
		for column := range int64(tilesAcross) {
			var under tile
			x, y := across.at(column, row), down.at(column, row)
			if uint(x) < side && uint(y) < side {
				under = a.tiles[y][x]
			}
			i := row*tilesAcross + column
			p.under[i] = under
			agreeing += tiles[i].agreeing(under)
			clashing += tiles[i].clashing(under)
		}
	}
	p.to, p.agreeing, p.clashing = *m, agreeing, clashing
}

// The limits of a placement were chosen as those of the content were.
const (
	// The correlations of two tiles at which they start to be rivals, and are.
	leastRivalry, fullRivalry = 0.55, 0.25

	// The share of the marks that may be in rival tiles. A placement that scales or turns
	// the picture is less sure, and is allowed more.
	rivalsInPlace, rivalsMoved = 0.145, 0.55
	slightMove, greatMove      = 0.07, 0.17

	// Pictures on one layout have signatures that correlate well. Below that, a rival is
	// more often an overlay.
	rivalsOverlaid                  = 0.3
	layoutLikeness, overlayLikeness = 0.86, 0.76

	// Flags and emblems are much like their own crops, so their placements often go wrong.
	// They are more vivid than a layout is: these are mean chromas, in levels.
	rivalsVivid              = 0.55
	mutedChroma, vividChroma = 20, 40

	// An overlay on a photo is always a rival, and much of the photo may be under it.
	rivalsInPhotos = 0.5

	// So many more marks are taken to agree, so that a few rivals decide nothing.
	benefitOfDoubt = 120
)

// score is above 1 if too much of the grain is in tiles where each picture has a
// pattern of its own. It is a rough and lenient [content.layoutScore]. The likeness is
// the correlation of their signatures.
func (p *placement) score(on *picture, g *grain, likeness float64) float32 {
	var rival, all float32
	for i := range tileCount {
		t, under := g.tile(i), p.under[i]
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
	allowed = max(allowed, mul(rivalsVivid, ramp(on.chroma, mutedChroma, vividChroma)))
	if !bothDesigned(on.ownGrain(), g) {
		allowed = rivalsInPhotos
	}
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
