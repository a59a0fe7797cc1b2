package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db"
)

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup --db DIR FILE",
		Short: "Write the whole store to one checksummed file",
		Long: `Write the whole store to FILE, or to standard output if FILE is "-". FILE appears
only once it is whole. It replaces an older backup, but no other kind of file.`,
		Example: "  dbtool backup --db photos.db photos.backup",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.reading(func(store *db.DB) error {
			if args[0] != "-" {
				return a.backupTo(store, args[0])
			}
			out, err := binaryOutput()
			if err != nil {
				return err
			}
			return store.Backup(a.ctx, out)
		})
	})
}

func (a *app) backupTo(store *db.DB, path string) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	if err = errors.Join(store.Backup(a.ctx, f), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	// Not every system can sync a folder, and the backup is whole regardless.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // only read
		if _, err := codec.NewBackupReader(f); err == nil || info.Size() == 0 {
			return nil
		}
	}
	return fmt.Errorf("%q exists and is not a backup; choose another name", path)
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore --db DIR FILE",
		Short: "Make a new store from a backup",
		Long: `Make a store from FILE, or from standard input if FILE is "-". DIR must be missing
or empty. A damaged or cut-off backup is refused, and leaves no store.`,
		Example: "  dbtool restore --db restored.db photos.backup",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) (err error) {
		in := os.Stdin
		if args[0] != "-" {
			if in, err = os.Open(args[0]); err != nil {
				return err
			}
		}
		return errors.Join(db.Restore(a.ctx, a.dir, in), in.Close())
	})
}
