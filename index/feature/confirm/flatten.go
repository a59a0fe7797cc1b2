package confirm

import (
	"image"
	"slices"

	"github.com/axialdb/axialdb/index/feature/internal/backdrop"
)

// An opacity tells whether a picture is opaque in effect: nearly so as a whole, and
// at least half so but for its very edge. A drawing is often a little translucent
// along its seams, and at a rim that splits a pixel, and a JPEG of it has some
// background there.
type opacity struct {
	size    image.Point
	rim     int   // the depth of the very edge
	showing int64 // the sum of what alpha lacks
	holed   bool  // a pixel within the rim is less than half opaque
}

func newOpacity(size image.Point, h history) *opacity {
	if h.resized {
		return &opacity{size: size, rim: 3} // as far as a filter spreads one line
	}
	return &opacity{size: size, rim: 1}
}

// add takes in one tile's alpha.
func (o *opacity) add(alpha plane, p place) {
	if alpha.pix == nil {
		return
	}
	core := alpha.crop(p.core.Sub(p.at.Min))
	for y := range core.h {
		for _, a := range core.row(y) {
			o.showing += int64(255 - a)
		}
	}
	inner := p.core.Intersect(image.Rectangle{Max: o.size}.Inset(o.rim)).Sub(p.at.Min)
	for y := inner.Min.Y; y < inner.Max.Y && !o.holed; y++ {
		o.holed = slices.Min(alpha.row(y)[inner.Min.X:inner.Max.X]) < 128
	}
}

// flattensTo reports whether the picture is opaque in effect, and the other wholly so.
func (o *opacity) flattensTo(other *opacity) bool {
	const mostShowing = 50 // one part in this many, as in backdrop.NearlyOpaque
	return o.showing > 0 && other.showing == 0 && !o.holed &&
		mostShowing*o.showing <= 255*pixels(o.size) && min(o.size.X, o.size.Y) >= 16*o.rim
}

// flattenedLike returns p on the background that makes it most like the other picture.
func flattenedLike(p, other picture) picture {
	if p.alpha.pix == nil {
		return p
	}
	flat := func(own, others plane, chroma bool) plane {
		out := newPlane(own.w, own.h)
		for y := range out.h {
			row, samples, wanted := out.row(y), own.row(y), others.row(y)
			for x, alpha := range p.alpha.row(y) {
				row[x] = backdrop.Behind(samples[x], wanted[x], alpha, chroma)
			}
		}
		return out
	}
	return picture{y: flat(p.y, other.y, false), cb: flat(p.cb, other.cb, true), cr: flat(p.cr, other.cr, true)}
}
