package pgengine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/postgres/internal/bucket"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// tables are all that a store has.
var tables = []string{"store", "state", "turn", "commits", "records", "vectors", "files", "leases", "nodes", "checkpoints"}

// The records are in two tables of one form. The vectors are apart so that a node
// which loads them all reads nothing else.
const (
	recordTable = "records"
	vectorTable = "vectors"
)

// definition makes the tables. Each that is ever changed has a replica identity, as a
// database that publishes all its tables would otherwise refuse the change.
func definition() []string {
	statements := []string{
		`CREATE TABLE @store (
			format   bigint PRIMARY KEY,
			magic    bytea NOT NULL,
			bucket   text NOT NULL,    -- '' if the files are here
			finished boolean NOT NULL  -- false during a restore
		)`,
		`CREATE TABLE @state (
			one        boolean PRIMARY KEY DEFAULT true,
			horizon    bigint NOT NULL DEFAULT 0, -- the oldest commit that can be read
			trimmed    bigint NOT NULL DEFAULT 0, -- what commits up to this replaced is gone
			settled    bigint NOT NULL DEFAULT 0, -- every node has had time to reach this commit
			journal    bigint NOT NULL DEFAULT 0, -- the oldest commit that any node or checkpoint needs
			keep_files interval NOT NULL DEFAULT '7 days',
			swept      timestamptz NOT NULL DEFAULT now() -- when the bucket was last listed
		)`,
		`CREATE TABLE @turn ()`, // it is only locked
		`CREATE TABLE @commits (
			number  bigint PRIMARY KEY,
			token   bigint NOT NULL,
			made    timestamptz NOT NULL DEFAULT clock_timestamp(),
			summary bytea -- the names that it changed, with their small values; NULL once trimmed
		)`,
		`CREATE TABLE @files (
			id   text PRIMARY KEY,
			size bigint NOT NULL,
			node text,        -- the one that staged it, until a commit takes it
			due  timestamptz, -- when it is to be deleted, once no record has it
			body bytea        -- NULL if it is in the bucket
		)`,
		`CREATE INDEX ON @files (node) WHERE node IS NOT NULL`,
		`CREATE INDEX ON @files (due) WHERE due IS NOT NULL`,
		`CREATE TABLE @nodes (id text PRIMARY KEY, oldest bigint NOT NULL, expires timestamptz NOT NULL)`,
		`CREATE TABLE @leases (task text PRIMARY KEY, node text NOT NULL REFERENCES @nodes ON DELETE CASCADE)`,
		`CREATE TABLE @checkpoints (id text PRIMARY KEY, number bigint NOT NULL, expires timestamptz NOT NULL)`,
		opaque("commits", "summary"),
		opaque("files", "body"),
		`INSERT INTO @state DEFAULT VALUES`,
	}
	for _, table := range []string{recordTable, vectorTable} {
		statements = append(statements,
			fmt.Sprintf(`CREATE TABLE @%s (
				added  bigint NOT NULL, -- by this commit
				name   bytea NOT NULL,  -- as much of it as an index can hold
				digest bytea NOT NULL,  -- the SHA-256 of the rest, or ''
				rest   bytea,
				file   text,            -- whose bytes follow the value
				value  bytea            -- NULL if the commit deleted the name
			)`, table),
			fmt.Sprintf(`CREATE UNIQUE INDEX %[1]s_by_name ON @%[1]s (name, digest, added DESC)`, table),
			fmt.Sprintf(`ALTER TABLE @%[1]s REPLICA IDENTITY USING INDEX %[1]s_by_name`, table),
			fmt.Sprintf(`ALTER TABLE @%s ALTER name SET STATISTICS 0, ALTER rest SET STATISTICS 0`, table),
			opaque(table, "value"))
	}
	return statements
}

// opaque spares a column compression, which gains nothing, and keeps samples of it
// out of the server's statistics, where they would outlast an erasure.
func opaque(table, column string) string {
	return fmt.Sprintf(`ALTER TABLE @%s ALTER %[2]s SET STORAGE EXTERNAL, ALTER %[2]s SET STATISTICS 0`, table, column)
}

// A survey is what a schema holds.
type survey struct {
	exists   bool   // the schema
	stranger string // a table in it, if it has no store

	isStore  bool
	magic    frame.Magic
	bucket   string
	finished bool
	inUse    bool
}

var errAbsent = fmt.Errorf("%w: %w", fault.ErrNotStore, fs.ErrNotExist)

// findOrMake returns a store that suits the mode.
func (e *Engine) findOrMake(ctx context.Context) (survey, error) {
	found, err := e.survey(ctx)
	if err != nil {
		return found, err
	}
	mode := e.config.Mode
	if mode == Stage && found.isStore && !found.finished && !found.inUse {
		if err := e.dropKilled(ctx, found); err != nil {
			return found, err
		}
		found.isStore = false
	}
	if !found.isStore && found.stranger == "" && (mode == Create || mode == Stage) {
		made, err := e.makeStore(ctx)
		e.unfinished = made && mode == Stage
		if err != nil {
			return found, err
		}
		found, err = e.survey(ctx)
		if err != nil || made {
			return found, err
		}
	}
	switch {
	case found.stranger != "":
		return found, fmt.Errorf("%w: the schema holds %q and no store; choose an empty or new schema", fault.ErrNotStore, found.stranger)
	case !found.isStore:
		return found, errAbsent
	case mode == Stage && !found.finished:
		return found, fmt.Errorf("%w: a restore into it is running, or was killed in the last %v", fault.ErrLocked, e.config.Timeout)
	case mode == Stage:
		return found, fmt.Errorf("%w: there is a store already; choose an empty or new schema", fs.ErrExist)
	case !found.finished:
		return found, fmt.Errorf("%w: a restore into it has not finished; wait for that, or run it again", fault.ErrNotStore)
	}
	return found, nil
}

func (e *Engine) survey(ctx context.Context) (found survey, err error) {
	if err := e.own.Transact(ctx, wire.Snapshot, e.lookAtSchema(&found)); err != nil || !found.isStore {
		return found, err
	}
	// A later format may have other columns and tables, so this comes first and alone.
	var format uint64
	err = e.own.Do(ctx, wire.Snapshot, wire.SQL(`SELECT format FROM @store`).Each(func(r wire.Row) { format = r.Uint(0) }))
	if err != nil {
		return found, err
	}
	if err := codec.CheckFormat(uint32(format)); err != nil {
		return found, err
	}
	read := wire.SQL(`SELECT magic, bucket, finished, EXISTS (SELECT FROM @nodes WHERE expires > now()) FROM @store`)
	err = e.own.Do(ctx, wire.Snapshot, read.Each(func(r wire.Row) {
		copy(found.magic[:], r[0])
		found.bucket = string(r[1])
		found.finished = r.Bool(2)
		found.inUse = r.Bool(3)
	}))
	return found, err
}

// lookAtSchema knows a store by a column that no other program is likely to have.
func (e *Engine) lookAtSchema(found *survey) wire.Call {
	look := wire.SQL(`
		SELECT EXISTS (SELECT FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
				WHERE c.relnamespace = n.oid AND c.relname = 'store' AND a.attname = 'magic'),
			(SELECT min(relname::text) FROM pg_class WHERE relnamespace = n.oid AND relkind NOT IN ('i', 'I'))
		FROM pg_namespace n WHERE nspname = $1`, e.config.Schema)
	return look.Each(func(r wire.Row) {
		found.exists = true
		found.isStore = r.Bool(0)
		if !found.isStore {
			found.stranger = string(r[1])
		}
	})
}

// makeStore reports false if another process was first.
func (e *Engine) makeStore(ctx context.Context) (made bool, err error) {
	var magic frame.Magic
	_, _ = rand.Read(magic[:]) // never fails
	if e.config.Bucket == "" {
		return e.makeTables(ctx, magic)
	}
	files, err := bucket.Open(e.config.Bucket, folderName(magic), e.config.Timeout)
	if err != nil {
		return false, err
	}
	defer files.Close()
	if err := files.Mark(ctx); err != nil {
		return false, err
	}
	made, err = e.makeTables(ctx, magic)
	if refused := wire.Code(err) != "" && !errors.Is(err, fault.ErrUnavailable); refused || err == nil && !made {
		_ = files.Remove(ctx, bucket.Object{ID: bucket.Marker}) // it only takes a few bytes
	}
	return made, err
}

func (e *Engine) makeTables(ctx context.Context, magic frame.Magic) (made bool, err error) {
	conn, err := e.own.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	var found survey
	oneAtATime := wire.SQL(`SELECT pg_advisory_xact_lock(hashtextextended('axialdb ' || $1, 0))`, e.config.Schema)
	if err := conn.Begin(ctx, wire.Durable, oneAtATime, e.lookAtSchema(&found)); err != nil || found.isStore || found.stranger != "" {
		return false, err
	}
	var calls []wire.Call
	if !found.exists { // IF NOT EXISTS would need the right to create one all the same
		calls = append(calls, wire.SQL("CREATE SCHEMA "+pgx.Identifier{e.config.Schema}.Sanitize()))
	}
	for _, statement := range definition() {
		calls = append(calls, wire.SQL(statement))
	}
	err = conn.Run(ctx, append(calls,
		wire.SQL(`INSERT INTO @store VALUES ($1, $2, $3, $4)`, codec.Format, magic[:], e.config.Bucket, e.config.Mode != Stage),
		wire.SQL(`INSERT INTO @commits (number, token) VALUES (0, $1)`, newToken()),
		wire.Commit)...)
	return err == nil, err
}

// Finish implements archive.Staged.
func (e *Engine) Finish(ctx context.Context) error {
	err := e.own.Do(ctx, wire.Durable, wire.SQL(`UPDATE @store SET finished = true`))
	e.unfinished = err != nil
	return err
}

// dropKilled clears away what a restore left when it was killed.
func (e *Engine) dropKilled(ctx context.Context, found survey) error {
	if found.bucket == "" {
		return e.drop(ctx, nil)
	}
	files, err := bucket.Open(found.bucket, folderName(found.magic), e.config.Timeout)
	if err != nil {
		return err
	}
	defer files.Close()
	return e.drop(ctx, files)
}

// drop deletes a store that was never finished, and leaves its schema empty.
func (e *Engine) drop(ctx context.Context, files *bucket.Bucket) error {
	if files != nil {
		// The store may have been finished after all, by an update whose answer was lost.
		if err := e.own.Do(ctx, wire.Durable, wire.SQL(`UPDATE @store SET finished = false`)); err != nil {
			return err
		}
		if err := removeAll(ctx, files, files.List(ctx, files.KeepsVersions(ctx))); err != nil {
			return err
		}
	}
	return e.own.Do(ctx, wire.Durable, wire.SQL("DROP TABLE IF EXISTS @"+strings.Join(tables, ", @")))
}
