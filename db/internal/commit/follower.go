package commit

import (
	"context"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/content"
)

// A Follower is something that is derived from all of a store's images and follows
// its commits, such as an index. Each snapshot holds a version of each follower.
// None is loaded until it is asked for, so a process pays only for what it uses.
type Follower interface {
	// Name tells the followers apart. Two values with one name are ways to ask for
	// the same follower.
	Name() string

	// Suits reports whether a version's value holds all that is being asked for.
	Suits(value any) bool

	// Load returns the value for a snapshot. It may start from base, which is of
	// that snapshot or an earlier one, or has no value. A value is a pointer to
	// something that never changes.
	Load(ctx context.Context, base Version, s *Snapshot) (any, error)

	// Apply returns the value after a commit. If it returns nil, the version stays
	// behind until it is next asked for.
	Apply(value any, edit *Edit) any

	// Checkpoint stores what makes a later Load quick. It returns the commit after
	// which such a Load needs the journal.
	Checkpoint(ctx context.Context, s *Snapshot, urgency Urgency) (needs uint64, err error)

	// Verify compares what is stored or loaded with the records of a snapshot, which
	// are known to be sound.
	Verify(ctx context.Context, s *Snapshot) error
}

// An Urgency says how far a checkpoint may fall behind.
type Urgency int

// The urgencies.
const (
	WhileOpen Urgency = iota // keep its cost in proportion to the changes
	AtClose                  // the next thing to happen is an Open
	Erasing                  // keep nothing of an image that is gone
	Afresh                   // nor trust anything that is stored or loaded
)

// A Version is a follower's value for the images of a mark.
type Version struct {
	Value any // nil until it is loaded
	Mark  codec.Mark
}

// An Edit is what one commit did.
type Edit struct {
	Before  *Snapshot
	Head    codec.Head
	Basis   *content.Basis // Head's
	Puts    []*Write       // of new images, in the order of their IDs
	Removed []uint64
}

// An application is one follower's step over a commit.
type application struct{ from, to Version }

func (p *Pipeline) applyAll(edit *Edit) []application {
	applied := make([]application, len(p.followers))
	for i, f := range p.followers {
		from := edit.Before.Held(f)
		applied[i] = application{from, from}
		if from.Value == nil || !from.Mark.SameImages(edit.Before.Head.Mark) {
			continue
		}
		if value := f.Apply(from.Value, edit); value != nil {
			applied[i].to = Version{value, edit.Head.Mark}
		}
	}
	return applied
}

// Followers returns those that the pipeline was started with.
func (p *Pipeline) Followers() []Follower { return p.followers }

func (p *Pipeline) slot(f Follower) int {
	return slices.IndexFunc(p.followers, func(other Follower) bool { return other.Name() == f.Name() })
}

// Held returns the snapshot's version of a follower as it is: perhaps behind, and
// perhaps not loaded.
func (s *Snapshot) Held(f Follower) Version {
	p := s.pipeline
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	return s.versions[p.slot(f)]
}

func (s *Snapshot) servedBy(v Version, f Follower) bool {
	return v.Value != nil && v.Mark.SameImages(s.Head.Mark) && f.Suits(v.Value)
}

// Follow returns a follower's value for exactly the images of a pinned snapshot.
func Follow[T any](ctx context.Context, s *Snapshot, f Follower) (T, error) {
	if v := s.Held(f); s.servedBy(v, f) {
		return v.Value.(T), nil
	}
	value, err := s.pipeline.load(ctx, s, f)
	if err != nil {
		return *new(T), err
	}
	return value.(T), nil
}

// load goes on when its caller's context ends, for whoever asks next.
func (p *Pipeline) load(ctx context.Context, s *Snapshot, f Follower) (any, error) {
	lock := p.loadLocks[p.slot(f)]
	if err := lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if p.draining.Err() != nil { // Close is the only caller left
		defer lock.Release(1)
		return p.loadLocked(ctx, s, f)
	}
	var value any
	var err error
	done := make(chan struct{})
	p.pinAgain(s)
	p.background.Go(func() {
		defer close(done)
		defer p.unpin(s)
		defer lock.Release(1)
		value, err = p.loadLocked(p.draining, s, f)
	})
	if ended := Wait(ctx, done); ended != nil {
		return nil, ended
	}
	return value, err
}

func (p *Pipeline) pinAgain(s *Snapshot) {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	s.users++
}

func (p *Pipeline) loadLocked(ctx context.Context, s *Snapshot, f Follower) (any, error) {
	if held := s.Held(f); held.Value == nil || !f.Suits(held.Value) {
		// A version leads only forwards, so one load serves all if it is of the oldest.
		oldest := p.pinOldest(s)
		defer p.unpin(oldest)
		if _, err := p.advance(ctx, oldest, f); err != nil && oldest == s {
			return nil, err
		}
	}
	return p.advance(ctx, s, f)
}

func (p *Pipeline) pinOldest(beside *Snapshot) *Snapshot {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	oldest := p.oldestBeside(beside)
	oldest.users++
	return oldest
}

// advance brings a snapshot's version up to it, and hands that on to the later
// snapshots that have nothing better. It needs the follower's load lock.
func (p *Pipeline) advance(ctx context.Context, s *Snapshot, f Follower) (any, error) {
	base := s.Held(f)
	if s.servedBy(base, f) {
		return base.Value, nil
	}
	value, err := f.Load(ctx, base, s)
	if err != nil {
		return nil, err
	}
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	for _, later := range p.snapshots[slices.Index(p.snapshots, s):] {
		if later.point.Timeline != s.point.Timeline {
			break
		}
		held := &later.versions[p.slot(f)]
		if held.Value == nil || held.Mark.Commit <= s.Head.Commit || !f.Suits(held.Value) {
			*held = Version{value, s.Head.Mark}
		}
	}
	return value, nil
}

// Unload makes the next search load every follower from what is stored.
func (p *Pipeline) Unload() {
	p.stateLock.Lock()
	defer p.stateLock.Unlock()
	for _, s := range p.snapshots {
		clear(s.versions)
	}
}
