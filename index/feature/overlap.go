package feature

import "image"

// An overlap is two aligned sheets, sampled at the same points of the part of
// the picture that they share.
type overlap struct {
	// toA and toB map the shared part, from -0.5 to 0.5, to each raster, from 0
	// to 1.
	toA, toB affine
	a, b     *sheet
}

// place maps a sheet to its raster.
func (s *sheet) place() affine {
	f := s.frame
	return onto(float32(f.Min.X+f.Max.X)/(2*side), float32(f.Min.Y+f.Max.Y)/(2*side), float32(f.Dx())/side, float32(f.Dy())/side)
}

// newOverlap takes a plausible map from a to b.
func newOverlap(a, b *sheet, m affine) overlap {
	back := m.inverse()
	reachX, reachY := mul(back.xx, 0.5), mul(back.yy, 0.5)
	x0, x1 := max(back.x-reachX, -0.5), min(back.x+reachX, 0.5)
	y0, y1 := max(back.y-reachY, -0.5), min(back.y+reachY, 0.5)
	shared := onto((x0+x1)/2, (y0+y1)/2, x1-x0, y1-y0)
	return overlap{shared.then(a.place()), shared.then(m).then(b.place()), a, b}
}

// cut makes s show the part of another sheet's raster that a map leads to. It
// returns the map from s to that sheet.
func (s *sheet) cut(of *sheet, to affine) affine {
	part := func(centre, length float32, from, to int) (int, int) {
		first := min(max(int(dot(centre, side, length, -side/2)+0.5), from), to-2)
		return first, min(max(int(dot(centre, side, length, side/2)+0.5), first+2), to)
	}
	s.luma = of.luma
	s.frame.Min.X, s.frame.Max.X = part(to.x, to.xx, of.frame.Min.X, of.frame.Max.X)
	s.frame.Min.Y, s.frame.Max.Y = part(to.y, to.yy, of.frame.Min.Y, of.frame.Max.Y)
	s.resample()
	return s.place().then(of.place().inverse())
}

// sample fills a square of n samples a side from a plane of a raster, and
// repeats the edge of the frame where it must.
func sample(dst []float32, n int, plane []uint8, planeSide int, frame image.Rectangle, to affine) {
	middle, size := float32(n-1)/2, float32(planeSide)
	m := onto(middle, middle, float32(n), float32(n)).inverse().then(to).then(onto(-0.5, -0.5, size, size))
	const short = 1.001 // of the far edge, so that a sample has a neighbour
	x0, x1 := float32(frame.Min.X*planeSide/side), float32(frame.Max.X*planeSide/side)-short
	y0, y1 := float32(frame.Min.Y*planeSide/side), float32(frame.Max.Y*planeSide/side)-short
	for y := range n {
		u, v := m.apply(0, float32(y))
		row := dst[y*n:][:n]
		for x := range row {
			cu, cv := clamp(u, x0, x1), clamp(v, y0, y1)
			iu, iv := int(cu), int(cv)
			fu, near := cu-float32(iu), plane[iv*planeSide+iu:][:planeSide+2]
			row[x] = mix(mix(float32(near[0]), float32(near[1]), fu), mix(float32(near[planeSide]), float32(near[planeSide+1]), fu), cv-float32(iv))
			u, v = u+m.xx, v+m.yx
		}
	}
}

// clamp is quicker than min and max, which must handle NaN.
func clamp(v, low, high float32) float32 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}
