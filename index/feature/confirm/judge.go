package confirm

import (
	"cmp"
	"image"
)

// A finding is a difference, scored as a percentage of what a copy may show.
type finding struct {
	score  int64
	reason string
	where  image.Rectangle
}

const tolerated = 100

// note records a measure if it is the worst so far.
func (f *finding) note(measured, allowed int64, where image.Rectangle) {
	score := max(measured, -measured) * tolerated / allowed
	if score > f.score || score == f.score && comesBefore(where, f.where) {
		f.score = score
		f.where = where
	}
}

// comesBefore is reading order. It settles ties, so that the order of tiles does not.
func comesBefore(a, b image.Rectangle) bool {
	return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) < 0
}

// A tolerance says how far one channel of a copy may stray. Each pair is for
// lossless files, then lossy ones.
//
// The values were chosen on the tuning half of the images, as described in
// docs/confirmation.md. They are in the unit of a cell's measures.
type tolerance struct {
	// A cell's peak is always allowed to reach floor. The heaviest compression
	// gives about base, plus slope percent of the contrast nearby, up to most.
	floor             [2]int64
	base, slope, most int64

	patch  [2]int64 // for the mean of four cells
	mean   [2]int64 // for the mean of the picture
	spread [2]int64 // for the variance of the difference of cells' means

	// chroma channels are centred on 128, and clipped the more the further
	// from it they are.
	chroma bool
}

var (
	lumaTolerance = tolerance{
		floor: [2]int64{3 * level, 19 * level / 2},
		base:  10 * level, slope: 11, most: 20 * level,
		patch:  [2]int64{2 * level, 5 * level},
		mean:   [2]int64{3 * level / 4, 5 * level / 2},
		spread: [2]int64{level * level / 4, level * level / 2},
	}
	chromaTolerance = tolerance{
		floor: [2]int64{3 * level, 7 * level},
		base:  11 * level, slope: 50, most: 80 * level,
		patch:  [2]int64{2 * level, 6 * level},
		mean:   [2]int64{3 * level / 4, 13 * level / 4},
		spread: [2]int64{level * level / 4, 3 * level * level / 4},
		chroma: true,
	}
)

// A judge finds the worst difference between two pictures of one size. It is shown
// them tile by tile, and keeps nothing that grows with them.
type judge struct {
	history
	alpha, y, cb, cr *channel
	edges            *edges
	translucent      bool // some tile had alpha
}

func newJudge(size image.Point, h history) *judge {
	// Chroma is compared at half size, which is all that most files keep.
	half := size.Add(image.Pt(1, 1)).Div(2)
	return &judge{
		history: h,
		edges:   newEdges(size),
		alpha:   newChannel(size, lumaTolerance, h),
		y:       newChannel(size, lumaTolerance, h),
		cb:      newChannel(half, chromaTolerance, h),
		cr:      newChannel(half, chromaTolerance, h),
	}
}

// leakShare is the contrast of colour or alpha that adds one to a peak of luminance.
const leakShare = 14

// tallestPeak returns the most that a cell's luminance may peak, whatever the pictures.
func (h history) tallestPeak() int64 {
	c := channel{tolerance: lumaTolerance, history: h}
	return c.peakAllowed(maxNoise, c.most, 255*level/leakShare) * (tolerated + 1) / tolerated
}

func (j *judge) add(t tile) {
	noLeak := func(int) int64 { return 0 }
	var alpha grid
	if t.p.alpha.pix != nil || t.q.alpha.pix != nil {
		j.translucent = true
		alpha = j.alpha.add(t.p.alphaOrOpaque(), t.q.alphaOrOpaque(), t.place, noLeak)
	} else {
		j.alpha.addOpaque(t.place)
	}
	cb := j.cb.add(t.p.cb.halved(), t.q.cb.halved(), t.halved(), noLeak)
	cr := j.cr.add(t.p.cr.halved(), t.q.cr.halved(), t.halved(), noLeak)
	if !j.resized {
		j.edges.add(t.p, t.q, t.place)
	}
	// Errors at edges of colour or alpha reach the luminance when they are clipped.
	columns := (t.at.Dx() + cellSide - 1) / cellSide
	j.y.add(t.p.y, t.q.y, t.place, func(i int) int64 {
		k := i/columns/2*cb.w + i%columns/2
		contrast := max(cb.cells[k].contrast(), cr.cells[k].contrast())
		if alpha.cells != nil {
			contrast = max(contrast, alpha.cells[i].contrast()/2)
		}
		return contrast / leakShare
	})
}

// worst returns the verdict, once every tile has been added.
func (j *judge) worst() finding {
	// The other planes are premultiplied, so a difference in alpha explains theirs.
	for _, f := range []finding{j.alpha.detail(), j.alpha.tone()} {
		if j.translucent && f.score > tolerated {
			return finding{f.score, "the transparency differs", f.where}
		}
	}
	var worst finding
	add := func(f finding, scale int, reason string) {
		if f.score > worst.score {
			worst = finding{f.score, reason, image.Rectangle{f.where.Min.Mul(scale), f.where.Max.Mul(scale)}}
		}
	}
	add(j.y.detail(), 1, "a detail differs")
	add(j.y.tone(), 1, "the light and shade differ")
	for _, c := range []*channel{j.cb, j.cr} {
		add(c.detail(), 2, "the colours differ")
		add(c.tone(), 2, "the colours differ")
		add(opposed(c.regions), 2, "the colours differ")
	}
	add(j.shift(j.y.regions), 1, "one picture is shifted against the other")
	add(grain(j.y.regions), 1, "the fine texture differs")
	if worst.score <= tolerated && j.edges.differ(j.history) {
		return finding{2 * tolerated, "one picture is sharpened or blurred", image.Rectangle{Max: j.y.size}}
	}
	if worst.score <= tolerated {
		add(j.y.cellMeans, 1, "a detail differs")
	}
	return worst
}

func (h history) choose(allowed [2]int64) int64 {
	if h.lossy {
		return allowed[1]
	}
	return allowed[0]
}

func (t tolerance) heaviest(contrast int64) int64 { return min(t.base+contrast*t.slope/100, t.most) }
