// Package load writes many things to a store at speed. It prepares them on every
// core, within a budget of memory, while it commits those that are ready in groups.
package load

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// A Job is one thing to write.
type Job struct {
	Key string

	// Prepare does the slow part. Before it takes memory that lasts until the commit,
	// it calls hold with the number of bytes. It may call hold again with fewer.
	Prepare func(ctx context.Context, hold func(bytes int64) error) (write func(*txn.Txn) error, err error)
}

// Options are db.Loading.
type Options struct {
	Memory int64
	Done   func(key string, err error) error
}

// A group is committed when it reaches any of these. Each commit costs two syncs.
const (
	groupJobs   = 256
	groupMemory = 32 << 20
	groupDelay  = 250 * time.Millisecond
)

const defaultMemory = 8 * groupMemory

// A prepared job holds part of the budget until it is done.
type prepared struct {
	key   string
	write func(*txn.Txn) error
	err   error
	held  int64
}

type loader struct {
	Options
	set    *derived.Set
	budget *semaphore.Weighted

	// Once a job does not fit on the disk, none as large is tried.
	unfitted atomic.Pointer[prepared]

	panicked atomic.Pointer[any]
	stop     context.CancelFunc
}

// Run does all the jobs, unless the store fails or Done returns an error. A panic in
// a job or in Done is raised again in the caller.
func Run(ctx context.Context, set *derived.Set, jobs iter.Seq[Job], options Options) error {
	options.Memory = cmp.Or(options.Memory, defaultMemory)
	if options.Done == nil {
		options.Done = fault.OfKey
	}
	l := &loader{Options: options, set: set, budget: semaphore.NewWeighted(options.Memory)}
	waiting := make(chan Job, runtime.GOMAXPROCS(0))
	ready := make(chan *prepared, 4*groupJobs) // so that no core idles during a slow commit
	running, stop := context.WithCancel(ctx)
	defer stop()
	l.stop = stop
	stages, stagesCtx := errgroup.WithContext(running)
	stages.Go(func() error {
		defer close(ready)
		l.prepareAll(stagesCtx, waiting, ready)
		return nil
	})
	stages.Go(func() error {
		defer l.catch()
		return l.commitAll(stagesCtx, ready)
	})
	feed(stagesCtx, jobs, waiting)
	err := stages.Wait()
	if cause := l.panicked.Load(); cause != nil {
		panic(*cause)
	}
	return cmp.Or(err, ctx.Err())
}

// catch is to be deferred wherever the caller's code runs on another goroutine.
func (l *loader) catch() {
	if cause := recover(); cause != nil {
		l.panicked.CompareAndSwap(nil, &cause)
		l.stop()
	}
}

func feed(ctx context.Context, jobs iter.Seq[Job], waiting chan<- Job) {
	defer close(waiting)
	for job := range jobs {
		if !send(ctx, waiting, job) {
			return
		}
	}
}

func send[T any](ctx context.Context, c chan<- T, v T) bool {
	select {
	case c <- v:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (l *loader) prepareAll(ctx context.Context, waiting <-chan Job, ready chan<- *prepared) {
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			defer l.catch()
			for job := range waiting {
				if !send(ctx, ready, l.prepare(ctx, job)) {
					return
				}
			}
		})
	}
	workers.Wait()
}

func (l *loader) prepare(ctx context.Context, job Job) *prepared {
	p := &prepared{key: job.Key}
	p.write, p.err = job.Prepare(ctx, func(bytes int64) error {
		if unfitted := l.unfitted.Load(); unfitted != nil && bytes >= unfitted.held {
			return unfitted.err
		}
		bytes = min(bytes, l.Memory)
		if bytes <= p.held {
			l.budget.Release(p.held - bytes)
		} else if err := l.budget.Acquire(ctx, bytes-p.held); err != nil {
			return err
		}
		p.held = bytes
		return nil
	})
	return p
}

func (l *loader) commitAll(ctx context.Context, ready <-chan *prepared) error {
	for first := range ready {
		group := gather(first, ready, min(groupMemory, l.Memory/4))
		sound := slices.DeleteFunc(slices.Clone(group), func(p *prepared) bool { return p.err != nil })
		if err := l.commit(ctx, sound); err != nil {
			return err
		}
		for _, p := range group {
			l.budget.Release(p.held)
			if p.err != nil && ctx.Err() != nil {
				continue // it was cut short
			}
			if err := l.Done(p.key, p.err); err != nil {
				return err
			}
		}
	}
	return nil
}

func gather(first *prepared, ready <-chan *prepared, memory int64) []*prepared {
	group := []*prepared{first}
	timeout := time.After(groupDelay)
	for memory -= first.held; memory > 0 && len(group) < groupJobs; {
		select {
		case p, more := <-ready:
			if !more {
				return group
			}
			group = append(group, p)
			memory -= p.held
		case <-timeout:
			return group
		}
	}
	return group
}

// refusals are the errors that may be the fault of one job.
var refusals = []error{
	fault.ErrDiskFull, fault.ErrTxnTooLarge, fault.ErrInvalidKey,
	fault.ErrInvalidArgument, fault.ErrInvalidVector, fault.ErrUnknownFeature,
}

// commit halves a group that is refused, until it has found the jobs at fault.
func (l *loader) commit(ctx context.Context, group []*prepared) error {
	err := txn.Update(ctx, l.set, func(tx *txn.Txn) error {
		for _, p := range group {
			if err := p.write(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if !fault.Is(err, refusals...) || len(group) == 0 {
		return err
	}
	if half := len(group) / 2; half > 0 {
		if err := l.commit(ctx, group[:half]); err != nil {
			return err
		}
		return l.commit(ctx, group[half:])
	}
	group[0].err = err
	if errors.Is(err, fault.ErrDiskFull) {
		l.unfitted.Store(&prepared{err: err, held: group[0].held})
	}
	return nil
}
