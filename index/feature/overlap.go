package feature

import "image"

// An overlap is two aligned sheets, sampled at the same points of the part of
// the picture that they share.
type overlap struct {
	// toA and toB map the shared part, from -0.5 to 0.5, to each raster, from 0
	// to 1.
	toA, toB affine
	a, b     *sheet
	grounds  [2]*ground // on which their detail is compared
}

// place maps a sheet to its raster.
func (s *sheet) place() affine { return placeOf(s.frame) }

func placeOf(f image.Rectangle) affine {
	return onto(float32(f.Min.X+f.Max.X)/(2*side), float32(f.Min.Y+f.Max.Y)/(2*side), float32(f.Dx())/side, float32(f.Dy())/side)
}

// newOverlap takes a plausible map from a to b.
func newOverlap(a, b *sheet, m affine) overlap {
	back := m.inverse()
	reachX, reachY := mul(back.xx, 0.5), mul(back.yy, 0.5)
	x0, x1 := max(back.x-reachX, -0.5), min(back.x+reachX, 0.5)
	y0, y1 := max(back.y-reachY, -0.5), min(back.y+reachY, 0.5)
	shared := onto((x0+x1)/2, (y0+y1)/2, x1-x0, y1-y0)
	return overlap{shared.then(a.place()), shared.then(m).then(b.place()), a, b, [2]*ground{a.ground, b.ground}}
}

// chooseGrounds has two transparent pictures compared on the background that shows
// more of them. On the other, two drawings in one ink may show only a logo they share.
func (o *overlap) chooseGrounds(a, b *picture) {
	if !a.seeThrough || !b.seeThrough {
		return
	}
	o.grounds = [2]*ground{&a.onWhite, &b.onWhite}
	if a.onBlack.shows+b.onBlack.shows > a.onWhite.shows+b.onWhite.shows {
		o.grounds = [2]*ground{&a.onBlack, &b.onBlack}
	}
}

// cut makes s show the part of another sheet's raster that a map leads to. It
// returns the map from s to that sheet.
func (s *sheet) cut(of *sheet, to affine) affine {
	part := func(centre, length float32, from, to int) (int, int) {
		first := min(max(int(dot(centre, side, length, -side/2)+0.5), from), to-2)
		return first, min(max(int(dot(centre, side, length, side/2)+0.5), first+2), to)
	}
	s.ground = of.ground
	s.frame.Min.X, s.frame.Max.X = part(to.x, to.xx, of.frame.Min.X, of.frame.Max.X)
	s.frame.Min.Y, s.frame.Max.Y = part(to.y, to.yy, of.frame.Min.Y, of.frame.Max.Y)
	s.resample()
	return s.place().then(of.place().inverse())
}
