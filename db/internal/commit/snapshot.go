package commit

import (
	"context"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
)

// A Snapshot is the store as of one commit. It refers to no later one, so a long
// reader holds back only what it can see.
type Snapshot struct {
	Head   codec.Head
	Basis  *content.Basis // the head's
	Format int            // of the files

	pipeline *Pipeline
	point    engine.Point
	gone     chan struct{} // closed when it is neither current nor in use
	users    int
	versions []Version // by follower
}

func (p *Pipeline) newSnapshot(point engine.Point, head codec.Head) *Snapshot {
	return &Snapshot{Head: head, Format: codec.Format, pipeline: p, point: point, gone: make(chan struct{})}
}

// Reader reads the snapshot's records, while it is pinned.
func (s *Snapshot) Reader(ctx context.Context) content.Reader {
	return content.Reader{Reader: s.pipeline.records.At(ctx, s.point), Workshop: s.pipeline.Workshop}
}

// Traits are the engine's.
func (s *Snapshot) Traits() engine.Traits { return s.pipeline.Engine.Traits() }

// View runs read on the current snapshot.
func (p *Pipeline) View(ctx context.Context, read func(*Snapshot) error) error {
	if err := p.enter(ctx); err != nil {
		return err
	}
	defer p.calls.Done()
	if err := p.Refresh(ctx); err != nil {
		return err
	}
	return p.WithSnapshot(read)
}

// WithSnapshot is View for a caller that has been admitted already.
func (p *Pipeline) WithSnapshot(read func(*Snapshot) error) error {
	s, _ := p.pin()
	defer p.unpin(s)
	return read(s)
}

// Current returns the current snapshot, not pinned.
func (p *Pipeline) Current() *Snapshot {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	return p.current()
}

// Oldest returns the oldest snapshot in use on the current timeline, not pinned.
func (p *Pipeline) Oldest() *Snapshot {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	return p.oldestBeside(p.current())
}

// oldestBeside returns the oldest snapshot of one's timeline. It needs stateLock.
func (p *Pipeline) oldestBeside(s *Snapshot) *Snapshot {
	return p.snapshots[slices.IndexFunc(p.snapshots, func(other *Snapshot) bool { return other.point.Timeline == s.point.Timeline })]
}

// current needs stateLock.
func (p *Pipeline) current() *Snapshot { return p.snapshots[len(p.snapshots)-1] }

// pin returns the current snapshot, to be unpinned, and the last of the queue
// that it includes.
func (p *Pipeline) pin() (*Snapshot, *queued) {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	p.current().users++
	return p.current(), p.published
}

func (p *Pipeline) unpin(s *Snapshot) {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	s.users--
	p.dropIfUnused(s)
}

// dropIfUnused needs stateLock.
func (p *Pipeline) dropIfUnused(s *Snapshot) {
	if s.users > 0 || s == p.current() {
		return
	}
	p.snapshots = slices.DeleteFunc(p.snapshots, func(other *Snapshot) bool { return other == s })
	p.Engine.Hold(p.oldestBeside(p.current()).Head.Commit)
	close(s.gone)
}

// publish makes the commit that follows a snapshot the current one. If it holds
// any transactions, last is the last of them. The caller has the engine's turn.
func (p *Pipeline) publish(edit *Edit, last *queued) {
	point := edit.Before.point
	point.Commit = edit.Head.Commit
	next := p.newSnapshot(point, edit.Head)
	next.Basis = edit.Basis
	p.install(next, p.applyAll(edit), last) // the followers step without the lock, so that no reader waits
}

// install makes a snapshot the current one. On a shared engine, another goroutine may
// have been first to learn of its commit.
func (p *Pipeline) install(next *Snapshot, applied []application, last *queued) {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	if last != nil {
		p.published = last
	}
	previous := p.current()
	if previous.reaches(next.point) {
		return
	}
	next.versions = slices.Clone(previous.versions)
	for i, a := range applied {
		if a.from == previous.versions[i] { // or else a load has ended meanwhile
			next.versions[i] = a.to
		}
	}
	if next.point.Timeline != previous.point.Timeline {
		clear(next.versions)
	}
	p.snapshots = append(p.snapshots, next)
	p.Engine.Hold(p.oldestBeside(next).Head.Commit)
	p.dropIfUnused(previous)
}
