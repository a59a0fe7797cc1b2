package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
)

// Backup streams one snapshot to w, while writes go on, holding one image in
// memory at a time. It fails rather than leave out a damaged image.
func (db *DB) Backup(ctx context.Context, w io.Writer) error {
	return db.View(ctx, func(tx *Txn) error {
		out, count := codec.NewBackupWriter(w), uint64(0)
		for key, err := range tx.Keys("") {
			var img *Image
			if err == nil {
				img, err = tx.Get(key)
			}
			if err == nil {
				err = out.Write(&codec.BackupImage{
					Key: key, Size: img.picture.size, ModTime: img.modTime, Metadata: img.metadata,
					Attached: codec.AppendNamed(nil, img.attached), Raster: img.picture.packed(), File: img.file,
				})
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
		err = fill(ctx, dir, func(put func(string, *Image) error) error { return readBackup(in, put) })
	}
	if errors.Is(err, codec.ErrMalformed) {
		return fmt.Errorf("%w: %w", ErrBadBackup, err)
	}
	return err
}

func readBackup(in *codec.BackupReader, put func(string, *Image) error) error {
	for {
		b, err := in.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := codec.DecodeRaster(b.Raster)
		if err != nil {
			return err
		}
		img := (&Image{picture: newPicture(r, b.Raster, b.Size), modTime: b.ModTime}).WithMetadata(b.Metadata)
		if img.attached, err = codec.DecodeNamed(b.Attached); err != nil {
			return err
		}
		if len(b.File) > 0 {
			img.file = b.File
		}
		if err := put(b.Key, img); err != nil {
			return err
		}
	}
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
		return fill(ctx, to, func(put func(string, *Image) error) error {
			for key, err := range tx.Keys("") {
				var img *Image
				if err == nil {
					img, err = tx.Get(key)
				}
				if err != nil {
					err = report.note(Damage{Key: key, Err: withoutKey(key, err)})
				} else if err = put(key, img); err == nil {
					report.Images++
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err = errors.Join(err, damaged.Close()); err != nil {
		return Report{}, err
	}
	return report, report.err()
}

// withoutKey undoes keyError.
func withoutKey(key string, err error) error {
	if inner := errors.Unwrap(err); key != "" && inner != nil {
		return inner
	}
	return err
}

// fill makes a store of the images that each puts, or leaves nothing.
func fill(ctx context.Context, dir string, each func(put func(key string, img *Image) error) error) (err error) {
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

	const groupImages, groupBytes = 256, 16 << 20
	var group []change
	size := 0
	flush := func() error {
		defer func() { group, size = nil, 0 }()
		index.Spread(len(group), 1, func(tasks func(func(int) bool)) {
			for i := range tasks {
				_ = db.prepare(group[i].image.picture) // fails only for a caller's feature
			}
		})
		return db.Update(ctx, func(tx *Txn) (err error) {
			for _, c := range group {
				err = cmp.Or(err, tx.Put(c.key, c.image))
			}
			return err
		})
	}
	err = each(func(key string, img *Image) error {
		group, size = append(group, change{key: key, image: img}), size+len(img.file)+len(img.metadata)+len(key)
		if len(group) < groupImages && size < groupBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return host{db}.Exclusive(db.store.Finish)
}
