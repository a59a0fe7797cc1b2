package confirm

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
)

// A turn is one of the eight ways to lay a picture down: transpose it or not, then
// mirror the result. The zero value leaves it as it is.
type turn struct{ transpose, flipX, flipY bool }

// turns is in the order of EXIF's orientations, which count from 1.
var turns = []turn{
	{}, {flipX: true}, {flipX: true, flipY: true}, {flipY: true},
	{transpose: true}, {true, true, false}, {true, true, true}, {true, false, true},
}

func (t turn) orientation() int { return 1 + slices.Index(turns, t) }

func (t turn) inverse() turn {
	if t.transpose {
		return turn{true, t.flipY, t.flipX}
	}
	return t
}

// size returns a size after the turn, or before it.
func (t turn) size(s image.Point) image.Point {
	if t.transpose {
		return image.Pt(s.Y, s.X)
	}
	return s
}

// before returns where a part of a turned picture of the given size came from.
func (t turn) before(part image.Rectangle, size image.Point) image.Rectangle {
	if t.flipX {
		part.Min.X, part.Max.X = size.X-part.Max.X, size.X-part.Min.X
	}
	if t.flipY {
		part.Min.Y, part.Max.Y = size.Y-part.Max.Y, size.Y-part.Min.Y
	}
	return image.Rectangle{Min: t.size(part.Min), Max: t.size(part.Max)}
}

// plane returns the turned plane, in new memory unless there is nothing to do.
func (t turn) plane(p plane) plane {
	switch {
	case p.pix == nil || t == turn{}:
		return p
	case t.transpose:
		p = p.transposed()
	default:
		p = p.clone()
	}
	if t.flipY {
		slices.Reverse(p.pix) // which mirrors each row as well
	}
	if t.flipX != t.flipY {
		for y := range p.h {
			slices.Reverse(p.row(y))
		}
	}
	return p
}

// picture returns the turned picture. It asks the context between planes.
func (t turn) picture(ctx context.Context, p picture) (picture, error) {
	for _, each := range []*plane{&p.y, &p.cb, &p.cr, &p.alpha} {
		if t != (turn{}) && ctx.Err() != nil {
			return picture{}, ctx.Err()
		}
		*each = t.plane(*each)
	}
	return p, nil
}

// turned returns the pair with its larger picture turned.
func (p pair) turned(t turn) pair {
	p.large.turn = t
	p.large.size = t.size(p.large.size)
	return p
}

// likelyTurns returns the turns of the larger picture that bring its raster close to
// the smaller one's, the closest first. There are several only for a symmetric picture.
func (p pair) likelyTurns(ctx context.Context) ([]turn, error) {
	var fitting []turn
	for _, t := range turns[1:] {
		if _, decided := p.turned(t).byHeaders(); !decided {
			fitting = append(fitting, t)
		}
	}
	if fitting == nil {
		return nil, nil
	}
	small, err := p.small.outline(ctx, p.limits)
	if err != nil {
		return nil, err
	}
	large, err := p.large.outline(ctx, p.limits)
	if err != nil {
		return nil, err
	}
	distance := map[turn]int{}
	for _, t := range turns {
		for i, v := range t.plane(large).pix {
			distance[t] += abs(int(v) - int(small.pix[i]))
		}
	}
	slices.SortStableFunc(fitting, func(s, t turn) int { return cmp.Compare(distance[s], distance[t]) })
	closest := distance[fitting[0]]
	if sameShape(p.small.size, p.large.size) {
		closest = min(closest, distance[turn{}])
	}
	// Noise can put the right turn behind another by this much.
	furthest := closest + closest/2 + len(small.pix)/4
	return slices.DeleteFunc(fitting, func(t turn) bool { return distance[t] > furthest }), nil
}

// outline returns the luminance of the file's raster.
func (f file) outline(ctx context.Context, limits raster.Limits) (plane, error) {
	r, err := raster.DecodeContext(ctx, f.data, limits)
	if err != nil {
		return plane{}, f.blame(err)
	}
	return plane{raster.Side, raster.Side, raster.Side, r.Y[:]}, nil
}
