package confirm

import "slices"

// withoutRim returns p made opaque, if the other picture is opaque and p is so
// but for its very edge. A drawing whose size is no whole number of pixels has
// such a rim, and a JPEG of it has some background there. So p takes the other's
// pixels where it is not opaque.
func withoutRim(p, other picture, h history) picture {
	if p.alpha.pix == nil || other.alpha.pix != nil {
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
		if slices.Min(p.alpha.row(y)[depth:w-depth]) < 255 {
			return p
		}
	}
	patched := func(own, others plane) plane {
		own.pix = slices.Clone(own.pix)
		for i, alpha := range p.alpha.pix {
			if alpha < 255 {
				own.pix[i] = others.pix[i]
			}
		}
		return own
	}
	return picture{y: patched(p.y, other.y), cb: patched(p.cb, other.cb), cr: patched(p.cr, other.cr)}
}
