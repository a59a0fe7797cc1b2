package confirm

import (
	"context"
	"image"
)

// Pictures are compared a tile at a time, so that the work fits a processor's cache
// and can stop soon. Tiles start where a cell of chroma does.
const (
	tileWidth, tileHeight = 1024, 512
	tileUnit              = 2 * cellSide
	// halo is how far around a tile its cells look.
	halo = tileUnit
)

// A place is where a tile lies in its picture.
type place struct {
	core image.Rectangle // what the tile answers for; the cores cover the picture once
	at   image.Rectangle // what it holds: the core and its halo
}

// halved returns the place in a plane of half the size.
func (p place) halved() place {
	half := func(r image.Rectangle) image.Rectangle {
		return image.Rectangle{Min: r.Min.Div(2), Max: r.Max.Add(image.Pt(1, 1)).Div(2)}
	}
	return place{half(p.core), half(p.at)}
}

// A tile is one place in two pictures of one size.
type tile struct {
	place
	p, q picture // of the target, and of the source
}

// An overlay lays one view over another.
type overlay struct {
	target   *view
	source   *view     // nil to see the target alone
	resizing *resizing // makes the source as large as the target; nil if it already is
	lumaOnly bool
}

// walk visits every tile. How the picture is cut depends on the views' rooms, so
// what the visitor works out must depend neither on that nor on the order.
func (o overlay) walk(ctx context.Context, visit func(tile)) error {
	bounds := o.target.bounds()
	for block := range divide(bounds, o.blockSize()) {
		if err := o.load(ctx, block.Inset(-halo).Intersect(bounds)); err != nil {
			return err
		}
		for core := range divide(block, image.Pt(tileWidth, tileHeight)) {
			t, err := o.tile(ctx, place{core, core.Inset(-halo).Intersect(bounds)})
			if err != nil {
				return err
			}
			visit(t)
		}
	}
	return nil
}

func (o overlay) tile(ctx context.Context, at place) (t tile, err error) {
	t.place = at
	t.p, err = o.target.part(ctx, t.at)
	switch {
	case err != nil || o.source == nil:
	case o.resizing == nil:
		t.q, err = o.source.part(ctx, t.at)
	default:
		t.q, err = o.source.resized(ctx, *o.resizing, t.at, o.lumaOnly)
	}
	return t, err
}

// load decodes what the tiles of a block need, in one go for each view.
func (o overlay) load(ctx context.Context, r image.Rectangle) error {
	if err := o.target.load(ctx, r); err != nil || o.source == nil {
		return err
	}
	if o.resizing != nil {
		r = o.resizing.reach(r).Intersect(o.source.bounds())
	}
	if !o.source.hasRoomFor(r) {
		return nil
	}
	return o.source.load(ctx, r)
}

// blockSize returns the most of the target that both views have room for, less its halo.
func (o overlay) blockSize() image.Point {
	most := o.target.room
	if o.resizing != nil && o.source.room.X < o.source.size.X {
		most.X = min(most.X, o.resizing.x.servedBy(o.source.room.X))
	}
	if o.resizing != nil && o.source.room.Y < o.source.size.Y {
		most.Y = min(most.Y, o.resizing.y.servedBy(o.source.room.Y))
	}
	side := func(most, length int) int {
		if most == length {
			return length
		}
		return max((most-2*halo)/tileUnit, 1) * tileUnit
	}
	return image.Pt(side(most.X, o.target.size.X), side(most.Y, o.target.size.Y))
}
