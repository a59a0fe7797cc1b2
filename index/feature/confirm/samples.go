package confirm

import (
	"bytes"
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster"
)

// exact reports whether nothing but an edit can make the pair's samples differ.
func (p pair) exact() bool {
	return p.small.Lossless && p.large.Lossless && p.small.size == p.large.size && p.small.Space == p.large.Space
}

// bySamples holds two pictures that look the same to their samples as stored. That is
// for an exact pair, and for pictures that are stretched to be seen at all, since
// stretching hides the values.
func (p pair) bySamples(ctx context.Context, plan plan, stretched bool) (Result, error) {
	const reason = "the samples differ"
	if p.large.turn != (turn{}) {
		return p.byTurnedPixels(ctx, plan, stretched)
	}
	plan.release()
	samples, err := raster.SameSamples(ctx, p.small.data, p.large.data, p.limits)
	switch {
	case err != nil:
		return Result{}, err
	case !samples.Comparable && stretched:
		return p.differs("the samples are measurements, which only an exact copy keeps"), nil
	case samples.Comparable && !samples.Same:
		return Result{Reason: reason, Where: image.Rectangle{Min: samples.Where, Max: samples.Where.Add(image.Pt(1, 1))}}, nil
	}
	return Result{Same: true}, nil
}

// byTurnedPixels is bySamples for a turned pair. Samples can be compared only as they
// are stored, so the pixels stand in for them where they show all 8 bits.
func (p pair) byTurnedPixels(ctx context.Context, plan plan, stretched bool) (Result, error) {
	if stretched || max(p.small.Depth, p.large.Depth) > 8 {
		return p.differs("samples that a screen does not show cannot be compared once turned"), nil
	}
	equal := true
	err := overlay{target: plan.small, source: plan.large[0]}.walk(ctx, func(t tile) {
		equal = equal && t.p.y.equals(t.q.y) && t.p.cb.equals(t.q.cb) && t.p.cr.equals(t.q.cr) &&
			t.p.alphaOrOpaque().equals(t.q.alphaOrOpaque())
	})
	if !equal {
		return p.differs("the samples differ"), err
	}
	return Result{Same: true}, err
}

func (p plane) equals(q plane) bool {
	for y := range p.h {
		if !bytes.Equal(p.row(y), q.row(y)) {
			return false
		}
	}
	return true
}
