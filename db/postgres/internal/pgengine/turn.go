package pgengine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/postgres/internal/node"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// A turn is a transaction of the database that has the lock on the table turn. It
// takes two round trips: one to get the lock and read the tail, and one to commit.
type turn struct {
	engine *Engine
	latest engine.Point

	connLock  sync.Mutex // guards the rest
	conn      *wire.Conn // nil after the turn
	keepAlive *time.Timer
}

// Begin implements engine.Engine.
func (e *Engine) Begin(ctx context.Context) (engine.Turn, error) {
	if err := e.turnLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	t := &turn{engine: e}
	if err := e.own.Retry(ctx, func() error { return t.begin(ctx) }); err != nil {
		e.turnLock.Release(1)
		return nil, err
	}
	return t, nil
}

func (t *turn) begin(ctx context.Context) error {
	e := t.engine
	var lost bool
	tail := e.newTail()
	conn, err := e.lock(ctx, append(node.Fence(ctx, &lost), tail.calls()...)...)
	if err != nil {
		return err
	}
	t.latest, err = e.follow(ctx, conn.Run, tail)
	if err == nil && t.latest != e.history.Position().Point {
		// Nobody else can commit now, so the node has seen a commit that this server lacks.
		err = errOtherServer
	}
	if err == nil && lost {
		err = node.ErrLost
	}
	if err != nil {
		conn.Release()
		return err
	}
	t.connLock.Lock()
	defer t.connLock.Unlock()
	t.conn = conn
	t.keepAlive = time.AfterFunc(e.config.frozenAfter()/pings, t.ping)
	return nil
}

var errOtherServer = fmt.Errorf("%w: the primary server has changed", fault.ErrUnavailable)

// lock begins a transaction, waits for the lock and runs some calls. They see all
// earlier commits, as each statement has its own snapshot.
func (e *Engine) lock(ctx context.Context, calls ...wire.Call) (*wire.Conn, error) {
	conn, err := e.own.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	frozen := strconv.FormatInt(e.config.frozenAfter().Milliseconds(), 10)
	err = conn.Begin(ctx, wire.Durable, append([]wire.Call{
		wire.SQL(`SELECT set_config('idle_in_transaction_session_timeout', $1, true), set_config('lock_timeout', $1, true)`, frozen),
		wire.SQL(`LOCK TABLE @turn IN EXCLUSIVE MODE`),
	}, calls...)...)
	if wire.Code(err) == wire.LockNotAvailable {
		e.evictFrozen(ctx)
		err = fmt.Errorf("another node keeps the turn to commit: %w", err)
	}
	if err != nil {
		conn.Release()
		return nil, err
	}
	return conn, nil
}

// evictFrozen ends the transaction that has this store's turn, if its node fell silent
// in the middle of a round trip. The server's own timeout runs only between them.
func (e *Engine) evictFrozen(ctx context.Context) {
	_ = e.own.Transact(ctx, wire.Hasty, wire.SQL(`
		SELECT pg_terminate_backend(a.pid) FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
		WHERE l.relation = to_regclass(format('%I.turn', $1::text)) AND a.datname = current_database()
			AND l.granted AND l.mode = 'ExclusiveLock' AND a.wait_event_type = 'Client' AND a.state_change < now() - $2`,
		e.config.Schema, e.config.frozenAfter())) // it needs the other node's role, and the next try shows whether it worked
}

// pings is how often a node that is slow, but not frozen, shows that within the limit.
const pings = 4

func (t *turn) ping() {
	t.connLock.Lock()
	defer t.connLock.Unlock()
	if t.conn != nil && t.conn.Run(t.engine.life, wire.SQL("SELECT")) == nil {
		t.keepAlive.Reset(t.engine.config.frozenAfter() / pings)
	}
}

// run is a runner.
func (t *turn) run(ctx context.Context, calls ...wire.Call) error {
	t.connLock.Lock()
	defer t.connLock.Unlock()
	if t.conn == nil {
		return errTurnOver
	}
	return t.conn.Run(ctx, calls...)
}

var errTurnOver = errors.New("the turn is over")

// notCommitted marks a failure within a turn as one to begin again after.
func notCommitted(err error) error {
	if fault.Is(err, fault.ErrUnavailable, fault.ErrExpired) {
		return fmt.Errorf("%w: %w", engine.ErrNotCommitted, err)
	}
	return err
}

func (t *turn) Latest() engine.Point { return t.latest }

func (t *turn) Oldest() uint64 { return t.engine.limits.Load().journal }

// Admit leaves room to the server, which refuses a commit that does not fit.
func (*turn) Admit(engine.Cost, engine.Claim) error { return nil }

// takeConn returns the connection, for the caller to release, or nil.
func (t *turn) takeConn() *wire.Conn {
	t.connLock.Lock()
	defer t.connLock.Unlock()
	conn := t.conn
	t.conn = nil
	t.keepAlive.Stop()
	return conn
}

func (t *turn) End() {
	if conn := t.takeConn(); conn != nil {
		conn.Release()
	}
	t.engine.turnLock.Release(1)
}

// newToken is never 0, which stands for no commit.
func newToken() int64 { return 1 + rand.Int64N(math.MaxInt64) }
