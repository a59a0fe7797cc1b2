package engine

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Task is long work of which only one runs at a time.
type Task string

// The tasks.
const (
	Chores     Task = "chores" // the right to start the others in the background
	Reclaiming Task = "reclaiming"
	Training   Task = "training"
	Upkeep     Task = "upkeep"
)

// LocalLeases implement Engine.Lease within one process. The zero value is ready.
type LocalLeases struct{ byTask sync.Map }

// Lease implements Engine.
func (l *LocalLeases) Lease(ctx context.Context, task Task) (context.Context, func(), error) {
	found, _ := l.byTask.LoadOrStore(task, semaphore.NewWeighted(1))
	lease := found.(*semaphore.Weighted)
	if err := lease.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	return ctx, func() { lease.Release(1) }, nil
}
