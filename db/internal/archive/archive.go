// Package archive copies a whole store: to a backup, from one, and out of damage.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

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
	for item, err := range items(ctx, s) {
		if err != nil {
			return item.name(err)
		}
		if err := out.Write(item.BackupImage); err != nil {
			return err
		}
		census.Add(item.entry.ID)
	}
	if err := census.Check(s.Head.Mark); err != nil {
		return err
	}
	return out.Close()
}

type item struct {
	entry *records.Entry // nil if an error is no one key's
	*codec.BackupImage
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
		for e, err := range reader.Entries("") {
			next := item{entry: e}
			if err == nil {
				next.BackupImage, err = reader.Primary(e)
			}
			if !yield(next, err) {
				return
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
	err = fill(ctx, stage, func(yield func(*codec.BackupImage, error) bool) {
		for item, err := range items(ctx, s) {
			if errors.Is(err, fault.ErrCorrupt) {
				report.Damage = append(report.Damage, verify.Damage{Key: cmp.Or(item.entry, new(records.Entry)).Key, Err: err})
				continue
			}
			report.Images++
			if !yield(item.BackupImage, err) {
				return
			}
		}
	})
	return report, err
}

// fill makes a store of some images, or leaves nothing.
func fill(ctx context.Context, stage func() (Staged, error), images iter.Seq2[*codec.BackupImage, error]) (err error) {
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
		for parts, err := range images {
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

func job(set *derived.Set, parts *codec.BackupImage) load.Job {
	return load.Job{Key: parts.Key, Prepare: func(_ context.Context, hold func(int64) error) (func(*txn.Txn) error, error) {
		const copies = 2 // the image's, and the commit's
		if err := hold(copies * int64(len(parts.File)+len(parts.Raster)+len(parts.Metadata)+len(parts.Attached))); err != nil {
			return nil, err
		}
		img, err := content.Assemble(parts)
		if err != nil {
			return nil, err
		}
		return func(tx *txn.Txn) error { return tx.Put(parts.Key, img) }, set.Prepare(img)
	}}
}
