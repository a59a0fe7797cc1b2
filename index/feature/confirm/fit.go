package confirm

import (
	"image"
	"math"
	"slices"
)

// shrink resizes large to the size of small in the way that comes closest to
// it. full is the size of the large file, which large may be reduced from.
//
// Two filters can disagree on small type by more than two digits do, so the
// filter has to be found rather than tolerated. Only the handful that real tools
// use are tried: a freer fit would also explain away a moved camera.
func shrink(large picture, full image.Point, small plane) picture {
	r := fit(large, full, small)
	whole := image.Rect(0, 0, small.w, small.h)
	s := r.sampler(large.y, whole)
	if r.linear {
		return s.resizeLight(large, r.clips)
	}
	out := picture{y: s.resize(large.y), alpha: plane{w: small.w, h: small.h}}
	if large.alpha.pix != nil {
		out.alpha = s.resize(large.alpha)
	}
	if !r.aliased && len(large.y.pix) > 1<<20 {
		// Chroma is compared coarsely, so where time counts it takes the cheapest filter.
		r.filter = area
		s = r.sampler(large.y, whole)
	}
	out.cb, out.cr = s.resize(large.cb), s.resize(large.cr)
	return out
}

// fit tries resizings on the busiest patches of small.
func fit(large picture, full image.Point, small plane) resizing {
	patches := busiest(small)
	var best resizing
	least := int64(math.MaxInt64)
	try := func(r resizing) {
		var cost int64
		for _, p := range patches {
			var made plane
			if s := r.sampler(large.y, p.at); r.linear {
				made = s.resizeLight(large, r.clips).y
			} else {
				made = s.resize(large.y)
			}
			for _, c := range measure(made, p.plane).cells {
				cost += int64(c.peak) * int64(c.peak)
			}
			if cost >= least {
				return
			}
		}
		best, least = r, cost
	}
	frames := framings(large.y, full, small)
	// Files has tried the other filters on a picture this large, at a reduced size.
	onlyAliased := muchLarger(image.Pt(large.y.w, large.y.h), image.Pt(small.w, small.h))
	for _, r := range frames {
		if onlyAliased {
			r.filter = nearest
		}
		try(r)
	}
	for _, r := range slices.CompactFunc([]resizing{frames[0], best}, sameFraming) {
		for _, r.filter = range filters {
			if r.aliased || !onlyAliased {
				try(r)
			}
		}
	}
	corner := func(a axis) axis { return axis{-0.5, a.step} }
	try(resizing{filter: nearest, x: corner(frames[0].x), y: corner(frames[0].y)})

	if large.alpha.pix == nil && !onlyAliased {
		// Linear light is slower and rarer, so it has to win clearly.
		least -= least / 4
		r := frames[0]
		r.linear = true
		for _, r.filter = range linearFilters {
			try(r)
		}
		for r.clips = clipsDown; best.linear && r.clips <= clipsAcross; r.clips++ {
			for _, r.filter = range linearFilters {
				try(r)
			}
		}
	}
	return best
}

func sameFraming(a, b resizing) bool { return a.x == b.x && a.y == b.y }

// framings lists the ways in which tools lay the small grid over the large,
// the usual one first. They differ by less than a small pixel.
func framings(large plane, full image.Point, small plane) []resizing {
	scaled := func(step float64, decoded, length int) axis {
		step = step * float64(decoded) / float64(length)
		return axis{(step - 1) / 2, step}
	}
	frame := func(sx, sy float64) resizing {
		return resizing{filter: catmullRom, x: scaled(sx, large.w, full.X), y: scaled(sy, large.h, full.Y)}
	}
	sx, sy := float64(full.X)/float64(small.w), float64(full.Y)/float64(small.h)
	out := []resizing{frame(sx, sy)}
	// One factor for both sides, with the last row or column padded or cut.
	for _, s := range []float64{sx, sy, math.Round(sx)} {
		r := frame(s, s)
		fits := math.Abs(float64(full.X)/s-float64(small.w)) < 1 && math.Abs(float64(full.Y)/s-float64(small.h)) < 1
		if fits && s > 1 && !slices.ContainsFunc(out, func(o resizing) bool { return sameFraming(o, r) }) {
			out = append(out, r)
		}
	}
	return out
}

type patch struct {
	at image.Rectangle
	plane
}

// busiest returns the patch with most detail from each of nine parts of p.
func busiest(p plane) []patch {
	const side, parts = 2 * cellSide, 3
	var best [parts * parts]struct {
		at     image.Point
		detail int
	}
	w, h := min(side, p.w), min(side, p.h)
	for top := 0; top < p.h; top += h {
		for left := 0; left < p.w; left += w {
			x, y := min(left, p.w-w), min(top, p.h-h)
			// Both diagonals, which cross any line through the patch.
			detail := 1
			for i := 1; i < min(w, h); i++ {
				above, here := p.pix[(y+i-1)*p.w+x:], p.pix[(y+i)*p.w+x:]
				detail += abs(int(here[i])-int(above[i-1])) + abs(int(here[w-1-i])-int(above[w-i]))
			}
			if b := &best[y*parts/p.h*parts+x*parts/p.w]; detail > b.detail {
				b.at, b.detail = image.Pt(x, y), detail
			}
		}
	}
	var out []patch
	for _, b := range best {
		if b.detail == 0 {
			continue
		}
		cut := patch{image.Rect(0, 0, w, h).Add(b.at), newPlane(w, h)}
		for y := range h {
			copy(cut.row(y), p.row(b.at.Y + y)[b.at.X:])
		}
		out = append(out, cut)
	}
	return out
}

func abs(x int) int { return max(x, -x) }
