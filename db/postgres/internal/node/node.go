// Package node is one process's presence in a shared store. It keeps a row in the
// table of nodes alive, which holds back trimming, and on which its leases and its
// unfinished uploads depend. Only the database's clock decides that a row has expired.
package node

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// A Node has one session at a time, and starts another when that is lost.
type Node struct {
	pool    *wire.Pool
	timeout time.Duration // for which a row lasts without renewal
	local   engine.LocalLeases

	oldest   atomic.Uint64
	joinLock *semaphore.Weighted // guards changes of session
	session  atomic.Pointer[Session]

	life      context.Context
	leave     context.CancelFunc
	heartbeat sync.WaitGroup
}

// A Session is the life of one row.
type Session struct {
	ID string

	ctx    context.Context
	end    context.CancelFunc
	expiry *time.Timer // ends it no later than the database does
}

// ErrLost says that a session has ended under some work.
var ErrLost = fmt.Errorf("%w: this node lost touch with the database, and with that its lease", fault.ErrUnavailable)

// New returns a node that has not joined.
func New(pool *wire.Pool, timeout time.Duration) *Node {
	n := &Node{pool: pool, timeout: timeout, joinLock: semaphore.NewWeighted(1)}
	n.life, n.leave = context.WithCancel(context.Background())
	return n
}

// Join makes the node's row, and keeps one until Leave.
func (n *Node) Join(ctx context.Context) error {
	if _, err := n.Session(ctx); err != nil {
		return err
	}
	n.heartbeat.Go(n.beat)
	return nil
}

// Hold is engine.Engine.Hold. The database learns of it a moment later.
func (n *Node) Hold(oldest uint64) { n.oldest.Store(oldest) }

// Session returns one that has not ended.
func (n *Node) Session(ctx context.Context) (*Session, error) {
	if s := n.session.Load(); s != nil && s.ctx.Err() == nil {
		return s, nil
	}
	if err := n.joinLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer n.joinLock.Release(1)
	var calls []wire.Call
	if last := n.session.Load(); last != nil && last.ctx.Err() == nil {
		return last, nil
	} else if last != nil {
		calls = append(calls, deleteRow(last))
	}
	s := &Session{ID: rand.Text()}
	s.ctx, s.end = context.WithCancel(n.life)
	s.expiry = time.AfterFunc(n.timeout, s.end)
	calls = append(calls, wire.SQL(`INSERT INTO @nodes (id, oldest, expires) VALUES ($1, $2, now() + $3)`, s.ID, n.oldest.Load(), n.timeout))
	if err := n.pool.Transact(ctx, wire.Hasty, calls...); err != nil {
		s.end()
		return nil, err
	}
	n.session.Store(s)
	return s, nil
}

func deleteRow(s *Session) wire.Call { return wire.SQL(`DELETE FROM @nodes WHERE id = $1`, s.ID) }

// DeleteExpired ends the sessions, and so the leases, of the nodes that are silent.
var DeleteExpired = wire.SQL(`DELETE FROM @nodes WHERE expires < now()`)

// EndSession gives up all that the node holds.
func (n *Node) EndSession() {
	if s := n.session.Load(); s != nil {
		s.end()
	}
}

const (
	// holdDelay is how soon the database learns that the oldest snapshot has moved on.
	holdDelay = 100 * time.Millisecond

	// renewals is how many times a row is renewed within the time that it lasts.
	renewals = 6
)

func (n *Node) beat() {
	ticker := time.NewTicker(holdDelay)
	defer ticker.Stop()
	var told uint64
	var renewed time.Time
	for {
		select {
		case <-n.life.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		oldest := n.oldest.Load()
		if oldest == told && now.Sub(renewed) < n.timeout/renewals {
			continue
		}
		if n.renew(now, oldest) {
			told = oldest
			renewed = now
		}
	}
}

func (n *Node) renew(now time.Time, oldest uint64) (renewed bool) {
	ctx, cancel := context.WithTimeout(n.life, n.timeout/2) // leaves time to try another connection
	defer cancel()
	s, err := n.Session(ctx)
	if err != nil {
		return false
	}
	update := wire.SQL(`UPDATE @nodes SET oldest = $2, expires = now() + $3 WHERE id = $1 RETURNING true`, s.ID, oldest, n.timeout)
	if err := n.pool.Transact(ctx, wire.Hasty, update.Each(func(wire.Row) { renewed = true })); err != nil {
		return false
	}
	if renewed {
		s.expiry.Reset(n.timeout - time.Since(now))
	} else {
		s.end()
	}
	return renewed
}

// lastWords bounds a write that the expiry of a row would make needless.
const lastWords = 2 * time.Second

// Leave deletes the node's row if it can.
func (n *Node) Leave() {
	n.leave()
	n.heartbeat.Wait()
	if s := n.session.Load(); s != nil {
		s.expiry.Stop()
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		_ = n.pool.Do(ctx, wire.Hasty, deleteRow(s))
	}
}
