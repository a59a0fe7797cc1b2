package engine

import (
	"context"
	"errors"
	"time"
)

// Shared is an engine to which other processes commit while it is open. Its
// Traits say so. Its calls cross a network, and may also fail with
// fault.ErrUnavailable, a read with fault.ErrExpired, and a commit with
// fault.ErrCommitUnknown or ErrNotCommitted.
type Shared interface {
	Engine

	// Changed calls use, in the order of commits, with each name that was written or
	// deleted after one point and up to another. It may leave out this process's commits.
	Changed(ctx context.Context, after, upTo Point, use func(commit uint64, name []byte)) error

	// Stage stores, ahead of the turn, those of some files that are better not sent
	// within it. It returns a handle for each, which is empty for the others.
	Stage(ctx context.Context, files [][]byte) ([]Staged, error)

	// Discard gives up staged files. It does nothing to one that a commit has taken.
	Discard(files []Staged)

	// Settled is a commit that every process, and all that it derives, has had
	// time to reach.
	Settled() uint64

	// Timeout is how long a process waits for the engine before it gives up.
	Timeout() time.Duration
}

// A Staged is the handle of a file that one Write may take.
type Staged string

// ErrNotCommitted says that a commit was certainly not made, and that another try
// may succeed if it stages its files again.
var ErrNotCommitted = errors.New("the commit was not made")

type turnKey struct{}

// WithTurn marks the reads that a turn waits for. A shared engine sends them by the
// turn's own connection, as all others may be taken by processes that wait for it.
func WithTurn(ctx context.Context, t Turn) context.Context {
	return context.WithValue(ctx, turnKey{}, t)
}

// TurnOf returns the turn that WithTurn was given, or nil.
func TurnOf(ctx context.Context) Turn {
	t, _ := ctx.Value(turnKey{}).(Turn)
	return t
}
