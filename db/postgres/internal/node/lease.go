package node

import (
	"context"
	"time"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// The waits for a lease that another node has double from the first to the longest.
const (
	firstWait   = 10 * time.Millisecond
	longestWait = time.Second
)

type sessionKey struct{}

// Lease is engine.Engine.Lease.
func (n *Node) Lease(ctx context.Context, task engine.Task) (context.Context, func(), error) {
	_, releaseLocal, err := n.local.Lease(ctx, task)
	if err != nil {
		return nil, nil, err
	}
	s, err := n.await(ctx, task)
	release := func() {
		go func() { // so that no caller waits for a server that is down
			defer releaseLocal()
			if s != nil {
				n.release(s, task)
			}
		}()
	}
	if err != nil {
		release() // only the answer may have been lost
		return nil, nil, err
	}
	leased, cancel := context.WithCancelCause(context.WithValue(ctx, sessionKey{}, s))
	stop := context.AfterFunc(s.ctx, func() { cancel(ErrLost) })
	return leased, func() {
		stop()
		cancel(nil)
		release()
	}, nil
}

// await also returns the last session that it tried with an error.
func (n *Node) await(ctx context.Context, task engine.Task) (tried *Session, err error) {
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		var taken bool
		err := n.pool.Retry(ctx, func() error {
			s, err := n.Session(ctx)
			if err != nil {
				return err
			}
			tried = s
			taken, err = n.take(ctx, s, task)
			return err
		})
		if err != nil || taken {
			return tried, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return tried, ctx.Err()
		}
	}
}

func (n *Node) take(ctx context.Context, s *Session, task engine.Task) (taken bool, err error) {
	err = n.pool.Transact(ctx, wire.Hasty,
		DeleteExpired,
		wire.SQL(`INSERT INTO @leases (task, node) VALUES ($1, $2) ON CONFLICT DO NOTHING`, string(task), s.ID),
		wire.SQL(`SELECT node = $2 FROM @leases WHERE task = $1`, string(task), s.ID).Each(func(r wire.Row) { taken = r.Bool(0) }))
	if wire.Code(err) == wire.ForeignKeyViolation {
		s.end()
		return false, ErrLost
	}
	return taken, err
}

func (n *Node) release(s *Session, task engine.Task) {
	err := n.pool.Do(s.ctx, wire.Hasty, wire.SQL(`DELETE FROM @leases WHERE task = $1 AND node = $2`, string(task), s.ID))
	if err != nil {
		s.end() // which releases it too
	}
}

// Fence returns the calls that check, within a turn, that the work of a context
// still has its lease. A node that was frozen may wake before its timer fires.
func Fence(ctx context.Context, lost *bool) []wire.Call {
	s, leased := ctx.Value(sessionKey{}).(*Session)
	if !leased {
		return nil
	}
	check := wire.SQL(`SELECT NOT EXISTS (SELECT FROM @nodes WHERE id = $1)`, s.ID)
	return []wire.Call{check.Each(func(r wire.Row) {
		*lost = r.Bool(0)
		if *lost {
			s.end()
		}
	})}
}
