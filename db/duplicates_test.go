package db_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/axialdb/axialdb/db"
)

func TestDuplicatesEqualBruteForce(t *testing.T) {
	store, rng := open(t, t.TempDir(), &db.Options{IndexOnly: true}), rand.New(rand.NewPCG(1, 1))
	type stored struct {
		key string
		*specimen
	}
	var ranked []stored
	images := map[*specimen]*db.Image{}
	for _, s := range specimens() {
		images[s] = must(store.Decode(s.file))
	}
	putMany(t, store, 0, 300, func(i int) *db.Image { // more than one block
		ranked = append(ranked, stored{name(i), pick(rng, specimens())})
		return images[ranked[i].specimen]
	})
	slices.SortStableFunc(ranked, func(a, b stored) int {
		return cmp.Or(cmp.Compare(b.raster.Width*b.raster.Height, a.raster.Width*a.raster.Height), cmp.Compare(len(b.file), len(a.file)))
	})
	accept := func(keeper, duplicate string) bool { return keeper[len(keeper)-1] != duplicate[len(duplicate)-1] }
	for _, c := range []struct {
		threshold float64
		allPairs  bool
	}{{db.Same, false}, {db.Edited, false}, {0, true}} {
		copies, joined := map[string][]db.Match{}, map[string]bool{}
		for i, worse := range ranked {
			for _, better := range ranked[:i] {
				m := worse.match(better.specimen, false)
				if m.Key = worse.key; m.Distance <= c.threshold && accept(better.key, worse.key) && !joined[better.key] && !joined[worse.key] {
					copies[better.key], joined[worse.key] = append(copies[better.key], m), !c.allPairs
				}
			}
		}
		got := map[string][]db.Match{}
		how := &db.Grouping{AllPairs: c.allPairs, Accept: func(_ *db.Txn, a, b string) bool { return accept(a, b) }}
		for _, g := range must(store.Duplicates(t.Context(), c.threshold, how)) {
			for _, c := range append(g.Copies, g.Others...) {
				got[c.Keeper] = append(got[c.Keeper], c.Match)
			}
		}
		if len(got) == 0 || !reflect.DeepEqual(got, copies) {
			t.Errorf("%+v: got %d groups, want %d", c, len(got), len(copies))
		}
	}
}

func TestManyCopiesAreComparedOnceEach(t *testing.T) {
	store := open(t, t.TempDir(), &db.Options{IndexOnly: true, Witnesses: 4})
	putMany(t, store, 0, 1500, decoded(store, 1))
	var compared atomic.Int64
	groups := must(store.Duplicates(t.Context(), db.Same, &db.Grouping{Accept: func(*db.Txn, string, string) bool { return compared.Add(1) > 0 }}))
	if got := fmt.Sprint(len(groups), len(groups[0].Copies), compared.Load()); got != "1 1499 1499" {
		t.Errorf("groups, copies and comparisons: %s", got)
	}
}
