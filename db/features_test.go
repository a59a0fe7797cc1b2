package db_test

import (
	"bytes"
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/axialdb/axialdb/db"
)

func embedding(seed int) []float32 {
	rng, v := rand.New(rand.NewPCG(uint64(seed), 0)), make([]float32, 512)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	return v
}

func query(store *db.DB, img *db.Image, model db.Model, options ...db.SearchOption) ([]db.Match, error) {
	return view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Query(img, model, options...) })
}

func TestAttachedVectors(t *testing.T) {
	dir, with := t.TempDir(), &db.Options{Features: []db.Feature{{Name: "clip", Length: 512}}}
	store := open(t, dir, with)
	img := must(store.Decode(photo(1)))
	putMany(t, store, 0, 40, func(i int) *db.Image { return img.WithVector("clip", embedding(i)) })
	put(t, store, "without", photo(1))
	check(t, store.Close())

	// A program that knows nothing of the feature copies, replaces and deletes.
	store = open(t, dir, nil)
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		check(t, tx.Put("copy", must(tx.Get(name(3)))))
		check(t, tx.Put(name(4), img))
		return tx.Delete(name(5))
	}))
	var backup bytes.Buffer
	restored := filepath.Join(t.TempDir(), "restored")
	check(t, store.Backup(t.Context(), &backup))
	check(t, db.Restore(t.Context(), restored, &backup))
	check(t, store.Close())

	for _, dir := range []string{dir, restored} {
		store = open(t, dir, with)
		for seed, want := range map[int][]string{3: {"copy", name(3)}, 4: nil, 5: nil, 6: {name(6)}} {
			scaled := embedding(seed)
			for i := range scaled {
				scaled[i] *= 1e30 // the cosine ignores it, and nothing may overflow
			}
			model := db.Model{{Feature: "clip", Threshold: 0.001}, {Feature: db.LooksLike()[0].Feature, Threshold: 0.5}}
			if got := keysOf(must(query(store, img.WithVector("clip", scaled), model))); !slices.Equal(got, want) {
				t.Errorf("vector %d finds %v, want %v", seed, got, want)
			}
		}
		all := must(query(store, must(get(store, name(6))), db.Model{{Feature: "clip", Threshold: 1}}))
		if len(all) != 39 || all[0].Distance != 0 || math.Abs(all[20].Distance-0.5) > 0.02 {
			t.Errorf("got %v", all)
		}
		if got := must(store.Analyse(must(get(store, "copy")))).Vectors["clip"]; !slices.Equal(got, embedding(3)) {
			t.Error("the vector came back changed")
		}
	}
}

// corner is a caller's feature that counts its calls.
func corner(version int, calls *atomic.Int64) *db.Options {
	return &db.Options{Features: []db.Feature{{
		Name: "corner", Length: 1, Version: version,
		Extract: func(picture image.Image) []float32 {
			calls.Add(1)
			red, _, _, _ := picture.At(version*90, 0).RGBA()
			return []float32{float32(red) / 0xffff}
		},
		Distance: func(a, b []float32) float64 { return math.Abs(float64(a[0] - b[0])) },
	}}}
}

func TestAddingAFeatureToAFilledStore(t *testing.T) {
	dir, images := t.TempDir(), 0
	for _, version := range []int{0, 0, 1} {
		store := open(t, dir, nil)
		putMany(t, store, images, images+15, decoded(store, 100))
		putMany(t, store, 0, 1, func(int) *db.Image { return must(store.Decode(photo(images + 50))) })
		check(t, store.Close())
		images += 15

		var calls atomic.Int64
		for round := range 3 {
			options := corner(version, &calls)
			options.ReadOnly = round != 1
			store = open(t, dir, options)
			img := must(store.Decode(photo(1)))
			calls.Store(0)
			got := must(query(store, img, db.Model{{Feature: "corner", Threshold: 1}}))
			if round == 2 && calls.Load() > 1 {
				t.Errorf("version %d: %d values were computed again", version, calls.Load())
			}
			for _, m := range got {
				want := must(store.Compare(img, must(get(store, m.Key)))).Features
				if math.Abs(m.Distance-want[len(want)-1].Distance) > 1e-9 {
					t.Fatalf("version %d: %s has a stale value", version, m.Key)
				}
			}
			if len(got) != images || got[images-1].Distance == 0 {
				t.Fatalf("version %d: got %v", version, got)
			}
			must(store.Verify(t.Context()))
			check(t, store.Close())
		}
	}
}

func TestBadModelsAndVectors(t *testing.T) {
	known := db.LooksLike()[0].Feature
	for _, features := range [][]db.Feature{{{Name: known, Length: 1}}, {{Name: "a:b", Length: 1}}, {{Name: "a"}}, {{Name: "a", Length: 1}, {Name: "a", Length: 1}}} {
		_, err := db.Open(t.TempDir(), &db.Options{Features: features})
		wantError(t, "open", err, db.ErrInvalidArgument)
	}
	broken := open(t, t.TempDir(), &db.Options{Features: []db.Feature{{Name: "a", Length: 2, Extract: func(image.Image) []float32 { return nil }}}})
	_, err := broken.Decode(photo(1))
	wantError(t, "a bad Extract", err, db.ErrInvalidVector)

	store := open(t, t.TempDir(), &db.Options{Features: []db.Feature{{Name: "pair", Length: 2}}})
	img := must(store.Decode(photo(1)))
	for what, c := range map[string]struct {
		model db.Model
		want  error
	}{
		"empty":           {nil, db.ErrInvalidModel},
		"unknown":         {db.Model{{Feature: "flavour"}}, db.ErrUnknownFeature},
		"threshold":       {db.Model{{Feature: known, Threshold: math.NaN()}}, db.ErrInvalidThreshold},
		"negative weight": {db.Model{{Feature: known, Weight: -1}}, db.ErrInvalidModel},
		"endless weight":  {db.Model{{Feature: known, Weight: math.Inf(1)}}, db.ErrInvalidModel},
		"no vector":       {db.Model{{Feature: "pair"}}, db.ErrInvalidVector},
	} {
		_, err := query(store, img, c.model)
		if wantError(t, what, err, c.want); what == "unknown" && !strings.Contains(err.Error(), known) {
			t.Errorf("%v does not list the features", err)
		}
	}
	_, err = query(store, img, db.LooksLike(), db.PlanBy("luck"))
	wantError(t, "planner", err, db.ErrInvalidArgument)
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		_, err := tx.Nearest(img, 0)
		wantError(t, "k", err, db.ErrInvalidArgument)
		for _, v := range [][]float32{nil, {1}, {1, 2, 3}, {1, float32(math.NaN())}, {float32(math.Inf(-1)), 1}} {
			wantError(t, "vector", tx.Put("a", img.WithVector("pair", v)), db.ErrInvalidVector)
		}
		wantError(t, "built in", tx.Put("a", img.WithVector(known, []float32{1})), db.ErrInvalidVector)
		wantError(t, "unknown", tx.Put("a", img.WithVector("other", []float32{1})), db.ErrUnknownFeature)
		return nil
	}))
	if keys := must(allKeys(store)); keys != nil {
		t.Errorf("the store has %v", keys)
	}
}

func TestExplain(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	putMany(t, store, 0, 100, decoded(store, 100))
	img, model := must(store.Decode(photo(1))), db.LooksLike()[:3]
	for i := range model { // these pass 90, 50 and 10 images
		model[i].Threshold = must(query(store, img, db.Model{{Feature: model[i].Feature, Threshold: 1}}))[89-40*i].Distance + 1e-9
	}
	for _, planner := range db.Planners() {
		var e db.Explanation
		matches := must(query(store, img, model, db.PlanBy(planner), db.Explain(&e)))
		s := e.Steps
		if e.Planner != planner || len(s) != 3 || s[0].Actual.Examined != 100 || s[1].Actual.Examined != s[0].Actual.Passed || s[2].Actual.Passed != len(matches) {
			t.Errorf("got %+v", e)
		}
		// Every image is a witness here, so the default planner knows the counts.
		if miss := s[2].Predicted.Passed - len(matches); planner == "joint" && max(miss, -miss) > 1 || planner == "prob" && s[0].Layer != model[0] {
			t.Errorf("got %+v", e)
		}
	}
}

func TestCompareGivesTheLayersOfItsDistance(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	a := must(store.Decode(specimens()[0].file))
	for i, s := range specimens()[:12] {
		c := must(store.Compare(a, must(store.Decode(s.file)), db.AnyOrientation()))
		worst := map[string]float64{}
		for _, l := range c.Layers {
			scale, _, _ := strings.Cut(l.Name, ":")
			worst[scale] = max(worst[scale], l.Distance)
		}
		if c.Match != specimens()[0].match(s, true) || c.Distance != cmp.Or(worst["edited"], worst["same"]) || (worst["same"] > db.Same) != (c.Distance > db.Same) {
			t.Errorf("%d: got %+v", i, c)
		}
	}
}
