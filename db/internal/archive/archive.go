// Package archive copies a whole store: to a backup, from one, and out of damage.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/load"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
	"github.com/axialdb/axialdb/db/internal/verify"
)

// Backup writes a snapshot to w. It fails rather than leave out a damaged image.
func Backup(ctx context.Context, s *commit.Snapshot, w io.Writer) error {
	out := codec.NewBackupWriter(w)
	var census records.Census
	var values uint64
	for item, err := range items(ctx, s) {
		if err != nil {
			return item.name(err)
		}
		if err := out.Write(item.BackupItem); err != nil {
			return err
		}
		switch item.entry.Space {
		case records.Images:
			census.Add(item.entry.ID)
		case records.Values:
			values++
		}
	}
	if values != s.Head.Values {
		return fault.Corrupt("%d plain values were found, and the head has %d", values, s.Head.Values)
	}
	if err := census.Check(s.Head.Mark); err != nil {
		return err
	}
	return out.Close()
}

type item struct {
	entry *records.Entry // nil if an error is no one key's
	*codec.BackupItem
}

func (it item) name(err error) error {
	if it.entry == nil {
		return err
	}
	return fault.OfKey(it.entry.Key, err)
}

// items yields all of a snapshot that cannot be derived.
func items(ctx context.Context, s *commit.Snapshot) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		reader := s.Reader(ctx)
		for _, space := range records.Spaces {
			for e, err := range reader.EntriesIn(records.Range{Space: space}) {
				next := item{entry: e}
				if err == nil {
					next.BackupItem, err = reader.Primary(e)
				}
				if !yield(next, err) {
					return
				}
			}
		}
	}
}

// A Staged engine is a new store that does not count as one until it is finished.
// If it is closed before, it leaves nothing.
type Staged interface {
	engine.Engine
	Finish(ctx context.Context) error
}

// Restore fills a new store from a backup.
func Restore(ctx context.Context, r io.Reader, stage func() (Staged, error)) error {
	in, err := codec.NewBackupReader(r)
	if err == nil {
		err = fill(ctx, stage, in.All())
	}
	if errors.Is(err, codec.ErrMalformed) {
		return fmt.Errorf("%w: %w", fault.ErrBadBackup, err)
	}
	return err
}

// Salvage fills a new store with all of a snapshot that is sound.
func Salvage(ctx context.Context, s *commit.Snapshot, stage func() (Staged, error)) (report verify.Report, err error) {
	err = fill(ctx, stage, func(yield func(*codec.BackupItem, error) bool) {
		for item, err := range items(ctx, s) {
			if errors.Is(err, fault.ErrCorrupt) {
				report.Add(item.entry, err)
				continue
			}
			report.Add(item.entry, nil)
			if !yield(item.BackupItem, err) {
				return
			}
		}
	})
	return report, err
}

// fill makes a store of some items, or leaves nothing.
func fill(ctx context.Context, stage func() (Staged, error), all iter.Seq2[*codec.BackupItem, error]) (err error) {
	staged, err := stage()
	if err != nil {
		return err
	}
	set, err := derived.Open(ctx, commit.Config{Engine: staged}, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	var unread error
	err = load.Run(ctx, set, func(yield func(load.Job) bool) {
		for parts, err := range all {
			unread = err
			if err != nil || !yield(job(set, parts)) {
				return
			}
		}
	}, load.Options{})
	if err := cmp.Or(unread, err); err != nil {
		return err
	}
	return staged.Finish(ctx)
}

func job(set *derived.Set, parts *codec.BackupItem) load.Job {
	return load.Job{Key: parts.Key, Prepare: func(ctx context.Context, hold func(int64) error) (func(*txn.Txn) error, error) {
		const copies = 2 // the image's, and the commit's
		if err := hold(copies * int64(len(parts.Body)+len(parts.Raster)+len(parts.Metadata)+len(parts.Attached))); err != nil {
			return nil, err
		}
		space := records.Space(parts.Space)
		if !slices.Contains(records.Spaces, space) {
			return nil, fmt.Errorf("%w backup: it has an unknown kind of key", codec.ErrMalformed)
		}
		if space != records.Images {
			return func(tx *txn.Txn) error { return tx.PutValue(space, parts.Key, parts.Body) }, nil
		}
		img, err := content.Assemble(parts)
		if err == nil {
			err = set.Workshop.Refresh(ctx, img)
		}
		if err != nil {
			return nil, err
		}
		return func(tx *txn.Txn) error { return tx.Put(parts.Key, img) }, set.Prepare(ctx, img)
	}}
}
