package pgengine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/postgres/internal/history"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

var (
	errTimeline = fmt.Errorf("%w: the database has lost commits, or this node was away for too long; run it again", fault.ErrExpired)
	errTrimmed  = fmt.Errorf("%w: this node was out of touch for so long that the others went on without it; run it again", fault.ErrExpired)
)

// indexedLength is how much of a name is in the index, whose entries must be under
// 2,704 bytes.
const indexedLength = 2048

// A split name is as a table has it.
type split struct{ name, digest, rest []byte }

func splitName(name []byte) split {
	if len(name) <= indexedLength {
		return split{name: name, digest: []byte{}}
	}
	digest := sha256.Sum256(name[indexedLength:])
	return split{name[:indexedLength], digest[:], name[indexedLength:]}
}

func tableOf(name []byte) string {
	if records.Kind(name[0]) == records.Vector {
		return vectorTable
	}
	return recordTable
}

// inTable fills in the table of a statement that suits both.
func inTable(table, sql string) string { return strings.ReplaceAll(sql, "TABLE", table) }

// read runs some calls, which it asks for before each try, and checks that the
// database could still answer for a point.
func (e *Engine) read(ctx context.Context, at engine.Point, calls func() []wire.Call) error {
	try := func(run runner) error {
		g := guard{from: e.history.Position()}
		if g.from.Timeline != at.Timeline {
			return errTimeline
		}
		// The guard is last: the horizon only rises, so it held for what came before.
		if err := run(ctx, append(calls(), g.call())...); err != nil {
			return err
		}
		if err := g.check(); err != nil {
			return err
		}
		if !g.known {
			return errTimeline
		}
		if at.Commit < g.horizon {
			return errTrimmed
		}
		return nil
	}
	if t, ok := engine.TurnOf(ctx).(*turn); ok && t.engine == e {
		return notCommitted(try(t.run))
	}
	return e.shared.Retry(ctx, func() error { return try(snapshotOf(e.shared)) })
}

// An arena holds copies of the rows of one answer, until that is known to be sound.
type arena struct{ buffer []byte }

var arenas = sync.Pool{New: func() any { return new(arena) }}

// arenaSize suits a page of vectors.
const arenaSize = 1 << 20

// keep returns a copy of some parts, end to end.
func (a *arena) keep(first, second []byte) []byte {
	size := len(first) + len(second)
	if size > arenaSize/4 {
		return slices.Concat(first, second)
	}
	if a.buffer == nil || len(a.buffer)+size > cap(a.buffer) {
		a.buffer = make([]byte, 0, arenaSize)
	}
	a.buffer = append(append(a.buffer, first...), second...)
	return a.buffer[len(a.buffer)-size : len(a.buffer) : len(a.buffer)]
}

func (a *arena) release() {
	a.buffer = a.buffer[:0]
	arenas.Put(a)
}

// A row is a value, or the start of one whose file is in the bucket.
type row struct {
	name  []byte
	value []byte // nil if there is none
	file  string
	size  int
}

// valueColumns end each statement that reads values, of records r and their files f.
const valueColumns = `r.value, r.file, f.size, f.body`

// decodeValue reads those columns.
func (a *arena) decodeValue(columns wire.Row) row {
	value, file, size, body := columns[0], columns[1], columns[2], columns[3]
	switch {
	case file == nil, body != nil:
		return row{value: a.keep(value, body)}
	case size == nil:
		return row{} // the file is lost, which package records reports
	}
	return row{value: a.keep(value, nil), file: string(file), size: int(columns.Uint(2))}
}

const getValues = `
	SELECT n.place, ` + valueColumns + `
	FROM unnest($1, $2, $3) n (place, name, digest)
	CROSS JOIN LATERAL (SELECT value, file FROM @TABLE
		WHERE name = n.name AND digest = n.digest AND added <= $4 ORDER BY added DESC LIMIT 1) r
	LEFT JOIN LATERAL (SELECT size, body FROM @files WHERE id = r.file AND r.file IS NOT NULL LIMIT 1) f ON true
	WHERE r.value IS NOT NULL`

// A lookup is the names that are asked of one table, each with a number.
type lookup struct {
	numbers        []int64
	names, digests [][]byte
}

// lookups are by table.
type lookups map[string]*lookup

func (all lookups) add(name []byte, number int64) {
	table := tableOf(name)
	if all[table] == nil {
		all[table] = new(lookup)
	}
	l := all[table]
	s := splitName(name)
	l.numbers = append(l.numbers, number)
	l.names = append(l.names, s.name)
	l.digests = append(l.digests, s.digest)
}

// Get implements engine.Engine.
func (e *Engine) Get(ctx context.Context, at engine.Point, names [][]byte, use func(int, []byte)) error {
	rows := make([]row, len(names))
	missing := lookups{}
	for i, r := range e.history.Get(at, names) {
		switch r.State {
		case history.Held:
			rows[i].value = r.Value
		case history.Elsewhere:
			missing.add(r.Name, int64(i))
		}
	}
	if len(missing) > 0 {
		a := arenas.Get().(*arena)
		defer a.release()
		err := e.read(ctx, at, func() (calls []wire.Call) {
			for table, l := range missing {
				get := wire.SQL(inTable(table, getValues), l.numbers, l.names, l.digests, at.Commit)
				calls = append(calls, get.Each(func(r wire.Row) { rows[r.Uint(0)] = a.decodeValue(r[1:]) }))
			}
			return calls
		})
		if err != nil {
			return err
		}
		if err := e.download(ctx, at, rows); err != nil {
			return err
		}
	}
	for i, r := range rows {
		if r.value != nil {
			use(i, r.value)
		}
	}
	return ctx.Err()
}

// scanValues follows the index, in which long names that start alike are in the
// order of their digests. scanLong sorts those.
const (
	scanNewest = `
		SELECT DISTINCT ON (name, digest) name, rest, value, file FROM @TABLE
		WHERE name >= $1 AND name < $2 AND added <= $3 ORDER BY name, digest, added DESC`

	scanValues = `SELECT r.name, r.rest, r.value, r.file FROM (` + scanNewest + `) r WHERE r.value IS NOT NULL ORDER BY r.name LIMIT $4`

	scanLong = `
		SELECT r.name, r.rest, ` + valueColumns + ` FROM (` + scanNewest + `) r LEFT JOIN @files f ON f.id = r.file
		WHERE r.value IS NOT NULL AND r.name || coalesce(r.rest, '') >= $5
		ORDER BY r.name, r.rest NULLS FIRST LIMIT $4`
)

// Scan implements engine.Engine. The prefix is not empty, and does not start with 0xff.
func (e *Engine) Scan(ctx context.Context, at engine.Point, prefix, from []byte, limit int, use func(name, value []byte)) error {
	if recent, ok := e.history.Scan(at, prefix, from, limit); ok {
		for _, r := range recent {
			use(r.Name, r.Value)
		}
		return ctx.Err()
	}
	if bytes.Compare(from, prefix) < 0 {
		from = prefix
	}
	a := arenas.Get().(*arena)
	defer a.release()
	var rows []row
	table := tableOf(prefix)
	args := []any{splitName(from).name, successor(splitName(prefix).name), at.Commit, limit}

	plain := len(from) < indexedLength // no name is split, and no value has a file
	if plain {
		err := e.read(ctx, at, func() []wire.Call {
			rows = make([]row, 0, min(limit, arenaSize>>8))
			return []wire.Call{wire.SQL(inTable(table, scanValues), args...).Each(func(r wire.Row) {
				plain = plain && len(r[0]) < indexedLength && r[3] == nil
				rows = append(rows, row{name: a.keep(r[0], nil), value: a.keep(r[2], nil)})
			})}
		})
		if err != nil {
			return err
		}
	}
	if !plain {
		err := e.read(ctx, at, func() []wire.Call {
			rows = nil
			return []wire.Call{wire.SQL(inTable(table, scanLong), append(args, from)...).Each(func(r wire.Row) {
				found := a.decodeValue(r[2:])
				found.name = a.keep(r[0], r[1])
				rows = append(rows, found)
			})}
		})
		if err != nil {
			return err
		}
		if err := e.download(ctx, at, rows); err != nil {
			return err
		}
	}
	for _, r := range rows {
		if bytes.HasPrefix(r.name, prefix) { // a long prefix is cut for the index
			use(r.name, r.value)
		}
	}
	return nil
}

// successor returns the least name that follows all with a prefix.
func successor(prefix []byte) []byte {
	end := bytes.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}
