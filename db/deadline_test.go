package db_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/memory"
)

// A gate is an engine whose scans of vectors, or whose commits, wait until they are let through.
type gate struct {
	engine.Engine
	scans, commits atomic.Bool // are held up
	arrived, pass  chan struct{}
	scanned        atomic.Int64
}

func newGate(e engine.Engine) *gate {
	return &gate{Engine: e, arrived: make(chan struct{}), pass: make(chan struct{})}
}

func (g *gate) wait(held *atomic.Bool) {
	if held.CompareAndSwap(true, false) {
		g.arrived <- struct{}{}
		<-g.pass
	}
}

func (g *gate) Scan(ctx context.Context, at engine.Point, prefix, from []byte, limit int, use func(name, value []byte)) error {
	if string(prefix) == "v" {
		g.scanned.Add(1)
		g.wait(&g.scans)
	}
	return g.Engine.Scan(ctx, at, prefix, from, limit, use)
}

func (g *gate) Begin(ctx context.Context) (engine.Turn, error) {
	turn, err := g.Engine.Begin(ctx)
	return gatedTurn{turn, g}, err
}

type gatedTurn struct {
	engine.Turn
	*gate
}

func (t gatedTurn) Latest() engine.Point { return t.Turn.Latest() }

func (t gatedTurn) Commit(ctx context.Context, c *engine.Commit) error {
	t.wait(&t.commits)
	return t.Turn.Commit(ctx, c)
}

// cancelAtTheGate returns a context that ends when something arrives.
func (g *gate) cancelAtTheGate(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		<-g.arrived
		cancel()
	}()
	return ctx
}

func TestALoadOutlivesItsCaller(t *testing.T) {
	g := newGate(memory.New())
	store := openOn(t, g, nil)
	put(t, store, "a", photo(1))
	g.scans.Store(true)
	wantError(t, "warm", store.Warm(g.cancelAtTheGate(t.Context())), context.Canceled)
	close(g.pass)
	if got := keysOf(must(similar(store, photo(1), db.Same))); !slices.Equal(got, []string{"a"}) || g.scanned.Load() != 1 {
		t.Errorf("found %v, with %d scans", got, g.scanned.Load())
	}
}

func TestWarmLoadsWhatSearchesNeed(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	putMany(t, store, 0, 20, decoded(store, 20))
	wantError(t, "warm", store.Warm(t.Context(), db.Model{{Feature: "flavour"}}), db.ErrUnknownFeature)
	check(t, store.Warm(t.Context(), db.LooksLike()))
	warm := must(store.Stats(t.Context())).MemoryBytes
	must(similar(store, photo(1), db.Edited))
	must(query(store, must(get(store, name(1))), db.LooksLike()))
	if used := must(store.Stats(t.Context())).MemoryBytes; warm == 0 || used != warm {
		t.Errorf("%d bytes were loaded, and %d after searching", warm, used)
	}
}

func TestAWriterNeedNotWaitForASlowDisk(t *testing.T) {
	g := newGate(memory.New())
	store := openOn(t, g, nil)
	write := func(ctx context.Context, key string) error {
		return store.Update(ctx, func(tx *db.Txn) error { return tx.PutValue(key, nil) })
	}
	g.commits.Store(true)
	err := write(g.cancelAtTheGate(t.Context()), "under way")
	if !errors.Is(err, db.ErrCommitUnknown) || errors.Is(err, context.Canceled) {
		t.Errorf("a commit that is under way gives %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantError(t, "a commit that is queued", write(ctx, "withdrawn"), context.DeadlineExceeded)
	close(g.pass)
	check(t, write(t.Context(), "later"))
	if got := must(view(store, func(tx *db.Txn) ([]string, error) { return valueKeys(tx, "") })); !slices.Equal(got, []string{"later", "under way"}) {
		t.Errorf("the store has %q", got)
	}
}

func valueKeys(tx *db.Txn, prefix string) (keys []string, err error) {
	for kv, err := range tx.Values(prefix) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, kv.Key)
	}
	return keys, nil
}

func TestASearchStopsWithItsContext(t *testing.T) {
	store := open(t, t.TempDir(), &db.Options{IndexOnly: true})
	putMany(t, store, 0, 600, decoded(store, 1))
	ctx, cancel := context.WithCancel(t.Context())
	asked := 0
	err := store.View(ctx, func(tx *db.Txn) error {
		_, err := tx.SimilarTo(name(0), 1, db.Filter(func(string, []byte) bool {
			asked++
			cancel()
			return true
		}))
		return err
	})
	cancel()
	if wantError(t, "similar", err, context.Canceled); asked != 1 {
		t.Errorf("%d candidates were looked at", asked)
	}
}

func TestOpenCanWaitForTheLock(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, nil)
	_, err := db.Open(dir, &db.Options{LockWait: 50 * time.Millisecond})
	wantError(t, "open", err, db.ErrLocked)
	time.AfterFunc(50*time.Millisecond, func() { _ = first.Close() })
	put(t, open(t, dir, &db.Options{LockWait: time.Minute}), "a", photo(1))
}
