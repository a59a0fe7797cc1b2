// Package wire talks to PostgreSQL. It sends any number of statements in one round
// trip, keeps no state between transactions that a pooler could lose, and tells the
// failures that may pass from those that will not.
package wire

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Pool holds connections to the primary server, for the tables of one schema.
type Pool struct {
	pool    *pgxpool.Pool
	schema  string // quoted
	timeout time.Duration
	failure atomic.Pointer[error] // the last, until something succeeds
}

// NewPool connects only when it is used. A size of 0 leaves that of the config. The
// timeout bounds both a silence of the server and the retries of one call.
func NewPool(config *pgxpool.Config, size int32, schema string, timeout time.Duration) (*Pool, error) {
	config = config.Copy()
	if size > 0 {
		config.MaxConns = size
		config.MinConns = 0
		config.MinIdleConns = 0
	}
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // Retry finds a dead one
	config.AfterConnect = prepareSession

	server := config.ConnConfig
	server.OnNotice = noteWarning
	server.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary // a standby may lack acknowledged commits
	if server.ConnectTimeout == 0 {
		server.ConnectTimeout = timeout / connectTries
	}
	if server.RuntimeParams["application_name"] == "" {
		server.RuntimeParams["application_name"] = "axialdb"
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	return &Pool{pool: pool, schema: pgx.Identifier{schema}.Sanitize(), timeout: timeout}, err
}

// connectTries is how many silent hosts can be tried within the timeout.
const connectTries = 6

// closeWait is how long Close waits for connections to end politely.
const closeWait = time.Second

// Close does not wait long for a server that is silent.
func (p *Pool) Close() {
	closed := make(chan struct{})
	go func() {
		p.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeWait):
	}
}

// Acquire returns a connection, which must be released.
func (p *Pool) Acquire(ctx context.Context) (*Conn, error) {
	pooled, err := p.pool.Acquire(ctx)
	if err != nil {
		return nil, classify(ctx, err)
	}
	return &Conn{pool: p, pooled: pooled, session: sessionOf(pooled.Conn().PgConn())}, nil
}

// Transact runs some calls as one transaction, in one round trip.
func (p *Pool) Transact(ctx context.Context, mode Mode, calls ...Call) error {
	conn, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	return conn.Begin(ctx, mode, append(calls, Commit)...)
}

// Do is Transact with retries, for calls that are safe to repeat.
func (p *Pool) Do(ctx context.Context, mode Mode, calls ...Call) error {
	return p.Retry(ctx, func() error { return p.Transact(ctx, mode, calls...) })
}

// The waits between tries double from the first to the longest.
const (
	firstWait   = 2 * time.Millisecond
	longestWait = 500 * time.Millisecond
)

// Retry calls try again after each fault.ErrUnavailable, until the timeout.
func (p *Pool) Retry(ctx context.Context, try func() error) error {
	giveUp := time.Now().Add(p.timeout)
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		err := try()
		if err == nil {
			p.failure.Store(nil)
			return nil
		}
		if ctx.Err() != nil {
			return p.Interrupted(ctx)
		}
		if !errors.Is(err, fault.ErrUnavailable) || time.Now().After(giveUp) {
			return err
		}
		p.failure.Store(&err)
		if wait == 2*firstWait {
			p.pool.Reset() // after two dead connections, the rest are likely dead too
		}
		select {
		case <-time.After(wait/2 + rand.N(wait)):
		case <-ctx.Done():
			return p.Interrupted(ctx)
		}
	}
}

// Interrupted is the error of a call whose context has ended. If the server has
// been failing, it says how.
func (p *Pool) Interrupted(ctx context.Context) error {
	if failure := p.failure.Load(); failure != nil {
		return fmt.Errorf("%w: %w", ctx.Err(), *failure)
	}
	return ctx.Err()
}

// Codes from "PostgreSQL Error Codes", appendix A of its manual.
const (
	NotNullViolation      = "23502"
	ForeignKeyViolation   = "23503"
	InsufficientPrivilege = "42501"
	LockNotAvailable      = "55P03"

	undefinedTable  = "42P01"
	undefinedSchema = "3F000"
	diskFull        = "53100"
	dataCorrupted   = "XX001"
	indexCorrupted  = "XX002"
)

// passing holds the codes, and the classes of codes, of the failures that may pass.
var passing = map[string]bool{
	"08":    true, // the connection
	"40":    true, // a deadlock
	"53":    true, // too many connections, or too little memory
	"57":    true, // a server that starts or stops, or an operator
	"25006": true, // a server that is no longer the primary
	"25P03": true, // this process was silent for too long

	LockNotAvailable: true,
}

// Code returns the server's code for an error, or "" if it did not send one.
func Code(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

// classify gives an error of pgx the kind that package fault has for it.
func classify(ctx context.Context, err error) error {
	code := Code(err)
	switch {
	case code == "" && ctx.Err() != nil:
		return ctx.Err()
	case code == "" && timedOut(err):
		return fmt.Errorf("%w: PostgreSQL does not answer: %s", fault.ErrUnavailable, err.Error()) // not the caller's deadline
	case code == diskFull:
		return fmt.Errorf("%w: %w", fault.ErrDiskFull, err)
	case code == dataCorrupted, code == indexCorrupted:
		return fault.Corrupt("%w", err)
	case code == undefinedTable, code == undefinedSchema:
		return fmt.Errorf("%w: its tables are gone: %w", fault.ErrNotStore, err)
	case len(code) < 2, passing[code], passing[code[:2]]:
		return fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return err
}

func timedOut(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout() || fault.Is(err, context.DeadlineExceeded, context.Canceled)
}
