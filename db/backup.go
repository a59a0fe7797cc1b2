package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
)

// Backup streams one snapshot to w, while writes go on, holding one image in
// memory at a time. It fails rather than leave out a damaged image.
func (db *DB) Backup(ctx context.Context, w io.Writer) error {
	return db.View(ctx, func(tx *Txn) error {
		out, count := codec.NewBackupWriter(w), uint64(0)
		for e, err := range tx.snapshot.records.Entries("") {
			var img *codec.BackupImage
			if err = cmp.Or(err, ctx.Err()); err == nil {
				img, err = db.readParts(tx.snapshot.records, e)
				err = keyError(e.Key, err)
			}
			if err == nil {
				err = out.Write(img)
			}
			if err != nil {
				return err
			}
			count++
		}
		if count != tx.snapshot.head.Images {
			return corrupt(fmt.Errorf("the catalogue has %d of %d images", count, tx.snapshot.head.Images))
		}
		return out.Close()
	})
}

// Restore makes a store from a backup, in a folder that is missing or empty. If
// the backup is damaged or cut off, it returns [ErrBadBackup] and leaves no store.
func Restore(ctx context.Context, dir string, r io.Reader) error {
	in, err := codec.NewBackupReader(r)
	if err == nil {
		err = fill(ctx, dir, in.Read)
	}
	if errors.Is(err, codec.ErrMalformed) {
		return fmt.Errorf("%w: %w", ErrBadBackup, err)
	}
	return err
}

// Salvage copies every sound image of a damaged store into a new one, in a
// folder that is missing or empty, and leaves the old one as it is. It reads the
// raw files, so it works even if some are missing. The report names the images
// that were lost; if there are any, the error is [ErrCorrupt], and the new store
// is whole all the same.
func Salvage(ctx context.Context, from, to string) (report Report, err error) {
	damaged, err := open(from, store.Salvage, Options{ReadOnly: true})
	if err != nil {
		return report, err
	}
	err = damaged.View(ctx, func(tx *Txn) error {
		entries, stop := iter.Pull2(tx.snapshot.records.Entries(""))
		defer stop()
		return fill(ctx, to, func() (img *codec.BackupImage, _ error) {
			for e, err, more := entries(); more; e, err, more = entries() {
				if err == nil {
					img, err = damaged.readParts(tx.snapshot.records, e)
				}
				if err == nil {
					report.Images++
					return img, nil
				}
				if err := report.note(Damage{Key: cmp.Or(e, new(store.Entry)).Key, Err: err}); err != nil {
					return nil, err
				}
			}
			return nil, io.EOF
		})
	})
	if err = errors.Join(err, damaged.Close()); err != nil {
		return Report{}, err
	}
	return report, report.err()
}

// fill makes a store of the images that next gives until io.EOF, or leaves nothing.
func fill(ctx context.Context, dir string, next func() (*codec.BackupImage, error)) (err error) {
	_, absent := os.Lstat(dir)
	db, err := open(dir, store.Stage, Options{})
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, db.Close()); err != nil && absent != nil {
			_ = os.Remove(dir) // only if it is empty
		}
	}()
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1) // one may be waiting for the disk
	for err == nil {
		const groupImages, groupBytes = 128, 4 << 20
		var group []*codec.BackupImage
		for size := 0; err == nil && len(group) < groupImages && size < groupBytes; {
			var img *codec.BackupImage
			if img, err = next(); err == nil {
				group, size = append(group, img), size+len(img.File)+len(img.Metadata)+len(img.Attached)
			}
		}
		workers.Go(func() error { return db.putParts(ctx, group) })
		err = cmp.Or(err, ctx.Err())
	}
	if err = cmp.Or(workers.Wait(), ignore(err, io.EOF)); err != nil {
		return err
	}
	return host{db}.Exclusive(db.store.Finish)
}

func (db *DB) putParts(ctx context.Context, group []*codec.BackupImage) error {
	return db.Update(ctx, func(tx *Txn) error {
		for _, parts := range group {
			img, err := assemble(parts)
			if err == nil {
				err = tx.Put(parts.Key, img)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
