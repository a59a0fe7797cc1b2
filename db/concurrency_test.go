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
	"github.com/axialdb/axialdb/db/internal/fault"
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

// A shelf is the state of a small store.
type shelf [6]slot

// A slot is what is under one key: a photo or 0, whether its metadata is set, and whether
// there is a plain value.
type slot struct {
	photo          int
	marked, valued bool
}

// A step is a transaction that reads, and writes according to what it saw.
type step struct{ read, write, key, photo int }

// The reads and the writes of a step.
const (
	readSimilar = iota
	readQuery
	readKeys
	readStat
	readFirstSimilar
	readMarked
	readValues
	readValue
	readKinds
)

const (
	writeNothing = iota
	writePutIfNone
	writePut
	writeDelete
	writeRename
	writeMark
	writeValue
	writeKinds
)

// A sight has a bit for each key that a read returned.
type sight int

func (s step) sees(state shelf) (seen sight) {
	for key, has := range state {
		if [readKinds]bool{
			readSimilar:      has.photo == s.photo,
			readQuery:        has.photo == s.photo,
			readKeys:         has.photo != 0 && key/3 == s.key/3,
			readStat:         has.photo == s.photo && key == s.key,
			readFirstSimilar: has.photo == s.photo && seen == 0,
			readMarked:       has.photo == s.photo && has.marked,
			readValues:       has.valued && key > s.key,
			readValue:        has.valued && key == s.key,
		}[s.read] {
			seen |= 1 << key
		}
	}
	return seen
}

func (s step) target(seen sight) int { return (s.key + 1 + int(seen)) % len(shelf{}) }

// apply makes the step's write in the model.
func (s step) apply(state shelf, seen sight) shelf {
	from, to := &state[s.key], &state[s.target(seen)]
	switch {
	case s.write == writePut, s.write == writePutIfNone && seen == 0:
		to.photo, to.marked = s.photo, false
	case s.write == writeDelete, s.write == writePutIfNone:
		to.photo, to.marked = 0, false
	case s.write == writeRename && from.photo != 0 && from != to:
		to.photo, to.marked = from.photo, from.marked
		from.photo, from.marked = 0, false
	case s.write == writeMark:
		to.marked = to.photo != 0
	case s.write == writeValue:
		to.valued = seen == 0
	}
	return state
}

func slotKey(key int) string { return fmt.Sprintf("%d/%d", key/3, key) }

func (s step) run(tx *db.Txn, image func(int) *db.Image) (seen sight, err error) {
	keys, err := s.look(tx, image(s.photo))
	if err != nil {
		return 0, err
	}
	for _, key := range keys {
		seen |= 1 << (key[2] - '0')
	}
	to := slotKey(s.target(seen))
	switch {
	case s.write == writePut, s.write == writePutIfNone && seen == 0:
		err = tx.Put(to, image(s.photo))
	case s.write == writeDelete, s.write == writePutIfNone:
		err = tx.Delete(to)
	case s.write == writeRename:
		err = tx.Rename(slotKey(s.key), to)
	case s.write == writeMark:
		err = tx.SetMetadata(to, []byte("marked"))
	case s.write == writeValue && seen == 0:
		err = tx.PutValue(to, nil)
	case s.write == writeValue:
		err = tx.DeleteValue(to)
	}
	return seen, fault.Ignore(err, db.ErrNotFound)
}

func (s step) look(tx *db.Txn, img *db.Image) (keys []string, err error) {
	var matches []db.Match
	key := slotKey(s.key)
	switch s.read {
	case readSimilar:
		matches, err = tx.Similar(img, db.Edited)
	case readQuery:
		matches, err = tx.Query(img, db.Model{{Feature: db.LooksLike()[0].Feature}})
	case readKeys:
		return keysIn(tx, key[:2])
	case readStat:
		if info, err := tx.Stat(key); err != nil || info.Size != len(photo(s.photo)) {
			return nil, fault.Ignore(err, db.ErrNotFound)
		}
		return []string{key}, nil
	case readFirstSimilar:
		matches, err = tx.Similar(img, db.Same, db.Limit(1))
	case readMarked:
		matches, err = tx.Similar(img, db.Same, db.Filter(func(_ string, metadata []byte) bool { return metadata != nil }))
	case readValues:
		for kv, err := range tx.Values("", db.After(key)) {
			if err != nil {
				return nil, err
			}
			keys = append(keys, kv.Key)
		}
	case readValue:
		if _, err := tx.Value(key); err != nil {
			return nil, fault.Ignore(err, db.ErrNotFound)
		}
		return []string{key}, nil
	}
	return append(keys, keysOf(matches)...), err
}

func TestHistoriesAreSerializable(t *testing.T) {
	serial := porcupine.Model{
		Init: func() any { return shelf{} },
		Step: func(state, input, output any) (bool, any) {
			s, seen := input.(step), output.(sight)
			return s.sees(state.(shelf)) == seen, s.apply(state.(shelf), seen)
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
				for range 60 {
					s, transact := step{rng.IntN(readKinds), rng.IntN(writeKinds), rng.IntN(6), 1 + rng.IntN(3)}, store.Update
					if s.write == writeNothing {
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
