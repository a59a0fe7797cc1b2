package db_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/memory"
)

// Each snapshot is searched while later ones change its tenants, in a store large enough
// that a small tenant is searched without a scan.
func TestAPrefixFindsWhatAFilterDoes(t *testing.T) {
	store := openOn(t, memory.New(), &db.Options{IndexOnly: true})
	image := decoded(store, 12)
	putMany(t, store, 0, 1500, func(i int) *db.Image { return image(4 + i%8) })
	rng := rand.New(rand.NewPCG(1, 1))
	key := func() string {
		return pick(rng, []string{"a/" + name(rng.IntN(12)), "b/" + name(rng.IntN(12)), name(rng.IntN(1500))})
	}
	change := func(tx *db.Txn) (err error) {
		for range 1 + rng.IntN(3) {
			switch rng.IntN(4) {
			case 0:
				err = errors.Join(err, tx.Delete(key()))
			case 1:
				err = errors.Join(err, fault.Ignore(tx.Rename(key(), key()), db.ErrNotFound))
			default:
				err = errors.Join(err, tx.Put(key(), image(rng.IntN(4))))
			}
		}
		return err
	}
	compare := func(tx *db.Txn) {
		prefix, query := pick(rng, []string{"a/", "b/", "image/001", "none"}), image(rng.IntN(4))
		var within []string
		filter := db.Filter(func(key string, _ []byte) bool { return strings.HasPrefix(key, prefix) })
		if got, want := must(tx.Similar(query, db.Same, db.Prefix(prefix))), must(tx.Similar(query, db.Same, filter)); !slices.Equal(got, want) {
			t.Fatalf("under %q, similar finds %v, want %v", prefix, got, want)
		}
		var e db.Explanation
		within = keysOf(must(tx.Nearest(query, 200, db.Prefix(prefix), db.Explain(&e))))
		slices.Sort(within)
		if want := must(keysIn(tx, prefix)); !slices.Equal(within, want) || e.Steps[0].Actual.Examined > 2*len(want)+40 {
			t.Fatalf("under %q, nearest examines %d and finds %v, want %v", prefix, e.Steps[0].Actual.Examined, within, want)
		}
	}
	for range 100 {
		check(t, store.View(t.Context(), func(old *db.Txn) error {
			update(t, store, change)
			update(t, store, change)
			return store.View(t.Context(), func(tx *db.Txn) error {
				compare(tx)
				compare(old)
				return nil
			})
		}))
	}
}

func TestAnyReadsOneOfManyCopies(t *testing.T) {
	store := openOn(t, memory.New(), &db.Options{IndexOnly: true})
	putMany(t, store, 0, 500, decoded(store, 1))
	last := db.Filter(func(key string, _ []byte) bool { return key == name(499) })
	check(t, store.View(t.Context(), func(tx *db.Txn) error {
		if got := must(tx.SimilarTo(name(250), db.Edited, db.Any())); len(got) != 1 || store.Counters().Candidates != 1 {
			t.Errorf("got %v from %d candidates", got, store.Counters().Candidates)
		}
		if got := keysOf(must(tx.SimilarTo(name(250), db.Edited, db.Any(), last))); !slices.Equal(got, []string{name(499)}) {
			t.Errorf("the filter leaves %v", got)
		}
		return nil
	}))
}
