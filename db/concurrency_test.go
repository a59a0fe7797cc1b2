package db_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func TestSimultaneousUploadsStoreOneEach(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	var uploads errgroup.Group
	start := make(chan struct{})
	for picture := range 40 {
		scene := imagetest.Scene(uint64(picture), 160, 120)
		for encoding := range 8 {
			img := must(store.Decode(imagetest.JPEG(scene, 55+5*encoding)))
			uploads.Go(func() error {
				<-start
				return store.Update(t.Context(), func(tx *db.Txn) error {
					if matches, err := tx.Similar(img, db.Edited); err != nil || len(matches) > 0 {
						return err
					}
					return tx.Put(fmt.Sprintf("%02d/%d", picture, encoding), img)
				})
			})
		}
	}
	close(start)
	check(t, uploads.Wait())
	keys := must(allKeys(store))
	if pictures := slices.CompactFunc(slices.Clone(keys), func(a, b string) bool { return a[:2] == b[:2] }); len(keys) != 40 || len(pictures) != 40 {
		t.Errorf("stored %v", keys)
	}
}

// A shelf is the state of a small store: the photo under each key, or 0.
type shelf [6]int

// A step is a transaction that reads, and writes according to what it saw.
type step struct{ read, write, key, photo int }

// A sight has a bit for each key that a read returned.
type sight int

func (s step) sees(state shelf) (seen sight) {
	for key, photo := range state {
		if []bool{photo == s.photo, photo == s.photo, photo != 0 && key/3 == s.key/3, key == s.key && photo == s.photo, photo == s.photo && seen == 0}[s.read] {
			seen |= 1 << key
		}
	}
	return seen
}

// writes returns the key and the photo; a negative key is no write.
func (s step) writes(seen sight) (key, photo int) {
	switch {
	case s.write == 0:
		return -1, 0
	case s.write == 1 && seen == 0, s.write == 2:
		return (s.key + int(seen)) % 6, s.photo
	}
	return (s.key + int(seen)) % 6, 0
}

func (s step) run(tx *db.Txn, image func(int) *db.Image) (seen sight, err error) {
	keyName := func(key int) string { return fmt.Sprintf("%d/%d", key/3, key) }
	var matches []db.Match
	var keys []string
	switch s.read {
	case 0:
		matches, err = tx.Similar(image(s.photo), db.Edited)
	case 1:
		matches, err = tx.Query(image(s.photo), db.Model{{Feature: db.LooksLike()[0].Feature}})
	case 2:
		keys, err = keysIn(tx, keyName(s.key)[:2])
	case 3:
		if info, err := tx.Stat(keyName(s.key)); err == nil && info.Size == len(photo(s.photo)) {
			keys = []string{info.Key}
		}
	case 4:
		matches, err = tx.Similar(image(s.photo), db.Same, db.Limit(1))
	}
	for _, key := range append(keys, keysOf(matches)...) {
		seen |= 1 << (key[2] - '0')
	}
	if key, photo := s.writes(seen); key >= 0 && photo == 0 {
		err = errors.Join(err, tx.Delete(keyName(key)))
	} else if key >= 0 {
		err = errors.Join(err, tx.Put(keyName(key), image(photo)))
	}
	return seen, err
}

func TestHistoriesAreSerializable(t *testing.T) {
	serial := porcupine.Model{
		Init: func() any { return shelf{} },
		Step: func(state, input, output any) (bool, any) {
			s, next := input.(step), state.(shelf)
			if key, photo := s.writes(output.(sight)); key >= 0 {
				next[key] = photo
			}
			return s.sees(state.(shelf)) == output.(sight), next
		},
	}
	for seed := range uint64(scaled("AXIALDB_SEEDS", 8)) {
		store := open(t, t.TempDir(), nil)
		images := []*db.Image{nil, must(store.Decode(photo(1))), must(store.Decode(photo(2))), must(store.Decode(photo(3)))}
		var clock atomic.Int64
		var mu sync.Mutex
		var history []porcupine.Operation
		var clients errgroup.Group
		for client := range 6 {
			clients.Go(func() error {
				rng := rand.New(rand.NewPCG(seed, uint64(client)))
				for range 40 {
					s, transact := step{rng.IntN(5), rng.IntN(4), rng.IntN(6), 1 + rng.IntN(3)}, store.Update
					if s.write == 0 {
						transact = store.View
					}
					op := porcupine.Operation{ClientId: client, Input: s, Call: clock.Add(1)}
					err := transact(t.Context(), func(tx *db.Txn) (err error) {
						op.Output, err = s.run(tx, func(i int) *db.Image { return images[i] })
						return err
					})
					if op.Return = clock.Add(1); err != nil {
						return err
					}
					mu.Lock()
					history = append(history, op)
					mu.Unlock()
				}
				return nil
			})
		}
		clients.Go(func() error { return store.Compact(t.Context()) })
		check(t, clients.Wait())
		if !porcupine.CheckOperations(serial, history) {
			t.Errorf("seed %d: the history is not serializable", seed)
		}
		if store.Counters().Conflicts == 0 {
			t.Errorf("seed %d: nothing conflicted, so nothing was tried", seed)
		}
	}
}

func TestWhatConflicts(t *testing.T) {
	search := func(options ...db.SearchOption) func(*db.Txn, *db.Image) {
		return func(tx *db.Txn, img *db.Image) { must(tx.Similar(img, db.Edited, options...)) }
	}
	firstKey := func(tx *db.Txn, _ *db.Image) {
		for range tx.Keys("") {
			break
		}
	}
	nearest := func(tx *db.Txn, img *db.Image) { must(tx.Nearest(img, 1)) }
	for what, c := range map[string]struct {
		read     func(tx *db.Txn, photo1 *db.Image)
		key      string // that another writes meanwhile
		photo    int    // 0 deletes
		conflict bool
	}{
		"a new copy":              {search(), "z", 1, true},
		"an unrelated upload":     {search(), "z", 3, false},
		"a match deleted":         {search(), "m", 0, true},
		"a match replaced":        {search(), "m", 3, true},
		"another image deleted":   {search(), "n", 0, false},
		"a copy outside a prefix": {search(db.Prefix("m")), "z", 1, false},
		"a copy that is filtered": {search(db.Filter(func(key string, _ []byte) bool { return key != "z" })), "z", 1, false},
		"a copy past the limit":   {search(db.Limit(1)), "z", 1, false},
		"a copy within the limit": {search(db.Limit(1)), "a", 1, true},
		"a nearer image":          {nearest, "a", 1, true},
		"a farther image":         {nearest, "a", 3, false},
		"a key found missing":     {func(tx *db.Txn, _ *db.Image) { _, _ = tx.Get("z") }, "z", 3, true},
		"a key in a range":        {func(tx *db.Txn, _ *db.Image) { must(keysIn(tx, "n")) }, "nn", 3, true},
		"a key outside a range":   {func(tx *db.Txn, _ *db.Image) { must(keysIn(tx, "n")) }, "o", 3, false},
		"a key before a break":    {firstKey, "a", 3, true},
		"a key after a break":     {firstKey, "z", 3, false},
		"a blind write":           {func(*db.Txn, *db.Image) {}, "mine", 3, false},
	} {
		store := open(t, t.TempDir(), nil)
		put(t, store, "m", photo(1))
		put(t, store, "n", photo(2))
		img, runs := must(store.Decode(photo(1))), 0
		check(t, store.Update(t.Context(), func(tx *db.Txn) error {
			c.read(tx, img)
			if runs++; runs == 1 && c.photo == 0 {
				check(t, store.Update(t.Context(), func(other *db.Txn) error { return other.Delete(c.key) }))
			} else if runs == 1 {
				put(t, store, c.key, photo(c.photo))
			}
			return tx.Put("mine", img)
		}))
		if runs > 2 || (runs == 2) != c.conflict {
			t.Errorf("%s: the closure ran %d times", what, runs)
		}
	}
}

func TestASlowWriterDoesNotStarve(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	img := must(store.Decode(photo(1)))
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	for i := range 4 {
		others.Go(func() {
			for store.Update(ctx, func(tx *db.Txn) error { return tx.Put(name(i), img) }) == nil {
				continue
			}
		})
	}
	err := store.Update(t.Context(), func(tx *db.Txn) error {
		_, err := keysIn(tx, "")
		time.Sleep(30 * time.Millisecond)
		return errors.Join(err, tx.Put("slow", img))
	})
	stop()
	others.Wait()
	check(t, err)
	must(get(store, "slow"))
}

func TestAWriterThatAlwaysConflictsEndsWithItsContext(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	ctx, cancel := context.WithCancel(t.Context())
	runs := 0
	err := store.Update(ctx, func(tx *db.Txn) error {
		_, _ = tx.Get("contended")
		err := tx.Delete("other")
		put(t, store, "contended", photo(1)) // waits, once the outer one has priority
		if runs++; runs == 6 {
			cancel()
		}
		return err
	})
	cancel()
	wantError(t, "update", err, context.Canceled)
}

func TestAPanicRollsBack(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	func() {
		defer func() {
			if r := recover(); r != "boom" {
				t.Errorf("recovered %v", r)
			}
		}()
		_ = store.Update(t.Context(), func(tx *db.Txn) error {
			check(t, tx.Put("a", must(store.Decode(photo(1)))))
			panic("boom")
		})
	}()
	put(t, store, "b", photo(2))
	check(t, store.Compact(t.Context())) // which would wait for a leaked snapshot
	if keys := must(allKeys(store)); !slices.Equal(keys, []string{"b"}) {
		t.Errorf("the store has %v", keys)
	}
}

func TestCloseDrainsTransactions(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, nil)
	closed := make(chan error)
	check(t, store.Update(t.Context(), func(tx *db.Txn) error {
		go func() { closed <- store.Close() }()
		for store.View(t.Context(), func(*db.Txn) error { return nil }) == nil {
			time.Sleep(time.Millisecond)
		}
		return tx.Put("late", must(store.Decode(photo(1))))
	}))
	check(t, <-closed)
	must(get(open(t, dir, nil), "late"))
}
