package pgengine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/postgres/internal/history"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// limits are the columns of the state that say how far back the store goes.
type limits struct{ horizon, settled, journal uint64 }

// A guard goes with every read.
type guard struct {
	from history.Position
	limits
	known   bool // the database has the commit at from
	standby bool
	format  uint64
}

func (g *guard) call() wire.Call {
	read := wire.SQL(`
		SELECT horizon, settled, journal, (SELECT token = $2 FROM @commits WHERE number = $1),
			pg_is_in_recovery(), (SELECT format FROM @store)
		FROM @state`, g.from.Commit, g.from.Token)
	return read.Each(func(r wire.Row) {
		g.limits = limits{r.Uint(0), r.Uint(1), r.Uint(2)}
		g.known = r.Bool(3)
		g.standby = r.Bool(4)
		g.format = r.Uint(5)
	})
}

var errStandby = fmt.Errorf("%w: the server is a standby, which may lack acknowledged commits", fault.ErrUnavailable)

// check fails if nothing that the server says can be used.
func (g *guard) check() error {
	if g.standby { // a pooler has moved the connection
		return errStandby
	}
	return codec.CheckFormat(uint32(g.format))
}

// A runner runs some calls in one round trip.
type runner func(ctx context.Context, calls ...wire.Call) error

// snapshotOf runs each round trip as a transaction that only reads.
func snapshotOf(pool *wire.Pool) runner {
	return func(ctx context.Context, calls ...wire.Call) error {
		return pool.Transact(ctx, wire.Snapshot, calls...)
	}
}

// A node that is further behind than this skips to the end, and its indexes catch up
// by the journal.
const tailCommits = 1024

// A tail is the commits after the last that a node knows.
type tail struct {
	guard
	commits []history.Commit
	gap     bool // some are trimmed, or there are too many
}

func (e *Engine) newTail() *tail { return &tail{guard: guard{from: e.history.Position()}} }

func (t *tail) calls() []wire.Call {
	read := wire.SQL(`
		SELECT number, token,
			CASE WHEN sum(octet_length(summary)) OVER (ORDER BY number ROWS UNBOUNDED PRECEDING) <= $3 THEN summary END
		FROM @commits WHERE number > $1 ORDER BY number LIMIT $2`, t.from.Commit, tailCommits, historySize)
	return []wire.Call{t.call(), read.Each(func(r wire.Row) {
		c, err := decodeCommit(r)
		t.commits = append(t.commits, c)
		t.gap = t.gap || err != nil || len(t.commits) == tailCommits || c.Number != t.from.Commit+uint64(len(t.commits))
	})}
}

// decodeCommit reads a number, a token and a summary.
func decodeCommit(r wire.Row) (c history.Commit, err error) {
	c = history.Commit{Number: r.Uint(0), Token: int64(r.Uint(1))}
	if r[2] == nil {
		return c, errTrimmed
	}
	c.Records, err = history.Records(bytes.Clone(r[2]))
	return c, err
}

// follow brings the history up to the database, starting with a tail that has been
// read. It returns the point at which the database ended.
func (e *Engine) follow(ctx context.Context, run runner, t *tail) (engine.Point, error) {
	for {
		if err := t.check(); err != nil {
			return engine.Point{}, err
		}
		if t.known && !t.gap && e.history.Extend(t.from, t.commits) {
			e.limits.Store(&t.limits)
			e.history.Forget(t.horizon)
			return engine.Point{Commit: t.from.Commit + uint64(len(t.commits)), Timeline: t.from.Timeline}, nil
		}
		if !t.known || t.gap {
			if err := e.restart(ctx, run); err != nil {
				return engine.Point{}, err
			}
		}
		t = e.newTail()
		if err := run(ctx, t.calls()...); err != nil {
			return engine.Point{}, err
		}
	}
}

// restart moves the history to the database's last commit. If the database lacks the
// one that the node knew, that starts a new timeline.
func (e *Engine) restart(ctx context.Context, run runner) error {
	g := guard{from: e.history.Position()}
	var to history.Position
	var ceilings [][]byte
	last := wire.SQL(`SELECT number, token FROM @commits ORDER BY number DESC LIMIT 1`).Each(func(r wire.Row) {
		to = history.Position{Point: engine.Point{Commit: r.Uint(0), Timeline: g.from.Timeline}, Token: int64(r.Uint(1))}
	})
	calls := []wire.Call{g.call(), last}
	for _, table := range []string{recordTable, vectorTable} {
		calls = append(calls, wire.SQL(inTable(table, greatestNames)).Each(func(r wire.Row) {
			ceilings = append(ceilings, ceilingOf(r[0]))
		}))
	}
	if err := run(ctx, calls...); err != nil {
		return err
	}
	if err := g.check(); err != nil {
		return err
	}
	if to.Token == 0 {
		return fault.Corrupt("the table of commits is empty")
	}
	if !g.known {
		to.Timeline++
	}
	if e.history.Restart(g.from, to, ceilings) && !g.known && g.from.Token != 0 {
		e.node.EndSession() // the database may have forgotten what the node holds, or gives up
	}
	return nil
}

// greatestNames steps down the index, from each first byte to the one before.
const greatestNames = `
	WITH RECURSIVE greatest (name) AS (
		(SELECT name FROM @TABLE ORDER BY name DESC LIMIT 1)
		UNION ALL
		SELECT (SELECT name FROM @TABLE WHERE name < substring(g.name FOR 1) ORDER BY name DESC LIMIT 1)
		FROM greatest g WHERE g.name IS NOT NULL)
	SELECT name FROM greatest WHERE name IS NOT NULL`

// ceilingOf returns a name that is no less than any that starts as an indexed one does.
func ceilingOf(indexed []byte) []byte {
	if len(indexed) < indexedLength {
		return bytes.Clone(indexed)
	}
	return append(bytes.Clone(indexed), bytes.Repeat([]byte{0xff}, engine.LargeValue)...)
}

// A flight is one read of the tail, for all who asked before it left.
type flight struct {
	landed chan struct{}
	latest engine.Point
	err    error
}

// flights let any number of transactions begin with one round trip. None may join a
// flight that has left, which could miss a commit that was acknowledged meanwhile.
type flights struct {
	stateLock sync.Mutex // guards the rest
	next      *flight
	flying    bool
	closed    bool
}

func (f *flights) close() {
	f.stateLock.Lock()
	defer f.stateLock.Unlock()
	f.closed = true
}

// board returns the next flight, or nil after close. It calls start if none is flying.
func (f *flights) board(start func()) *flight {
	f.stateLock.Lock()
	defer f.stateLock.Unlock()
	if f.closed {
		return nil
	}
	if f.next == nil {
		f.next = &flight{landed: make(chan struct{})}
	}
	if !f.flying {
		f.flying = true
		start()
	}
	return f.next
}

// leave returns the next flight, or nil if nobody waits.
func (f *flights) leave() *flight {
	f.stateLock.Lock()
	defer f.stateLock.Unlock()
	leaving := f.next
	f.next = nil
	f.flying = leaving != nil
	return leaving
}

// Latest implements engine.Engine.
func (e *Engine) Latest(ctx context.Context) (latest engine.Point, err error) {
	err = e.own.Retry(ctx, func() error {
		f := e.flights.board(func() { e.background.Go(e.fly) })
		if f == nil {
			return fault.ErrClosed
		}
		select {
		case <-f.landed:
			latest = f.latest
			return f.err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return latest, err
}

func (e *Engine) fly() {
	run := snapshotOf(e.own)
	for f := e.flights.leave(); f != nil; f = e.flights.leave() {
		t := e.newTail()
		f.err = run(e.life, t.calls()...)
		if f.err == nil {
			f.latest, f.err = e.follow(e.life, run, t)
		}
		close(f.landed)
	}
}

// Settled implements engine.Shared.
func (e *Engine) Settled() uint64 { return e.limits.Load().settled }

// summariesAtOnce bounds what one read of old summaries holds.
const summariesAtOnce = 64

// Changed implements engine.Shared.
func (e *Engine) Changed(ctx context.Context, after, upTo engine.Point, use func(commit uint64, name []byte)) error {
	if after.Timeline != upTo.Timeline {
		return errTimeline
	}
	for after.Commit < upTo.Commit {
		commits, ok := e.history.Between(after, upTo)
		if !ok {
			var err error
			commits, err = e.readCommits(ctx, after, min(upTo.Commit, after.Commit+summariesAtOnce))
			if err != nil {
				return err
			}
		}
		for _, c := range commits {
			if c.Own {
				continue
			}
			for _, r := range c.Records {
				use(c.Number, r.Name)
			}
		}
		after.Commit += uint64(len(commits))
	}
	return nil
}

func (e *Engine) readCommits(ctx context.Context, after engine.Point, upTo uint64) (commits []history.Commit, err error) {
	var damage error
	err = e.read(ctx, after, func() []wire.Call {
		commits = nil
		read := wire.SQL(`SELECT number, token, summary FROM @commits WHERE number > $1 AND number <= $2 ORDER BY number`, after.Commit, upTo)
		return []wire.Call{read.Each(func(r wire.Row) {
			c, err := decodeCommit(r)
			commits = append(commits, c)
			damage = cmp.Or(damage, err)
		})}
	})
	if err == nil && uint64(len(commits)) != upTo-after.Commit {
		err = errTrimmed
	}
	return commits, cmp.Or(err, damage)
}
