package feature

import "github.com/axialdb/axialdb/index/internal/kernel"

// A content is how much fine pattern two aligned pictures have in common, and how
// much they do not, in blocks' worth. It is measured by the twist (see [grain]), to
// which the boxes, rules and even lines of a layout add next to nothing.
type content struct {
	shared float32 // in blocks that agree
	// rival is in blocks where each has a pattern of its own. An overlay on a bare
	// part of a picture adds nothing to it.
	rival float32
	// unshared is all that either has in blocks that are quite unlike.
	unshared float32
}

// The limits of the content were chosen on the layouts of package imagetest, and on
// the edits of photos, arms, flags and receipts.
const (
	// The correlations of a block's twists at which it starts to agree, and agrees.
	leastAgreement, fullAgreement = 0.5, 0.8

	// Those at which it starts to be unshared, and is. Resampling alone can take a block
	// of small print down to the first.
	leastUnlikeness, fullUnlikeness = 0.6, 0.3

	// A twist of faintTwist levels, plus faintShare of the plane's mean, counts half.
	faintTwist, faintShare = 1.5, 0.1

	// Captions go in the two rows of blocks at the top and at the bottom, where a rival
	// pattern counts for less.
	captionRows, captionWeight = 2, 0.35

	// Pictures may have this much rival pattern, more for each block that they share,
	// and more for each block of evidence. The evidence of a flat design is mostly
	// outlines and labels, which many pictures could have, and that of a photo is not.
	rivalAlways, rivalPerShared   = 1, 0.05
	rivalPerDesign, rivalPerPhoto = 0.55, 2.5

	// The pattern alone proves a copy if what is unshared, plus the doubt, is at most
	// this part of what is shared.
	mostUnshared, doubt = 0.075, 1
)

// layoutScore is above 1 if what the pictures have of their own outweighs what they
// share, as with two messages in one app, or two prints on one shirt.
func (c content) layoutScore(d *detail) float32 {
	perEvidence := mix(rivalPerPhoto, rivalPerDesign, ramp(d.flat, 0.1, 0.3))
	return c.rival / (rivalAlways + dot(rivalPerShared, c.shared, perEvidence, d.evidence))
}

// proofScore is at most 1 if the pictures have much pattern, and share nearly all of
// it. That finds copies of small print, whose gradients a crop changes beyond recognition.
func (c content) proofScore() float32 {
	return (c.unshared + doubt) / (mul(mostUnshared, c.shared) + 0.01)
}

// compareContent takes the planes that compareDetail has left, and overwrites them.
func (w *workspace) compareContent() (c content) {
	for i := range w.slopes {
		w.slopes[i].setTwist(&w.planes[i], &w.planes[2])
	}
	for i, block := range compareBlocks(&w.slopes[0], &w.slopes[1]) {
		inA, inB, both := block[0].xx, block[1].xx, block[2].xx
		correlation := both / sqrt(mul(inA, inB)+1e-4)
		agreement := ramp(correlation, leastAgreement, fullAgreement)
		rival := mul(1-agreement, min(inA, inB))
		if i < captionRows*blocks || i >= (blocks-captionRows)*blocks {
			rival = mul(rival, captionWeight)
		}
		c.rival += rival
		c.shared += mul(agreement, min(inA, inB))
		c.unshared += mul(ramp(correlation, leastUnlikeness, fullUnlikeness), max(inA, inB))
	}
	return c
}

// setTwist sets s.x to the twist of p, after a blur that leaves no trace of where the
// samples lie, and s.y to 0. It overwrites p.
func (s *slopes) setTwist(p, spare *plane) {
	const centre, near, far = 4.0 / 8, 3.0 / 8, 1.0 / 8
	p.smooth(spare, false, centre, near, far)
	p.smooth(spare, true, centre, near, far)
	p.smooth(spare, true, 2.0/4, 1.0/4, 0) // lines of print, which run across, need more

	// Each subtraction takes the plane as one long line. The rim is cleared afterwards.
	const rim = margin + 1
	const first, length = rim * side, (side - 2*rim) * side
	down, sizes := spare, &s.y
	kernel.Subtract(down[side:len(down)-side], sizes[:], p[2*side:], p[:])
	kernel.Subtract(s.x[first:][:length], sizes[first:], down[first+1:], down[first-1:])
	clear(s.x[:first])
	clear(s.x[first+length:])
	var total float32
	for y := rim; y < side-rim; y++ {
		for _, plane := range [...]*plane{&s.x, sizes} {
			clear(plane[y*side:][:rim])
			clear(plane[(y+1)*side-rim:][:rim])
		}
		total += float32(kernel.DotFloats(sizes[y*side:][:side], ones[:side]))
	}
	s.faint = faintTwist + mul(faintShare/(side*side), total)
	clear(s.y[:])
}
