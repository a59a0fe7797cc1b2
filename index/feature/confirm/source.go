package confirm

import (
	"context"
	"image"
	"image/color"
	"slices"
)

// Which of two copies is the source shows in how JPEG rounds. Saving a picture moves
// each frequency of each block to the nearest multiple of a step. So the picture that
// a JPEG was made from lies within half a step of it, spread evenly. A picture made
// from the JPEG lies close to the multiples themselves, or else often strays further
// than half a step. A lossless file is the case in which the steps are zero.
//
// The sizes of the files, and their stated qualities, tell nothing: a re-save at a
// higher quality is larger than its source.

// A rounding tallies how another picture lies around a file's own, on one grid of blocks.
type rounding struct {
	steps *spectrum
	// Each counts coefficients.
	present int64 // not zero in the file, but for noise; the fewest are on its own grid
	coded   int64 // not rounded to zero in the file, or far from zero in the other
	strayed int64 // of those, further from the other than rounding explains
	coarse  int64 // coded, with a step that noise does not hide
	close   int64 // of those, within a quarter of a step of the other
	erased  int64 // strayed, and zero in the other
	added   int64 // strayed, and zero in the file
}

const (
	// decoderNoise is how far decoders, and rounding to 8 bits of RGB, move a coefficient.
	decoderNoise = 3 * coefficientUnit / 2
	// coarseStep is the least step whose quarter stands out from that noise.
	coarseStep = 3 * coefficientUnit
	// minCoefficients is the fewest that tell anything.
	minCoefficients = 128
	// mostBlocks is about as many as are looked at.
	mostBlocks = 4096
)

// add takes in one block. Leeway is the share of a coefficient, in 16ths, by which the
// other picture may be off because it had to be resized.
func (r *rounding) add(own, other *spectrum, leeway int32) {
	for i := 1; i < len(own); i++ { // the mean is left out, as converting colours moves it
		step, size := r.steps[i], max(own[i], -own[i])
		gap := max(own[i]-other[i], other[i]-own[i])
		rounded := step/2 + decoderNoise
		if size > decoderNoise {
			r.present++
		}
		if size <= rounded && gap <= rounded {
			continue
		}
		r.coded++
		if gap > rounded+size*leeway/16 {
			r.strayed++
			if max(other[i], -other[i]) <= decoderNoise {
				r.erased++
			} else if size <= decoderNoise {
				r.added++
			}
		}
		if step >= coarseStep {
			r.coarse++
			if 4*gap <= step {
				r.close++
			}
		}
	}
}

// passedOn reports whether the other file carries this one's rounding. An even spread
// has half of the coefficients close, and sharp graphics up to three quarters.
func (r *rounding) passedOn(other file, others rounding) bool {
	var percent int64
	switch {
	case other.Lossless:
		percent = 90
	case others.steps.total() == 0:
		percent = 80
	case others.steps.total() < r.steps.total():
		percent = 68
		if 100*others.close*r.coarse > (100*r.close-10*r.coarse)*others.coarse {
			return false // with steps so alike, each is as close to the other
		}
	default:
		return false
	}
	return r.coarse >= minCoefficients && 100*r.close >= percent*r.coarse
}

// explained reports whether saving the other picture could have given the file.
func (r *rounding) explained() bool {
	return r.even() && 100*r.strayed <= 3*r.coded
}

// even reports whether the other picture is spread evenly around enough coefficients.
func (r *rounding) even() bool {
	return r.coded >= minCoefficients && 100*r.close <= 58*r.coarse
}

// betterExplained reports whether the file strays far less than the other does the other
// way round. Ringing that is clipped to black or white makes some of both stray.
func (r *rounding) betterExplained(other rounding) bool {
	return r.even() && 100*r.strayed <= 15*r.coded && 10*other.strayed > other.coded &&
		5*r.strayed*other.coded < other.strayed*r.coded
}

// fuller reports whether the other picture has lost many of a JPEG's coefficients and gained
// hardly any, as one that has been through a coarser JPEG since has.
func (r *rounding) fuller() bool {
	return r.steps.total() > 0 && r.erased >= minCoefficients && 100*r.erased >= 3*r.coded && r.erased >= 8*r.added
}

// lopsided reports whether a picture of much finer steps avoids the file's multiples. It
// has been rounded to other coarse ones, so it is no source, however little it strays.
func (r *rounding) lopsided(other rounding) bool {
	return 3*other.steps.total() < r.steps.total() && r.coarse >= minCoefficients && 100*r.close < 40*r.coarse
}

// near reports whether the other picture seldom strays.
func (r *rounding) near() bool { return 100*r.strayed <= 15*r.coded }

// A roundings has a rounding for each grid that a picture's blocks may lie on. They
// start at the corner that was stored first, which may be any.
type roundings struct {
	corners        []image.Point
	resized        bool // q has been resized
	skipsSaturated bool
	stride         int // one block in this many is looked at
	p, q           []rounding
}

func newRoundings(size image.Point, p, q spectrum) *roundings {
	r := &roundings{skipsSaturated: true, stride: int(pixels(size)/(blockSide*blockSide*mostBlocks)) | 1}
	x, y := size.X%blockSide, size.Y%blockSide
	for _, corner := range []image.Point{{}, {X: x}, {Y: y}, {X: x, Y: y}} {
		if !slices.Contains(r.corners, corner) {
			r.corners = append(r.corners, corner)
			r.p = append(r.p, rounding{steps: &p})
			r.q = append(r.q, rounding{steps: &q})
		}
	}
	return r
}

func (r *roundings) add(t tile) {
	var leeway int32
	if r.resized {
		leeway = 1
	}
	size := image.Pt(blockSide, blockSide)
	for block := range divide(t.core, size) {
		// The shift from row to row keeps a column of text from being missed.
		if (block.Min.X+block.Min.Y*37)/blockSide%r.stride != 0 {
			continue
		}
		for i, corner := range r.corners {
			at := block.Min.Add(corner)
			if !(image.Rectangle{Min: at, Max: at.Add(size)}).In(t.at) {
				continue
			}
			at = at.Sub(t.at.Min)
			if r.skipsSaturated && (t.p.saturates(at) || t.q.saturates(at)) {
				continue
			}
			p, q := t.p.y.transform(at), t.q.y.transform(at)
			r.p[i].add(&p, &q, leeway)
			r.q[i].add(&q, &p, leeway)
		}
	}
}

// saturates reports whether the block at a corner has a colour at the edge of RGB.
// Clipping such colours moves the luminance more than rounding does.
func (p picture) saturates(corner image.Point) bool {
	const margin, leastColour = 2, 24
	for y := corner.Y; y < corner.Y+blockSide; y++ {
		luma, cb, cr := p.y.row(y), p.cb.row(y), p.cr.row(y)
		for x := corner.X; x < corner.X+blockSide; x++ {
			r, g, b := color.YCbCrToRGB(luma[x], cb[x], cr[x])
			low, high := min(r, g, b), max(r, g, b)
			if high-low > leastColour && (low < margin || high > 255-margin) {
				return true
			}
		}
	}
	return false
}

// onOwnGrid returns the rounding on the grid of the file's own blocks.
func onOwnGrid(all []rounding) rounding {
	return slices.MinFunc(all, func(a, b rounding) int { return int(a.present - b.present) })
}

// sourceAtOneSize returns the file of which the other is a re-save.
func sourceAtOneSize(ctx context.Context, a, b *view, skipsSaturated bool) (Side, error) {
	stepsA, stepsB := a.file.steps(), b.file.steps()
	tally := newRoundings(a.size, stepsA, stepsB)
	tally.skipsSaturated = skipsSaturated
	err := overlay{target: a, source: b}.walk(ctx, tally.add)
	ra, rb := onOwnGrid(tally.p), onOwnGrid(tally.q)
	switch {
	case err != nil:
		return Unknown, err
	case ra.passedOn(b.file, rb):
		return a.file.side, nil
	case rb.passedOn(a.file, ra):
		return b.file.side, nil
	case ra.fuller() && !rb.fuller():
		return a.file.side, nil
	case rb.fuller() && !ra.fuller():
		return b.file.side, nil
	case ra.lopsided(rb), rb.lopsided(ra):
		return Unknown, nil
	}
	// The steps of other lossy formats are not known, so nothing shows what made them.
	knownA := a.file.Lossless || stepsA.total() > 0
	knownB := b.file.Lossless || stepsB.total() > 0
	switch {
	case knownB && (knownA && rb.betterExplained(ra) || !knownA && rb.explained()):
		return a.file.side, nil
	case knownA && (knownB && ra.betterExplained(rb) || !knownB && ra.explained()):
		return b.file.side, nil
	case ra.near() && rb.near():
		return either, nil
	}
	return Unknown, nil
}

// enlargingFilters are those that common tools enlarge with.
var enlargingFilters = []filter{catmullRom, bilinear, lanczos3, mitchell, nearest, bSpline, {radius: 2, weight: cubic(0, 0.75)}}

// mostUnexplained is the tallest peak that compression leaves in an enlargement.
const mostUnexplained = 32 * level

// afterEnlarging returns how the small picture, enlarged, lies around the large one. It is
// empty if the large one has detail in some place. That one's view must be of full size.
func afterEnlarging(ctx context.Context, small, large *view) (rounding, error) {
	r, err := fitEnlarging(ctx, small, large)
	if err != nil {
		return rounding{}, err
	}
	tally := newRoundings(large.size, large.file.steps(), spectrum{})
	tally.resized = true
	tally.skipsSaturated = false // they could hold the only real detail
	// Detail in one place is proof, whichever tile shows it first.
	search, found := context.WithCancel(ctx)
	defer found()
	err = overlay{target: large, source: small, resizing: &r, lumaOnly: true}.walk(search, func(t tile) {
		g, core := measure(t.p.y, t.q.y), inCore(t.place)
		for i, c := range g.cells {
			if c.peak > mostUnexplained && image.Pt(i%g.w, i/g.w).In(core) {
				found()
				return
			}
		}
		tally.add(t)
	})
	if search.Err() != nil {
		return rounding{}, ctx.Err()
	}
	return onOwnGrid(tally.p), err
}

// shrinkingExplains reports whether shrinking the large picture, and saving it as the small
// one was saved, gives the small one.
func shrinkingExplains(ctx context.Context, small, large *view) (bool, error) {
	r, err := fitShrinking(ctx, small, large)
	if err != nil {
		return false, err
	}
	tally := newRoundings(small.size, small.file.steps(), spectrum{})
	tally.resized = true
	err = overlay{target: small, source: large, resizing: &r}.walk(ctx, tally.add)
	own := onOwnGrid(tally.p)
	return own.explained(), err
}

// fitEnlarging returns the way of resizing small that comes closest to large.
func fitEnlarging(ctx context.Context, small, large *view) (resizing, error) {
	frame := func(place func(from, to float64) axis) resizing {
		return resizing{
			x: place(float64(small.size.X), float64(large.size.X)),
			y: place(float64(small.size.Y), float64(large.size.Y)),
		}
	}
	frames := []resizing{
		frame(func(from, to float64) axis { return centred(from / to) }),
		// Some tools make the centres of the corner pixels meet, not the edges.
		frame(func(from, to float64) axis { return axis{0, max(from-1, 1) / max(to-1, 1)} }),
	}
	f, err := newFitter(ctx, large, small, frames)
	if err != nil {
		return resizing{}, err
	}
	for _, r := range frames {
		f.tryFilters(ctx, r, enlargingFilters)
	}
	f.try(ctx, fromCorner(frames[0]))
	return f.best, f.err
}

// source returns the file that the other was made from, given the plan that confirmed them.
func (p pair) source(ctx context.Context, plan plan) (Side, error) {
	full := plan.large[len(plan.large)-1]
	for _, v := range plan.large[:len(plan.large)-1] {
		v.release()
	}
	if p.small.size == p.large.size {
		source, err := sourceAtOneSize(ctx, plan.small, full, true)
		if err != nil || source == First || source == Second || p.small.Lossless == p.large.Lossless {
			return source, err
		}
		// A rendering is clipped just as its source is, so there every block may count.
		lossy := p.small.side
		if p.small.Lossless {
			lossy = p.large.side
		}
		again, err := sourceAtOneSize(ctx, plan.small, full, false)
		if again == lossy {
			return lossy, err
		}
		return source, err
	}
	return p.sourceOfTwoSizes(ctx, plan)
}

func (p pair) sourceOfTwoSizes(ctx context.Context, plan plan) (Side, error) {
	full := plan.large[len(plan.large)-1]
	enlarged, err := afterEnlarging(ctx, plan.small, full)
	// A plain drawing has so few different blocks that they can agree by chance.
	if err != nil || enlarged.coded < 8*minCoefficients || !enlarged.even() || !enlarged.near() {
		return p.large.side, err
	}
	if full != plan.large[0] {
		full.release()
	}
	shrunk, err := shrinkingExplains(ctx, plan.small, plan.large[0])
	switch {
	case enlarged.explained() && !shrunk:
		return p.small.side, err
	case !enlarged.explained() && shrunk:
		return p.large.side, err
	case shrunk && p.small.Format != "jpeg":
		// A soft picture and its smaller copy explain each other, but without steps the fit is exact.
		return p.large.side, err
	}
	return Unknown, err
}
