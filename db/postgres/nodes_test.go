package postgres_test

import (
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func TestWhatConflictsAcrossNodes(t *testing.T) {
	search := func(options ...db.SearchOption) func(*db.Txn) {
		return func(tx *db.Txn) { must(tx.Similar(photo(1), db.Edited, options...)) }
	}
	marked := db.Filter(func(_ string, metadata []byte) bool { return metadata != nil })
	nearest := func(tx *db.Txn) { must(tx.Nearest(photo(1), 1)) }
	value := func(tx *db.Txn) { _, _ = tx.Value("z") }
	puts := func(key string, seed int) func(*db.Txn) error {
		return func(tx *db.Txn) error { return tx.Put(key, photo(seed)) }
	}
	place := newPlace(t)
	store, other := open(t, place, nil), open(t, place, nil)
	for what, c := range map[string]struct {
		read      func(*db.Txn)
		meanwhile func(*db.Txn) error
		conflict  bool
	}{
		"a new copy":              {search(), puts("z", 1), true},
		"an unrelated upload":     {search(), puts("z", 3), false},
		"a match deleted":         {search(), func(tx *db.Txn) error { return tx.Delete("m") }, true},
		"another image deleted":   {search(), func(tx *db.Txn) error { return tx.Delete("n") }, false},
		"a copy outside a prefix": {search(db.Prefix("a")), puts("z", 1), false},
		"a copy renamed into it":  {search(db.Prefix("a")), func(tx *db.Txn) error { return tx.Rename("m", "a") }, true},
		"a copy that is filtered": {search(marked), puts("z", 1), false},
		"a copy marked for it":    {search(marked), func(tx *db.Txn) error { return tx.SetMetadata("m", []byte("x")) }, true},
		"a copy past the limit":   {search(db.Limit(1)), puts("z", 1), false},
		"a copy within the limit": {search(db.Limit(1)), puts("a", 1), true},
		"a partial search's copy": {search(db.Partial()), puts("z", 1), true},
		"a nearer image":          {nearest, puts("a", 1), true},
		"a farther image":         {nearest, puts("a", 3), false},
		"a value found missing":   {value, func(tx *db.Txn) error { return tx.PutValue("z", nil) }, true},
		"an image of that key":    {value, puts("z", 3), false},
		"a blind write":           {func(*db.Txn) {}, puts("mine", 3), false},
	} {
		// The writer may learn of the other's commit by itself, or only within the turn.
		for _, learns := range []bool{false, true} {
			update(t, other, func(tx *db.Txn) error {
				return errors.Join(tx.Delete("a"), tx.Delete("z"), tx.Delete("mine"), tx.DeleteValue("z"), puts("m", 1)(tx), puts("n", 2)(tx))
			})
			runs := 0
			update(t, store, func(tx *db.Txn) error {
				c.read(tx)
				runs++
				if runs == 1 {
					update(t, other, c.meanwhile)
				}
				if learns {
					must(store.Stats(t.Context()))
				}
				return tx.Put("mine", photo(4))
			})
			if runs > 2 || (runs == 2) != c.conflict {
				t.Errorf("%s: the closure ran %d times", what, runs)
			}
		}
	}
}

func TestASlowWriterIsNotStarvedByOtherNodes(t *testing.T) {
	place := newPlace(t)
	slow, busy := open(t, place, nil), open(t, place, nil)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() {
			for busy.Update(ctx, func(tx *db.Txn) error { return tx.PutValue("hot", nil) }) == nil {
				continue
			}
		})
	}
	err := slow.Update(t.Context(), func(tx *db.Txn) error {
		_, _ = tx.Value("hot")
		time.Sleep(100 * time.Millisecond)
		if slow.Counters().Conflicts < 3 { // after which it has priority
			update(t, busy, func(tx *db.Txn) error { return tx.PutValue("hot", nil) })
		}
		return tx.PutValue("slow", nil)
	})
	stop()
	writers.Wait()
	check(t, err)
}

func TestASearchTakesTwoRoundTrips(t *testing.T) {
	for _, server := range []string{servertest.Postgres, servertest.PgBouncer} {
		t.Run(server, func(t *testing.T) {
			place := servertest.NewPlace(t, server)
			writer := open(t, place, nil)
			putMany(t, writer, "copy/", 200, photo(1).WithMetadata([]byte("first")))
			update(t, writer, func(tx *db.Txn) error { return tx.SetMetadata("copy/7", []byte("second")) })
			relay, relayed := relayTo(t, place)
			reader := open(t, relayed, &postgres.Options{Options: db.Options{ReadOnly: true}})
			second := db.Filter(func(_ string, metadata []byte) bool { return string(metadata) == "second" })
			similar := func(options ...db.SearchOption) func(*db.Txn) ([]db.Match, error) {
				return func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(photo(1), db.Same, options...) }
			}
			for what, search := range map[string]func(*db.Txn) ([]db.Match, error){
				"all copies":     similar(),
				"with a filter":  similar(second),
				"with a prefix":  similar(db.Prefix("copy/7")),
				"any one":        similar(db.Any(), second),
				"nearest":        func(tx *db.Txn) ([]db.Match, error) { return tx.Nearest(photo(1), 3) },
				"nearest, fewer": func(tx *db.Txn) ([]db.Match, error) { return tx.Nearest(photo(2), 1, second, db.Prefix("copy/")) },
			} {
				// The node's polls and heartbeats add to some of the counts, and load its index for none.
				var counts []int64
				for len(counts) < 3 || slices.Min(counts) > 2 && len(counts) < 30 {
					put(t, writer, "changing", photo(2+len(counts)%2))
					before := relay.RoundTrips.Load()
					if len(must(view(reader, search))) == 0 {
						t.Fatal(what, "finds nothing")
					}
					counts = append(counts, relay.RoundTrips.Load()-before)
				}
				if slices.Min(counts) > 2 {
					t.Errorf("%s: round trips: %v", what, counts)
				}
			}
		})
	}
}

// brightness is a custom feature that counts how often it is computed.
func brightness(name string, calls *atomic.Int64) *postgres.Options {
	extract := func(picture image.Image) []float32 {
		calls.Add(1)
		red, green, blue, _ := picture.At(40, 40).RGBA()
		return []float32{float32(red), float32(green), float32(blue)}
	}
	return &postgres.Options{Options: db.Options{Features: []db.Feature{{Name: name, Length: 3, Extract: extract}}}}
}

func TestNodesWithDifferentFeatures(t *testing.T) {
	place := newPlace(t)
	var calls atomic.Int64
	names := []string{"left", "right"}
	nodes := []*db.DB{open(t, place, brightness(names[0], &calls)), open(t, place, brightness(names[1], &calls)), open(t, place, nil)}
	for i := range 12 {
		put(t, nodes[i%3], strconv.Itoa(i), photo(i))
	}
	nearest := func(store *db.DB, feature string, seed int) {
		t.Helper()
		matches := must(view(store, func(tx *db.Txn) ([]db.Match, error) {
			return tx.Nearest(photo(seed), 12, db.Using(db.Model{{Feature: feature}}))
		}))
		if len(matches) != 12 || matches[0].Key != strconv.Itoa(seed) {
			t.Errorf("by %s, photo %d finds %v", feature, seed, matches)
		}
	}
	for i, name := range names {
		nearest(nodes[i], name, 5)
		check(t, nodes[i].Compact(t.Context()))
	}
	for _, node := range nodes {
		verify(t, node)
	}
	for i, name := range names {
		check(t, nodes[i].Close())
		var again atomic.Int64
		nearest(open(t, place, brightness(name, &again)), name, 7)
		if again.Load() != 1 {
			t.Errorf("a new node computed %s %d times, where only its query lacks it", name, again.Load())
		}
	}
}

func TestOneNodeAtATimeTrains(t *testing.T) {
	place := newPlace(t)
	nodes := []*db.DB{open(t, place, nil), open(t, place, nil)}
	for i := range 12 {
		put(t, nodes[0], strconv.Itoa(i), photo(i))
	}
	var training atomic.Int64
	var trainers errgroup.Group
	for _, node := range nodes {
		wantCopies(t, node, photo(3), "3")
		trainers.Go(func() error {
			var once sync.Once
			_, err := node.Train(t.Context(), db.Training{Size: 16, Progress: func(int, int) {
				once.Do(func() {
					if training.Add(1) > 1 {
						t.Error("two nodes train at once")
					}
					time.Sleep(300 * time.Millisecond)
					training.Add(-1)
				})
			}})
			return err
		})
	}
	check(t, trainers.Wait())
	for _, node := range nodes {
		wantCopies(t, node, photo(3), "3")
		verify(t, node)
	}

	holder := func() int {
		return place.Count(t, "SELECT coalesce(sum(hashtext(node)), 0) FROM @leases WHERE task LIKE 'chores%'")
	}
	eventually(t, "a node has the chores", func() bool { return holder() != 0 })
	first := holder()
	place.Exec(t, "DELETE FROM @nodes WHERE id IN (SELECT node FROM @leases)") // as when it has expired
	eventually(t, "they are taken over", func() bool { return holder() != 0 && holder() != first })
}

func TestALocalCheckpoint(t *testing.T) {
	place := newPlace(t)
	const images = 4100 // enough for a checkpoint, and for a report of progress
	dir := t.TempDir()
	writer := open(t, place, &postgres.Options{Options: db.Options{Witnesses: 1, IndexOnly: true}})
	putMany(t, writer, "filler/", images, photo(1))
	restore := backUpTables(t, place)
	put(t, writer, "lost", photo(2))
	check(t, writer.Close())

	// visit reports whether a node had to load its index from the database.
	visit := func(query int, want ...string) bool {
		var loaded atomic.Bool
		store := open(t, place, &postgres.Options{
			Options: db.Options{ReadOnly: true}, CheckpointDir: dir,
			Progress: func(done, total int) { loaded.CompareAndSwap(false, done == total && total >= images) },
		})
		wantCopies(t, store, photo(query), want...)
		check(t, store.Close())
		return loaded.Load()
	}
	if !visit(2, "lost") || visit(2, "lost") {
		t.Error("the first node should load from the database, and the second from its checkpoint")
	}

	restore()
	place.Exec(t, "DELETE FROM @nodes")
	writer = open(t, place, &postgres.Options{Options: db.Options{Witnesses: 1}})
	put(t, writer, "new", photo(3)) // which takes the lost image's ID
	for range 20 {
		update(t, writer, func(tx *db.Txn) error { return tx.PutValue("past the checkpoint's commit", nil) })
	}
	if !visit(3, "new") {
		t.Error("a checkpoint of the lost history was used")
	}

	update(t, writer, func(tx *db.Txn) error { return tx.Delete("new") })
	check(t, writer.Compact(t.Context()))
	if !visit(3) {
		t.Error("a checkpoint with an erased image was kept")
	}
}
