// Package confirm decides whether two image files hold the same picture.
//
// No small raster tells apart two invoices that differ in one digit, so
// whatever acts on a match, above all by deleting, confirms it here first.
//
// Callers may rely on the functions and on Result. The wording of a Reason, and the
// answer for a pair on the edge of a tolerance, may change between releases.
package confirm

import (
	"bytes"
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Result says whether two files hold the same picture.
type Result struct {
	Same bool
	// Reason says why not, for people. It is empty if Same.
	Reason string
	// Where is the worst difference, in the smaller picture's pixels. It is empty
	// if Same, and the whole picture if the difference has no one place.
	Where image.Rectangle
}

// Files is FilesContext without a context.
func Files(a, b []byte, limits raster.Limits) (Result, error) {
	return FilesContext(context.Background(), a, b, limits)
}

// FilesContext reports whether one of two image files is the other re-encoded or
// resized, by comparing them at the smaller one's full resolution.
//
// The result does not depend on the order of the files, the limits or the CPU. It
// is not transitive: two pictures whose difference is too small to show in a
// thumbnail are both the same as that thumbnail. Before deleting a file, confirm it
// against the very file that is kept.
//
// Time is linear in the pixels while both pictures fit in limits.MaxMemory. Larger
// ones are compared in parts, and decoded again for each. Files with equal bytes are
// not decoded past their headers. Errors match those of package raster, or are the
// context's, which is returned soon after that ends.
func FilesContext(ctx context.Context, a, b []byte, limits raster.Limits) (Result, error) {
	p, err := newPair(a, b, limits)
	if err != nil {
		return Result{}, err
	}
	c, err := p.compare(ctx)
	return c.Result, err
}

// Memory returns the most bytes that FilesContext or Compare needs for two files,
// besides the files themselves. It is never above limits.MaxMemory. It reads only
// their headers.
func Memory(a, b []byte, limits raster.Limits) (int64, error) {
	p, err := newPair(a, b, limits)
	if err != nil {
		return 0, err
	}
	if bytes.Equal(a, b) {
		return 0, nil
	}
	var most int64
	// All turns that keep the shape need the same, and so do all that do not.
	for _, t := range []turn{{}, {flipX: true}, {transpose: true}} {
		turned := p.turned(t)
		if _, decided := turned.byHeaders(); decided {
			continue
		}
		plan, err := turned.plan()
		if err != nil {
			return 0, err
		}
		most = max(most, plan.memory, p.small.Memory, p.large.Memory)
	}
	samples, err := raster.SameSamplesMemory(a, b, limits)
	return max(most, samples), err
}

// minSide is the longer side below which thumbnails of unrelated pictures agree.
const minSide = 16

// byHeaders returns the result, if it needs no decoding.
func (p pair) byHeaders() (Result, bool) {
	if bytes.Equal(p.small.data, p.large.data) {
		return Result{Same: true}, true
	}
	return p.byShapes()
}

// byShapes returns the result for two different files, if their headers tell them apart.
func (p pair) byShapes() (Result, bool) {
	small, large := p.small.size, p.large.size
	switch {
	case p.small.Raw || p.large.Raw:
		// Only the preview is read, and the sensor's data holds more.
		return p.differs("a camera's raw file is the same only as its exact copy"), true
	case !sameShape(small, large):
		return p.differs("the shapes differ"), true
	case long(small) < minSide && long(large) > oversampling*long(small):
		return p.differs("one picture is too small to stand for the other"), true
	}
	return Result{}, false
}

// differs returns the result for a difference that has no one place.
func (p pair) differs(reason string) Result {
	return Result{Reason: reason, Where: image.Rectangle{Max: p.small.size}}
}

// compare compares the pair as it lies.
func (p pair) compare(ctx context.Context) (Comparison, error) {
	result, decided := p.byHeaders()
	switch {
	case decided && result.Same:
		return p.same(either), nil
	case decided:
		return Comparison{Result: result}, nil
	}
	c, err := p.decodeAndCompare(ctx)
	if ctx.Err() != nil {
		return Comparison{}, ctx.Err()
	}
	if err != nil {
		return Comparison{}, err
	}
	return c, nil
}

func (p pair) decodeAndCompare(ctx context.Context) (Comparison, error) {
	plan, err := p.plan()
	if err != nil {
		return Comparison{}, err
	}
	result, err := p.byPixels(ctx, plan)
	if err != nil || !result.Same {
		return Comparison{Result: result}, err
	}
	stretched := plan.small.facts.Stretched || plan.large[0].facts.Stretched
	if stretched || p.exact() {
		result, err = p.bySamples(ctx, plan, stretched)
		if err != nil || !result.Same {
			return Comparison{Result: result}, err
		}
		return p.same(either), nil
	}
	if !p.findsSource {
		return p.same(Unknown), nil
	}
	source, err := p.source(ctx, plan)
	return p.same(source), err
}

// byPixels decodes the pictures and compares them as they are seen.
func (p pair) byPixels(ctx context.Context, plan plan) (Result, error) {
	small := plan.small
	if err := small.start(ctx); err != nil {
		return Result{}, err
	}
	var result Result
	for _, large := range plan.large {
		if err := large.start(ctx); err != nil {
			return Result{}, err
		}
		if small.facts.LaterFrames != large.facts.LaterFrames {
			return p.differs("the later frames or pages differ"), nil
		}
		worst, err := worstDifference(ctx, small, large, p.history())
		if err != nil {
			return Result{}, err
		}
		if worst.score <= tolerated {
			return Result{Same: true}, nil
		}
		result = Result{Reason: worst.reason, Where: worst.where.Intersect(small.bounds())}
		large.release()
	}
	return result, nil
}

// worstDifference compares two pictures at the size of small.
func worstDifference(ctx context.Context, small, large *view, h history) (finding, error) {
	overlay := overlay{target: small, source: large}
	if h.resized {
		r, err := fitShrinking(ctx, small, large)
		if err != nil {
			return finding{}, err
		}
		overlay.resizing = &r
	}
	j := newJudge(small.size, h)
	own, other := newOpacity(small.size, h), newOpacity(small.size, h)
	err := overlay.walk(ctx, func(t tile) {
		j.add(t)
		own.add(t.p.alpha, t.place)
		other.add(t.q.alpha, t.place)
	})
	worst := j.worst()
	if err != nil || worst.score <= tolerated || !h.flattens || !own.flattensTo(other) && !other.flattensTo(own) {
		return worst, err
	}
	j = newJudge(small.size, h)
	err = overlay.walk(ctx, func(t tile) {
		t.p = flattenedLike(t.p, t.q)
		t.q = flattenedLike(t.q, t.p)
		j.add(t)
	})
	return j.worst(), err
}
