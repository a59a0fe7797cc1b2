// Package memory is an engine for tests, and the plainest statement of what an
// engine must do. It keeps every version of every value in a map.
package memory

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/records"
)

// An Engine keeps its values when it is closed, so it can be opened again.
type Engine struct {
	engine.LocalLeases
	turn *semaphore.Weighted

	stateLock sync.Mutex // guards the rest
	versions  map[string][]version
	latest    uint64
	held      uint64
}

type version struct {
	commit uint64
	value  []byte // nil if the name was deleted
}

// New returns an empty store.
func New() *Engine {
	e := &Engine{turn: semaphore.NewWeighted(1), versions: map[string][]version{}}
	if _, err := records.Prepare(context.Background(), e, records.Empty); err != nil {
		panic(err)
	}
	return e
}

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits { return engine.Traits{} }

// Latest implements engine.Engine.
func (e *Engine) Latest(context.Context) (engine.Point, error) { return turn{e}.Latest(), nil }

// value needs stateLock.
func (e *Engine) value(at engine.Point, name string) []byte {
	if at.Commit < e.held {
		panic("a read of a commit that is not held")
	}
	for _, v := range slices.Backward(e.versions[name]) {
		if v.commit <= at.Commit {
			return v.value
		}
	}
	return nil
}

// Get implements engine.Engine.
func (e *Engine) Get(ctx context.Context, at engine.Point, names [][]byte, use func(int, []byte)) error {
	e.stateLock.Lock()
	defer e.stateLock.Unlock()
	for i, name := range names {
		if value := e.value(at, string(name)); value != nil {
			use(i, value)
		}
	}
	return ctx.Err()
}

// Scan implements engine.Engine.
func (e *Engine) Scan(ctx context.Context, at engine.Point, prefix, from []byte, limit int, use func(name, value []byte)) error {
	e.stateLock.Lock()
	defer e.stateLock.Unlock()
	var names []string
	for name := range e.versions {
		if strings.HasPrefix(name, string(prefix)) && name >= string(from) && e.value(at, name) != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names[:min(limit, len(names))] {
		use([]byte(name), e.value(at, name))
	}
	return ctx.Err()
}

// Hold implements engine.Engine.
func (e *Engine) Hold(oldest uint64) {
	e.stateLock.Lock()
	defer e.stateLock.Unlock()
	e.held = oldest
}

// Reclaim implements engine.Engine.
func (e *Engine) Reclaim(context.Context, engine.Host, engine.Effort) error { return nil }

// Check implements engine.Engine.
func (e *Engine) Check(context.Context) error { return nil }

// Unwritable implements engine.Engine.
func (e *Engine) Unwritable() error { return nil }

// Size implements engine.Engine.
func (e *Engine) Size(context.Context) (int64, error) { return 0, nil }

// Close implements engine.Engine.
func (e *Engine) Close() error { return nil }

// Begin implements engine.Engine.
func (e *Engine) Begin(ctx context.Context) (engine.Turn, error) {
	return turn{e}, e.turn.Acquire(ctx, 1)
}

type turn struct{ *Engine }

func (t turn) Latest() engine.Point {
	t.stateLock.Lock()
	defer t.stateLock.Unlock()
	return engine.Point{Commit: t.latest}
}

func (turn) Oldest() uint64 { return engine.Newest }

func (turn) Admit(engine.Cost, engine.Claim) error { return nil }

func (t turn) Commit(_ context.Context, c *engine.Commit) error {
	t.stateLock.Lock()
	defer t.stateLock.Unlock()
	t.latest = c.Head.Commit
	set := func(name, value []byte) {
		t.versions[string(name)] = append(t.versions[string(name)], version{t.latest, value})
	}
	for _, w := range c.Writes {
		if w.Tombstone {
			w.Value = nil
		}
		set(w.Name, w.Value)
	}
	for _, name := range c.Deletes {
		set(name, nil)
	}
	return nil
}

func (t turn) End() { t.turn.Release(1) }
