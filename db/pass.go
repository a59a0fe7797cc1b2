package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
)

// A recordReader makes a T of an image from one of its derived records or, if
// that is damaged, from its raster. A T is valid until the next.
type recordReader[T any] interface {
	kind() store.Kind
	decode(id uint64, record []byte) (T, error)
	derive(e *store.Entry) (T, error)
}

func readRecord[T any](records store.Snapshot, r recordReader[T], id uint64) (v T, err error) {
	record, err := records.Read(r.kind(), id)
	if err != nil {
		return v, err
	}
	return r.decode(id, record)
}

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
func follow[T any](ctx context.Context, s *snapshot, since codec.Mark, r recordReader[T], apply func(delta[T]) error) error {
	p := &pass[T]{ctx: ctx, snapshot: s, reader: r}
	d := delta[T]{fresh: since.Images == 0, all: p.since(codec.Mark{}, nil)}
	var err error
	if !d.fresh && since.Commit <= s.head.Commit {
		d.removed, p.err = s.records.Removed(since.Commit)
		d.removed = slices.DeleteFunc(d.removed, func(id uint64) bool { return id >= since.NextID })
		d.added = p.since(since, d.removed)
		if err = apply(d); !errors.Is(cmp.Or(p.err, err), ErrCorrupt) {
			return cmp.Or(p.err, err)
		}
	}
	for _, all := range []iter.Seq[T]{d.all, p.catalogued} {
		p.err = nil
		err = apply(delta[T]{fresh: true, added: all, all: all})
		if err = cmp.Or(p.err, err); !errors.Is(err, ErrCorrupt) {
			break
		}
	}
	return err
}

// A pass reads one kind of record for the images of a snapshot.
type pass[T any] struct {
	ctx      context.Context
	snapshot *snapshot
	reader   recordReader[T]
	err      error // the first
}

var errIncomplete = corrupt(errors.New("the records do not add up to the head"))

func (p *pass[T]) fail(err error) bool {
	p.err = cmp.Or(p.err, err, p.ctx.Err())
	return p.err != nil
}

// since yields the images added after a mark, from which some were removed.
func (p *pass[T]) since(mark codec.Mark, removed []uint64) iter.Seq[T] {
	return func(yield func(T) bool) {
		s, images, digest := p.snapshot, mark.Images-uint64(len(removed)), mark.Digest
		for _, id := range removed {
			digest -= store.Digest(id)
		}
		var unswept []uint64
		if p.reader.kind() == store.Features {
			var err error
			if unswept, err = s.records.Removed(max(s.head.Swept, mark.Commit)); p.fail(err) {
				return
			}
			slices.Sort(unswept)
		}
		next := mark.NextID
		for r, err := range s.records.Records(p.reader.kind(), next) {
			if p.fail(err) {
				return
			}
			if _, gone := slices.BinarySearch(unswept, r.ID); gone || r.ID < next {
				continue
			}
			v, err := p.reader.decode(r.ID, r.Body)
			if p.fail(err) || !yield(v) {
				return
			}
			images, digest, next = images+1, digest+store.Digest(r.ID), r.ID+1
		}
		if images != s.head.Images || digest != s.head.Digest {
			p.fail(errIncomplete)
		}
	}
}

// catalogued yields all images the slow way: it asks for each record by name.
func (p *pass[T]) catalogued(yield func(T) bool) {
	var entries []*store.Entry
	for e, err := range p.snapshot.records.Entries("") {
		if p.fail(err) {
			return
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b *store.Entry) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range entries {
		v, err := readRecord(p.snapshot.records, p.reader, e.ID)
		if errors.Is(err, ErrCorrupt) {
			v, err = p.reader.derive(e)
		}
		if errors.Is(err, ErrCorrupt) {
			err = fmt.Errorf("%w; no search is sure until it is deleted or put again", keyError(e.Key, err))
		}
		if p.fail(err) || !yield(v) {
			return
		}
	}
}
