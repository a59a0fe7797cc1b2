// Dbtool stores images in an axialdb store and finds their copies.
//
// Results go to standard output, and progress and skipped files to standard
// error. The exit status is 0 when done, with or without matches; 1 if it failed
// or skipped an image; and 2 for wrong usage.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/axialdb/axialdb/codec/raster/heif" // HEIC and AVIF
	"github.com/axialdb/axialdb/db"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	a := &app{ctx: ctx, console: newConsole(), memory: defaultMemory}
	root := &cobra.Command{
		Use:           "dbtool",
		Short:         "Store images and find their copies",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.dir, "db", "", "the store's `folder`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON Lines")
	root.AddCommand(
		a.addCommand(), a.similarCommand(), a.dupesCommand(),
		a.lsCommand(), a.getCommand(), a.rmCommand(), a.statsCommand(),
		a.verifyCommand(), a.rebuildCommand(), a.salvageCommand(), a.compactCommand(),
		a.backupCommand(), a.restoreCommand(),
	)
	cmd, err := root.ExecuteC()
	switch err = errors.Join(err, a.flush()); {
	case err != nil && !a.started:
		a.warn("%v", err)
		a.warn("see '%s --help'", cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		a.warn("interrupted")
	case err != nil:
		a.warn("%v", err)
	case !a.skipped.Load():
		return 0
	}
	return 1
}

// An app is one run of a command.
type app struct {
	*console
	ctx     context.Context
	started bool // from then on, an error is not one of usage

	dir     string
	options db.Options
	memory  byteSize
}

// action gives a command its work, which needs --db.
func (a *app) action(cmd *cobra.Command, do func(args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if a.dir == "" {
			return errors.New("--db must name the store's folder")
		}
		a.started = true
		return do(args)
	}
	return cmd
}

func (a *app) withStore(use func(*db.DB) error) error {
	store, err := db.Open(a.dir, &a.options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// reading opens the store beside any other readers.
func (a *app) reading(use func(*db.DB) error) error {
	a.options.ReadOnly = true
	return a.withStore(use)
}

// changing opens a store that exists, for writing.
func (a *app) changing(use func(*db.DB) error) error {
	a.options.MustExist = true
	return a.withStore(use)
}

func (a *app) viewing(use func(*db.DB, *db.Txn) error) error {
	return a.reading(func(store *db.DB) error {
		return store.View(a.ctx, func(tx *db.Txn) error { return use(store, tx) })
	})
}
