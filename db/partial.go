package db

import (
	"context"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/group"
	"github.com/axialdb/axialdb/db/internal/txn"
	"github.com/axialdb/axialdb/index/local"
)

// Partial makes Similar also find the pictures that share a substantial part with the
// query, whichever holds the other: a heavy crop, one cell of a collage, a copy at any
// angle. With [AnyOrientation] it finds their mirror images too.
//
// Such a match has a [Part], and a distance above [Edited] that falls as the part grows.
// It is no copy: never delete either picture because of it.
//
// A store's first such search reads every image, which takes about 2 ms of CPU for a web-sized
// photo. The store then keeps what it has made: see [Options.Partial].
func Partial() SearchOption { return func(s *search) { s.partial = true } }

type (
	// A Part is what two pictures share: {Query, Stored []Point; Share float64}.
	// Query and Stored outline it in each, corner for corner. Share, from 0 to 1, is
	// the geometric mean of its shares of their areas, less what differs within it.
	Part = local.Part
	// A Point is {X, Y}, in fractions of a picture's width and height from its top
	// left corner.
	Point = local.Point
)

// comparePart is what a search with Partial makes of b, if that is no copy of a.
func comparePart(w *content.Workshop, a, b *content.Image, mirrors bool) (m txn.Match, ok bool) {
	ctx := context.Background() // whose end is all that could fail
	query, _ := w.LocalQuery(ctx, a, mirrors)
	features, _ := w.LocalFeatures(ctx, b)
	candidate, _ := query.Candidate(features)
	return txn.Prove(candidate, b.Raster)
}

// partialGroups returns a group for each image that holds a part of others.
func (tx *Txn) partialGroups(ctx context.Context, copies []group.Group, options group.Options) (groups []Group, err error) {
	lists, err := tx.db.set.Lists(ctx, tx.inner.Snapshot())
	if err != nil {
		return nil, err
	}
	sharings, err := group.FindParts(ctx, tx.inner.Snapshot(), lists, copies, options)
	for _, s := range sharings {
		if len(groups) == 0 || groups[len(groups)-1].Keeper != s.Holder {
			groups = append(groups, Group{Keeper: s.Holder, Partial: true})
		}
		g := &groups[len(groups)-1]
		g.Others = append(g.Others, Copy{Match: Match(txn.PartialMatch(s.Other, s.Match)), Keeper: s.Holder, Reason: "shares only a part"})
	}
	return groups, err
}
