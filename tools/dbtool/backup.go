package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/outfile"
)

var backupOutput = outfile.Kind{Name: "a backup", Recognise: func(r io.Reader) bool {
	_, err := codec.NewBackupReader(r)
	return err == nil
}}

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
				return backupOutput.Write(args[0], func(w io.Writer) error { return store.Backup(a.ctx, w) })
			}
			out, err := console.BinaryOutput()
			if err != nil {
				return err
			}
			return store.Backup(a.ctx, out)
		})
	})
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore --db DIR FILE",
		Short: "Make a new store from a backup",
		Long: `Make a store from FILE, or from standard input if FILE is "-". DIR, or the schema of a
URL, must be missing or empty. A damaged or cut-off backup is refused, and leaves no store.`,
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
		return errors.Join(a.restoreStore(in), in.Close())
	})
}
