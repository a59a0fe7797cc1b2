package wire

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Call is one statement. In its SQL, "@" stands for the schema and a dot.
type Call struct {
	SQL  string
	Args []any
	Row  func(Row) // if not nil, is given each row
}

// SQL returns a call. The type of each argument gives that of its parameter.
func SQL(sql string, args ...any) Call { return Call{SQL: sql, Args: args} }

// Each returns the call with a function for its rows.
func (c Call) Each(row func(Row)) Call {
	c.Row = row
	return c
}

// A Row holds its columns in binary form, and nil for NULL. It is valid only during
// the call that is given it.
type Row [][]byte

// Uint reads a bigint. NULL is 0.
func (r Row) Uint(column int) uint64 {
	if len(r[column]) != 8 {
		return 0
	}
	return binary.BigEndian.Uint64(r[column])
}

// Bool reads a boolean. NULL is false.
func (r Row) Bool(column int) bool { return len(r[column]) == 1 && r[column][0] == 1 }

// A Mode is a kind of transaction, as the statements that begin it. None depends on
// the server's defaults.
type Mode []Call

const readCommitted = "BEGIN ISOLATION LEVEL READ COMMITTED"

// The modes.
var (
	// Snapshot reads, with all of its statements at one moment.
	Snapshot = Mode{SQL("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")}

	// Durable writes, and waits for the disk and for any synchronous standby.
	Durable = Mode{SQL(readCommitted), SQL(`
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`)}

	// Hasty writes what a crash may lose, unless a durable transaction has followed.
	Hasty = Mode{SQL(readCommitted), SQL("SELECT set_config('synchronous_commit', 'off', true)")}
)

// Commit ends a transaction.
var Commit = SQL("COMMIT")

// planning makes every statement follow its index. A plan is kept for long, and one
// that was made while a table was small would read all of it once it is large.
func planning(local bool) string {
	return fmt.Sprintf(`SELECT set_config('enable_seqscan', 'off', %[1]t), set_config('enable_bitmapscan', 'off', %[1]t),
		set_config('enable_hashjoin', 'off', %[1]t), set_config('enable_mergejoin', 'off', %[1]t),
		set_config('jit', 'off', %[1]t), set_config('max_parallel_workers_per_gather', '0', %[1]t),
		set_config('plan_cache_mode', 'force_generic_plan', %[1]t)`, local)
}

var planningForOne = SQL(planning(true))

// A session is what is known of one connection.
type session struct {
	direct   bool              // no pooler is between, so settings and prepared statements last
	prepared map[string]string // names, by SQL
	warned   bool
}

const sessionKey = "axialdb"

func sessionOf(conn *pgconn.PgConn) *session {
	s, _ := conn.CustomData()[sessionKey].(*session)
	return s
}

// prepareSession finds out whether there is a pooler, which gives each client a
// process ID of its own invention.
func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	raw := conn.PgConn()
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	sql := fmt.Sprintf("%s WHERE pg_backend_pid() = %d", planning(false), raw.PID())
	result := raw.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
	raw.CustomData()[sessionKey] = &session{direct: len(result.Rows) > 0, prepared: map[string]string{}}
	return result.Err
}

func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if s := sessionOf(conn); s != nil && notice.SeverityUnlocalized == "WARNING" {
		s.warned = true
	}
}

// A Conn is for one goroutine at a time.
type Conn struct {
	pool    *Pool
	pooled  *pgxpool.Conn // nil once it has failed or is released
	session *session
}

// Begin starts a transaction and runs some calls in it, in one round trip.
func (c *Conn) Begin(ctx context.Context, mode Mode, calls ...Call) error {
	all := append(make([]Call, 0, len(mode)+1+len(calls)), mode...)
	if !c.session.direct {
		all = append(all, planningForOne)
	}
	return c.Run(ctx, append(all, calls...)...)
}

// Warned reports whether the server sent a warning during the last Run. That is all
// it does when a commit's wait for a standby is cancelled.
func (c *Conn) Warned() bool { return c.session.warned }

// slowestLink, in bytes a second, gives a large request more time than the timeout.
const slowestLink = 256 << 10

var errReleased = fmt.Errorf("%w: the connection to PostgreSQL was lost", fault.ErrUnavailable)

// Run runs some calls in one round trip. After an error the connection is closed,
// which ends its transaction.
func (c *Conn) Run(ctx context.Context, calls ...Call) error {
	if c.pooled == nil {
		return errReleased
	}
	c.session.warned = false
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	pipeline := c.pooled.Conn().PgConn().StartPipeline(watched)
	size, fresh := c.send(pipeline, calls)
	silence := time.AfterFunc(c.pool.timeout+time.Duration(size/slowestLink)*time.Second, cancel)
	defer silence.Stop()

	err := pipeline.Sync()
	for i := 0; err == nil && i < len(calls); i++ {
		if fresh[i] {
			_, err = pipeline.GetResults()
		}
		if err == nil {
			err = receive(pipeline, calls[i], func() { silence.Reset(c.pool.timeout) })
		}
	}
	closeErr := pipeline.Close()
	if err == nil {
		err = closeErr
	}
	if err != nil {
		c.destroy()
		return classify(ctx, err)
	}
	return nil
}

var binaryFormat = []int16{pgtype.BinaryFormatCode}

// send returns the size of the arguments, and which calls it had to prepare.
func (c *Conn) send(pipeline *pgconn.Pipeline, calls []Call) (size int, fresh []bool) {
	fresh = make([]bool, len(calls))
	for i, call := range calls {
		values, types := encode(c.pooled.Conn().TypeMap(), call.Args)
		for _, value := range values {
			size += len(value)
		}
		if !c.session.direct {
			pipeline.SendQueryParams(c.pool.qualify(call.SQL), values, types, binaryFormat, binaryFormat)
			continue
		}
		name := c.session.prepared[call.SQL]
		if name == "" {
			name = "axialdb" + strconv.Itoa(len(c.session.prepared))
			c.session.prepared[call.SQL] = name
			pipeline.SendPrepare(name, c.pool.qualify(call.SQL), types)
			fresh[i] = true
		}
		pipeline.SendQueryPrepared(name, values, binaryFormat, binaryFormat)
	}
	return size, fresh
}

func (p *Pool) qualify(sql string) string { return strings.ReplaceAll(sql, "@", p.schema+".") }

// largeRow is the size of a row that shows a slow answer to be making progress.
const largeRow = 64 << 10

func receive(pipeline *pgconn.Pipeline, call Call, progress func()) error {
	result, err := pipeline.GetResults()
	if err != nil {
		return err
	}
	rows, ok := result.(*pgconn.ResultReader)
	if !ok {
		return fmt.Errorf("the server answered a statement with %T", result)
	}
	for rows.NextRow() {
		row := rows.Values()
		if len(row) > 0 && len(row[len(row)-1]) >= largeRow {
			progress()
		}
		if call.Row != nil {
			call.Row(row)
		}
	}
	_, err = rows.Close()
	return err
}

func encode(types *pgtype.Map, args []any) (values [][]byte, oids []uint32) {
	for _, arg := range args {
		oid := typeOf(arg)
		value, isBytes := arg.([]byte)
		if !isBytes {
			var err error
			value, err = types.Encode(oid, pgtype.BinaryFormatCode, arg, make([]byte, 0, sizeOf(arg)))
			if err != nil {
				panic(err) // only for a number that no store reaches
			}
		}
		values = append(values, value)
		oids = append(oids, oid)
	}
	return values, oids
}

// sizeOf is enough for the encoding of a number, or of an array of byte strings.
func sizeOf(arg any) int {
	const arrayHeader, elementHeader = 20, 4
	size := arrayHeader
	elements, _ := arg.([][]byte)
	for _, element := range elements {
		size += elementHeader + len(element)
	}
	return size
}

func typeOf(arg any) uint32 {
	switch arg.(type) {
	case bool:
		return pgtype.BoolOID
	case int, int64, uint64:
		return pgtype.Int8OID
	case []int64:
		return pgtype.Int8ArrayOID
	case string:
		return pgtype.TextOID
	case []string:
		return pgtype.TextArrayOID
	case []byte:
		return pgtype.ByteaOID
	case [][]byte:
		return pgtype.ByteaArrayOID
	case time.Duration:
		return pgtype.IntervalOID
	}
	panic(fmt.Sprintf("wire: an argument of type %T", arg))
}

// destroy closes the socket at once, as pgx would wait for a silent server.
func (c *Conn) destroy() {
	conn := c.pooled.Hijack()
	c.pooled = nil
	_ = conn.PgConn().Conn().Close()
}

// Release gives the connection back, and rolls back a transaction that is open.
func (c *Conn) Release() {
	const idle = 'I'
	if c.pooled != nil && c.pooled.Conn().PgConn().TxStatus() != idle {
		ctx, cancel := context.WithTimeout(context.Background(), closeWait)
		defer cancel()
		_ = c.Run(ctx, SQL("ROLLBACK")) // if it fails, the connection is closed
	}
	if c.pooled != nil {
		c.pooled.Release()
		c.pooled = nil
	}
}

// Vacuum lets the server use the space of deleted rows again. It may take any time,
// and cannot be part of a transaction.
func (p *Pool) Vacuum(ctx context.Context, tables ...string) error {
	return p.Retry(ctx, func() error {
		conn, err := p.Acquire(ctx)
		if err != nil {
			return err
		}
		defer conn.Release()
		sql := p.qualify("VACUUM (INDEX_CLEANUP ON) @" + strings.Join(tables, ", @"))
		if err := conn.pooled.Conn().PgConn().Exec(ctx, sql).Close(); err != nil {
			return classify(ctx, err)
		}
		return nil
	})
}
