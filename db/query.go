package db

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

// A Model says what is similar: an image matches if it is within the threshold
// of every layer, and its distance is the weighted mean of the layers' distances.
// The order of the layers does not matter. There can be up to 64.
type Model []Layer

// A Layer is one feature of a [Model].
type Layer struct {
	Feature   string  // see [DB.Features]
	Threshold float64 // from 0 to 1, where 1 rejects nothing
	Weight    float64 // 0 or more; if all are 0, all count alike
}

// LooksLike returns the model that Nearest uses by default.
func LooksLike() Model {
	var model Model
	weights := builtin.LooksLike()
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		model = append(model, Layer{name, 1, weights[name]})
	}
	return model
}

// Using gives Nearest a model of the caller's.
func Using(model Model) SearchOption { return func(s *search) { s.model = append(Model{}, model...) } }

// Query returns every stored image that passes a model for query, sorted by
// distance and then key.
func (tx *Txn) Query(query *Image, model Model, options ...SearchOption) ([]Match, error) {
	return tx.byModel(query, append(slices.Clip(options), Using(model)))
}

// Nearest returns exactly the k stored images that look most like query, sorted
// by distance and then key, or all that pass if they are fewer.
func (tx *Txn) Nearest(query *Image, k int, options ...SearchOption) ([]Match, error) {
	if k < 1 {
		return nil, fmt.Errorf("%w: k is %d, and must be 1 or more", ErrInvalidArgument, k)
	}
	return tx.byModel(query, append(slices.Clip(options), func(s *search) {
		if s.limit = min(cmp.Or(s.limit, k), k); s.model == nil {
			s.model = LooksLike()
		}
	}))
}

func (tx *Txn) byModel(query *Image, options []SearchOption) ([]Match, error) {
	s, err := newSearch(options)
	if err = cmp.Or(tx.usable(), query.check(), err); err != nil {
		return nil, err
	}
	if s.turned {
		return nil, fmt.Errorf("%w: AnyOrientation is for Similar", ErrInvalidArgument)
	}
	if s.criterion, err = tx.db.newLayers(query, s.model); err != nil {
		return nil, err
	}
	return tx.execute(s)
}

// layers is the criterion of Query and Nearest.
type layers struct {
	features featureSet
	layers   []index.Layer
}

func (db *DB) newLayers(query *Image, model Model) (*layers, error) {
	if len(model) == 0 || len(model) > plan.MaxLayers {
		return nil, fmt.Errorf("%w: it has %d layers, and must have 1 to %d", ErrInvalidModel, len(model), plan.MaxLayers)
	}
	c, total := new(layers), 0.0
	for _, l := range model {
		f, err := db.features.find(l.Feature)
		if err != nil {
			return nil, err
		}
		if err := checkThreshold(l.Threshold); err != nil {
			return nil, fmt.Errorf("layer %q: %w", l.Feature, err)
		}
		if total += l.Weight; !(l.Weight >= 0 && total <= math.MaxFloat64) {
			return nil, fmt.Errorf("%w: the weight of %q is %v, and must be 0 or more, and finite", ErrInvalidModel, l.Feature, l.Weight)
		}
		if f.attached() {
			if err := f.check(findNamed(query.attached, f.Name()).Floats); err != nil {
				return nil, fmt.Errorf("the query: %w", err)
			}
		}
		c.features = append(c.features, f)
	}
	values, _, err := db.valuesOf(query, c.features)
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		weight := 1 / float64(len(model))
		if total > 0 {
			weight = model[i].Weight / total
		}
		c.layers = append(c.layers, index.Layer{Feature: c.features[i], Value: value, Threshold: model[i].Threshold, Weight: weight})
	}
	return c, nil
}

func (c *layers) test(put change) (m Match, ok bool) {
	m.Distance, ok = index.Measure(c.layers, c.features.pick(put.values))
	return m, ok
}

func (c *layers) own(_ *DB, p *pending) []*write { return p.standing() }

// stored asks the table for as many hits as the limit. If the options turn some
// away, it asks for more.
func (c *layers) stored(tx *Txn, s *search) (matches []Match, err error) {
	table, err := tx.db.tableOf(tx.ctx, tx.snapshot, c.features)
	if err != nil {
		return nil, err
	}
	ordered, err := tx.order(s, c.layers)
	if err != nil {
		return nil, err
	}
	images, seen := int(tx.snapshot.head.Images), -1.0
	for keep := min(s.limit, images); ; keep = min(16*keep, images) {
		hits, work := table.Query(ordered, keep)
		tx.db.costs.Observe(ordered, work)
		s.explanation.note(work)
		for _, hit := range hits {
			if hit.Distance <= seen {
				continue
			}
			if s.limit > 0 && len(matches) >= s.limit && hit.Distance > matches[len(matches)-1].Distance {
				break
			}
			if found, err := tx.admit(s, store.Features, hit.ID); err != nil {
				return nil, err
			} else if found != nil {
				matches = append(matches, Match{Key: found.key, Distance: hit.Distance})
			}
		}
		if keep == 0 || keep == images || len(hits) < keep || len(matches) >= s.limit {
			return matches, nil
		}
		seen = hits[len(hits)-1].Distance
	}
}
