// Package commit orders transactions, writes them to an engine, and publishes the
// snapshots that readers use.
package commit

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A Pipeline takes transactions from many goroutines to one engine.
//
// # Invariants
//
//  1. Transactions are serializable. A writer commits only if no commit since its
//     snapshot has changed what it read, so it would do the same if it ran now.
//  2. A snapshot is published only once its commit is durable, and before any of
//     that commit's writers is told so.
//  3. A snapshot never changes, and refers to no later one. Readers take no lock
//     that is held for more than a moment.
//  4. The engine holds every snapshot that is pinned.
//
// # Outline
//
// A writer pins the current snapshot and runs on it (update.go). It validates its
// reads against the commits queued since, in its own goroutine; takes the queue's
// turn; validates against the few that came meanwhile; and joins the queue.
//
// One goroutine, the committer, takes the engine's turn and writes everything in
// the queue as one batch (committer.go). It has each follower derive its next
// version (follower.go), publishes the snapshot (snapshot.go) and wakes the
// writers. While it syncs, the next group gathers, so many writers share a sync.
//
// Maintenance commits through the same turn, but changes no image and so conflicts
// with nothing (maintain.go). shared.go says what other processes add to this.
//
// # The design that lost
//
// Badger's own conflict detection covers only keys that were read, so two writers
// that each search and then insert would both commit. A lock around every writer
// would be right, but would let one slow closure stop all others.
type Pipeline struct {
	Config
	Counters Counters

	// UsesLocal says that each image that is put gets a record of its local features.
	UsesLocal atomic.Bool
	Magic     frame.Magic // tells this store from others

	// Shared is the engine if other processes commit to it too, and else nil.
	Shared    engine.Shared
	adoptLock *semaphore.Weighted // one snapshot of their commits is made at a time
	reserved  atomic.Pointer[reservation]
	led       bool // this process had the lease of the chores when Drain began

	records   *records.Store
	followers []Follower
	loadLocks []*semaphore.Weighted // one load at a time, by follower
	queue     queue

	stateLock sync.Mutex  // guards the next three, and each snapshot's users and versions
	snapshots []*Snapshot // those in use, oldest first, and last the current one
	published *queued     // the last that the current snapshot includes
	closed    bool

	calls      sync.WaitGroup  // in progress, which Drain waits for
	closing    context.Context // ends when Drain begins
	beginClose context.CancelFunc
	draining   context.Context // ends when the last call has
	endDrain   context.CancelFunc
	background sync.WaitGroup
	afterGroup []chan struct{} // wake the chores
}

// Config is what a Pipeline is opened with. Only the engine is required.
type Config struct {
	Engine   engine.Engine
	Features content.Features
	Workshop *content.Workshop
	ReadOnly bool
	Log      *slog.Logger
}

// Open reads the head. Call Start before anything else.
func Open(ctx context.Context, config Config) (*Pipeline, error) {
	config.Workshop = cmp.Or(config.Workshop, content.NewWorkshop(raster.Limits{}, 0))
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Features == nil {
		config.Features = content.Builtin()
	}
	store, point, head, err := records.Open(ctx, config.Engine)
	if err != nil {
		return nil, err
	}
	format := codec.Format
	if head.Stamp == 0 {
		format = 1
	}
	head, err = records.Stamped(head)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{Config: config, Magic: config.Engine.Traits().Magic, records: store, published: newQueued()}
	close(p.published.done)
	p.Shared, _ = config.Engine.(engine.Shared)
	p.adoptLock = semaphore.NewWeighted(1)
	first := p.newSnapshot(point, head)
	first.Format = format
	first.Basis, err = first.Reader(ctx).BasisOrFixed(head.Basis)
	if err != nil {
		return nil, err
	}
	p.snapshots = []*Snapshot{first}
	p.queue = queue{turn: semaphore.NewWeighted(1), last: p.published, wake: make(chan struct{}, 1)}
	p.closing, p.beginClose = context.WithCancel(context.Background())
	p.draining, p.endDrain = context.WithCancel(context.Background())
	return p, nil
}

// Start gives the pipeline its followers, and starts the committer and the chores.
func (p *Pipeline) Start(followers []Follower, chores []Chore) {
	p.followers = followers
	for range followers {
		p.loadLocks = append(p.loadLocks, semaphore.NewWeighted(1))
	}
	p.snapshots[0].versions = make([]Version, len(followers))
	p.startChores(chores)
	if p.Shared != nil {
		p.background.Go(p.poll)
	}
	if p.Writable() != nil {
		return
	}
	first := p.published
	p.background.Go(func() { p.commitLoop(first) })
}

// Drain refuses new calls, cancels maintenance, and waits for the calls in
// progress. Afterwards the caller alone may still maintain the store.
func (p *Pipeline) Drain() {
	p.stateLock.Lock()
	p.closed = true
	p.stateLock.Unlock()
	p.beginClose()
	p.calls.Wait()
	p.endDrain()
	close(p.queue.wake)
	p.background.Wait()
}

// enter admits a call, which must end with p.calls.Done.
func (p *Pipeline) enter(ctx context.Context) error {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	if p.closed {
		return fault.ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p.calls.Add(1)
	return nil
}

// Usable is for a call that does not touch the store.
func (p *Pipeline) Usable() error {
	if p.draining.Err() != nil {
		return fault.ErrClosed
	}
	return nil
}

// Writable says why commits are refused, if they are.
func (p *Pipeline) Writable() error {
	if p.ReadOnly {
		return fmt.Errorf("%w: the store was opened with Options.ReadOnly", fault.ErrReadOnly)
	}
	return p.Engine.Unwritable()
}

// Prepare does a Put's work on an image ahead of its transaction.
func (p *Pipeline) Prepare(ctx context.Context, img *content.Image) error {
	if p.UsesLocal.Load() {
		if err := p.Workshop.AddLocal(ctx, img); err != nil {
			return err
		}
	}
	img.Packed()
	img.VectorIn(p.Current().Basis)
	return p.Features.Complete(new(codec.Features), img.Picture)
}

// Check looks for damage in the engine's structures and the catalogue's.
func (p *Pipeline) Check(ctx context.Context) error {
	return cmp.Or(p.Engine.Check(ctx), p.records.Damage())
}

// Counters count what a store has done since it was opened: see db.Counters.
type Counters struct {
	Commits, Syncs, Conflicts, Puts, Removals atomic.Int64
	Searches, Candidates, Matches             atomic.Int64
}

// WakeChores has them run soon, as they do after a commit.
func (p *Pipeline) WakeChores() {
	for _, wake := range p.afterGroup {
		signal(wake)
	}
}

// signal wakes the goroutine that receives from c, now or when it next asks.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Wait receives from c, unless ctx ends first.
func Wait[T any](ctx context.Context, c <-chan T) error {
	select {
	case <-c:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
