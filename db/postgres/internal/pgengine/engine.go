// Package pgengine is the engine of a store that many processes share: PostgreSQL,
// and a bucket for the files if the store has one. schema.go draws its tables.
//
// # Invariants
//
//  1. Commits are numbered without gaps, and are made one at a time, under a lock on
//     one table (turn.go). Each has a random token.
//  2. A row of records never changes. It bears the commit that added it, so a snapshot
//     is only a number, and holds no transaction of the database open.
//  3. Every read also checks, at the same moment, that the database still has the
//     node's last token and has not trimmed the snapshot (tail.go). So nothing is
//     answered from an index that is ahead of the database, and what is gone is an
//     error, never "not found".
//  4. A file is noted before it is uploaded, and a commit takes it only if the
//     collector has not (files.go).
//  5. Nothing outlives a transaction on a connection, unless no pooler is between.
//
// # The design that lost
//
// Nodes could race to swap a row that holds the head. Eight of them wasted four
// attempts on each commit, and the row's dead versions slowed all of them while any
// connection held an old snapshot.
package pgengine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/postgres/internal/bucket"
	"github.com/axialdb/axialdb/db/postgres/internal/history"
	"github.com/axialdb/axialdb/db/postgres/internal/node"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// A Mode says how to open a store.
type Mode int

// The modes.
const (
	Create   Mode = iota // make it if there is none
	Existing             // fail if there is none
	ReadOnly             // and make no commit
	Stage                // make one that does not count until Finish
)

// Config is as in postgres.Options, with the defaults filled in.
type Config struct {
	Server        *pgxpool.Config
	Mode          Mode
	Schema        string
	Bucket        string
	CheckpointDir string
	Timeout       time.Duration
	KeepFiles     time.Duration // 0 leaves what the store has
	Progress      func(done, total int)
}

// All times follow from the timeout, which is 30 s by default.

// frozenAfter is how long a node may be silent while it has the turn.
func (c *Config) frozenAfter() time.Duration { return c.Timeout / 6 }

// settling is how long every commit stays readable, whether a node holds it or not.
func (c *Config) settling() time.Duration { return 2 * c.Timeout }

// tokenLife is how long a commit's token is kept. A node that is away for longer reloads.
func (c *Config) tokenLife() time.Duration { return 30 * c.Timeout }

const (
	// historySize holds the small records of about 5,000 puts.
	historySize = 16 << 20

	// ownConnections serve the turn, the tail, the heartbeat and the leases, so that
	// these never wait for readers.
	ownConnections = 4
)

// An Engine implements engine.Shared.
type Engine struct {
	config Config
	magic  frame.Magic

	shared  *wire.Pool // for reads, uploads and trimming
	own     *wire.Pool
	bucket  *bucket.Bucket // nil if the files are in the database
	node    *node.Node
	history *history.History
	folder  *checkpoint.Folder

	turnLock *semaphore.Weighted // one turn at a time in this process
	flights  flights
	limits   atomic.Pointer[limits] // as last read

	discarding atomic.Int64 // calls of Discard whose work is not done
	unfinished bool         // it was staged here, and Close is to drop it
	reclaimed  time.Time    // last, under the lease of Reclaiming

	life       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

var _ engine.Shared = (*Engine)(nil)

// Open fails at once if a server cannot be reached.
func Open(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{config: config, history: history.New(historySize), turnLock: semaphore.NewWeighted(1)}
	var err error
	e.shared, err = wire.NewPool(config.Server, 0, config.Schema, config.Timeout)
	if err != nil {
		return nil, err
	}
	e.own, err = wire.NewPool(config.Server, ownConnections, config.Schema, config.Timeout)
	if err != nil {
		e.shared.Close()
		return nil, err
	}
	e.life, e.stop = context.WithCancel(context.Background())
	e.node = node.New(e.own, config.Timeout)
	if err := e.start(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) start(ctx context.Context) error {
	found, err := e.findOrMake(ctx)
	if err != nil {
		return err
	}
	e.magic = found.magic
	if err := e.openBucket(ctx, found.bucket); err != nil {
		return err
	}
	if err := e.openFolder(); err != nil {
		return err
	}
	if err := e.join(ctx); err != nil {
		return err
	}
	if err := e.own.Retry(ctx, func() error { return e.restart(ctx, snapshotOf(e.own)) }); err != nil {
		return err
	}
	latest, err := e.Latest(ctx)
	if err != nil {
		return err
	}
	e.Hold(latest.Commit)
	if latest.Commit > 0 {
		return nil
	}
	if e.config.Mode == ReadOnly {
		return errAbsent
	}
	_, err = records.Prepare(ctx, e, records.Empty)
	return fault.Ignore(err, errHeadMoved) // another node was first
}

// join comes before the first read of the tail, so that no trimming can pass that.
func (e *Engine) join(ctx context.Context) error {
	err := e.own.Retry(ctx, func() error { return e.node.Join(ctx) })
	if e.config.Mode == ReadOnly && wire.Code(err) == wire.InsufficientPrivilege {
		e.folder = nil
		return nil // its snapshots last for the time of settling
	}
	if err != nil || e.config.KeepFiles == 0 || e.config.Mode == ReadOnly {
		return err
	}
	return e.own.Do(ctx, wire.Durable, wire.SQL(`UPDATE @state SET keep_files = $1`, e.config.KeepFiles))
}

// folderName is the store's own, in a bucket and among checkpoints. It is a checksum,
// as the magic itself is to stay unknown to those who upload files.
func folderName(magic frame.Magic) string {
	sum := sha256.Sum256(magic[:])
	return "axialdb-" + hex.EncodeToString(sum[:8])
}

func (e *Engine) openBucket(ctx context.Context, address string) (err error) {
	if asked := e.config.Bucket; asked != "" && !bucket.Same(asked, address) {
		return fmt.Errorf("%w: the store keeps its files in %s, which was settled when it was made; to move them, back it up and restore it",
			fault.ErrInvalidArgument, cmp.Or(address, "the database"))
	}
	if address == "" {
		return nil
	}
	e.bucket, err = bucket.Open(address, folderName(e.magic), e.config.Timeout)
	if err != nil || e.config.Mode == ReadOnly { // which may never read a file
		return err
	}
	return e.bucket.Check(ctx)
}

func (e *Engine) openFolder() error {
	if e.config.CheckpointDir == "" {
		return nil
	}
	e.folder = &checkpoint.Folder{Dir: filepath.Join(e.config.CheckpointDir, folderName(e.magic)), Magic: e.magic, Registry: registry{e}}
	return os.MkdirAll(e.folder.Dir, 0o700)
}

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits {
	return engine.Traits{Magic: e.magic, Shared: true, Checkpoints: e.folder, Loading: e.config.Progress}
}

// Timeout implements engine.Shared.
func (e *Engine) Timeout() time.Duration { return e.config.Timeout }

// Hold implements engine.Engine.
func (e *Engine) Hold(oldest uint64) { e.node.Hold(oldest) }

// Lease implements engine.Engine.
func (e *Engine) Lease(ctx context.Context, task engine.Task) (context.Context, func(), error) {
	return e.node.Lease(ctx, task)
}

// Unwritable implements engine.Engine. No failure here lasts.
func (e *Engine) Unwritable() error { return nil }

// Check implements engine.Engine.
func (e *Engine) Check(ctx context.Context) error {
	var whole bool
	count := wire.SQL(`SELECT count(*) = max(number) - min(number) + 1 FROM @commits`)
	if err := e.shared.Do(ctx, wire.Snapshot, count.Each(func(r wire.Row) { whole = r.Bool(0) })); err != nil {
		return err
	}
	if !whole {
		return fault.Corrupt("the table of commits has a gap")
	}
	return nil
}

// Size implements engine.Engine.
func (e *Engine) Size(ctx context.Context) (size int64, err error) {
	sum := wire.SQL(`
		SELECT (SELECT sum(pg_total_relation_size(to_regclass(format('%I.%I', $1::text, name))))::bigint FROM unnest($2) name)
			+ (SELECT coalesce(sum(size), 0)::bigint FROM @files WHERE $3)`, e.config.Schema, tables, e.bucket != nil)
	err = e.shared.Do(ctx, wire.Snapshot, sum.Each(func(r wire.Row) { size = int64(r.Uint(0)) }))
	return size, err
}

// Close implements engine.Engine.
func (e *Engine) Close() (err error) {
	e.flights.close()
	e.stop()
	e.background.Wait()
	e.node.Leave()
	if e.unfinished {
		ctx, cancel := context.WithTimeout(context.Background(), e.config.Timeout)
		defer cancel()
		err = e.drop(ctx, e.bucket)
	}
	if e.bucket != nil {
		e.bucket.Close()
	}
	e.shared.Close()
	e.own.Close()
	return err
}
