package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that cannot fail unless the test's own set-up is broken.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// wantError takes kinds of error, and texts that the message must have.
func wantError(t *testing.T, what string, err error, wants ...any) {
	t.Helper()
	for _, want := range wants {
		kind, isKind := want.(error)
		if isKind && !errors.Is(err, kind) || !isKind && !strings.Contains(fmt.Sprint(err), want.(string)) {
			t.Errorf("%s: got %v, want %v", what, err, want)
		}
	}
}

// newPlace also lets the test run beside others, as most of them wait more than they work.
func newPlace(t *testing.T) servertest.Place {
	t.Parallel()
	return servertest.NewPlace(t, servertest.Postgres)
}

func open(t *testing.T, place servertest.Place, options *postgres.Options) *db.DB {
	t.Helper()
	store, err := postgres.Open(t.Context(), string(place), options)
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return store
}

func openError(t *testing.T, place servertest.Place, options *postgres.Options) error {
	store, err := postgres.Open(t.Context(), string(place), options)
	if err == nil {
		check(t, store.Close())
	}
	return err
}

func relayTo(t *testing.T, place servertest.Place) (*servertest.Relay, servertest.Place) {
	relay := must(servertest.NewRelay(place.URL().Host, 0))
	t.Cleanup(relay.Close)
	return relay, place.At(relay.Host())
}

var photos sync.Map

// photo is a small image, unrelated to that of any other seed.
func photo(seed int) *db.Image {
	decode, _ := photos.LoadOrStore(seed, sync.OnceValue(func() *db.Image {
		return must(db.Decode(context.Background(), imagetest.JPEG(imagetest.Scene(uint64(seed), 160, 120), 90), nil))
	}))
	return decode.(func() *db.Image)()
}

// padded is a photo followed by other bytes, as cameras leave them.
func padded(seed, size int) *db.Image {
	file := slices.Clone(photo(seed).Bytes())
	for i := 0; len(file) < size; i++ {
		file = append(file, byte(i*i>>3+seed)&0x7f)
	}
	return must(db.Decode(context.Background(), file, nil))
}

func update(t *testing.T, store *db.DB, fn func(*db.Txn) error) {
	t.Helper()
	check(t, store.Update(t.Context(), fn))
}

func put(t *testing.T, store *db.DB, key string, img *db.Image) {
	t.Helper()
	update(t, store, func(tx *db.Txn) error { return tx.Put(key, img) })
}

// putMany stores an image under some keys that start with a prefix.
func putMany(t *testing.T, store *db.DB, prefix string, count int, img *db.Image) {
	t.Helper()
	for first := 0; first < count; first += 1000 {
		update(t, store, func(tx *db.Txn) (err error) {
			for i := first; i < min(first+1000, count) && err == nil; i++ {
				err = tx.Put(fmt.Sprint(prefix, i), img)
			}
			return err
		})
	}
}

func view[T any](store *db.DB, read func(*db.Txn) (T, error)) (v T, err error) {
	err = store.View(context.Background(), func(tx *db.Txn) error {
		v, err = read(tx)
		return err
	})
	return v, err
}

func get(store *db.DB, key string) (*db.Image, error) {
	return view(store, func(tx *db.Txn) (*db.Image, error) { return tx.Get(key) })
}

func wantCopies(t *testing.T, store *db.DB, img *db.Image, want ...string) {
	t.Helper()
	matches, err := view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(img, db.Edited) })
	check(t, err)
	var got []string
	for _, m := range matches {
		got = append(got, m.Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %.20q, want %q", got[:min(len(got), 10)], want)
	}
}

func verify(t *testing.T, store *db.DB) {
	t.Helper()
	_, err := store.Verify(t.Context())
	check(t, err)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("still waiting until", what)
		}
	}
}

var tables = []string{"store", "state", "commits", "records", "vectors", "files", "nodes", "leases", "checkpoints"}

// backUpTables returns a function that restores the store's tables to how they are now,
// as a restore of the whole database would.
func backUpTables(t *testing.T, place servertest.Place) (restore func()) {
	save := "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;"
	load := "LOCK TABLE @turn; TRUNCATE @" + strings.Join(tables, ", @") + ";"
	for _, table := range tables {
		save += fmt.Sprintf("CREATE TABLE @saved_%[1]s AS TABLE @%[1]s;", table)
		load += fmt.Sprintf("INSERT INTO @%[1]s TABLE @saved_%[1]s; DROP TABLE @saved_%[1]s;", table)
	}
	place.Exec(t, save)
	return func() {
		// It gives way to any node that it would deadlock with.
		place.Exec(t, `DO $$ BEGIN LOOP BEGIN SET LOCAL lock_timeout = 50;`+load+`RETURN;
			EXCEPTION WHEN lock_not_available THEN NULL; END; END LOOP; END $$`)
	}
}
