package db

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/txn"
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
	Threshold float64 // from 0 to 1, where 1 rejects nothing; in Nearest, 0 stands for 1
	Weight    float64 // 0 or more; if all are 0, all count alike

	// Share, if not 0, takes the place of Threshold: the layer passes about that share of
	// the store's images, those nearest to the query. For the nearest 5%, it is 0.05. It is
	// read from the order distribution, so in Update any other change to an image conflicts.
	Share float64
}

// LooksLike returns the model that Nearest uses by default.
func LooksLike() Model {
	var model Model
	weights := builtin.LooksLike()
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		model = append(model, Layer{Feature: name, Threshold: 1, Weight: weights[name]})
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
// by distance and then key, or all that pass if they are fewer. A query from [ByVector] is
// compared by its vectors, unless [Using] gives a model.
func (tx *Txn) Nearest(query *Image, k int, options ...SearchOption) ([]Match, error) {
	if k < 1 {
		return nil, fmt.Errorf("%w: k is %d, and must be 1 or more", ErrInvalidArgument, k)
	}
	return tx.byModel(query, append(slices.Clip(options), func(s *search) {
		s.Limit = min(cmp.Or(s.Limit, k), k)
		if s.model == nil {
			s.model = defaultModel(query.inner())
		}
		for i, l := range s.model {
			if l.Threshold == 0 && l.Share == 0 {
				s.model[i].Threshold = 1
			}
		}
	}))
}

func defaultModel(query *content.Image) Model {
	if query.Picture != nil || query.Attached == nil {
		return LooksLike()
	}
	return each(query.Attached, func(v codec.Named) Layer { return Layer{Feature: v.Name} })
}

func (tx *Txn) byModel(query *Image, options []SearchOption) ([]Match, error) {
	s, err := newSearch(options)
	if err != nil {
		return nil, err
	}
	if s.anyOrientation || s.Any || s.partial {
		return nil, fmt.Errorf("%w: AnyOrientation, Any and Partial are for Similar", ErrInvalidArgument)
	}
	q := txn.Query{
		Image:   query.inner(),
		Model:   each(s.model, func(l Layer) txn.Layer { return txn.Layer(l) }),
		Planner: plan.Planner(s.planner),
	}
	if s.explanation != nil {
		q.Explanation = new(txn.Explanation)
		defer s.explanation.fill(q.Explanation)
	}
	matches, err := tx.inner.Query(q, s.Scope)
	return newMatches(matches), err
}

// Distribution returns a feature's order-distribution array for the snapshot,
// without the transaction's own writes. An image's class is its distance from
// the feature's orientation point, in 32 equal steps. Element [c][b] counts the
// pairs of a witness of class c and any other image whose distance is above
// (b-1)/63 and at most b/63. See [Options.Witnesses].
func (tx *Txn) Distribution(feature string) ([][]int64, error) {
	array, err := tx.inner.Distribution(feature)
	if err != nil {
		return nil, err
	}
	return each(array[:], func(class [plan.Bins]int64) []int64 { return class[:] }), nil
}
