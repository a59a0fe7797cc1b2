package db

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/axialdb/axialdb/db/internal/archive"
	"github.com/axialdb/axialdb/db/internal/badger"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/hook"
	"github.com/axialdb/axialdb/db/internal/verify"
)

// Backup streams one snapshot to w, while writes go on, holding one image in
// memory at a time. It fails rather than leave out a damaged image.
func (db *DB) Backup(ctx context.Context, w io.Writer) error {
	return db.set.View(ctx, func(s *commit.Snapshot) error { return archive.Backup(ctx, s, w) })
}

// Restore makes a store from a backup, in a folder that is missing or empty. If
// the backup is damaged or cut off, it returns [ErrBadBackup] and leaves no store.
func Restore(ctx context.Context, dir string, r io.Reader) error {
	return inNewFolder(dir, func(stage stager) error { return archive.Restore(ctx, r, stage) })
}

// Salvage copies every sound image of a damaged store into a new one, in a
// folder that is missing or empty, and leaves the old one as it is. It reads the
// raw files, so it works even if some are missing. The report names the images
// that were lost; if there are any, the error is [ErrCorrupt], and the new store
// is whole all the same.
func Salvage(ctx context.Context, from, to string) (Report, error) {
	damaged, err := openFolder(from, badger.Salvage, &Options{ReadOnly: true})
	if err != nil {
		return Report{}, err
	}
	return damaged.salvage(ctx, to)
}

func init() {
	hook.Salvage = func(ctx context.Context, damaged any, to string) (any, error) { return damaged.(*DB).salvage(ctx, to) }
}

// salvage closes the store.
func (db *DB) salvage(ctx context.Context, to string) (Report, error) {
	var report verify.Report
	err := db.set.View(ctx, func(s *commit.Snapshot) error {
		return inNewFolder(to, func(stage stager) (err error) {
			report, err = archive.Salvage(ctx, s, stage)
			return err
		})
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return Report{}, err
	}
	err = report.Err()
	return newReport(report), err
}

type stager = func() (archive.Staged, error)

// inNewFolder runs fill, and leaves no folder of its making if that fails.
func inNewFolder(dir string, fill func(stager) error) error {
	_, absent := os.Lstat(dir)
	err := fill(func() (archive.Staged, error) {
		staged, err := badger.Open(dir, badger.Stage, nil)
		if err != nil {
			return nil, fmt.Errorf("open %q: %w", dir, err)
		}
		return staged, nil
	})
	if err != nil && absent != nil {
		_ = os.Remove(dir) // only if it is empty
	}
	return err
}
