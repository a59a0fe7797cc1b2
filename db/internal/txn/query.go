package txn

import (
	"cmp"
	"fmt"
	"math"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/plan"
)

// A Layer is db.Layer.
type Layer struct {
	Feature   string
	Threshold float64
	Weight    float64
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
	if err := cmp.Or(tx.Usable(), q.Image.Check()); err != nil {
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
	for i, l := range q.Model {
		weight := 1 / float64(len(q.Model))
		if total > 0 {
			weight = l.Weight / total
		}
		c.layers = append(c.layers, index.Layer{Feature: c.features[i], Value: values[i], Threshold: l.Threshold, Weight: weight})
	}
	return tx.search(scope, c)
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
	if f.Attached() {
		if err := f.Check(content.FindNamed(query.Attached, f.Name()).Floats); err != nil {
			return nil, fmt.Errorf("the query: %w", err)
		}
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
	ordered, err := c.plan(tx)
	if err != nil {
		return nil, err
	}
	images := int(tx.snapshot.Head.Images)
	seen := -1.0 // all hits up to this distance have been admitted or turned away
	for keep := min(s.Limit, images); ; keep = min(keepGrowth*keep, images) {
		hits, work := table.Query(ordered, keep)
		tx.set.Costs.Observe(ordered, work)
		c.Explanation.note(work)
		for _, hit := range hits {
			if hit.Distance <= seen {
				continue
			}
			if s.Limit > 0 && len(matches) >= s.Limit && hit.Distance > matches[len(matches)-1].Distance {
				break
			}
			found, err := tx.admit(s, records.Features, hit.ID)
			if err != nil {
				return nil, err
			}
			if found != nil {
				matches = append(matches, Match{Key: found.key, Distance: hit.Distance})
			}
		}
		if keep == 0 || keep == images || len(hits) < keep || len(matches) >= s.Limit {
			return matches, nil
		}
		seen = hits[len(hits)-1].Distance
	}
}

// Distribution returns the order-distribution array of a feature.
func (tx *Txn) Distribution(name string) (*plan.Distribution, error) {
	f, err := tx.set.Features.Find(name)
	if err := cmp.Or(tx.Usable(), err); err != nil {
		return nil, err
	}
	tx.inUpdate(func() { tx.reads.ranges = append(tx.reads.ranges, &keyRange{whole: true}) })
	tally, err := tx.set.Tally(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	return &tally.Arrays[f.Number], nil
}
