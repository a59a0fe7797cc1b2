package badger

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/badger/collect"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/badger/serve"
	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// An Engine is an open folder.
type Engine struct {
	engine.LocalLeases

	// These do not change once it is open.
	dir        folder.Dir
	log        *slog.Logger
	magic      frame.Magic
	folderLock *flock.Flock
	writable   bool
	rescued    bool
	damage     error // why it was rescued, unless that was asked for

	sources serve.Switch
	disk    room.Disk
	waste   collect.Waste
	janitor janitor
	refusal atomic.Pointer[error] // why commits are refused
	latest  atomic.Uint64         // the last commit
	oldest  atomic.Uint64         // no snapshot before this commit is in use
	tables  atomic.Pointer[levels.List]

	closeOnce  sync.Once
	closing    context.Context
	beginClose context.CancelFunc

	reclaimLock *semaphore.Weighted // held while Reclaim works, even after it has returned
	tablesLock  *semaphore.Weighted // keeps the listed tables from being merged away

	turn      *semaphore.Weighted // guards the fields below, and the reserve
	head      codec.Head
	format    uint32       // the marker's
	state     folder.State // of a writer's folder
	session   *session     // nil while Badger is not running
	stopping  *session     // one whose Close has not returned
	unsettled bool         // the files are as a crash leaves them
}

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits {
	withRoom := func(size int64, write func() error) error {
		return e.writeBesideCommits(e.closing, func() room.Amount { return e.disk.ToGrow(0, size) }, write)
	}
	return engine.Traits{
		Magic:       e.magic,
		Rescued:     e.rescued,
		Checkpoints: &checkpoint.Folder{Dir: string(e.dir), Magic: e.magic, WithRoom: withRoom},
	}
}

// Latest implements engine.Engine.
func (e *Engine) Latest(context.Context) (engine.Point, error) {
	return engine.Point{Commit: e.latest.Load()}, nil
}

// Get implements engine.Engine.
func (e *Engine) Get(ctx context.Context, at engine.Point, names [][]byte, use func(i int, value []byte)) error {
	return e.sources.Read(ctx, func(s serve.Source) error { return s.Get(at.Commit, names, use) })
}

// Scan implements engine.Engine.
func (e *Engine) Scan(ctx context.Context, at engine.Point, prefix, from []byte, limit int, use func(name, value []byte)) error {
	return e.sources.Read(ctx, func(s serve.Source) error { return s.Scan(at.Commit, prefix, from, limit, use) })
}

// Hold implements engine.Engine.
func (e *Engine) Hold(oldest uint64) {
	for held := e.oldest.Load(); held < oldest; held = e.oldest.Load() {
		e.oldest.CompareAndSwap(held, oldest)
	}
}

// Check implements engine.Engine. It reads every block of every table.
func (e *Engine) Check(ctx context.Context) error {
	if e.rescued {
		return e.damage
	}
	if err := e.tablesLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.tablesLock.Release(1)
	for _, t := range *e.tables.Load() {
		err := e.dir.Read(t.File, func(data []byte) error { return checkTable(ctx, t.Name, data, everyBlock) })
		if err != nil {
			return e.refuseIfDamaged(err)
		}
	}
	return nil
}

// Size implements engine.Engine. It leaves out what Badger has allocated in advance.
func (e *Engine) Size(context.Context) (int64, error) {
	checkpoints, err := e.dir.Matching(checkpoint.Pattern)
	return checkpoints.Size() + e.disk.Tables.Load() + e.disk.Unflushed.Load() + e.disk.Logs.Load(), err
}

// Unwritable implements engine.Engine.
func (e *Engine) Unwritable() error {
	if refusal := e.refusal.Load(); refusal != nil {
		return *refusal
	}
	return nil
}

// refuseIfDamaged returns err. If that is damage, it refuses further commits.
func (e *Engine) refuseIfDamaged(err error) error {
	if errors.Is(err, fault.ErrCorrupt) {
		refusal := fmt.Errorf("%w; it can be read but not changed, so salvage it into a new store", err)
		e.refusal.Store(&refusal)
	}
	return err
}

// fail refuses further commits, as Badger may hold in memory one that is not on disk.
func (e *Engine) fail(cause error) error {
	refusal := fmt.Errorf("%w: %w; close the store and open it again", fault.ErrWriteFailed, fault.FullDisk(cause))
	e.refusal.CompareAndSwap(nil, &refusal)
	e.log.Error("a write failed, and others are refused until the store is opened again", "error", cause)
	return e.Unwritable()
}
