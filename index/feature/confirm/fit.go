package confirm

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
)

// A fitter looks for the resizing of a source that comes closest to some patches.
type fitter struct {
	source  *view
	patches []patch
	best    resizing
	least   int64 // the cost of best
	err     error // ends the search
}

// newFitter prepares to fit the source to the busiest patches of the target.
func newFitter(ctx context.Context, target, source *view, frames []resizing) (*fitter, error) {
	patches, err := busiest(ctx, target)
	if err != nil {
		return nil, err
	}
	parts := make([]image.Rectangle, len(patches))
	for i, p := range patches {
		for _, r := range frames {
			parts[i] = parts[i].Union(r.reach(p.at).Intersect(source.bounds()))
		}
	}
	return &fitter{source: source, patches: patches, least: math.MaxInt64}, source.gather(ctx, parts)
}

// try makes r the best if it is closer than any before.
func (f *fitter) try(ctx context.Context, r resizing) {
	if f.err != nil {
		return
	}
	var cost int64
	for _, p := range f.patches {
		made, err := f.source.resized(ctx, r, p.at, true)
		if err != nil {
			f.err = err
			return
		}
		for _, c := range measure(made.y, p.plane).cells {
			cost += int64(c.peak) * int64(c.peak)
		}
		if cost >= f.least {
			return
		}
	}
	f.best = r
	f.least = cost
}

// tryFilters tries r with each of the filters.
func (f *fitter) tryFilters(ctx context.Context, r resizing, filters []filter) {
	for _, filter := range filters {
		r.filter = filter
		f.try(ctx, r)
	}
}

// fitShrinking returns the way of resizing large that comes closest to small.
//
// Two filters can disagree on small type by more than two digits do, so the
// filter has to be found rather than tolerated. Only the handful that real tools
// use are tried: a freer fit would also explain away a moved camera.
func fitShrinking(ctx context.Context, small, large *view) (resizing, error) {
	frames := framings(large.size, large.file.size, small.size)
	f, err := newFitter(ctx, small, large, frames)
	if err != nil {
		return resizing{}, err
	}
	first, all := catmullRom, filters
	// The other filters have been tried on a picture this large, at a reduced size.
	onlyAliased := muchLarger(large.size, small.size)
	if onlyAliased {
		first, all = nearest, aliasedFilters
	}
	for _, r := range frames {
		r.filter = first
		f.try(ctx, r)
	}
	for _, r := range slices.CompactFunc([]resizing{frames[0], f.best}, sameFraming) {
		f.tryFilters(ctx, r, all)
	}
	f.try(ctx, fromCorner(frames[0]))
	if onlyAliased {
		return f.best, f.err
	}

	// Linear light is slower and rarer, so it has to win clearly.
	f.least -= f.least / 4
	r := frames[0]
	r.linear = true
	f.tryFilters(ctx, r, linearFilters)
	for r.clips = clipsDown; f.best.linear && r.clips <= clipsAcross; r.clips++ {
		f.tryFilters(ctx, r, linearFilters)
	}
	return f.best, f.err
}

// fromCorner returns the resizing that takes the pixel under each corner, not each centre.
func fromCorner(r resizing) resizing {
	return resizing{filter: nearest, x: axis{-0.5, r.x.step}, y: axis{-0.5, r.y.step}}
}

func sameFraming(a, b resizing) bool { return a.x == b.x && a.y == b.y }

// framings lists the ways in which tools lay the small grid over the large, the
// usual one first. They differ by less than a small pixel. The large picture has
// the full size in its file, and may be decoded to a smaller one.
func framings(decoded, full, small image.Point) []resizing {
	scaled := func(step float64, decoded, length int) axis {
		return centred(step * float64(decoded) / float64(length))
	}
	frame := func(sx, sy float64) resizing {
		return resizing{x: scaled(sx, decoded.X, full.X), y: scaled(sy, decoded.Y, full.Y)}
	}
	sx, sy := float64(full.X)/float64(small.X), float64(full.Y)/float64(small.Y)
	out := []resizing{frame(sx, sy)}
	// One factor for both sides, with the last row or column padded or cut.
	for _, s := range []float64{sx, sy, math.Round(sx)} {
		r := frame(s, s)
		fits := math.Abs(float64(full.X)/s-float64(small.X)) < 1 && math.Abs(float64(full.Y)/s-float64(small.Y)) < 1
		if fits && s > 1 && !slices.ContainsFunc(out, func(o resizing) bool { return sameFraming(o, r) }) {
			out = append(out, r)
		}
	}
	return out
}

// A patch is a small square of a picture's luminance.
type patch struct {
	at image.Rectangle
	plane
	detail int
}

// beats orders patches by their detail, and then the first in reading order.
func (p patch) beats(q patch) bool {
	return cmp.Or(p.detail-q.detail, q.at.Min.Y-p.at.Min.Y, q.at.Min.X-p.at.Min.X) > 0
}

// busiest returns the patch with most detail from each of nine parts of a picture.
func busiest(ctx context.Context, v *view) ([]patch, error) {
	const parts = 3
	var best [parts * parts]patch
	size := image.Pt(min(tileUnit, v.size.X), min(tileUnit, v.size.Y))
	err := overlay{target: v}.walk(ctx, func(t tile) {
		for square := range divide(t.core, size) {
			// A last square is moved back, into the halo, to be whole.
			at := image.Rectangle{Min: square.Max.Sub(size), Max: square.Max}
			cut := t.p.y.crop(at.Sub(t.at.Min))
			p := patch{at, cut, cut.diagonalDetail()}
			b := &best[at.Min.Y*parts/v.size.Y*parts+at.Min.X*parts/v.size.X]
			if p.beats(*b) {
				p.plane = cut.clone()
				*b = p
			}
		}
	})
	return slices.DeleteFunc(best[:], func(p patch) bool { return p.detail == 0 }), err
}

// diagonalDetail is 1 plus the steps along both diagonals, which cross any line
// through the plane.
func (p plane) diagonalDetail() int {
	detail := 1
	for i := 1; i < min(p.w, p.h); i++ {
		above, here := p.pix[(i-1)*p.stride:], p.pix[i*p.stride:]
		detail += abs(int(here[i])-int(above[i-1])) + abs(int(here[p.w-1-i])-int(above[p.w-i]))
	}
	return detail
}

func abs(x int) int { return max(x, -x) }
