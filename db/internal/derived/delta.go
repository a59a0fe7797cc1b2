package derived

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A delta leads from the images at some mark to those of a snapshot. Its
// sequences are in the order of IDs, and must be run to their ends.
type delta[T any] struct {
	fresh      bool // the mark was of no use: start from nothing
	added, all iter.Seq[T]
	removed    []uint64
}

// follow brings something that is derived from every image up to a snapshot: it
// calls apply with the changes since a mark. If they turn out not to add up to
// the snapshot's own mark, as the journal no longer goes back so far or a record
// is damaged, it calls apply again with all images, read as surely as it can.
func follow[T any](ctx context.Context, s *commit.Snapshot, since codec.Mark, decoder content.Decoder[T], apply func(delta[T]) error) error {
	p := &pass[T]{ctx: ctx, head: s.Head, reader: s.Reader(ctx), decoder: decoder, loading: s.Traits().Loading}
	try := func(d delta[T]) error {
		p.err = nil
		err := apply(d)
		return cmp.Or(p.err, err)
	}
	all := p.since(codec.Mark{}, nil)
	if since.Images > 0 && since.Commit <= s.Head.Commit {
		removed, err := p.reader.Removed(since.Commit)
		if err == nil {
			removed = slices.DeleteFunc(removed, func(id uint64) bool { return id >= since.NextID })
			err = try(delta[T]{added: p.since(since, removed), all: all, removed: removed})
		}
		if !errors.Is(err, fault.ErrCorrupt) {
			return err
		}
	}
	err := try(delta[T]{fresh: true, added: all, all: all})
	if !errors.Is(err, fault.ErrCorrupt) {
		return err
	}
	return try(delta[T]{fresh: true, added: p.catalogued, all: p.catalogued})
}

// A pass reads one kind of record for the images of a snapshot.
type pass[T any] struct {
	ctx     context.Context
	head    codec.Head
	reader  content.Reader
	decoder content.Decoder[T]
	loading func(done, total int) // or nil
	err     error                 // the first
}

// failed notes an error, and reports whether the pass is to stop.
func (p *pass[T]) failed(err error) bool {
	p.err = cmp.Or(p.err, err, p.ctx.Err())
	return p.err != nil
}

// since yields the images added after a mark, from which some were removed.
func (p *pass[T]) since(mark codec.Mark, removed []uint64) iter.Seq[T] {
	return func(yield func(T) bool) {
		census := records.Census{Images: mark.Images, Digest: mark.Digest}
		for _, id := range removed {
			census.Remove(id)
		}
		unswept, err := p.unswept(mark)
		if p.failed(err) {
			return
		}
		next := mark.NextID
		kept := census.Images
		for r, err := range p.reader.Records(p.decoder.Kind(), next) {
			if p.failed(err) {
				return
			}
			if _, gone := slices.BinarySearch(unswept, r.ID); gone || r.ID < next {
				continue
			}
			v, err := p.decoder.Decode(r.ID, r.Body)
			if p.failed(err) || !yield(v) {
				return
			}
			census.Add(r.ID)
			next = r.ID + 1
			p.report(int(census.Images-kept), int(p.head.Images-kept))
		}
		p.failed(census.Check(p.head.Mark))
	}
}

// reportStep is how many images a load reads between reports. A shorter one makes none.
const reportStep = 4096

func (p *pass[T]) report(done, total int) {
	if p.loading != nil && total >= reportStep && (done%reportStep == 1 || done == total) {
		p.loading(done, total)
	}
}

// unswept returns in order the images removed since a mark that still have a record.
func (p *pass[T]) unswept(mark codec.Mark) ([]uint64, error) {
	if p.decoder.Kind() != records.Features {
		return nil, nil
	}
	ids, err := p.reader.Removed(max(p.head.Swept, mark.Commit))
	slices.Sort(ids)
	return ids, err
}

// catalogued yields all images the slow way: it asks for each record by name.
func (p *pass[T]) catalogued(yield func(T) bool) {
	var entries []*records.Entry
	for e, err := range p.reader.Entries("") {
		if p.failed(err) {
			return
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b *records.Entry) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range entries {
		v, err := content.Decode(p.reader, p.decoder, e.ID)
		if errors.Is(err, fault.ErrCorrupt) {
			v, err = p.decoder.Derive(e)
		}
		if errors.Is(err, fault.ErrCorrupt) {
			err = fmt.Errorf("%w; no search is sure until it is deleted or put again", fault.OfKey(e.Key, err))
		}
		if p.failed(err) || !yield(v) {
			return
		}
	}
}
