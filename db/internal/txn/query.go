package txn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// A Layer is db.Layer.
type Layer struct {
	Feature   string
	Threshold float64
	Weight    float64
	Share     float64
}

// A Query is a search by a model.
type Query struct {
	Image       *content.Image
	Model       []Layer
	Planner     plan.Planner // empty for the default
	Explanation *Explanation // to be filled in, if not nil
}

// Query finds the images that pass a model.
func (tx *Txn) Query(q Query, scope Scope) ([]Match, error) {
	if err := tx.Usable(); err != nil {
		return nil, err
	}
	if len(q.Model) == 0 || len(q.Model) > plan.MaxLayers {
		return nil, fmt.Errorf("%w: it has %d layers, and must have 1 to %d", fault.ErrInvalidModel, len(q.Model), plan.MaxLayers)
	}
	c := &layers{Query: q}
	total := 0.0
	for _, l := range q.Model {
		total += l.Weight
		f, err := tx.checkLayer(l, q.Image, total)
		if err != nil {
			return nil, err
		}
		c.features = append(c.features, f)
	}
	if err := tx.set.Features.CheckAttached(q.Image); err != nil {
		return nil, err
	}
	values, _, err := c.features.Values(q.Image)
	if err != nil {
		return nil, err
	}
	failure := new(content.Failure)
	for i, l := range q.Model {
		weight := 1 / float64(len(q.Model))
		if total > 0 {
			weight = l.Weight / total
		}
		layer := index.Layer{Feature: c.features[i].Watched(failure), Value: values[i], Threshold: l.Threshold, Weight: weight}
		if l.Share > 0 {
			tally, err := tx.tally()
			if err != nil {
				return nil, err
			}
			layer.Threshold = tally.Threshold(layer.Feature, layer.Value, l.Share)
			c.Model[i].Threshold = layer.Threshold // for the explanation
		}
		c.layers = append(c.layers, layer)
	}
	return tx.search(&search{Scope: scope, criterion: c, failure: failure})
}

// checkLayer returns a layer's feature, given the sum of the weights so far.
func (tx *Txn) checkLayer(l Layer, query *content.Image, total float64) (*content.Feature, error) {
	f, err := tx.set.Features.Find(l.Feature)
	if err != nil {
		return nil, err
	}
	if err := CheckThreshold(l.Threshold); err != nil {
		return nil, fmt.Errorf("layer %q: %w", l.Feature, err)
	}
	if valid := l.Weight >= 0 && total <= math.MaxFloat64; !valid {
		return nil, fmt.Errorf("%w: the weight of %q is %v, and must be 0 or more, and finite", fault.ErrInvalidModel, l.Feature, l.Weight)
	}
	if valid := l.Share == 0 || l.Share > 0 && l.Share <= 1 && l.Threshold == 0; !valid {
		return nil, fmt.Errorf("%w: the share of %q is %v; it must be from 0 to 1, and takes the place of a threshold",
			fault.ErrInvalidModel, l.Feature, l.Share)
	}
	if f.Attached() {
		err = f.Check(content.FindNamed(query.Attached, f.Name()).Floats)
	} else if query.Picture == nil {
		err = fmt.Errorf("%w: it has no picture to compute %q from", fault.ErrInvalidArgument, f.Name())
	}
	if err != nil {
		return nil, fmt.Errorf("the query: %w", err)
	}
	return f, nil
}

// layers is the criterion of Query.
type layers struct {
	Query
	features content.Features // by layer
	layers   []index.Layer
}

func (c *layers) test(put commit.Change) (Match, bool) {
	distance, ok := index.Measure(c.layers, c.features.Pick(put.Values))
	return Match{Distance: distance}, ok
}

func (c *layers) least(put *commit.Outline) (float64, bool) {
	if c.features.HasCustom() || put.Builtin() == nil {
		return 0, true
	}
	return index.Measure(c.layers, c.features.Pick(put.Builtin()))
}

func (c *layers) own(tx *Txn) []*commit.Write { return tx.pending.standing() }

// keepGrowth is how many times more hits are asked for when too few were wanted.
const keepGrowth = 16

// stored asks the table for as many hits as the limit. If the scope turns some
// away, it asks for more.
func (c *layers) stored(tx *Txn, s *search) (matches []Match, err error) {
	table, err := tx.set.Table(tx.ctx, tx.snapshot, c.features)
	if err != nil {
		return nil, err
	}
	images := int(tx.snapshot.Head.Images)
	var among []uint64
	narrow := func() {
		among = tx.among(s, images)
		if among != nil {
			images = min(images, len(among))
		}
	}
	putOff := tx.amongIsSlow(s)
	if !putOff {
		narrow()
	}
	ordered, err := c.plan(tx, float64(images))
	if err != nil {
		return nil, err
	}
	seen := -1.0 // all hits up to this distance have been admitted or turned away
	keep := s.Limit
	if narrowed := len(s.Prefixes)+len(s.Filters) > 0; narrowed && keep > 0 && tx.set.Shared != nil {
		keep = max(keep, candidatesAtOnce) // which saves round trips
	}
	for keep = min(keep, images); ; keep = min(keepGrowth*keep, images) {
		hits, work := table.Query(tx.ctx, ordered, keep, among)
		if putOff && len(hits) > candidatesAtOnce {
			putOff = false
			narrow()
			keep = min(keep, images)
			hits, work = table.Query(tx.ctx, ordered, keep, among)
		}
		tx.set.Costs.Observe(ordered, work)
		c.Explanation.note(work)
		last := keep == 0 || keep == images || len(hits) < keep
		unseen := slices.DeleteFunc(slices.Clone(hits), func(hit index.Hit) bool { return hit.Distance <= seen })
		matches, err = tx.admitHits(s, matches, unseen)
		if err := cmp.Or(err, tx.Usable()); err != nil || last || len(matches) >= s.Limit {
			return matches, err
		}
		seen = hits[len(hits)-1].Distance
	}
}

// admitHits appends the hits that are wanted. If the search has a limit they are nearest
// first, and it stops once that is reached and no hit ties with the last match.
func (tx *Txn) admitHits(s *search, matches []Match, hits []index.Hit) ([]Match, error) {
	for some := range slices.Chunk(hits, candidatesAtOnce) {
		if s.Limit > 0 && len(matches) >= s.Limit && some[0].Distance > matches[s.Limit-1].Distance {
			break
		}
		ids := make([]uint64, len(some))
		for i, hit := range some {
			ids[i] = hit.ID
		}
		admitted, err := tx.admit(s, ids, false)
		if err != nil {
			return nil, err
		}
		for _, hit := range some {
			if len(admitted) > 0 && admitted[0].ID == hit.ID {
				matches = append(matches, Match{Key: admitted[0].Key, Distance: hit.Distance})
				admitted = admitted[1:]
			}
		}
	}
	return matches, nil
}

// tally returns the order distribution, which is a read of every image.
func (tx *Txn) tally() (*plan.Tally, error) {
	tx.inUpdate(func() { tx.reads.ranges = append(tx.reads.ranges, &keyRange{whole: true}) })
	return tx.set.Tally(tx.ctx, tx.snapshot)
}

// Distribution returns the order-distribution array of a feature.
func (tx *Txn) Distribution(name string) (*plan.Distribution, error) {
	f, err := tx.set.Features.Find(name)
	if err := cmp.Or(tx.Usable(), err); err != nil {
		return nil, err
	}
	tally, err := tx.tally()
	if err != nil {
		return nil, err
	}
	return &tally.Arrays[f.Number], nil
}
