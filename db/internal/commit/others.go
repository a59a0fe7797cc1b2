package commit

import (
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/local"
)

// Validation against other processes has two steps. The first looks at the keys that
// they changed, and at an outline of each image, which the engine has in memory. Nearly
// always that settles it. The second reads an image that a search may find, and asks
// what the writer would ask of a local change, which can run the caller's code.
//
// Only the first step runs within the turn. If the second is needed, the committer
// hands the transaction back, and its writer takes that step and queues it again.

var (
	errConflict  = errors.New("what the transaction read has changed")
	errUndecided = errors.New("another process may have changed what the transaction read")
)

// An Outline is a key that another process changed, as it is now.
type Outline struct {
	Space records.Space
	Key   string
	Entry *records.Entry // nil unless it has an image

	commit     uint64 // the last to change it
	of         *others
	signatures []feature.Signature
	builtin    [][]byte
	local      *local.Features
}

// Signatures returns the image's, or nil if they cannot be read.
func (o *Outline) Signatures() []feature.Signature {
	if o.signatures == nil {
		rows, _ := content.Decode(o.of.reader, o.of.vectors, o.Entry.ID) // the second step meets any error again
		o.signatures = slices.Clone(rows.Signatures)
	}
	return o.signatures
}

// Builtin returns the image's values of the built-in features, or nil if they cannot be read.
func (o *Outline) Builtin() [][]byte {
	if o.builtin == nil {
		builtin := o.of.features.Where(func(f *content.Feature) bool { return f.Custom == nil })
		member, _ := content.Decode(o.of.reader, o.of.reader.Values(builtin), o.Entry.ID)
		o.builtin = member.Values
	}
	return o.builtin
}

// Local returns the image's local features, or nil if they are not stored or cannot be read.
func (o *Outline) Local() *local.Features {
	if o.local == nil {
		record, _ := o.of.reader.Part(o.Entry, records.Local)
		o.local, _ = local.DecodeFeatures(record)
	}
	return o.local
}

// change reads all that the second step needs.
func (o *Outline) change() (Change, error) {
	reader := o.of.reader
	img, err := reader.WithoutFile(o.Entry)
	if err != nil {
		return Change{}, err
	}
	member, err := content.Decode(reader, reader.Values(o.of.features), o.Entry.ID)
	return Change{Key: o.Key, Image: img, Values: member.Values}, err
}

// others is what other processes have changed up to a snapshot. It reads no more than
// its proposals need, and is for one goroutine.
type others struct {
	pipeline *Pipeline
	upTo     *Snapshot
	reader   content.Reader
	vectors  *content.VectorDecoder
	features content.Features

	after    uint64 // the outlines are of the commits after this
	outlines []*Outline
	entered  int // how many of them have had their entries read
}

func (p *Pipeline) othersUpTo(ctx context.Context, s *Snapshot) *others {
	reader := s.Reader(ctx)
	return &others{pipeline: p, upTo: s, reader: reader, vectors: reader.Vectors(s.Basis), features: p.Features, after: s.point.Commit}
}

// reachBack adds the outlines of the commits after a point.
func (all *others) reachBack(after engine.Point) error {
	if after.Commit >= all.after {
		return nil
	}
	byName := map[string]*Outline{}
	var added []*Outline
	upTo := engine.Point{Commit: all.after, Timeline: after.Timeline}
	err := all.pipeline.Shared.Changed(all.reader.Context(), after, upTo, func(commit uint64, name []byte) {
		space, key, isEntry := records.KeyOf(name)
		if !isEntry {
			return
		}
		o := byName[string(name)]
		if o == nil {
			o = &Outline{Space: space, Key: key, of: all}
			byName[string(name)] = o
			added = append(added, o)
		}
		o.commit = commit
	})
	if err != nil {
		return err
	}
	all.outlines = append(all.outlines, added...)
	all.after = after.Commit
	return nil
}

// entriesAtOnce is how many one call to the engine reads.
const entriesAtOnce = 1024

func (all *others) readEntries() error {
	for some := range slices.Chunk(all.outlines[all.entered:], entriesAtOnce) {
		images := slices.DeleteFunc(slices.Clone(some), func(o *Outline) bool { return o.Space != records.Images })
		keys := make([]string, len(images))
		for i, o := range images {
			keys[i] = o.Key
		}
		entries, err := all.reader.EntryOfEach(keys)
		if err != nil {
			return err
		}
		for i, o := range images {
			o.Entry = entries[i]
		}
		all.entered += len(some)
	}
	return nil
}

// screen takes the first step. It returns the images that need the second.
func (all *others) screen(proposal *Proposal) (undecided []*Outline, err error) {
	if proposal.Blind {
		return nil, nil
	}
	if proposal.seen.Timeline != all.upTo.point.Timeline {
		return nil, errConflict
	}
	err = all.reachBack(proposal.seen)
	if err == nil && proposal.MayFind != nil {
		err = all.readEntries()
	}
	if errors.Is(err, fault.ErrCorrupt) {
		return nil, errConflict // the next run meets the damage, if it matters
	}
	if err != nil {
		return nil, err
	}
	for _, o := range all.outlines {
		if o.commit <= proposal.seen.Commit {
			continue
		}
		if proposal.ChangedBy(Change{Space: o.Space, Key: o.Key}) {
			return nil, errConflict
		}
		if proposal.MayFind != nil && o.Entry != nil && proposal.MayFind(o) {
			undecided = append(undecided, o)
		}
	}
	return undecided, nil
}

// withinTurn is the committer's validation.
func (all *others) withinTurn(proposal *Proposal) error {
	undecided, err := all.screen(proposal)
	if len(undecided) > 0 {
		return errUndecided
	}
	return err
}

// validateOthers is the writer's validation, up to the current snapshot.
func (p *Pipeline) validateOthers(ctx context.Context, proposal *Proposal) error {
	if p.Shared == nil || proposal.Blind {
		return nil
	}
	return p.WithSnapshot(func(s *Snapshot) error {
		undecided, err := p.othersUpTo(ctx, s).screen(proposal)
		if err != nil {
			return err
		}
		for _, o := range undecided {
			change, err := o.change()
			if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
				return err
			}
			if err != nil || proposal.ChangedBy(change) {
				return errConflict
			}
		}
		proposal.seen = s.point
		return nil
	})
}
