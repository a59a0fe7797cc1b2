// Package records lays a store out on an engine: the head, the catalogue, the
// journal and each image's records. docs/format.md draws them.
//
// An engine is not trusted to notice damage. Every value is a frame that names
// itself, and the head and the catalogue are written twice, so that damage cannot
// pass for data or for "not found".
package records

import (
	"cmp"
	"context"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// A Store is the records on one engine.
type Store struct {
	engine engine.Engine
	magic  frame.Magic
	shared bool

	// partial is set if a rescued catalogue lacks images, so that no key is known
	// to be absent.
	partial error
}

func newStore(e engine.Engine) *Store {
	traits := e.Traits()
	return &Store{engine: e, magic: traits.Magic, shared: traits.Shared}
}

// Open returns the records on an engine, with their latest point and its head
// as it is stored.
func Open(ctx context.Context, e engine.Engine) (*Store, engine.Point, codec.Head, error) {
	s := newStore(e)
	latest, err := e.Latest(ctx)
	if err != nil {
		return nil, latest, codec.Head{}, err
	}
	head, err := s.At(ctx, latest).Head()
	if e.Traits().Rescued {
		return s, latest, s.recount(ctx, head, err), nil
	}
	return s, latest, head, err
}

// recount compares a rescued catalogue with the head, and makes the head fit.
func (s *Store) recount(ctx context.Context, head codec.Head, headErr error) codec.Head {
	var found Census
	for e, err := range s.At(ctx, engine.Point{}).Entries("") {
		if err == nil {
			found.Add(e.ID)
		}
	}
	if headErr != nil {
		s.partial = fault.Corrupt("the head is lost, so images may be missing")
	} else {
		s.partial = cmp.Or(found.Check(head.Mark), s.At(ctx, engine.Point{}).CheckValues(head))
	}
	head.Images = found.Images
	head.Digest = found.Digest
	return head
}

// CheckValues returns ErrCorrupt unless there are as many plain values as a head says.
func (r Reader) CheckValues(head codec.Head) error {
	var count uint64
	for e, err := range r.EntriesIn(Range{Space: Values}) {
		if e == nil {
			return err
		}
		count++
	}
	if count != head.Values {
		return fault.Corrupt("%d plain values were found, and the head has %d", count, head.Values)
	}
	return nil
}

// Damage says why no key is known to be absent, if that is so.
func (s *Store) Damage() error { return s.partial }

// A Census counts images as a mark does.
type Census struct{ Images, Digest uint64 }

// Add counts an image in.
func (c *Census) Add(id uint64) {
	c.Images++
	c.Digest += Digest(id)
}

// Remove counts an image out.
func (c *Census) Remove(id uint64) {
	c.Images--
	c.Digest -= Digest(id)
}

// Check returns ErrCorrupt unless the images counted are those of a mark.
func (c *Census) Check(mark codec.Mark) error {
	if c.Images != mark.Images || c.Digest != mark.Digest {
		return fault.Corrupt("%d images were found, which are not the head's %d", c.Images, mark.Images)
	}
	return nil
}

// A Start is what an engine found when it opened.
type Start int

// The starts.
const (
	Empty   Start = iota // a new store, with no commit
	Closed               // nothing was being written when it was last left
	Crashed              // a torn commit may have left frames in its files
)

// maxBatchIDs is more than the IDs that one commit can take.
const maxBatchIDs = 1 << 15

// Prepare makes an engine that has just opened ready for Open, and returns the
// head. It commits unless the store was closed.
func Prepare(ctx context.Context, e engine.Engine, start Start) (codec.Head, error) {
	s := newStore(e)
	head := codec.Head{Mark: codec.Mark{NextID: 1}, Tail: codec.Tail{Stamp: Stamp, RasterVersion: raster.Version}}
	if start != Empty {
		var err error
		head, err = s.At(ctx, engine.Point{Commit: engine.Newest}).Head()
		if err != nil || start == Closed {
			return head, err
		}
		// This commit takes the torn one's number and any IDs that it used, so
		// that its frames can never pass for live ones.
		head.NextID += maxBatchIDs
		head.Review += maxBatchIDs
	}
	turn, err := e.Begin(ctx)
	if err != nil {
		return head, err
	}
	defer turn.End()
	b := s.NewBatch(ctx, turn, head)
	return b.Head, b.Commit()
}
