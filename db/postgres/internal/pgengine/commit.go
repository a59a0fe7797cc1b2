package pgengine

import (
	"context"
	"errors"
	"fmt"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/postgres/internal/history"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

var (
	errHeadMoved = errors.New("the commit does not follow the last one")
	errCollected = fmt.Errorf("%w: %w: its files were collected, as this node was out of touch", engine.ErrNotCommitted, fault.ErrUnavailable)
	errUnsure    = fmt.Errorf("%w: the server gave up waiting for its standby", fault.ErrUnavailable)
)

// Commit implements engine.Turn.
func (t *turn) Commit(ctx context.Context, c *engine.Commit) error {
	e := t.engine
	if c.Head.Commit != t.latest.Commit+1 {
		return errHeadMoved
	}
	made := history.Commit{Number: c.Head.Commit, Token: newToken(), Own: true}
	writes := lastWrites(c)
	summary := summarise(writes)
	conn := t.takeConn()
	if conn == nil {
		return errTurnOver
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.life, cancel)()

	err := conn.Run(ctx, append(insertRecords(made.Number, writes), insertCommit(made, summary, writes), wire.Commit)...)
	if err == nil && conn.Warned() {
		err = errUnsure
	}
	conn.Release()
	switch {
	case wire.Code(err) == wire.NotNullViolation:
		return errCollected
	case err != nil && wire.Code(err) != "" && !errors.Is(err, fault.ErrUnavailable):
		return err // the server refused it
	case err != nil:
		if err := e.resolve(ctx, made, err); err != nil {
			return err
		}
	}
	made.Records, _ = history.Records(summary) // which was just made
	e.history.Extend(history.Position{Point: t.latest}, []history.Commit{made})
	return nil
}

// lastWrites returns what a commit leaves under each name. A deletion has no value.
func lastWrites(c *engine.Commit) []engine.Write {
	writes := make([]engine.Write, 0, len(c.Writes)+len(c.Deletes))
	places := make(map[string]int, cap(writes))
	set := func(w engine.Write) {
		place, seen := places[string(w.Name)]
		if !seen {
			place = len(writes)
			places[string(w.Name)] = place
			writes = append(writes, engine.Write{})
		}
		writes[place] = w
	}
	for _, w := range c.Writes {
		if w.Tombstone {
			w.Value = nil
		}
		set(w)
	}
	for _, name := range c.Deletes {
		set(engine.Write{Name: name})
	}
	return writes
}

// summarise holds the values that other nodes will need to follow the commit.
func summarise(writes []engine.Write) []byte {
	all := make([]history.Record, len(writes))
	for i, w := range writes {
		r := history.Record{Name: w.Name, State: history.Held, Value: w.Value}
		kind := records.Kind(w.Name[0])
		if w.Value == nil {
			r.State = history.Deleted
		} else if len(w.Value) >= engine.LargeValue || w.Rest != "" || kind == records.File || kind == records.Raster {
			r = history.Record{Name: w.Name, State: history.Elsewhere}
		}
		all[i] = r
	}
	return history.Summary(all)
}

const insertValues = `
	INSERT INTO @TABLE (added, name, digest, rest, file, value)
	SELECT $1, name, digest, rest, nullif(file, ''), value FROM unnest($2, $3, $4, $5, $6) n (name, digest, rest, file, value)`

// statementSize is about the most that one statement sends. Between statements the
// server notes that the node is not frozen.
const statementSize = 1 << 20

// columns are the rows of one statement.
type columns struct {
	names, digests, rests, values [][]byte
	files                         []string
	size                          int
}

func insertRecords(commit uint64, writes []engine.Write) (calls []wire.Call) {
	for _, table := range []string{recordTable, vectorTable} {
		var c columns
		flush := func() {
			if c.size > 0 {
				calls = append(calls, wire.SQL(inTable(table, insertValues), commit, c.names, c.digests, c.rests, c.files, c.values))
			}
			c = columns{}
		}
		for _, w := range writes {
			if tableOf(w.Name) != table {
				continue
			}
			s := splitName(w.Name)
			c.names = append(c.names, s.name)
			c.digests = append(c.digests, s.digest)
			c.rests = append(c.rests, s.rest)
			c.files = append(c.files, string(w.Rest))
			c.values = append(c.values, w.Value)
			c.size += len(w.Name) + len(w.Value)
			if c.size >= statementSize {
				flush()
			}
		}
		flush()
	}
	return calls
}

// insertCommit also takes the staged files. If the collector has had one, the token
// is NULL, and so the transaction fails before its COMMIT, which is already sent.
func insertCommit(c history.Commit, summary []byte, writes []engine.Write) wire.Call {
	var files []string
	for _, w := range writes {
		if w.Rest != "" {
			files = append(files, string(w.Rest))
		}
	}
	if len(files) == 0 {
		return wire.SQL(`INSERT INTO @commits (number, token, summary) VALUES ($1, $2, $3)`, c.Number, c.Token, summary)
	}
	return wire.SQL(`
		WITH taken AS (UPDATE @files SET node = NULL WHERE id = ANY ($4) AND due IS NULL RETURNING id)
		INSERT INTO @commits (number, token, summary)
		SELECT $1, CASE WHEN count(*) = cardinality($4) THEN $2 END, $3 FROM taken`, c.Number, c.Token, summary, files)
}

// resolve finds out whether a commit was made, after its answer was lost. Once the
// node has the lock again, the old transaction has ended one way or the other.
//
// A commit that is there may not have reached the standby, so it is acknowledged only
// after one more write has.
func (e *Engine) resolve(ctx context.Context, c history.Commit, cause error) error {
	var made, forgotten bool
	err := e.own.Retry(ctx, func() error {
		made = false
		conn, err := e.lock(ctx,
			wire.SQL(`UPDATE @commits SET made = made WHERE number = $1 AND token = $2 RETURNING true`, c.Number, c.Token).
				Each(func(wire.Row) { made = true }),
			wire.SQL(`SELECT min(number) > $1 FROM @commits`, c.Number).Each(func(r wire.Row) { forgotten = r.Bool(0) }),
			wire.Commit)
		if err != nil {
			return err
		}
		defer conn.Release()
		if conn.Warned() {
			return errUnsure
		}
		return nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w: %s", fault.ErrCommitUnknown, err.Error()) // whose own kind would say that nothing was committed
	case forgotten:
		return fmt.Errorf("%w: this node was away for longer than commits are remembered", fault.ErrCommitUnknown)
	case !made:
		return fmt.Errorf("%w: %w", engine.ErrNotCommitted, cause)
	}
	return nil
}
