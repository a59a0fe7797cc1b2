// Package engine is the seam between a store and what holds its bytes. An Engine
// keeps numbered versions of named values. It knows nothing of images: the
// catalogue, the journal and the frames around values are in package records.
package engine

import (
	"context"
	"math"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// An Engine is safe for concurrent use.
type Engine interface {
	// Traits never change while the engine is open.
	Traits() Traits

	// Latest returns the last commit that any process has acknowledged.
	Latest(ctx context.Context) (Point, error)

	// Get calls use with the value at a point of each name that has one, in the
	// order of the names. A value is valid only during the call, which must not
	// use the engine.
	Get(ctx context.Context, at Point, names [][]byte, use func(i int, value []byte)) error

	// Scan is Get for up to limit names with a prefix, in order from one on.
	Scan(ctx context.Context, at Point, prefix, from []byte, limit int, use func(name, value []byte)) error

	// Begin waits for the turn to commit, which one caller in all processes has
	// at a time.
	Begin(ctx context.Context) (Turn, error)

	// Hold promises that this process will not read before a commit. Until then,
	// every point from the last one held stays readable.
	Hold(oldest uint64)

	// Lease waits until no other caller in any process does a task. The context
	// that it returns ends if the lease is lost.
	Lease(ctx context.Context, task Task) (leased context.Context, release func(), err error)

	// Reclaim returns the space of what was deleted or replaced. The caller has
	// the lease of Reclaiming.
	Reclaim(ctx context.Context, host Host, effort Effort) error

	// Check looks for damage in the engine's own structures.
	Check(ctx context.Context) error

	// Unwritable says why commits are refused, if they are.
	Unwritable() error

	// Size is the bytes that the store takes.
	Size(ctx context.Context) (int64, error)

	Close() error
}

// Traits describe an open engine.
type Traits struct {
	Magic frame.Magic

	// Shared says that the engine implements the interface of that name.
	Shared bool

	// Rescued says that the engine's structure is damaged, and that reads give
	// the last state of whatever records could be found.
	Rescued bool

	// Checkpoints is where this process may keep copies of its indexes, or nil.
	Checkpoints *checkpoint.Folder

	// Loading, if not nil, hears how far a long load of an index has come.
	Loading func(done, total int)
}

// A Point is the state of the values after one commit.
type Point struct {
	Commit uint64

	// Timeline rises when the engine finds that it has lost commits, as after a
	// restore to an earlier time. Points of an earlier timeline cannot be read.
	Timeline uint64
}

// Newest stands for the last commit, while a store is being opened.
const Newest = math.MaxUint64

// A Turn is the right to make the next commit.
type Turn interface {
	// Latest is the point that the commit will follow. If the caller has not seen
	// it, the head has moved.
	Latest() Point

	// Oldest is the oldest commit that another process may still need, or Newest.
	Oldest() uint64

	// Admit makes sure of the room for a commit of this cost.
	Admit(cost Cost, claim Claim) error

	// Commit makes all of c durable, or none. It is called at most once.
	Commit(ctx context.Context, c *Commit) error

	// End gives up the turn.
	End()
}

// A Commit is what one turn writes.
type Commit struct {
	Head    codec.Head // which Writes also hold; it gives the commit's number
	Writes  []Write
	Deletes [][]byte // they follow the writes, so a name can come and go in one commit

	Cost  Cost // of the writes
	Freed Cost // of what they and the deletes replace
}

// A Write sets the value of a name.
type Write struct {
	Name, Value []byte

	// Tombstone says that the name has no value from now on. An engine that can be
	// rescued keeps Value in its files for as long as any older version.
	Tombstone bool

	// Rest, if not empty, stands for the bytes that follow Value.
	Rest Staged
}

// An Effort says how much space Reclaim is to return.
type Effort int

// The efforts.
const (
	WhenDue     Effort = iota // what is worth the work, which is often nothing
	Everything                // leave no trace of what was deleted
	BeforeClose               // what a short run should tidy
)

// A Host lets Reclaim commit among the transactions.
type Host interface {
	// Rewrite commits again, unchanged, the frames that fill gives to add. It runs
	// fill within the turn.
	Rewrite(ctx context.Context, fill func(add func(frame.Frame) error) error) error

	// Drain waits until no snapshot before the latest is in use, and holds that.
	Drain(ctx context.Context) error
}
