package commit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Chore is maintenance that runs in the background, after Open and after commits.
type Chore struct {
	// Task is empty for one that only concerns this process. It takes no lease, and
	// runs in every process that shares a store.
	Task engine.Task

	// Due, if not nil, says whether there is anything to do. It must be quick.
	Due func(head codec.Head) bool

	// Delay lets many commits share one round, and a short run end first.
	Delay time.Duration

	Work func(context.Context) error

	wake chan struct{}
}

func (p *Pipeline) startChores(chores []Chore) {
	var leased []Chore
	for _, chore := range chores {
		chore.wake = make(chan struct{}, 1)
		p.afterGroup = append(p.afterGroup, chore.wake)
		if chore.Task == "" {
			p.background.Go(func() { p.repeat(p.closing, chore) })
		} else {
			leased = append(leased, chore)
		}
	}
	if p.Writable() == nil {
		p.background.Go(func() { p.lead(leased) })
	}
}

// lead runs the chores for as long as this process has their lease. Processes with
// other custom features have another, as only they can count and compute those.
func (p *Pipeline) lead(chores []Chore) {
	task := engine.Task(fmt.Sprintf("%s %x", engine.Chores, p.Features.Fingerprint()))
	for p.closing.Err() == nil {
		leased, release, err := p.Engine.Lease(p.closing, task)
		if err != nil {
			_ = Wait(p.closing, time.After(p.retryDelay())) // the loop sees why it ended
			continue
		}
		var running sync.WaitGroup
		for _, chore := range chores {
			running.Go(func() { p.repeat(leased, chore) })
		}
		running.Wait()
		p.led = p.closing.Err() != nil
		release()
	}
}

// retryDelay is how long a chore that failed waits.
func (p *Pipeline) retryDelay() time.Duration {
	if p.Shared != nil { // whose failures pass
		return p.Shared.Timeout() / 2
	}
	return time.Minute
}

func (p *Pipeline) repeat(ctx context.Context, chore Chore) {
	for ctx.Err() == nil {
		err := p.runChore(ctx, chore)
		if err == nil || ctx.Err() != nil || errors.Is(err, fault.ErrClosed) {
			_ = Wait(ctx, chore.wake) // the loop sees why it ended
			continue
		}
		p.Log.Warn("background work failed", "task", chore.Task, "error", err)
		_ = Wait(ctx, time.After(p.retryDelay()))
	}
}

func (p *Pipeline) runChore(ctx context.Context, chore Chore) error {
	if chore.Due != nil && !chore.Due(p.Current().Head) {
		return nil
	}
	if err := Wait(ctx, time.After(chore.Delay)); err != nil {
		return err
	}
	if chore.Task == "" {
		return chore.Work(ctx)
	}
	return p.Maintain(ctx, chore.Task, chore.Work)
}

// closeWait bounds each last chore on a shared engine, where another process can take it up.
const closeWait = 2 * time.Second

// LastChore runs a chore once more after Drain. On a shared engine it does so only if
// this process was running the chore, and gives up soon.
func (p *Pipeline) LastChore(task engine.Task, work func(context.Context) error) error {
	if task != "" && p.Writable() != nil {
		return nil
	}
	if p.Shared == nil {
		return work(context.Background())
	}
	if task != "" && !p.led {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	var err error
	if task == "" {
		err = work(ctx)
	} else {
		err = p.underLease(ctx, task, work)
	}
	if ctx.Err() != nil {
		p.led = false // so that a server that is down costs one wait
		return nil
	}
	return fault.Ignore(err, fault.ErrUnavailable, fault.ErrExpired, fault.ErrCommitUnknown)
}
