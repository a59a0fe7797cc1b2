package confirm

import (
	"slices"

	"github.com/axialdb/axialdb/index/feature/internal/backdrop"
)

// flattenedLike returns p on the background that makes it most like an opaque
// picture, if p is opaque in effect: nearly so as a whole, and at least half so
// but for its very edge. A drawing is often a little translucent along its seams,
// and at a rim that splits a pixel, and a JPEG of it has some background there.
func flattenedLike(p, other picture, h history) picture {
	if p.alpha.pix == nil || other.alpha.pix != nil || !backdrop.NearlyOpaque(p.alpha.pix) {
		return p
	}
	depth := 1
	if h.resized {
		depth = 3 // as far as a filter spreads one line
	}
	w, height := p.alpha.w, p.alpha.h
	if min(w, height) < 16*depth {
		return p
	}
	for y := depth; y < height-depth; y++ {
		if slices.Min(p.alpha.row(y)[depth:w-depth]) < 128 {
			return p
		}
	}
	flat := func(own, others plane, chroma bool) plane {
		own.pix = slices.Clone(own.pix)
		for i, alpha := range p.alpha.pix {
			own.pix[i] = backdrop.Behind(own.pix[i], others.pix[i], alpha, chroma)
		}
		return own
	}
	return picture{y: flat(p.y, other.y, false), cb: flat(p.cb, other.cb, true), cr: flat(p.cr, other.cr, true)}
}
