package pgengine

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/memory"
	"github.com/axialdb/axialdb/db/postgres/internal/history"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, place servertest.Place) *Engine {
	server, err := wire.Parse(string(place.With("schema", "")))
	check(t, err)
	e, err := Open(t.Context(), Config{Server: server, Schema: place.Get("schema"), Timeout: time.Minute})
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	return e
}

type drained struct{ engine.Host }

func (drained) Drain(context.Context) error { return nil }

// randomName has names that rise, names that come back, and names around the length
// at which they are split.
func randomName(rng *rand.Rand, commit uint64) []byte {
	switch rng.IntN(4) {
	case 0:
		return fmt.Appendf(nil, "v%04d", commit-uint64(rng.IntN(2)))
	case 1:
		return fmt.Appendf(nil, "k%s%d", strings.Repeat("\xff", indexedLength-2-rng.IntN(2)), rng.IntN(30)*7)
	}
	return fmt.Appendf(nil, "%c%d", "fkx"[rng.IntN(3)], rng.IntN(20))
}

func commitTo(t *testing.T, e engine.Engine, c *engine.Commit) {
	turn, err := e.Begin(t.Context())
	check(t, err)
	defer turn.End()
	check(t, turn.Commit(t.Context(), c))
}

// TestAgainstMemory commits through two nodes, which remember little, and reads every
// commit that is held through both.
func TestAgainstMemory(t *testing.T) {
	ctx := t.Context()
	place := servertest.NewPlace(t, servertest.Postgres)
	nodes := []*Engine{open(t, place), open(t, place)}
	nodes[1].history = history.New(20 << 10)
	model := memory.New()
	rng := rand.New(rand.NewPCG(1, 1))
	held := uint64(1)
	for number := uint64(2); number < 150; number++ {
		c := &engine.Commit{Head: codec.Head{Mark: codec.Mark{Commit: number}}}
		for range 1 + rng.IntN(5) {
			value := bytes.Repeat([]byte{byte(number)}, []int{1, 100, engine.LargeValue}[rng.IntN(3)])
			c.Writes = append(c.Writes, engine.Write{Name: randomName(rng, number), Value: value, Tombstone: rng.IntN(8) == 0})
		}
		c.Deletes = append(c.Deletes, randomName(rng, number))
		commitTo(t, nodes[rng.IntN(2)], c)
		commitTo(t, model, c)
		if number%50 == 0 {
			held = number
			nodes[0].Hold(held)
			nodes[1].Hold(held)
			check(t, nodes[0].Reclaim(ctx, drained{}, engine.Everything))
		}

		e := nodes[rng.IntN(2)]
		at, err := e.Latest(ctx)
		check(t, err)
		if at.Commit != number {
			t.Fatalf("the latest commit is %d, want %d", at.Commit, number)
		}
		at.Commit -= min(number-held, uint64(rng.IntN(3)*rng.IntN(20)))
		names := [][]byte{randomName(rng, number), randomName(rng, number), c.Writes[0].Name, c.Deletes[0]}
		prefix := names[0][:[]int{1, 1, len(names[0]) - 1, len(names[0])}[rng.IntN(4)]]
		limit := 1 + rng.IntN(12)
		read := func(e engine.Engine) (seen []string) {
			check(t, e.Get(ctx, at, names, func(i int, value []byte) { seen = append(seen, fmt.Sprint(i, value[0], len(value))) }))
			for _, from := range [][]byte{prefix, names[0]} {
				check(t, e.Scan(ctx, at, prefix, from, limit, func(name, value []byte) {
					seen = append(seen, fmt.Sprintf("%d %x %d %d", len(name), name[max(0, len(name)-4):], value[0], len(value)))
				}))
			}
			return seen
		}
		if got, want := read(e), read(model); !slices.Equal(got, want) {
			t.Fatalf("commit %d, read at %d:\ngot  %q\nwant %q", number, at.Commit, got, want)
		}
	}
	nodes[0].Hold(149)
	nodes[1].Hold(149)
	check(t, nodes[1].Reclaim(ctx, drained{}, engine.Everything))
	for _, table := range []string{recordTable, vectorTable} {
		extra := place.Count(t, inTable(table, `SELECT count(*) - count(DISTINCT (name, digest)) FILTER (WHERE value IS NOT NULL) FROM @TABLE`))
		if extra != 0 {
			t.Errorf("trimming left %d old versions in %s", extra, table)
		}
	}
}
